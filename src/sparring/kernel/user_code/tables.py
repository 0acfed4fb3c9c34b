"""Python's sets and dicts in compiled rules. Both keep their keys in the order of insertion.

The index is a hash table with linear probing, whose slots hold a key's place plus one. A table
without an index is searched from end to end, as a small constant one is.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.kernel.user_code.call_memory import WORD, Run, allocate, member
from sparring.kernel.user_code.held import (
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
from sparring.kernel.user_code.lists import extend, find, pop, splice
from sparring.kernel.user_code.pipeline import ANY, case, helper, operation, seldom
from sparring.kernel.user_code.primitives import (
    as_pairs,
    item_at,
    pool_of,
    push,
    put,
    resize,
    run_of,
    size,
)
from sparring.kernel.user_code.unknowns import Unknown, known, resolved

SLOT = types.int32
FIRST_SLOTS = 128
_FIRST_ROOM = 32
"""An index is kept at most a quarter full, so that nearly every search ends at its first slot."""
_STEP, _SPREAD = 1_000_003, 0x9E3779B97F4A7C15  # a prime, and 2⁶⁴ over the golden ratio
add, update, discard, copy = map(operation, ("add", "update", "discard", "copy"))
get, _summed = operation("get"), operation("hash")


def _set(kind: Any) -> bool:
    return isinstance(kind, TableOf) and kind.is_set


def _dict(kind: Any) -> bool:
    return isinstance(kind, TableOf) and not kind.is_set


def _flavour(name: str) -> Any:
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
def _empty_like(typingctx: Any, run: Any, table: Any) -> Any:
    return table(run, table), _making(table)


@intrinsic
def _blank_value(typingctx: Any, table: Any) -> Any:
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


keys_of, values_of, _slots_of = map(_part, range(3))


@intrinsic
def _zero(typingctx: Any, slots: Any) -> Any:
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
    keys, slots = keys_of(table), _slots_of(table)
    slot = _hash(key) & size(slots) - 1
    while True:
        place = item_at(slots, slot) - 1
        if place < 0 or item_at(keys, place) == key:
            return slot, place
        slot = slot + 1 & size(slots) - 1


@helper
def _place(table: Any, given: Any) -> Any:
    key = _as_key(table, given)
    return _probe(table, key)[1] if size(_slots_of(table)) else find(keys_of(table), key)


@seldom
def _reindex(table: Any) -> Any:
    keys, slots, count = keys_of(table), _slots_of(table), FIRST_SLOTS
    while count <= 4 * size(keys):
        count *= 4
    resize(slots, count)
    _zero(slots)
    for place in range(size(keys)):
        slot = _hash(item_at(keys, place)) & count - 1
        while item_at(slots, slot):
            slot = slot + 1 & count - 1
        put(slots, slot, np.int32(place + 1))


@helper
def _enter(table: Any, given: Any) -> Any:
    """The key's place, or -1 if it is new: the caller then adds any value."""
    key, keys, slots = _as_key(table, given), keys_of(table), _slots_of(table)
    if 4 * size(keys) >= size(slots):
        _reindex(table)
    slot, place = _probe(table, key)
    if place < 0:
        push(keys, key)
        put(slots, slot, np.int32(size(keys)))
    return place


@seldom
def _drop_key(table: Any, place: Any) -> Any:
    keys, slots = keys_of(table), _slots_of(table)
    if place == size(keys) - 1 and size(slots):  # no other key has probed past the newest
        put(slots, _probe(table, item_at(keys, place))[0], np.int32(0))
        resize(keys, place)
    else:
        splice(keys, place, place + 1, 0)
        _reindex(table)


@helper
def _found(table: Any, key: Any) -> Any:
    place = _place(table, key)
    if place < 0:
        raise KeyError
    return place


@helper
def _with_keys(run: Any, table: Any) -> Any:
    """A copy that still lacks any values."""
    copied = _empty_like(run, table)
    extend(run, keys_of(copied), keys_of(table))
    resize(_slots_of(copied), 0)
    extend(run, _slots_of(copied), _slots_of(table))
    return copied


