"""The time for a diagnosis, of which each part may use a share."""

from collections.abc import Callable

from sparring.errors import check_positive
from sparring.players.cpu_time import thread_seconds

DEFAULT_SECONDS, MAX_SECONDS = 20.0, 1_000_000


class Allowance:
    def __init__(self, seconds: float) -> None:
        self.seconds = check_positive("seconds", seconds, MAX_SECONDS)
        self.was_short = False
        """Whether a part did less for lack of time, so that another machine may differ."""

    def count(self, wanted: int, share: float, seconds_each: float, least: int = 2) -> int:
        """`wanted`, halved until it fits the `share` of the time. Halving is mostly repeatable."""
        while wanted > least and wanted * seconds_each > share * self.seconds:
            wanted, self.was_short = max(least, wanted // 2), True
        return wanted

    def timer(self, share: float) -> Callable[[], bool]:
        """Tells whether the `share` is used up, in this thread's CPU time from now."""
        end = thread_seconds() + share * self.seconds

        def is_over() -> bool:
            over = thread_seconds() > end
            self.was_short |= over
            return over

        return is_over
