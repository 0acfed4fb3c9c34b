"""Treats SIGTERM, with which job schedulers and `timeout` end a process, as Ctrl-C."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator

_ECHO_SECONDS = 1.0


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """In the block, SIGTERM raises `KeyboardInterrupt`, unless it is already handled or ignored."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        # `timeout` signals the process, then its group. The repeat must not interrupt the saving.
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _ECHO_SECONDS
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
