"""Times two pieces of work in turn, so that both meet the same state of the machine."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 5
Work = Callable[[], int]
"""Does about half a second of work, and returns how many games or other units that was."""


@dataclass(frozen=True)
class Row:
    name: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None


def rates(
    *works: Work, clock: Callable[[], float] = time.process_time, rounds: int = ROUNDS
) -> list[float]:
    """The median units a second of each, after one round to warm up."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, sample in zip(works, samples, strict=True):
            started = clock()
            sample.append(work() / (clock() - started))
    return [statistics.median(sample[1:]) for sample in samples]


def compare(name: str, ours: Work, peer: str, theirs: Work, unit: str = "games/s") -> Row:
    """Both on one core, by CPU time."""
    our_rate, their_rate = rates(ours, theirs)
    return Row(name, our_rate, unit, peer, their_rate)
