"""The round robin: each of some players meets each other one."""

import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from sparring.arena.match import MatchResult, Pairs
from sparring.kernel.types import Doubles

Meeting = tuple[int, int]
"""Two places in a list of players. Their match is seen from the first."""


class CrossTable(NamedTuple):
    results: dict[Meeting, MatchResult]
    evidence: dict[Meeting, Doubles]
    """As `Pairs.evidence` gives it, for ratings."""
    scores: Doubles
    """The row's score against the column: ½ on the diagonal, and NaN where they did not meet."""
    mean_scores: Doubles
    """Each player's score against the others that it met."""


def round_robin(
    size: int,
    play: Callable[[list[Meeting]], Iterable[Pairs]],
    *,
    from_later: bool = False,
    gauntlet: bool = False,
) -> CrossTable:
    """`play` gives a match for each meeting. It gets them all at once, so that it may batch them.

    A match is seen from the earlier player, or with `from_later` from the later. In a `gauntlet`,
    only player 0's matches are played.
    """
    meetings = [(a, b) for a, b in itertools.combinations(range(size), 2) if not (gauntlet and a)]
    if from_later:
        meetings = sorted((b, a) for a, b in meetings)
    results, evidence, scores = {}, {}, np.full((size, size), np.nan)
    for (a, b), played in zip(meetings, play(meetings), strict=True):
        results[a, b], evidence[a, b] = played.result(), played.evidence()
        scores[a, b], scores[b, a] = results[a, b].score, 1 - results[a, b].score
    mean_scores = np.nanmean(scores, axis=1)
    np.fill_diagonal(scores, 0.5)
    return CrossTable(results, evidence, scores, mean_scores)
