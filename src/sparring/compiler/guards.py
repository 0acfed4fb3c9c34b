"""The checks that `rewrite` puts around an author's indices and stores, as Python runs them."""

import sys
from typing import Any

import numpy as np

from sparring.compiler.faults import GameFault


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
    if isinstance(index, tuple):
        for inner, part in enumerate(index):
            checked_index(container, part, axis + inner)
    if (
        type(container) is CheckedBoard
        and isinstance(index, int | np.integer)
        and axis < container.ndim
    ):
        size = container.shape[axis]
        if not 0 <= index < size:
            what = ("row", "column")[axis] if container.ndim == 2 else "index"
            wraps = ", and a negative one would wrap to the far edge" if -size <= index < 0 else ""
            raise GameFault(f"{what} {index} is out of range: it must be 0 to {size - 1}{wraps}")
    return index


def checked_value(container: Any, value: Any) -> Any:
    """`value`, unless it is bound for the board and is no whole number that fits a byte."""
    if type(container) is CheckedBoard:
        frame = sys._getframe(1)
        for number in np.ravel(value).tolist():
            if not isinstance(number, int | float) or number % 1:
                raise GameFault(f"the board holds whole numbers, not {number!r}")
            if not -128 <= number <= 127:
                raise GameFault(f"{number} overflows a cell, which holds -128 to 127 at most")
            container.written_at[int(number)] = frame.f_code.co_filename, frame.f_lineno
    return value


def _print_to_stderr(*values: Any, **options: Any) -> None:
    print(*values, **{"file": sys.stderr, **options})


GUARDS = {"_sp_index": checked_index, "_sp_value": checked_value, "_sp_fault": GameFault}
"""The names by which rewritten code calls these."""
INTERPRETED_NAMES = {**GUARDS, "print": _print_to_stderr}
"""Standard output is for a command's result."""
