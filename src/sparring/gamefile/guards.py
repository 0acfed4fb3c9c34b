"""The checks that `rewrite` puts around an author's indices and stores, as Python runs them."""

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sized
from typing import Any

import numpy as np

from sparring.gamefile.faults import GameFault
from sparring.gamefile.nesting import deep_stack
from sparring.gamefile.rewrite import (
    MAX_DEPTH,
    MAX_ROUNDS,
    MAX_TOTAL_ROUNDS,
    ROUNDS_A_CALL,
    TOO_LONG,
)

_UNLIMITED = -(1 << 62)
"""The count of rounds outside the rules, as while the file works out its tables."""
_WHOLE = int, np.integer


class _OffBoard(GameFault, IndexError):
    """An author may catch it, as the error that Python would raise."""


class CheckedBoard(np.ndarray[Any, Any]):
    """The board of the interpreted rules. It holds int64, so that an overflowing value can be seen.

    Compiled rules know a board, and any copy or slice of one, by its type int8.
    """

    written_at: dict[int, tuple[str, int]]
    """The file and line that last stored each value, shared with its views."""

    def __array_finalize__(self, source: Any) -> None:
        self.written_at = getattr(source, "written_at", {})

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array is self:
            return self
        result = array.view(np.ndarray)
        return result[()] if result.ndim == 0 else result


def checked_index(container: Any, index: Any, axis: int) -> Any:
    """`index`, unless it is off the board. Python would wrap a negative one to the far edge."""
    if type(container) is not CheckedBoard:
        return index
    if isinstance(index, tuple):
        for inner, part in enumerate(index):
            checked_index(container, part, axis + inner)
    elif isinstance(index, _WHOLE) and axis < container.ndim:
        size = container.shape[axis]
        if not 0 <= index < size:
            what = ("row", "column")[axis] if container.ndim == 2 else "index"
            wraps = ", and a negative one would wrap to the far edge" if -size <= index < 0 else ""
            cause = f"{what} {index} is out of range: it must be 0 to {size - 1}{wraps}"
            raise GameFault(cause) if wraps else _OffBoard(cause)
    return index


def checked_value(container: Any, value: Any) -> Any:
    """`value`, unless it is bound for the board and is no whole number that fits a byte."""
    if type(container) is CheckedBoard:
        frame = sys._getframe(1)
        for number in [int(value)] if isinstance(value, _WHOLE) else np.ravel(value).tolist():
            if not isinstance(number, int | float) or number % 1:
                raise GameFault(f"the board holds whole numbers, not {number!r}")
            if not -128 <= number <= 127:
                raise GameFault(f"{number} overflows a cell, which holds -128 to 127 at most")
            container.written_at[int(number)] = frame.f_code.co_filename, frame.f_lineno
    return value


class Effort:
    """The work of the current call of one of a file's rules. Rewritten code calls it `_sp_run`."""

    def __init__(self) -> None:
        self.rounds, self.depth, self._lock = _UNLIMITED, 0, threading.RLock()

    @contextlib.contextmanager
    def one_call(self) -> Iterator[None]:
        """Threads take turns, as they must in Python anyway."""
        # Each recursive call may pass through its guard, a comprehension and a built-in function.
        with self._lock, deep_stack(5 * MAX_DEPTH + 500):
            self.rounds = self.depth = 0
            try:
                yield
            finally:
                self.rounds = _UNLIMITED

    def counted(self, items: Any) -> Any:
        """`items`, for a comprehension to loop over."""
        self.rounds += min(len(items), MAX_ROUNDS) if isinstance(items, Sized) else 1
        if self.rounds > MAX_TOTAL_ROUNDS:
            raise GameFault(TOO_LONG)
        return items

    def descend(self, name: str) -> None:
        # A call takes Python as long as several rounds of a loop.
        self.depth, self.rounds = self.depth + 1, self.rounds + ROUNDS_A_CALL
        if self.depth > MAX_DEPTH:
            raise GameFault(f"{name} recurses too deeply: the limit is {MAX_DEPTH} calls")
        if self.rounds > MAX_TOTAL_ROUNDS:
            calls = MAX_TOTAL_ROUNDS // ROUNDS_A_CALL
            raise GameFault(f"{name} takes too long: recursion may make up to {calls:,} calls")


def depth_limited(effort: Effort, function: Callable[..., Any]) -> Callable[..., Any]:
    """A recursive `function`, made to fail before the stack does."""

    def call(*arguments: Any, **options: Any) -> Any:
        try:
            effort.descend(function.__name__)
            return function(*arguments, **options)
        finally:
            effort.depth -= 1

    def generate(*arguments: Any, **options: Any) -> Generator[Any, Any, Any]:
        try:
            effort.descend(function.__name__)
            return (yield from function(*arguments, **options))
        finally:
            effort.depth -= 1

    return functools.wraps(function)(generate if inspect.isgeneratorfunction(function) else call)


def _print_to_stderr(*values: Any, **options: Any) -> None:
    print(*values, **{"file": sys.stderr, **options})


GUARDS = {"_sp_index": checked_index, "_sp_value": checked_value, "_sp_fault": GameFault}
"""The names by which rewritten code calls these."""
INTERPRETED_NAMES = {**GUARDS, "print": _print_to_stderr}
"""Standard output is for a command's result."""
