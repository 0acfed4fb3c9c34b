"""The table behind `sets` and `dicts`. It keeps its keys in the order of insertion.

The index is a hash table with linear probing, whose slots hold a key's place plus one. A table
without an index is searched from end to end, as a small constant one is.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.gamefile.compiler.runtime.call_memory import WORD, CallState, allocate, member
from sparring.gamefile.compiler.runtime.container_types import (
    DATA,
    HEADER,
    HEADER_BYTES,
    ListOf,
    TableOf,
    admit,
    bytes_of,
    new_list,
    put_in,
    size_at,
    taken_out,
)
from sparring.gamefile.compiler.runtime.lists import extend, find, splice
from sparring.gamefile.compiler.runtime.pipeline import ANY, case, helper, operation, seldom
from sparring.gamefile.compiler.runtime.primitives import (
    item_at,
    pool_of,
    push,
    put,
    resize,
    size,
)
from sparring.gamefile.compiler.runtime.unknowns import Unknown, known, resolved

SLOT = types.int32
FIRST_SLOTS = 128
_FIRST_ROOM = 32
"""An index is kept at most a quarter full, so that nearly every search ends at its first slot."""
_STEP, _SPREAD = 1_000_003, 0x9E3779B97F4A7C15  # a prime, and 2⁶⁴ over the golden ratio
add, update, discard, copy = map(operation, ("add", "update", "discard", "copy"))
get, _summed = operation("get"), operation("hash")


def is_set(kind: Any) -> bool:
    return isinstance(kind, TableOf) and kind.is_set


def is_dict(kind: Any) -> bool:
    return isinstance(kind, TableOf) and not kind.is_set


def has_flavour(name: str) -> Any:
    return lambda kind: isinstance(kind, TableOf) and kind.flavour == name


def _emit_table(context: Any, builder: Any, pool: Any, kind: Any) -> Any:
    parts = [*map(resolved, kind.parts), *[Unknown("no values")] * kind.is_set, SLOT]
    rooms = [0 if isinstance(part, Unknown) else _FIRST_ROOM for part in parts[:2]] + [FIRST_SLOTS]
    sizes = [
        room and room * bytes_of(context, part) for room, part in zip(rooms, parts, strict=True)
    ]
    table, offset = (
        allocate(context, builder, pool, 3 * HEADER_BYTES + sum(sizes)),
        3 * HEADER_BYTES,
    )
    for index, count in enumerate([0, 0, FIRST_SLOTS]):
        header, data = (builder.gep(table, [WORD(at)]) for at in (index * HEADER_BYTES, offset))
        for place, value in enumerate([WORD(count), WORD(rooms[index]), data]):
            builder.store(value, member(builder, header, HEADER, place))
        offset += sizes[index]
    cgutils.memset(builder, data, WORD(sizes[2]), 0)
    return cgutils.pack_struct(builder, [table, pool])


def _making(kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_table(context, builder, pool_of(builder, args[0]), kind)

    return generate


@intrinsic
def new_table(typingctx: Any, run: Any, site: Any) -> Any:
    """The site's detail is the flavour, and for a defaultdict the name of its factory."""
    flavour, _, factory = site.detail.partition(" ")
    factory = "int" if flavour == "Counter" else factory
    key, value, inner = (Unknown(f"{site.name}.{part}") for part in ("key", "value", "inner"))
    made = {"int": types.int64, "float": types.float64, "bool": types.boolean}
    made |= {"list": ListOf("list", inner), "set": TableOf("set", inner)}
    values = [] if flavour in ("set", "frozenset") else [made.get(factory, value)]
    kind = resolved(TableOf(flavour, key, *values))
    return kind(run, site), _making(kind)


@intrinsic
def empty_like(typingctx: Any, run: Any, table: Any) -> Any:
    return table(run, table), _making(table)


@intrinsic
def blank_value(typingctx: Any, table: Any) -> Any:
    """What the factory of a defaultdict gives."""
    kind = known(table.parts[1])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pool = builder.extract_value(args[0], 1)
        if isinstance(kind, TableOf):
            return _emit_table(context, builder, pool, kind)
        if isinstance(kind, ListOf):
            return cgutils.pack_struct(
                builder, [new_list(context, builder, pool, kind.item, [], 4), pool]
            )
        return context.get_constant_null(kind)

    return kind(table), generate


