"""Shares numbered jobs among threads, in batches short enough for Ctrl-C and progress."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from sparring.errors import check_count
from sparring.kernel.interrupt import check_interrupt, stopping_on
from sparring.players.cpu_time import thread_seconds

MAX_WORKERS = 1024
_BATCH_SECONDS = 0.05
Result = TypeVar("Result")

_idle: list[ThreadPoolExecutor] = []
"""The lasting pool: a thread each. The same few serve each call, with their scratch and engines."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def worker_count(workers: int | None) -> int:
    """`workers`, checked; by default, every core that this process may use."""
    if workers is not None:
        return check_count("workers", workers, most=MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _idle_thread() -> ThreadPoolExecutor:
    try:
        return _idle.pop()
    except IndexError:
        return ThreadPoolExecutor(1)


def run_together(
    serve: Callable[[], Result], threads: int, tick: Callable[[], object] = lambda: None
) -> list[Result]:
    """Call `serve` on so many threads at once, and `tick` here now and then and at the end.

    After a failure or Ctrl-C, the others are stopped at their next `check_interrupt`.
    """
    abandoned, pool = threading.Event(), [_idle_thread() for _ in range(threads)]
    futures: list[Future[Result]] = []

    def serve_until_abandoned() -> Result:
        with stopping_on(abandoned):
            return serve()

    try:
        futures.extend(thread.submit(serve_until_abandoned) for thread in pool)
        while True:
            finished, running = wait(futures, 2 * _BATCH_SECONDS, FIRST_EXCEPTION)
            results = [future.result() for future in finished]
            check_interrupt()
            tick()
            if not running:
                return results
    finally:
        abandoned.set()
        wait(futures)
        _idle.extend(reversed(pool))


def share_work(
    work: Callable[[int, int], object],
    jobs: int,
    workers: int | None,
    report: Callable[[int], object] = lambda done: None,
) -> float:
    """Call `work(first, last)` on ranges that cover `range(jobs)`; return the CPU seconds used.

    `work` should release the GIL, and its results must not depend on how the jobs are divided.
    `report` is told now and then, on the calling thread, how many jobs are done.
    """
    threads = max(1, min(worker_count(workers), jobs))
    lock, taken, done = threading.Lock(), 0, 0

    def serve() -> float:
        nonlocal taken, done
        started, size = thread_seconds(), 1
        while True:
            check_interrupt()
            with lock:
                # Batches shrink towards the end, so that the threads finish together.
                first = taken
                last = taken = min(jobs, first + min(size, (jobs - first) // threads + 1))
            if first == last:
                return thread_seconds() - started
            batch_started = time.perf_counter()
            work(first, last)
            seconds = time.perf_counter() - batch_started
            size = max(1, min(16 * size, int((last - first) * _BATCH_SECONDS / (seconds + 1e-9))))
            with lock:
                done += last - first
            if threads == 1:
                report(done)

    if threads == 1:
        return serve()
    return sum(run_together(serve, threads, lambda: report(done)))
