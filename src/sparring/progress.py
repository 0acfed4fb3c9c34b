"""How long work tells its caller where it has got to."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""Called with the work done, the total work, and a short status such as the current strength."""


def silent(done: int, total: int, status: str) -> None:
    """The `Progress` that shows nothing."""
