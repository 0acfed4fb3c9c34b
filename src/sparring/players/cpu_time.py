"""A thread's CPU time, including work that another thread did for it while it waited."""

import threading
import time

_per_thread = threading.local()


def thread_seconds() -> float:
    return time.thread_time() + float(getattr(_per_thread, "delegated", 0.0))


def charge_thread(seconds: float) -> None:
    """Add `seconds` of another thread's CPU time to this thread's."""
    _per_thread.delegated = getattr(_per_thread, "delegated", 0.0) + seconds
