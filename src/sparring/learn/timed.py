"""Trains a learner in memory for a time, where a run would count steps."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from sparring.learn.learner import Learner, State
from sparring.learn.self_play.learner import SelfPlayLearner
from sparring.learn.self_play.schedule import Curve

SLICES = 30


@dataclass(frozen=True)
class Stint:
    steps: int
    seconds: float
    steps_per_second: float
    """In its second half, since games get longer as play improves."""


def clock_for(workers: int) -> Callable[[], float]:
    """One worker's time is CPU time, so that a busy machine takes longer but learns no less."""
    return time.thread_time if workers == 1 else time.monotonic


def train_for(
    learner: Learner,
    state: State,
    seconds: float,
    *,
    first_step: int = 0,
    rate_at: Callable[[float], float] | None = None,
    slices: int = SLICES,
) -> Stint:
    """`rate_at` gives the learning rate from the share of the time that is over.

    The time is spent in about so many `slices`. Afterwards, `learner.measure` tells of the last.
    """
    clock = clock_for(learner.task.workers)
    batch = learner.steps_at_once()
    started, size, marks = clock(), batch, [(0.0, first_step)]
    while (done := marks[-1][0] / seconds) < 1:
        if rate_at and isinstance(learner, SelfPlayLearner):
            learner.learning_rate = Curve(str(rate_at(done)))
        first = marks[-1][1]
        learner.measure(state)
        learner.advance(state, range(first, first + size))
        marks.append((clock() - started, first + size))
        pace = size / (marks[-1][0] - marks[-2][0] + 1e-9)
        size = max(batch, min(4 * size, int(pace * seconds / slices)) // batch * batch)
    (then, before), (now, last) = marks[(len(marks) - 1) // 2], marks[-1]
    return Stint(last - first_step, now, (last - before) / (now - then + 1e-9))
