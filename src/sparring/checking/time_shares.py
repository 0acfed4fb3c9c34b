"""Which of an author's functions the time goes to."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any


def function_shares(work: Callable[[], Any], paths: Collection[str]) -> dict[str, float]:
    """Each function's share of the time that `work` spends in the files `paths`, largest first.

    A function is charged for its comprehensions and library calls, but not for the author's other
    functions.
    """
    seconds: defaultdict[str, float] = defaultdict(float)
    running: list[str] = []
    since = 0.0

    def note(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal since
        code = frame.f_code
        if code.co_filename not in paths or not code.co_name.isidentifier():
            return None
        frame.f_trace_lines = False
        if running:
            seconds[running[-1]] += time.thread_time() - since
        if event == "call":
            running.append(code.co_name)
        elif event == "return":
            running.pop()
        since = time.thread_time()
        return note

    outer = sys.gettrace()
    sys.settrace(note)
    try:
        work()
    finally:
        sys.settrace(outer)
    total = sum(seconds.values()) or 1.0
    return {name: seconds[name] / total for name in sorted(seconds, key=lambda n: -seconds[n])}
