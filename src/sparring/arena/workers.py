"""Shares numbered jobs among threads, in batches short enough for Ctrl-C and progress."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from sparring.errors import SparringError, check_count, warn
from sparring.kernel.interrupt import check_interrupt, stopping_on
from sparring.kernel.memory import SCRATCH_BYTES
from sparring.players.cpu_time import thread_seconds
from sparring.wording import counted

MAX_WORKERS = 1024
_BATCH_SECONDS = 0.05
_PROCESS_BYTES = 1536 << 20
"""Left for Python, its libraries, the compiler and the models."""
_THREAD_BYTES = SCRATCH_BYTES + (128 << 20)
"""One thread's scratch, stack and allocator arena."""
Result = TypeVar("Result")

_idle: list[ThreadPoolExecutor] = []
"""Idle executors of one thread each. Reusing them keeps each thread's scratch and engines."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def _threads_that_fit() -> int:
    """The most threads under a cap such as `ulimit -v`, which counts even untouched memory."""
    if sys.platform == "win32":
        return MAX_WORKERS
    import resource

    caps = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    caps.discard(resource.RLIM_INFINITY)
    return max(1, (min(caps) - _PROCESS_BYTES) // _THREAD_BYTES) if caps else MAX_WORKERS


def worker_count(workers: int | None) -> int:
    """`workers`, checked; by default, every core that this process may use. Memory may cap it."""
    most = _threads_that_fit()
    if workers is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return min(most, len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1)
    if check_count("workers", workers, most=MAX_WORKERS) > most:
        warn(f"the limit on memory leaves room for {counted(most, 'worker')}, not {workers:,}")
    return min(most, int(workers))


def start_work(pool: ThreadPoolExecutor, work: Callable[[], Result]) -> Future[Result]:
    """`pool.submit(work)`, with a clear error if the system allows no more threads."""
    try:
        return pool.submit(work)
    except RuntimeError as error:
        raise SparringError(f"{error}: the system is at its limit, so lower --workers") from None


def _idle_thread() -> ThreadPoolExecutor:
    try:
        return _idle.pop()
    except IndexError:
        return ThreadPoolExecutor(1)


def run_together(
    serve: Callable[[], Result], threads: int, tick: Callable[[], object] = lambda: None
) -> list[Result]:
    """Call `serve` on `threads` threads at once, and `tick` here now and then and at the end.

    After a failure or Ctrl-C, the others are stopped at their next `check_interrupt`.
    """
    abandoned, pool = threading.Event(), [_idle_thread() for _ in range(threads)]
    futures: list[Future[Result]] = []

    def serve_until_abandoned() -> Result:
        with stopping_on(abandoned):
            return serve()

    try:
        futures.extend(start_work(thread, serve_until_abandoned) for thread in pool)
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


class TeamSize:
    """Chooses between all the threads and one, by which has lately been the quicker.

    One beats several if the jobs are very short, or if other programs hold the cores.
    """

    def __init__(self, threads: int) -> None:
        self._jobs_and_seconds = dict.fromkeys((threads, 1), (0.0, 0.0))
        self._quicker, self._streak = threads, 0

    def _seconds_a_job(self, threads: int) -> float:
        jobs, seconds = self._jobs_and_seconds[threads]
        return seconds / jobs if jobs else 0

    def choose(self) -> int:
        """The quicker size. The slower is retried at times, and soon after it loses its lead."""
        teams = sorted(self._jobs_and_seconds, key=self._seconds_a_job)
        self._streak = self._streak + 1 if teams[0] == self._quicker else 1
        self._quicker = teams[0]
        return teams[-1 if self._streak in (2, 8) or self._streak % 32 == 0 else 0]

    def record(self, threads: int, jobs: int, seconds: float) -> None:
        """Sums, and not rates, so that a call with a few jobs counts for little."""
        old_jobs, old_seconds = self._jobs_and_seconds[threads]
        self._jobs_and_seconds[threads] = old_jobs / 2 + jobs, old_seconds / 2 + seconds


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
