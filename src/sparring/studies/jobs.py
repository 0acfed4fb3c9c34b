"""Runs a study's independent jobs, such as one training run a seed, side by side on threads."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from sparring.arena.workers import start_work
from sparring.kernel.interrupt import stopping_on
from sparring.progress import Progress

Result = TypeVar("Result")
_TICKS = 1000


def run_jobs(
    jobs: Sequence[Callable[[Progress], Result]], workers: int, progress: Progress
) -> list[Result]:
    """The result of each job. A job should use one worker, and report its progress often.

    After an error or Ctrl-C, the other jobs stop at their next report, or within a search or a
    wait for an engine.
    """
    shares, status, stopping = [0.0] * len(jobs), "", threading.Event()

    def run(index: int) -> Result:
        def report(done: int, total: int, job_status: str) -> None:
            nonlocal status
            if stopping.is_set():
                raise CancelledError
            shares[index], status = max(shares[index], done / max(total, 1)), job_status or status

        with stopping_on(stopping):
            result = jobs[index](report)
        shares[index] = 1.0
        return result

    pool = ThreadPoolExecutor(workers)
    try:
        futures = [start_work(pool, partial(run, index)) for index in range(len(jobs))]
        while True:
            finished, running = wait(futures, 0.2, FIRST_EXCEPTION)
            results = [future.result() for future in futures if future in finished]
            if any(shares):
                progress(round(_TICKS * sum(shares) / len(jobs)), _TICKS, status)
            if not running:
                return results
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
