"""Rules that cannot be compiled run as Python, with one notice."""

import time
from collections.abc import Callable

from sparring.errors import warn
from sparring.gamefile.faults import Obstacle

_MEASURED_SECONDS = 0.05
_SLOWDOWN = "50 to 1,000"
"""Measured by `python -m benchmarks drafts`, which plays the same files compiled and as Python."""


def give_notice(name: str, obstacle: Obstacle, unit: str, work: Callable[[], int]) -> None:
    """Warn of `obstacle` and its cost in speed. `work` plays a few `unit`, and returns how many."""
    done, started = 0, time.thread_time()
    while (spent := time.thread_time() - started) < _MEASURED_SECONDS:
        done += work()
    rate = float(f"{done / spent:.2g}")
    warn(
        f"{name} runs as plain Python, at {rate:,.0f} {unit} a second. Files that compile are "
        f"{_SLOWDOWN} times as fast as they are in Python. What is in the way:\n{obstacle}"
    )
