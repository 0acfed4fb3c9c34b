"""An author's constant lists, sets and dicts, laid out in the machine code's read-only memory."""

import enum
import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.cpython.unicode import compile_time_get_string_data
from numba.extending import intrinsic

from sparring.gamefile.compiler.runtime.call_memory import BYTES, NULL, WORD
from sparring.gamefile.compiler.runtime.container_types import (
    ListOf,
    TableOf,
    is_long_tuple,
    layout_of,
    taken_out,
    unwrapped,
)
from sparring.gamefile.compiler.runtime.primitives import Site, pool_of
from sparring.gamefile.compiler.runtime.tables import FIRST_SLOTS, SLOT, python_hash
from sparring.gamefile.compiler.runtime.unknowns import (
    Held,
    Unsupported,
    parts_of,
    widened,
    with_parts,
)

_SHORT = 64
"""A longer tuple of numbers is kept as a list is, since it would compile slowly."""
_UNINDEXED = 4
"""A table with up to so many keys is searched from end to end."""
_NOTHING = types.undefined
"""The items of an empty container."""
_NUMBERS = types.Boolean | types.Number


def _merged(first: Any, second: Any) -> Any:
    """The type that holds values of both."""
    if _NOTHING in (first, second) or first == second:
        return second if first == _NOTHING else first
    if types.none in (first, second) or (first, second) != (unwrapped(first), unwrapped(second)):
        given = [unwrapped(kind) for kind in (first, second) if kind != types.none]
        return types.Optional(functools.reduce(_merged, given))
    if isinstance(first, _NUMBERS) and isinstance(second, _NUMBERS):
        return types.float64 if types.float64 in (first, second) else types.int64
    sorts = [getattr(k, "flavour", getattr(k, "instance_class", "tuple")) for k in (first, second)]
    if sorts[0] == sorts[1] and all(isinstance(k, Held | types.BaseTuple) for k in (first, second)):
        is_ragged = len(parts_of(first)) != len(parts_of(second))
        if is_ragged or is_long_tuple(first) or is_long_tuple(second):
            return ListOf("tuple", _merged_all([*parts_of(first), *parts_of(second)]))
        others = iter(parts_of(second))
        return with_parts(first, lambda part: _merged(part, next(others)))
    raise Unsupported(f"its items must keep one type, not {first} and {second}")


def _merged_all(kinds: Any) -> Any:
    return functools.reduce(_merged, dict.fromkeys(kinds), _NOTHING)


def _type_of(value: Any) -> Any:
    if isinstance(value, dict):
        flavour = type(value).__name__ if hasattr(value, "__missing__") else "dict"
        return TableOf(flavour, *(_merged_all(map(_type_of, p)) for p in (value, value.values())))
    if isinstance(value, set | frozenset):
        return TableOf(type(value).__name__, _merged_all(map(_type_of, value)))
    if isinstance(value, list):
        return ListOf("list", _merged_all(map(_type_of, value)))
    if isinstance(value, range) or (type(value) is tuple and len(value) > _SHORT):
        return ListOf("tuple", _merged_all(map(_type_of, value)))
    if isinstance(value, tuple):
        return _tuple_type(value, list(map(_type_of, value)))
    if isinstance(value, np.ndarray):
        return typeof(value).copy(readonly=True, layout="C")
    if isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
        raise Unsupported("compiled whole numbers have 64 bits: split it, or use a list")
    if isinstance(value, bool | int | float | str | np.number | np.bool_ | enum.Enum | None):
        return widened(typeof(value))
    raise Unsupported(
        f"compiled rules cannot use its {type(value).__name__}: use numbers or tuples"
    )


def _tuple_type(value: Any, parts: list[Any]) -> Any:
    if hasattr(value, "_fields"):
        return types.BaseTuple.from_types(parts, type(value))
    # Rows of unequal length must share one type to be indexed.
    if parts and all(isinstance(part, Held | types.BaseTuple) for part in parts):
        try:
            return types.UniTuple(_merged_all(parts), len(parts))
        except Unsupported:
            pass
    return types.Tuple(parts)