def _part(index: int) -> Any:
    @intrinsic
    def part(typingctx: Any, table: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            header = builder.gep(builder.extract_value(args[0], 0), [WORD(index * HEADER_BYTES)])
            return builder.insert_value(args[0], header, 0)

        return ListOf("list", SLOT if index == 2 else table.parts[index])(table), generate

    return part


keys_of, values_of, slots_of = map(_part, range(3))


@intrinsic
def clear_slots(typingctx: Any, slots: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        header = builder.extract_value(args[0], 0)
        count = builder.mul(size_at(builder, header), WORD(bytes_of(context, SLOT)))
        cgutils.memset(builder, builder.load(member(builder, header, HEADER, DATA)), count, 0)

    return types.none(slots), generate


@intrinsic
def _as_key(typingctx: Any, table: Any, value: Any) -> Any:
    """`value` in the type of the table's keys, so that equal keys have equal hashes."""
    key = known(admit(value, table.item))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pool = builder.extract_value(args[0], 1)
        kept = put_in(context, builder, pool, value, key, args[1])
        converted = taken_out(context, builder, pool, key, kept)
        context.nrt.incref(builder, key, converted)
        return converted

    return key(table, value), generate


def _emit_sum(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Integer | types.Boolean):
        return context.cast(builder, value, kind, types.int64)
    if isinstance(kind, types.BaseTuple):
        total = WORD(0)
        for index, part in enumerate(kind):
            term = _emit_sum(context, builder, part, builder.extract_value(value, index))
            total = builder.add(builder.mul(total, WORD(_STEP)), term)
        return total
    function = context.typing_context.resolve_value_type(_summed)
    signature = function.get_call_type(context.typing_context, (kind,), {})
    return context.get_function(function, signature)(builder, [value])


@intrinsic
def _hash(typingctx: Any, key: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = _emit_sum(context, builder, key, args[0])
        total = builder.xor(total, builder.lshr(total, WORD(29)))
        return builder.lshr(builder.mul(total, WORD(_SPREAD - (1 << 64))), WORD(36))

    return types.int64(key), generate


def python_hash(key: Any) -> int:
    """`_hash` of a whole number or a tuple of them, for the index of a constant table."""

    def summed(value: Any) -> int:
        total = 0 if isinstance(value, tuple) else int(value)
        for part in value if isinstance(value, tuple) else ():
            total = total * _STEP + summed(part)
        return total % (1 << 64)

    total = summed(key)
    return (total ^ total >> 29) * _SPREAD % (1 << 64) >> 36


@case(_summed, ListOf | TableOf)
def _sum_of_items(items: Any) -> Any:
    total = 0  # the order must not count, for the sake of sets
    for item in items:
        total += _hash(item)
    return total


@case(_summed, types.UnicodeType)
def _sum_of_text(text: Any) -> Any:
    return hash(text)


@case(_summed, ANY)
def _sum_of_other(value: Any) -> Any:
    return 0


@helper
def _probe(table: Any, key: Any) -> Any:
    """The slot that holds `key` or would, and the key's place or -1."""
    keys, slots = keys_of(table), slots_of(table)
    slot = _hash(key) & size(slots) - 1
    while True:
        place = item_at(slots, slot) - 1
        if place < 0 or item_at(keys, place) == key:
            return slot, place
        slot = slot + 1 & size(slots) - 1


@helper
def place_of(table: Any, given: Any) -> Any:
    key = _as_key(table, given)
    return _probe(table, key)[1] if size(slots_of(table)) else find(keys_of(table), key)


@seldom
def reindex(table: Any) -> Any:
    keys, slots, count = keys_of(table), slots_of(table), FIRST_SLOTS
    while count <= 4 * size(keys):
        count *= 4
    resize(slots, count)
    clear_slots(slots)
    for place in range(size(keys)):
        slot = _hash(item_at(keys, place)) & count - 1
        while item_at(slots, slot):
            slot = slot + 1 & count - 1
        put(slots, slot, np.int32(place + 1))


@helper
def enter(table: Any, given: Any) -> Any:
    """The key's place, or -1 if it is new: the caller then adds any value."""
    key, keys, slots = _as_key(table, given), keys_of(table), slots_of(table)
    if 4 * size(keys) >= size(slots):
        reindex(table)
    slot, place = _probe(table, key)
    if place < 0:
        push(keys, key)
        put(slots, slot, np.int32(size(keys)))
    return place


@seldom
def drop_key(table: Any, place: Any) -> Any:
    keys, slots = keys_of(table), slots_of(table)
    if place == size(keys) - 1 and size(slots):  # no other key has probed past the newest
        put(slots, _probe(table, item_at(keys, place))[0], np.int32(0))
        resize(keys, place)
    else:
        splice(keys, place, place + 1, 0)
        reindex(table)


@helper
def found(table: Any, key: Any) -> Any:
    place = place_of(table, key)
    if place < 0:
        raise KeyError
    return place


@helper
def with_keys(run: Any, table: Any) -> Any:
    """A copy that still lacks any values."""
    copied = empty_like(run, table)
    extend(run, keys_of(copied), keys_of(table))
    resize(slots_of(copied), 0)
    extend(run, slots_of(copied), slots_of(table))
    return copied


@case(operator.contains, TableOf, ANY)
def _contains(table: Any, key: Any) -> Any:
    return place_of(table, key) >= 0


@case(operation("filled"), CallState, TableOf, ANY)
def _filled(run: Any, table: Any, items: Any) -> Any:
    update(run, table, items)
    return table