@case(operator.contains, TableOf, ANY)
def _contains(table: Any, key: Any) -> Any:
    return _place(table, key) >= 0


@case(operation("filled"), Run, TableOf, ANY)
def _filled(run: Any, table: Any, items: Any) -> Any:
    update(run, table, items)
    return table


@case(operation("clear"), Run, _set)
def _clear_set(run: Any, table: Any) -> Any:
    resize(keys_of(table), 0)
    _zero(_slots_of(table))


@case(copy, Run, _set)
def _copy_set(run: Any, table: Any) -> Any:
    return _with_keys(run, table)


@case(add, Run, _set, ANY)
def _add(run: Any, table: Any, key: Any) -> Any:
    _enter(table, key)


@case(update, Run, _set, ANY)
def _add_all(run: Any, table: Any, keys: Any) -> Any:
    for key in keys:
        _enter(table, key)


@case(discard, Run, _set, ANY)
def _discard(run: Any, table: Any, key: Any) -> Any:
    place = _place(table, key)
    if place >= 0:
        _drop_key(table, place)


@case(operation("remove"), Run, _set, ANY)
def _remove(run: Any, table: Any, key: Any) -> Any:
    _drop_key(table, _found(table, key))


@case(pop, Run, _set)
def _pop_any(run: Any, table: Any) -> Any:
    key = keys_of(table)[-1]
    _drop_key(table, size(table) - 1)
    return key


@helper
def _set_like(table: Any, keys: Any) -> Any:
    made = _empty_like(run_of(table), table)
    update(run_of(table), made, keys)
    return made


@helper
def _sifted(table: Any, other: Any, wanted: Any) -> Any:
    """The keys of `table` that are in `other`, or those that are not."""
    made = _empty_like(run_of(table), table)
    for key in table:
        if (key in other) == wanted:
            _enter(made, key)
    return made


@case(operator.or_, _set, _set)
@case(operator.ior, _flavour("frozenset"), _set)
def _union(first: Any, second: Any) -> Any:
    joined = _with_keys(run_of(first), first)
    update(run_of(first), joined, second)
    return joined


@case(operator.and_, _set, _set)
@case(operator.iand, _flavour("frozenset"), _set)
def _intersection(first: Any, second: Any) -> Any:
    return _sifted(first, second, True)


@case(operator.sub, _set, _set)
@case(operator.isub, _flavour("frozenset"), _set)
def _difference(first: Any, second: Any) -> Any:
    return _sifted(first, second, False)


@case(operator.xor, _set, _set)
def _symmetric_difference(first: Any, second: Any) -> Any:
    return (first - second) | (second - first)


@case(operator.ior, _set, _set)
def _unite_in_place(first: Any, second: Any) -> Any:
    update(run_of(first), first, second)
    return first


@helper
def _become(table: Any, result: Any) -> Any:
    keys_of(table)[:] = result
    _reindex(table)
    return table


@case(operator.iand, _set, _set)
def _intersect_in_place(first: Any, second: Any) -> Any:
    return _become(first, first & second)


@case(operator.isub, _set, _set)
def _subtract_in_place(first: Any, second: Any) -> Any:
    return _become(first, first - second)


@case(operation("union"), Run, _set, ANY)
def _union_with(run: Any, table: Any, keys: Any) -> Any:
    return table | _set_like(table, keys)


@case(operation("intersection"), Run, _set, ANY)
def _intersection_with(run: Any, table: Any, keys: Any) -> Any:
    return _set_like(table, keys) & table


@case(operation("difference"), Run, _set, ANY)
def _difference_with(run: Any, table: Any, keys: Any) -> Any:
    return table - _set_like(table, keys)


@helper
def _count_within(keys: Any, table: Any) -> Any:
    count = 0
    for key in keys:
        count += key in table
    return count


