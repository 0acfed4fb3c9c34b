"""What a match is worth as evidence when some of its games repeat.

A distinct game counts once, however often it is played. A list of openings may also lead to one
game from several places, by transposition or in a mirror. The number of those places is the game's
weight w in the score. Uneven weights leave (Σw)² / Σw² games: Kish's effective sample size.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparring.kernel.types import IndexRows, IntRows


class Repeats(NamedTuple):
    distinct: int
    weights: int
    squared_weights: int
    """`weights` is Σw and this is Σw², over the distinct games."""
    in_pairs: int
    """The number of games played, where a pair that is the same game twice counts as one."""

    @property
    def share(self) -> float:
        """The share of the pairs that counts as evidence."""
        return self.weights**2 / self.squared_weights / self.in_pairs


def count_repeats(fingerprints: IntRows, openings: IndexRows) -> Repeats:
    """Both arrays have shape (pairs, 2), as in `Pairs`."""
    in_pairs = len(fingerprints) + int(np.count_nonzero(fingerprints[:, 0] != fingerprints[:, 1]))
    if not openings.any():  # every weight is 1, and a plain sort is several times quicker
        in_order = np.sort(fingerprints, axis=None)
        distinct = 1 + int(np.count_nonzero(in_order[1:] != in_order[:-1]))
        return Repeats(distinct, distinct, distinct, in_pairs)
    order = np.lexsort((openings.ravel(), fingerprints.ravel()))
    games, places = fingerprints.ravel()[order], openings.ravel()[order]
    is_new_game, is_new_place = (np.append(True, each[1:] != each[:-1]) for each in (games, places))
    weights = np.bincount(is_new_game.cumsum()[is_new_game | is_new_place] - 1)
    return Repeats(len(weights), int(weights.sum()), int(weights @ weights), in_pairs)


class RunningRepeats:
    """`count_repeats` after every pair of a match that goes on."""

    def __init__(self) -> None:
        self._seen, self._weights = set[tuple[int, int]](), Counter[int]()
        self._squares = self._in_pairs = 0

    def after_each(self, fingerprints: IntRows, openings: IndexRows) -> Iterator[Repeats]:
        seen, weights = self._seen, self._weights
        for pair, places in zip(fingerprints.tolist(), openings.tolist(), strict=True):
            for game, place in zip(pair, places, strict=True):
                if (game, place) not in seen:
                    seen.add((game, place))
                    weights[game] += 1
                    self._squares += 2 * weights[game] - 1
            self._in_pairs += 1 + (pair[0] != pair[1])
            yield Repeats(len(weights), len(seen), self._squares, self._in_pairs)
