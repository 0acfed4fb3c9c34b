"""Lets threads share many short jobs inside one kernel, where Python would be too slow.

Jobs come in stages, and a stage may start only when those that it waits for are done. The stages
stand in two queues, so a thread that would have to wait in one takes a job from the other. It takes
a job only once that may start, so a thread that the system has paused holds up nobody else.
"""

import time
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import inline
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.structs import Struct
from sparring.kernel.types import IntRows, Ints, Scratch

NO_STAGE = -1
_TAKEN, _DONE, _JOBS, _AWAITED = range(4)
_ROW = 8
"""The length of a stage's row of int64 values: one cache line."""
_SPINS = 1 << 16
"""How often a thread polls before it sleeps: about 0.2 ms, since waking takes 0.1 ms."""
_JOBS_BETWEEN_CHECKS = 512


class JobBoard(Struct):
    stages: Ints
    """A row for each stage, and then one without jobs, which stands for `NO_STAGE`."""
    ends: Ints
    """Where each queue ends."""
    rest: Callback


def _rest(is_waiting: int) -> bytes:
    check_interrupt()
    if is_waiting:
        time.sleep(5e-5)
    return b""


def job_board(jobs: Ints, awaited: IntRows, second_queue: int) -> JobBoard:
    """Stage i has `jobs[i]` jobs, and waits for the two stages `awaited[i]`, or `NO_STAGE`."""
    rows = aligned_zeros((len(jobs) + 1, _ROW), np.int64)
    rows[:-1, _JOBS], rows[:-1, _AWAITED : _AWAITED + 2] = jobs, awaited % len(rows)
    ends = np.array([second_queue, len(jobs)], np.int64)
    return JobBoard(stages=rows.ravel(), ends=ends, rest=callback(_rest))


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


@inline
def join_team(board: JobBoard, scratch: Scratch) -> tuple[Ints, Scratch]:
    """A thread's own notes for `take_job`: its place in each queue, and the jobs that it took."""
    notes, scratch = carve(scratch, (3,), np.int64)
    notes[0], notes[1], notes[2] = 0, board.ends[0], 0
    return notes, scratch


@inline
def _is_done(stages: Ints, stage: int) -> bool:
    return bool(_read(stages, _ROW * stage + _DONE, 0) == stages[_ROW * stage + _JOBS])


@inline
def take_job(board: JobBoard, notes: Ints, preferred_queue: int) -> tuple[int, int]:
    """Wait for a job, and return its stage and its index in that stage; at the end, `NO_STAGE`."""
    stages, spins = board.stages, 0
    if notes[2] % _JOBS_BETWEEN_CHECKS == 0:
        call_python(board.rest.identity, (0,), notes[:0])
    notes[2] += 1
    while notes[0] < board.ends[0] or notes[1] < board.ends[1]:
        for queue in (preferred_queue, 1 - preferred_queue):
            while notes[queue] < board.ends[queue]:
                row = _ROW * notes[queue]
                first, second = stages[row + _AWAITED], stages[row + _AWAITED + 1]
                if not (_is_done(stages, first) and _is_done(stages, second)):
                    break
                if _read(stages, row + _TAKEN, 0) < stages[row + _JOBS]:
                    job = _add(stages, row + _TAKEN, 1)
                    if job < stages[row + _JOBS]:
                        return notes[queue], job
                notes[queue] += 1
        spins += 1
        if spins > _SPINS:
            call_python(board.rest.identity, (1,), notes[:0])
    return NO_STAGE, 0


@inline
def finish_job(board: JobBoard, stage: int) -> None:
    _add(board.stages, _ROW * stage + _DONE, 1)