@case(operation("isdisjoint"), Run, _set, ANY)
def _is_disjoint(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(keys, table) == 0


@case(operation("issuperset"), Run, _set, ANY)
def _is_superset(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(keys, table) == len(keys)


@case(operation("issubset"), Run, _set, ANY)
def _is_subset(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(table, keys) == size(table)


@case(operator.le, _set, _set)
def _within(first: Any, second: Any) -> Any:
    return _count_within(first, second) == size(first)


@case(operator.ge, _set, _set)
def _covers(first: Any, second: Any) -> Any:
    return second <= first


@case(operator.eq, _set, _set)
def _equal(first: Any, second: Any) -> Any:
    return size(first) == size(second) and first <= second


@case(operator.ne, _set, _set)
def _unequal(first: Any, second: Any) -> Any:
    return size(first) != size(second) or not first <= second


@case(operator.getitem, _flavour("Counter"), ANY)
def _count_of(table: Any, key: Any) -> Any:
    place = _place(table, key)
    return item_at(values_of(table), place) if place >= 0 else 0


@case(operator.getitem, _flavour("defaultdict"), ANY)
def _get_or_make(table: Any, key: Any) -> Any:
    if _place(table, key) < 0:
        table[key] = _blank_value(table)
    return item_at(values_of(table), _place(table, key))


@case(operator.getitem, _dict, ANY)
def _get(table: Any, key: Any) -> Any:
    return item_at(values_of(table), _found(table, key))


@case(operator.setitem, _dict, ANY, ANY)
def _put(table: Any, key: Any, value: Any) -> Any:
    place = _enter(table, key)
    if place < 0:
        push(values_of(table), value)
    else:
        put(values_of(table), place, value)


@case(operator.delitem, _dict, ANY)
def _delete(table: Any, key: Any) -> Any:
    pop(run_of(table), table, key)


@case(pop, Run, _dict, ANY)
def _pop_key(run: Any, table: Any, key: Any) -> Any:
    place = _found(table, key)
    _drop_key(table, place)
    return pop(run, values_of(table), place)


@case(pop, Run, _dict, ANY, ANY)
def _pop_or(run: Any, table: Any, key: Any, default: Any) -> Any:
    return pop(run, table, key) if key in table else default


@case(get, Run, _dict, ANY, ANY)
def _get_or(run: Any, table: Any, key: Any, default: Any) -> Any:
    place = _place(table, key)
    return item_at(values_of(table), place) if place >= 0 else default


@case(get, Run, _dict, ANY)
def _get_or_none(run: Any, table: Any, key: Any) -> Any:
    return get(run, table, key, None)


@case(operation("setdefault"), Run, _dict, ANY, ANY)
def _set_default(run: Any, table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


@case(operation("keys"), Run, _dict)
def _keys(run: Any, table: Any) -> Any:
    return keys_of(table)


@case(operation("values"), Run, _dict)
def _values(run: Any, table: Any) -> Any:
    return values_of(table)


@case(operation("items"), Run, _dict)
def _items(run: Any, table: Any) -> Any:
    return as_pairs(table)


@case(copy, Run, _dict)
def _copy_dict(run: Any, table: Any) -> Any:
    copied = _with_keys(run, table)
    extend(run, values_of(copied), values_of(table))
    return copied


@case(operation("clear"), Run, _dict)
def _clear_dict(run: Any, table: Any) -> Any:
    resize(values_of(table), 0)
    resize(keys_of(table), 0)
    _zero(_slots_of(table))


@case(update, Run, _flavour("Counter"), _dict)
def _add_counts(run: Any, table: Any, counts: Any) -> Any:
    for key in counts:
        table[key] += counts[key]


@case(update, Run, _flavour("Counter"), ANY)
def _count_all(run: Any, table: Any, keys: Any) -> Any:
    for key in keys:
        table[key] += 1


@case(update, Run, _dict, _dict)
def _put_table(run: Any, table: Any, other: Any) -> Any:
    for key in other:
        table[key] = other[key]


@case(update, Run, _dict, ANY)
def _put_pairs(run: Any, table: Any, pairs: Any) -> Any:
    for key, value in pairs:
        table[key] = value
