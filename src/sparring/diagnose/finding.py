"""What a detector hands back, and the one rule by which an interval becomes a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sparring.statistics.intervals import Interval


@dataclass(frozen=True)
class Reading:
    """What the games say about one fault."""

    detected: bool | None
    """None is "cannot tell"."""
    evidence: str
    """In plain words; or the reason why nothing was measured."""
    value: float | None = None
    interval: Interval | None = None
    """95%, for `value`."""
    baseline: float | None = None
    threshold: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further numbers, and those behind the figure, as JSON values."""


class CannotTell(Exception):
    """A detector has nothing to measure; `advice` says what would help."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason)
        self.reason, self.advice = reason, advice


class DoesNotApply(CannotTell):
    """The run lacks the part that can have this fault, such as a gate."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"This does not apply: {reason}.", "Nothing to change.")


def above(interval: Interval, threshold: float) -> bool | None:
    """Whether a quantity is above `threshold`; None if its interval allows either."""
    low, high = interval
    return True if low > threshold else False if high < threshold else None


def below(interval: Interval, threshold: float) -> bool | None:
    verdict = above(interval, threshold)
    return None if verdict is None else not verdict


def both(first: bool | None, second: bool | None) -> bool | None:
    """Three-valued `and`: False if either is False, True if both are True, and else None."""
    return False if False in (first, second) else first and second


def points(value: float, interval: Interval) -> str:
    """A difference between scores: `4.2 percentage points (-1.0 to 9.4)`."""
    low, high = interval
    return f"{100 * value:.1f} percentage points ({100 * low:.1f} to {100 * high:.1f})"
