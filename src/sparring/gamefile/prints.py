"""Keeps an author's prints out of a command's results."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

_lock, _users, _redirection = threading.Lock(), 0, contextlib.ExitStack()
_thread = threading.local()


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


def authors_print(*values: Any, **options: Any) -> None:
    """A game's `print`. Rules run beside threads that print results, so they are not redirected."""
    if getattr(_thread, "in_rule", False):
        options.setdefault("file", sys.stderr)
    if not getattr(_thread, "is_silent", False):
        print(*values, **options)


@contextlib.contextmanager
def printing(**how: bool) -> Iterator[None]:
    """Sets `in_rule` or `is_silent` for this thread's calls of `authors_print`."""
    outer = dict(vars(_thread))
    vars(_thread).update(how)
    try:
        yield
    finally:
        _thread.__dict__.clear()
        vars(_thread).update(outer)
