"""Shares numbered jobs among threads, in batches short enough for Ctrl-C and progress."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from sparring.errors import check_count
from sparring.kernel.interrupt import stopping_on

MAX_WORKERS = 1024
_BATCH_SECONDS = 0.05


def worker_count(workers: int | None) -> int:
    """`workers`, checked; by default, every core that this process may use."""
    if workers is not None:
        return check_count("workers", workers, most=MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        started, size = time.thread_time(), 1
        while True:
            with lock:
                # Batches shrink towards the end, so that the threads finish together.
                first = taken
                last = taken = min(jobs, first + min(size, (jobs - first) // threads + 1))
            if first == last:
                return time.thread_time() - started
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
    abandoned = threading.Event()

    def serve_until_abandoned() -> float:
        with stopping_on(abandoned):
            return serve()

    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(serve_until_abandoned) for _ in range(threads)]
            while True:
                finished, running = wait(futures, 2 * _BATCH_SECONDS, FIRST_EXCEPTION)
                seconds = sum(future.result() for future in finished)
                report(done)
                if not running:
                    return seconds
        finally:
            abandoned.set()
            with lock:
                taken = jobs