def _completed(kind: Any) -> Any:
    return types.int64 if kind == _NOTHING else with_parts(kind, _completed)


def constant_site(name: str, value: Any) -> Site:
    """What `load_constant` takes. It raises `Unsupported` if `value` has no compiled form."""
    return Site(name, (_completed(_type_of(value)), value))


def _is_whole(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_whole, kind))
    return isinstance(kind, types.Integer | types.Boolean)


def _index_for(keys: list[Any]) -> list[int]:
    slots = [0] * max(FIRST_SLOTS, 2 << (2 * len(keys)).bit_length())
    for place, key in enumerate(keys):
        slot = python_hash(key) % len(slots)
        while slots[slot]:
            slot = (slot + 1) % len(slots)
        slots[slot] = place + 1
    return slots


class _Layer:
    """Makes LLVM constants in one module, as `held.put_in` would keep the values."""

    def __init__(self, context: Any, module: Any) -> None:
        self._context, self._module = context, module

    def _address(self, constant: Any) -> Any:
        placed = cgutils.global_constant(self._module, "constant", constant)
        placed.align, placed.linkage = 8, "private"
        return placed.bitcast(BYTES)

    def _header(self, item: Any, values: Any) -> Any:
        kept = [self.kept(item, value) for value in values]
        data = ir.ArrayType(layout_of(self._context, item), len(kept))(kept)
        return ir.Constant.literal_struct([WORD(len(kept)), WORD(-1), self._address(data)])

    def _table(self, kind: Any, table: Any) -> Any:
        keys = sorted(table, key=str) if kind.is_set and not _is_whole(kind.item) else list(table)
        values = (SLOT, []) if kind.is_set else (kind.parts[1], table.values())
        slots = _index_for(keys) if len(keys) > _UNINDEXED and _is_whole(kind.item) else []
        lists = (kind.item, keys), values, (SLOT, slots)
        return self._address(ir.Constant.literal_struct([self._header(*part) for part in lists]))

    def _array(self, layout: Any, array: Any) -> Any:
        array = np.array(array, order="C")
        data = self._address(cgutils.make_bytearray(array.tobytes())).bitcast(layout.elements[4])
        return layout([None, None, array.size, array.itemsize, data, array.shape, array.strides])

    def kept(self, kind: Any, value: Any) -> Any:
        layout = layout_of(self._context, kind)
        if isinstance(kind, types.Optional):
            return NULL if value is None else self._address(self.kept(kind.type, value))
        if isinstance(kind, ListOf):
            return self._address(self._header(kind.item, value))
        if isinstance(kind, TableOf):
            return self._table(kind, value)
        if isinstance(kind, types.BaseTuple):
            return layout([self.kept(*part) for part in zip(kind, value, strict=True)])
        if isinstance(kind, types.Array):
            return self._array(layout, value)
        if isinstance(kind, types.EnumMember):
            kept = self.kept(kind.dtype, value.value)
            return layout(kept.constant) if isinstance(kind.dtype, types.BaseTuple) else kept
        if isinstance(kind, types.UnicodeType):
            data, length, width, is_ascii, _ = compile_time_get_string_data(value)
            text = self._address(cgutils.make_bytearray(data))
            return layout([text, length, width, int(is_ascii), -1, None, None])
        if kind == types.none:
            return layout(None)
        return layout(float(value) if isinstance(kind, types.Float) else int(value))


@intrinsic
def load_constant(typingctx: Any, run: Any, site: Any) -> Any:
    kind, value = site.detail

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        made = vars(builder.module).setdefault("sparring_constants", {})
        if id(value) not in made:
            made[id(value)] = _Layer(context, builder.module).kept(kind, value)
        return taken_out(context, builder, pool_of(builder, args[0]), kind, made[id(value)])

    return kind(run, site), generate
