"""The checks around an author's indices and stores, in compiled code. They word no fault."""

from typing import Any

import numpy as np
from numba import literal_unroll, types
from numba.extending import overload

_INLINED = {"forceinline": True}


def compiled_index(container: Any, index: Any, axis: int) -> Any:
    """`index`, unless it is off the board, which compiled code knows by its type int8."""


def compiled_value(container: Any, value: Any) -> Any:
    """`value`, unless it is bound for the board and is no whole number that fits a byte."""


@overload(compiled_index, jit_options=_INLINED, strict=False)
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


@overload(compiled_value, jit_options=_INLINED, strict=False)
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
