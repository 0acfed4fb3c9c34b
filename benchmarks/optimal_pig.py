"""Pig to 100 under best play, by value iteration (Neller & Presser, 2004).

An array is indexed by the mover's score, the other's score and, where it has a third axis, the sum
of the turn so far. A policy holds the chance of throwing again.
"""

import functools

import numpy as np

from sparring.games.game import Game
from sparring.kernel.types import Doubles, Position, Positions
from sparring.outside.picking import PickingPlayer
from sparring.players.player import Player

GOAL, _SETTLED = 100, 1e-9
_OWN, _OTHER, _SUM = np.indices((GOAL, GOAL, GOAL))
_IS_CHOICE = (_SUM >= 2) & (_OWN + _SUM < GOAL)


def _turn(replies: Doubles, policy: Doubles | None = None) -> tuple[Doubles, Doubles]:
    """The mover's chances as a turn starts, given the other's; and `policy`, or the best one."""
    after_turn = np.ones((2 * GOAL, GOAL))
    after_turn[:GOAL] = 1 - replies.T
    wins, best = np.ones((GOAL + 7, GOAL, GOAL)), np.ones((GOAL, GOAL, GOAL))
    for total in reversed(range(GOAL)):
        short = GOAL - total  # higher scores have won already
        throw = (after_turn[:short] + wins[total + 2 : total + 7, :short].sum(axis=0)) / 6
        hold = after_turn[total:GOAL]
        if total:
            best[:short, :, total] = throw > hold if policy is None else policy[:short, :, total]
        wins[total, :short] = hold + best[:short, :, total] * (throw - hold)
    return wins[0], best


@functools.cache
def optimal_policy() -> Doubles:
    wins = np.full((GOAL, GOAL), 0.5)
    while True:
        before, (wins, policy) = wins, _turn(wins)
        if np.abs(wins - before).max() < _SETTLED:
            return policy


def first_seat_wins(first: Doubles, second: Doubles) -> float:
    """The exact chance that the policy `first` beats `second`."""
    wins = np.full((GOAL, GOAL), 0.5)
    while True:
        before, wins = wins, _turn(_turn(wins, second)[0], first)[0]
        if np.abs(wins - before).max() < _SETTLED:
            return float(wins[0, 0])


def _policy_of(player: Player, game: Game, seat: int) -> Doubles:
    """That of a player which does not search, in either way of writing the game."""
    own, other, total = _OWN[_IS_CHOICE], _OTHER[_IS_CHOICE], _SUM[_IS_CHOICE]
    throws, holds = np.zeros((2, len(own), len(game.start())), np.int8)
    throws[:, seat], throws[:, 1 - seat], throws[:, 2], throws[:, -1] = own, other, total, seat
    holds[:, seat], holds[:, 1 - seat], holds[:, -1] = own + total, other, 1 - seat
    throws[:, 3] = len(game.chances(game.start())) == 1  # where the choice comes before the die
    parent = game.start()
    parent[-1] = seat
    lead = player.values(parent, throws) - player.values(parent, holds)
    policy = np.ones((GOAL, GOAL, GOAL))
    policy[_IS_CHOICE] = (np.sign(lead) + 1) / 2
    return policy


def exact_scores(player: Player, game: Game) -> tuple[float, float]:
    """Of a player that does not search, against best play: in the first seat, and in the second."""
    first, second = (_policy_of(player, game, seat) for seat in (0, 1))
    return first_seat_wins(first, optimal_policy()), 1 - first_seat_wins(optimal_policy(), second)


class OptimalPig(PickingPlayer):
    def pick(self, position: Position, roll: int, children: Positions, key: int) -> int:
        seat = position[-1]
        throw = int(np.argmax(children[:, -1] == seat))
        own, other, total = children[throw, [seat, 1 - seat, 2]]
        return throw if optimal_policy()[own, other, total] else 1 - throw
