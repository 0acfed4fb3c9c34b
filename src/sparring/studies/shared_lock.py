"""A lock that lets pieces of work share a cluster, or have it to themselves."""

import contextlib
import threading
from collections.abc import Callable, Iterator


class SharedLock:
    """Holders share the lock. One that asks to be `alone` waits for them, and blocks new ones."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._working = 0
        self._wanting_it_alone = 0

    @contextlib.contextmanager
    def held(self, *, alone: bool, tick: Callable[[], object]) -> Iterator[None]:
        """`tick` is called now and then during the wait, and may raise to give up."""
        has_begun = False
        try:
            with self._changed:
                self._wanting_it_alone += alone
                while self._working if alone else self._wanting_it_alone:
                    self._changed.wait(0.5)
                    tick()
                self._working, has_begun = self._working + 1, True
            yield
        finally:
            with self._changed:
                self._working -= has_begun
                self._wanting_it_alone -= alone
                self._changed.notify_all()
