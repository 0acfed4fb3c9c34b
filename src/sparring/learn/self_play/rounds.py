"""Groups the batches of self-play in rounds, which are played ahead of learning.

Round n is played by the weights from the end of round n - 2. So one round is played while the one
before is learnt, nobody waits, and the games depend on neither the workers nor their timing.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_EXPERIENCE_A_ROUND = 32
"""A round is at most the batches before it divided by this, since early weights change quickly."""


class Rounds:
    """Without a `lag`, each batch is a round, played by the weights that the last one left."""

    def __init__(self, batch: int, lag: int) -> None:
        self.batch, self.longest = batch, max(1, lag // batch)
        """The games in a batch, and the batches in a round once they have stopped growing."""
        self.copies = 2 if lag else 1
        """The number of sets of weights that take turns to play a round."""
        firsts = [0]
        while (length := max(1, firsts[-1] // _EXPERIENCE_A_ROUND)) < self.longest:
            firsts.append(firsts[-1] + length)
        self._firsts = np.array(firsts)

    def number_of(self, batches: ArrayLike) -> Any:
        """The round of each batch."""
        beyond = np.maximum(0, np.subtract(batches, self._firsts[-1])) // self.longest
        return np.searchsorted(self._firsts, batches, side="right") - 1 + beyond

    def first_batch(self, numbers: ArrayLike) -> Any:
        """The first batch of each round in `numbers`, or 0 for a negative number."""
        beyond = np.maximum(0, np.subtract(numbers, len(self._firsts) - 1)) * self.longest
        return self._firsts.take(np.asarray(numbers), mode="clip") + beyond

    def games(self, number: int) -> range:
        return range(*(self.batch * self.first_batch([number, number + 1])).tolist())

    def first_row(self, batches: ArrayLike) -> Any:
        """Where each batch is kept, in a table with room for a round of each copy."""
        numbers = self.number_of(batches)
        place = np.subtract(batches, self.first_batch(numbers))
        return self.batch * (numbers % self.copies * self.longest + place)
