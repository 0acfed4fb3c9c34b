"""The checks around an author's indices and stores, in compiled code. They word no fault."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.gamefile.compiler.runtime.call_memory import fail_if
from sparring.gamefile.compiler.runtime.container_types import (
    ListOf,
    as_array_type,
    is_long_tuple,
    unwrapped,
)
from sparring.gamefile.compiler.runtime.pipeline import ANY, case, operation
from sparring.gamefile.compiler.runtime.unknowns import known, resolved


def _is_board(kind: Any) -> bool:
    """Compiled code knows a board, and any copy or slice of one, by its type int8."""
    return isinstance(kind, types.Array) and kind.dtype == types.int8


def _check_indices(container: Any, index: Any, axis: int) -> None:
    # Numba checks no bounds when the index is itself an array.
    for value in index.flat:
        if not -container.shape[axis] <= value < container.shape[axis]:
            raise IndexError


def _check_mask(container: Any, index: Any, axis: int) -> None:
    for inner in range(index.ndim):
        if index.shape[inner] != container.shape[axis + inner]:
            raise IndexError


def _check_bytes(values: Any) -> None:
    for number in np.asarray(values).flat:
        if np.int8(number) != number:
            raise OverflowError


def _emit_index_check(context: Any, builder: Any, kinds: Any, values: Any) -> None:
    (container, index, _), (array, value, axis) = kinds, values
    if isinstance(index, types.BaseTuple):
        for inner, part in enumerate(index):
            within = [
                array,
                builder.extract_value(value, inner),
                builder.add(axis, axis.type(inner)),
            ]
            _emit_index_check(context, builder, (container, part, types.int64), within)
    elif isinstance(index, types.Array):
        check = _check_mask if index.dtype == types.boolean else _check_indices
        context.compile_internal(builder, check, types.none(*kinds), values)
    elif isinstance(index, types.Integer) and index.signed and _is_board(container):
        fail_if(context, builder, cgutils.is_neg_int(builder, value))


@intrinsic
def compiled_index(typingctx: Any, container: Any, index: Any, axis: Any) -> Any:
    """`index`, unless it is off the board."""
    container = unwrapped(container)
    is_array = isinstance(container, types.Array)
    if is_array and index == types.none:
        return None  # it may yet turn out to be a cell or None; NumPy would add an axis
    if is_array and is_long_tuple(index):
        index = types.UniTuple(known(index.item), container.ndim)
    elif is_array:
        index = as_array_type(unwrapped(index))
    elif isinstance(container, ListOf):
        index = unwrapped(index)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if is_array:
            _emit_index_check(context, builder, signature.args, args)
        context.nrt.incref(builder, index, args[1])
        return args[1]

    return index(container, index, types.int64), generate


@case(operation("at"), ANY, ANY)
def _at(container: Any, index: Any) -> Any:
    """For a container that cannot be evaluated twice."""
    return container[compiled_index(container, index, 0)]


@intrinsic
def compiled_value(typingctx: Any, container: Any, value: Any) -> Any:
    """`value`, unless it is bound for the board and is no whole number that fits a byte."""
    if isinstance(container, types.Array):
        value = as_array_type(resolved(unwrapped(value)))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if _is_board(container) and isinstance(value, types.Number):
            byte = context.cast(builder, args[1], value, types.int8)
            back = context.cast(builder, byte, types.int8, value)
            compare = (
                builder.icmp_signed if isinstance(value, types.Integer) else builder.fcmp_unordered
            )
            fail_if(context, builder, compare("!=", back, args[1]))
        elif _is_board(container) and isinstance(value, types.Array | types.BaseTuple):
            context.compile_internal(builder, _check_bytes, types.none(value), args[1:])
        context.nrt.incref(builder, value, args[1])
        return args[1]

    return value(container, value), generate
