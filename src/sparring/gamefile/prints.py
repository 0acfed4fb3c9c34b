"""Keeps an author's prints out of a command's results."""

import contextlib
import sys
import threading
from collections.abc import Iterator

_lock, _users, _redirection = threading.Lock(), 0, contextlib.ExitStack()


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Threads share one redirection: overlapping ones would leave standard output redirected."""
    global _users
    with _lock:
        if not _users:
            _redirection.enter_context(contextlib.redirect_stdout(sys.stderr))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _redirection.close()
