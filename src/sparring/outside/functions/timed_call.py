"""Calls users' functions one at a time, and gives up on one that does not return.

Python cannot stop a thread that sleeps or waits, so the function runs on a thread of its own, which
can be left behind.
"""

import contextvars
import ctypes
import os
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sparring.kernel.interrupt import check_interrupt
from sparring.players.cpu_time import charge_thread

_POLL_SECONDS, _GRACE_SECONDS = 0.05, 1.0
# A user's function need not be safe for threads, and two players may share one model.
_ONE_AT_A_TIME = threading.RLock()


class Overdue(Exception):
    """The function did not return in time."""


@dataclass
class _Job:
    function: Callable[[], Any]
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    running: threading.Lock = field(default_factory=threading.Lock)
    """Held until the job is done."""
    result: Any = None
    error: BaseException | None = None
    cpu_seconds: float = 0.0


class _Caller(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="sparring-functions", daemon=True)
        self.jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        while job := self.jobs.get():
            started = time.thread_time()
            try:
                job.result = job.context.run(job.function)
            except BaseException as error:
                job.error = error
            job.cpu_seconds = time.thread_time() - started
            job.running.release()
            del job  # or it would keep its player alive

    def abandon(self) -> None:
        """End the thread as soon as it runs Python again, so that a loop does not go on."""
        self.jobs.put(None)
        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
        interrupt(ctypes.c_ulong(self.ident or 0), ctypes.py_object(SystemExit))


_idle: list[_Caller] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def _wait_for(job: _Job, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not job.running.acquire(timeout=_POLL_SECONDS):
        if time.monotonic() > deadline:
            raise Overdue
        check_interrupt()


def call_in_time(function: Callable[[], Any], seconds: float | None) -> Any:
    """`function()`, or `Overdue` after `seconds`. With None it runs here, untimed."""
    if isinstance(threading.current_thread(), _Caller):
        return function()  # nested in another call, whose time limit applies
    while not _ONE_AT_A_TIME.acquire(timeout=_POLL_SECONDS):
        check_interrupt()
    try:
        check_interrupt()
        if seconds is None:
            return function()
        caller, job = _idle.pop() if _idle else _Caller(), _Job(function)
        job.running.acquire()
        try:
            caller.jobs.put(job)
            _wait_for(job, seconds)
        except BaseException as error:
            # After an interrupt, give the function a moment to finish and leave its data whole.
            if isinstance(error, Overdue) or not job.running.acquire(timeout=_GRACE_SECONDS):
                caller.abandon()
            else:
                _idle.append(caller)
            raise
        _idle.append(caller)
    finally:
        _ONE_AT_A_TIME.release()
    charge_thread(job.cpu_seconds)
    if job.error is not None:
        raise job.error
    return job.result
