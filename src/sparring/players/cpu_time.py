"""A thread's CPU time, with that of the work which it had another thread do while it waited."""

import threading
import time

_per_thread = threading.local()


def thread_seconds() -> float:
    return time.thread_time() + float(getattr(_per_thread, "delegated", 0.0))


def charge_thread(seconds: float) -> None:
    """Count `seconds` of another thread's as this one's."""
    _per_thread.delegated = getattr(_per_thread, "delegated", 0.0) + seconds
