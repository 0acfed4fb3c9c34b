"""The one background thread, which looks at the clock for the guards and for the samples."""

import threading
import time
from collections.abc import Callable

_SECONDS = 0.05
_jobs: list[Callable[[], None]] = []
_lock, _thread = threading.Lock(), threading.Thread()


def on_each_tick(job: Callable[[], None]) -> Callable[[], None]:
    _jobs.append(job)
    return job


def _tick() -> None:
    while True:
        time.sleep(_SECONDS)
        for job in _jobs:
            job()


def start() -> None:
    """Start the thread unless it is running. A forked process needs a new one."""
    global _thread
    with _lock:
        if not _thread.is_alive():
            _thread = threading.Thread(target=_tick, name="sparring-ticker", daemon=True)
            _thread.start()
