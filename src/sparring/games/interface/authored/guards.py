"""The checks that `rewrite` puts around an author's indices and stores, plain and compiled."""

import sys
from typing import Any

import numpy as np
from numba import literal_unroll, types
from numba.extending import overload

from sparring.games.interface.authored.faults import GameFault

_INLINED = {"forceinline": True}


class Board(np.ndarray[Any, Any]):
    """The board of the plain rules. It holds int64, so that an overflowing value can be seen.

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
    if type(container) is Board and isinstance(index, int | np.integer) and axis < container.ndim:
        size = container.shape[axis]
        if not 0 <= index < size:
            what = ("row", "column")[axis] if container.ndim == 2 else "index"
            wraps = ", and a negative one would wrap to the far edge" if -size <= index < 0 else ""
            raise GameFault(f"{what} {index} is out of range: it must be 0 to {size - 1}{wraps}")
    return index


@overload(checked_index, jit_options=_INLINED, strict=False)
def _compile_index(container: Any, index: Any, axis: Any) -> Any:
    def on_board(container: Any, index: Any, axis: int) -> Any:
        if index < 0:
            raise IndexError
        return index

    def all_on_board(container: Any, index: Any, axis: int) -> Any:
        for part in literal_unroll(index):
            if part < 0:
                raise IndexError
        return index

    def each(container: Any, index: Any, axis: int) -> Any:
        # Numba checks no bounds when the index is itself an array.
        for value in index.flat:
            if not -container.shape[axis] <= value < container.shape[axis]:
                raise IndexError
        return index

    def mask(container: Any, index: Any, axis: int) -> Any:
        for inner in range(index.ndim):
            if index.shape[inner] != container.shape[axis + inner]:
                raise IndexError
        return index

    if isinstance(container, types.Array):
        if isinstance(index, types.Array):
            return mask if index.dtype == types.boolean else each
        if isinstance(index, types.Integer) and container.dtype == types.int8:
            return on_board
        is_cell = isinstance(index, types.BaseTuple) and container.dtype == types.int8
        if is_cell and all(isinstance(part, types.Integer) for part in index):
            return all_on_board
    return lambda container, index, axis: index


def checked_value(container: Any, value: Any) -> Any:
    """`value`, unless it is bound for the board and is no whole number that fits a byte."""
    if type(container) is Board:
        frame = sys._getframe(1)
        for number in np.ravel(value).tolist():
            if not isinstance(number, int | float) or number % 1:
                raise GameFault(f"the board holds whole numbers, not {number!r}")
            if not -128 <= number <= 127:
                raise GameFault(f"{number} overflows a cell, which holds -128 to 127 at most")
            container.written_at[int(number)] = frame.f_code.co_filename, frame.f_lineno
    return value


@overload(checked_value, jit_options=_INLINED, strict=False)
def _compile_value(container: Any, value: Any) -> Any:
    def one(container: Any, value: Any) -> Any:
        if np.int8(value) != value:
            raise OverflowError
        return value

    def each(container: Any, value: Any) -> Any:
        for number in np.asarray(value).flat:
            if np.int8(number) != number:
                raise OverflowError
        return value

    if isinstance(container, types.Array) and container.dtype == types.int8:
        if isinstance(value, types.Number | types.Optional):
            return one
        if isinstance(value, types.Array | types.Sequence | types.BaseTuple):
            return each
    return lambda container, value: value


def _print_to_stderr(*values: Any, **options: Any) -> None:
    print(*values, **{"file": sys.stderr, **options})


GUARDS = {"_sp_index": checked_index, "_sp_value": checked_value, "_sp_fault": GameFault}
"""The names by which rewritten code calls these."""
PLAIN_NAMES = {**GUARDS, "print": _print_to_stderr}
"""Standard output is for a command's result."""
