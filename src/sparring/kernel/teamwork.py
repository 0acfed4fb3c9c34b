"""Lets threads share rounds of short jobs inside one kernel, where Python would be too slow.

A round is made of stages, and a stage's jobs may start only when all earlier ones are done. A
thread takes a job only once it may start, so one that the system has paused holds up nobody else.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import inline
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.structs import Struct
from sparring.kernel.types import IntRows, Ints

NO_JOB = -1
_TAKEN, _DONE = 0, 16  # in different cache lines
_SPINS = 1 << 19
"""Looks at the counters before a thread sleeps: about 0.2 ms, since waking takes 0.1 ms."""
_JOBS_BETWEEN_CHECKS = 512


class JobBoard(Struct):
    counters: Ints
    jobs: IntRows
    """For each job of a round: its stage, and how many jobs belong to earlier stages."""
    total: int
    rest: Callback


def _rest(is_waiting: int) -> bytes:
    check_interrupt()
    if is_waiting:
        time.sleep(5e-5)
    return b""


def job_board(rounds: int, stages: Sequence[int]) -> JobBoard:
    """`stages` holds the number of jobs in each."""
    jobs = np.column_stack([range(len(stages)), np.cumsum(stages) - stages]).repeat(stages, axis=0)
    counters = np.zeros(2 * _DONE, np.int64)
    return JobBoard(counters=counters, jobs=jobs, total=rounds * len(jobs), rest=callback(_rest))


def _atomic(emit: Any) -> Any:
    @intrinsic
    def operation(typingctx: Any, counters: Any, index: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = context.make_array(counters)(context, builder, args[0]).data
            return emit(builder, builder.gep(data, [args[1]]), args[2])

        return types.int64(counters, types.int64, types.int64), generate

    return operation


# Each gives the counter's value before the operation.
_read = _atomic(lambda builder, at, unused: builder.load_atomic(at, "acquire", 8))
_add = _atomic(lambda builder, at, number: builder.atomic_rmw("add", at, number, "acq_rel"))
_raise_to = _atomic(lambda builder, at, number: builder.atomic_rmw("max", at, number, "acq_rel"))


@inline
def take_job(board: JobBoard) -> tuple[int, int, int]:
    """Wait for a job, and give its round, its stage and its number there; at the end, `NO_JOB`."""
    spins, counters = 0, board.counters
    while True:
        job = _read(counters, _TAKEN, 0)
        if job >= board.total:
            return NO_JOB, NO_JOB, NO_JOB
        round_, place = divmod(job, len(board.jobs))
        stage, earlier = board.jobs[place, 0], board.jobs[place, 1]
        while _read(counters, _DONE, 0) < job - place + earlier:
            spins += 1
            if spins > _SPINS:
                call_python(board.rest.identity, (1,), counters[:0])
        if _raise_to(counters, _TAKEN, job + 1) == job:
            if job % _JOBS_BETWEEN_CHECKS == 0:
                call_python(board.rest.identity, (0,), counters[:0])
            return round_, stage, place - earlier


@inline
def finish_job(board: JobBoard) -> None:
    _add(board.counters, _DONE, 1)
