"""The master tournament: champions from the whole run, each against every other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.match import Pairs
from sparring.arena.round_robin import round_robin
from sparring.kernel.types import Doubles, IntRows

FIELD = 16


@dataclass(frozen=True, eq=False)
class Tournament:
    steps: list[int]
    """The champions' steps, oldest first."""
    scores: Doubles
    """Shape (champions, champions): the row's mean score against the column."""
    distinct: IntRows
    """The distinct games behind each score. Repeats add no evidence."""

    @property
    def field_scores(self) -> Doubles:
        """Each champion's mean score against the whole field, itself included."""
        means: Doubles = self.scores.mean(axis=1)
        return means


def pick_field(steps: Sequence[int], key: int) -> list[int]:
    """One of `steps` from each of `FIELD` stretches, ending with the last.

    Each is drawn at random, since evenly spaced ones could all catch a cycle at the same point.
    """
    stretches, rng = np.array_split(steps, min(FIELD, len(steps))), np.random.default_rng(key)
    return [*(int(rng.choice(stretch)) for stretch in stretches[:-1]), steps[-1]]


def play_tournament(
    steps: list[int], meet: Callable[[list[tuple[int, int]]], list[Pairs]]
) -> Tournament:
    """`meet` plays a match for each pair of steps, and sees it from the first."""
    table = round_robin(
        len(steps), lambda them: meet([(steps[a], steps[b]) for a, b in them]), from_later=True
    )
    distinct = np.zeros(table.scores.shape, np.int64)
    for meeting, pairs in table.evidence.items():
        distinct[meeting] = round(2 * pairs.sum())
    return Tournament(steps, table.scores, distinct + distinct.T)
