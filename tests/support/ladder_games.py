"""Simulated players on the ladder, whose true level is known."""

import numpy as np
from scipy.special import expit

from sparring.arena.ladder import climb_ladder
from sparring.arena.match import Pairs


def decisive(gap, level):
    """The chances of a win and of a loss, by seat, for a player `gap` levels above the rung."""
    return [(expit(0.6 * gap), expit(-0.6 * gap))] * 2


def drawish(gap, level):
    """Four games in five are drawn between equals."""
    return [(expit(0.6 * gap - 2.2), expit(-0.6 * gap - 2.2))] * 2


def solvable(gap, level):
    """As in tic-tac-toe: each side loses only by its own slips, and they die out with strength."""
    own, other = expit(-0.8 * (level + gap - 4.5)), expit(-0.8 * (level - 4.5))
    return [(other * (1 - own), own * (1 - other))] * 2


def first_seat_wins(gap, level):
    """The first seat wins nine games in ten between equals."""
    return [(expit(0.6 * gap + edge), expit(-0.6 * gap - edge)) for edge in (2.2, -2.2)]


def lucky(gap, level):
    """Skill is worth little, and at best three games in four."""
    win = 0.25 + expit(0.6 * gap) / 2
    return [(win, 1 - win)] * 2


def meeting(chances, truth, generator, seconds_a_playout=0.0):
    def meet(playouts, numbers):
        level = np.log2(playouts)
        wins, losses = np.transpose(chances(truth - level, level))
        lots = generator.random((len(numbers), 2))
        points = np.float32(lots < wins) - np.float32(lots >= 1 - losses)
        seconds = points.size * playouts * seconds_a_playout
        return Pairs(points, generator.integers(2**62, size=points.shape), seconds), seconds

    return meet


def holds(strength, playouts):
    return strength.interval[0] <= playouts <= (strength.interval[1] or playouts)


def simulate(chances, games, trials, generator):
    """For true levels from 16 to 1,024 playouts: each truth, with what the ladder found."""
    return [
        (2**truth, climb_ladder(meeting(chances, truth, generator), games // 2))
        for truth in generator.uniform(4, 10, trials)
    ]
