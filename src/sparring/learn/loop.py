"""The one loop that advances a learner, until a count of steps or for a time."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sparring.errors import InputError
from sparring.learn.learner import Learner, State
from sparring.learn.self_play.learner import SelfPlayLearner
from sparring.learn.settings import MAX_STEPS

SLICES = 30


class StoppingRule(NamedTuple):
    """Training stops at `step` or after `seconds`, and pauses about every `slice_seconds`."""

    step: int = MAX_STEPS
    seconds: float = math.inf
    slice_seconds: float = 0.25
    clock: Callable[[], float] = time.monotonic
    pause_every: int = MAX_STEPS
    """Training also pauses at each multiple of this number of steps."""


def train_until(
    learner: Learner, state: State, step: int, rule: StoppingRule
) -> Iterator[tuple[int, int, float]]:
    """Yield at each pause: the step reached, the games since the last, and the seconds elapsed."""
    batch, size, began, seconds = learner.steps_at_once(), 1, rule.clock(), 0.0
    while step < rule.step and seconds < rule.seconds:
        batch_end = -(-(step + size) // batch) * batch
        last = min(rule.step, batch_end, (step // rule.pause_every + 1) * rule.pause_every)
        started = rule.clock()
        if (games := learner.advance(state, range(step, last))) is None:
            raise InputError(f"{learner.method}'s advance must return the games it played")
        pace, seconds = (last - step) / (rule.clock() - started + 1e-9), rule.clock() - began
        step, size = last, max(1, min(8 * max(size, batch), int(pace * rule.slice_seconds)))
        yield step, int(games), seconds


def clock_for(workers: int, others: object) -> Callable[[], float]:
    """One worker's time is CPU time, so that a busy machine takes longer but learns no less.

    With any `others`, such as an opponent or a cluster, it is wall-clock time, since they may work
    in other processes.
    """
    return time.thread_time if workers == 1 and not others else time.monotonic


def train_for(
    learner: Learner,
    state: State,
    seconds: float,
    *,
    first_step: int = 0,
    rate_at: Callable[[float], float] | None = None,
    slices: int = SLICES,
) -> tuple[int, float]:
    """The steps made in memory, and the steps a second in the later half, when games are longer.

    `rate_at` gives the learning rate from the share of the time that is over. `slices` is roughly
    the number of pauses. Afterwards, `learner.measure` describes the last slice.
    """
    clock, marks = clock_for(learner.task.workers, learner.task.opponent), [(first_step, 0.0)]
    rule = StoppingRule(seconds=seconds, slice_seconds=seconds / slices, clock=clock)
    pauses = train_until(learner, state, first_step, rule)
    while (done := marks[-1][1] / seconds) < 1:
        if rate_at and isinstance(learner, SelfPlayLearner):
            learner.revise(learning_rate=rate_at(done))
        learner.measure(state)
        step, _, spent = next(pauses)
        marks.append((step, spent))
    (before, then), (last, now) = marks[(len(marks) - 1) // 2], marks[-1]
    return last - first_step, (last - before) / (now - then + 1e-9)
