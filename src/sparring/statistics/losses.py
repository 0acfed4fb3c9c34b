"""The interval for a mean loss: most moves lose nothing, and a few lose much."""

import math
from dataclasses import dataclass, field

import numpy as np

from sparring.kernel.types import Doubles
from sparring.statistics.intervals import Interval

_ENOUGH_GAMES = 5


@dataclass
class LossTally:
    """Takes the losses of one player, a game at a time, and keeps only sums."""

    moves: int = 0
    total: float = 0.0
    squares: float = 0.0
    largest: float = 0.0
    games: int = 0
    by_game: Doubles = field(default_factory=lambda: np.zeros((2, 2)))
    """The sum over the games of the outer product of (loss, moves)."""

    def add(self, losses: Doubles) -> None:
        if len(losses):
            game = np.array([losses.sum(), len(losses)])
            self.moves, self.total = self.moves + len(losses), self.total + float(game[0])
            self.squares += float(losses @ losses)
            self.largest = max(self.largest, float(losses.max()))
            self.games += 1
            self.by_game += np.outer(game, game)

    @property
    def mean(self) -> float:
        return self.total / self.moves if self.moves else 0.0

    def interval(self) -> Interval | None:
        """The mean's 95% interval, or None if no move lost anything to show an error's size.

        It is Fay & Feuer's gamma interval (1997) for a sum of rare, unequal events: its upper end
        allows for one more loss as large as the largest. Where the moves of a game are alike, the
        spread between games sets the variance.
        """
        from scipy.special import gammaincinv

        if not self.total or self.moves < 2:
            return None
        variance = self.squares - self.total * self.mean
        if self.games >= _ENOUGH_GAMES:
            weights = np.array([1, -self.mean])
            between = float(weights @ self.by_game @ weights) * self.games / (self.games - 1)
            variance = max(variance, between)

        def quantile(total: float, spread: float, share: float) -> float:
            if spread <= 0 or math.isinf(total**2 / spread):
                return total / self.moves
            return float(gammaincinv(total**2 / spread, share)) * spread / total / self.moves

        upper = self.total + self.largest, variance + self.largest**2
        return quantile(self.total, variance, 0.025), quantile(*upper, 0.975)
