"""A briefly trained player, and what its challengers show of the game.

Only results are read here, so board games and direct contests are measured alike.
"""

from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import GameLoop
from sparring.arena.match import Pairs
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.types import Doubles, FloatRows, Floats
from sparring.learn.learner import Task
from sparring.learn.methods.hill_climb import HillClimb, HillClimbSettings
from sparring.models.architecture import make_architecture
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player

NUDGE = 0.02
"""The size of a tiny mutation, as a share of a challenger's."""
GRADUAL = 0.1
"""A gradual change in the points is below this many of their standard deviations."""
AVENUES, SIGNIFICANCE = 12, 0.01
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Breadth:
    avenues: int
    open: int
    """The number of avenues, or groups of weights, that have a significant slope."""
    effective: float
    """The number of avenues that, with equal gains, would give the same concentration."""


class Probe:
    """The champion of a short hill-climb: a linear player, or a contest's genome."""

    def __init__(
        self, game: Domain, loop: GameLoop, generations: int, seed: int, workers: int
    ) -> None:
        architecture = make_architecture("linear" if isinstance(game, Game) else "genome", game, {})
        self._task = Task(game, loop, architecture, seed, workers, opponent=None)
        settings = HillClimbSettings.checked({"schedule": "none"})
        learner = HillClimb(self._task, settings)
        state = learner.start()
        for first in range(0, generations, 50):  # in slices, so that Ctrl-C is heard
            learner.advance(state, range(first, first + 50))
        self._weights, self._sigma = learner.champion(state), np.float32(settings.sigma)
        self.player: Player = model_player(Model(game, architecture, self._weights), "the probe")

    def _batches(self, count: int) -> list[range]:
        size = max(1, _WEIGHTS_AT_ONCE // len(self._weights))
        return [range(first, min(count, first + size)) for first in range(0, count, size)]

    def _noise(self, purpose: str, batch: range) -> FloatRows:
        shape = len(batch), len(self._weights)
        return self._task.generator(purpose, batch.start).standard_normal(shape, np.float32)

    def _meet(self, mutations: FloatRows, others: FloatRows | Floats, key: int) -> Pairs:
        """A pair of games for each challenger, against its row of `others` or their only one."""
        rows, others = np.arange(len(mutations)), np.atleast_2d(others)
        vectors = np.concatenate([self._weights + self._sigma * mutations, others])
        pairings = np.column_stack([rows, len(rows) + rows % len(others), rows])
        return self._task.pairing_runner.play(vectors, pairings, key=key)

    def challenge(self, games: int, *, dice: int = 0, nudge: float = 0.0) -> FloatRows:
        """Shape (pairs, 2): challengers' points against the probe, by seat.

        The challengers are always the same. `dice` picks the stream of dice, and `nudge` mutates
        the probe too, by that share of a challenger's mutation.
        """
        points = []
        for batch in self._batches((games + 1) // 2):
            probes = self._weights + np.float32(nudge * self._sigma) * self._noise("nudge", batch)
            key = self._task.key("dice", dice, batch.start)
            points.append(self._meet(self._noise("challengers", batch), probes, key).points)
        return np.concatenate(points)

    def slopes(self, challengers: int) -> Doubles:
        """For each weight, how a challenger's score rises with it, as a z-score."""
        total, squares = np.zeros(len(self._weights)), 0.0
        for batch in self._batches(challengers):
            mutations, key = self._noise("slopes", batch), self._task.key("slopes", batch.start)
            scores = self._meet(mutations, self._weights, key).scores.mean(axis=1)
            leads = scores - (scores.mean() if len(batch) > 1 else 0.5)
            total, squares = total + leads @ mutations, squares + float(leads @ leads)
        return total / np.sqrt(squares) if squares else total


def luck_share(points: FloatRows, replayed: FloatRows) -> float:
    """The share of the variance in results that remains when only the chance differs."""
    first, second = np.sign(points), np.sign(replayed)
    variance = float(np.var([first, second], dtype=np.float64))
    return min(1.0, float(np.mean((first - second) ** 2)) / 2 / variance) if variance else 0.0


def changes(points: FloatRows, nudged: FloatRows) -> tuple[float, float, float]:
    """The shares of games whose points stay the same, change gradually, and jump."""
    change = np.abs(nudged - points)
    same, jumps = change == 0, (change > 0) & (change >= GRADUAL * points.std())
    return float(same.mean()), float(np.mean(~same & ~jumps)), float(jumps.mean())


def breadth(slopes: Doubles) -> Breadth:
    """Splits the weights into runs, the avenues, and sees how they share the gain.

    A climb along an avenue gains in proportion to its squared slopes. Noise adds 1 to each, and
    alone would make their sum chi-squared.
    """
    from scipy.special import chdtri

    avenues = np.array_split(slopes, min(AVENUES, len(slopes)))
    sizes, squares = np.array([(len(each), each @ each) for each in avenues]).T
    gains = (squares - sizes)[squares > chdtri(sizes, SIGNIFICANCE)]
    effective = float(gains.sum() ** 2 / (gains @ gains)) if len(gains) else 0.0
    return Breadth(len(avenues), len(gains), effective)
