"""Python's sets in compiled rules. The bodies are compiled, never run."""

import operator
from typing import Any

from sparring.gamefile.compiler.runtime.call_memory import CallState
from sparring.gamefile.compiler.runtime.lists import pop
from sparring.gamefile.compiler.runtime.pipeline import ANY, case, helper, operation
from sparring.gamefile.compiler.runtime.primitives import (
    resize,
    run_of,
    size,
)
from sparring.gamefile.compiler.runtime.tables import (
    add,
    clear_slots,
    copy,
    discard,
    drop_key,
    empty_like,
    enter,
    found,
    has_flavour,
    is_set,
    keys_of,
    place_of,
    reindex,
    slots_of,
    update,
    with_keys,
)


@case(operation("clear"), CallState, is_set)
def _clear_set(run: Any, table: Any) -> Any:
    resize(keys_of(table), 0)
    clear_slots(slots_of(table))


@case(copy, CallState, is_set)
def _copy_set(run: Any, table: Any) -> Any:
    return with_keys(run, table)


@case(add, CallState, is_set, ANY)
def _add(run: Any, table: Any, key: Any) -> Any:
    enter(table, key)


@case(update, CallState, is_set, ANY)
def _add_all(run: Any, table: Any, keys: Any) -> Any:
    for key in keys:
        enter(table, key)


@case(discard, CallState, is_set, ANY)
def _discard(run: Any, table: Any, key: Any) -> Any:
    place = place_of(table, key)
    if place >= 0:
        drop_key(table, place)


@case(operation("remove"), CallState, is_set, ANY)
def _remove(run: Any, table: Any, key: Any) -> Any:
    drop_key(table, found(table, key))


@case(pop, CallState, is_set)
def _pop_any(run: Any, table: Any) -> Any:
    key = keys_of(table)[-1]
    drop_key(table, size(table) - 1)
    return key


@helper
def _set_like(table: Any, keys: Any) -> Any:
    made = empty_like(run_of(table), table)
    update(run_of(table), made, keys)
    return made


@helper
def _sifted(table: Any, other: Any, wanted: Any) -> Any:
    """The keys of `table` that are in `other`, or those that are not."""
    made = empty_like(run_of(table), table)
    for key in table:
        if (key in other) == wanted:
            enter(made, key)
    return made


@case(operator.or_, is_set, is_set)
@case(operator.ior, has_flavour("frozenset"), is_set)
def _union(first: Any, second: Any) -> Any:
    joined = with_keys(run_of(first), first)
    update(run_of(first), joined, second)
    return joined


@case(operator.and_, is_set, is_set)
@case(operator.iand, has_flavour("frozenset"), is_set)
def _intersection(first: Any, second: Any) -> Any:
    return _sifted(first, second, True)


@case(operator.sub, is_set, is_set)
@case(operator.isub, has_flavour("frozenset"), is_set)
def _difference(first: Any, second: Any) -> Any:
    return _sifted(first, second, False)


@case(operator.xor, is_set, is_set)
def _symmetric_difference(first: Any, second: Any) -> Any:
    return (first - second) | (second - first)


@case(operator.ior, is_set, is_set)
def _unite_in_place(first: Any, second: Any) -> Any:
    update(run_of(first), first, second)
    return first


@helper
def _become(table: Any, result: Any) -> Any:
    keys_of(table)[:] = result
    reindex(table)
    return table


@case(operator.iand, is_set, is_set)
def _intersect_in_place(first: Any, second: Any) -> Any:
    return _become(first, first & second)


@case(operator.isub, is_set, is_set)
def _subtract_in_place(first: Any, second: Any) -> Any:
    return _become(first, first - second)


@case(operation("union"), CallState, is_set, ANY)
def _union_with(run: Any, table: Any, keys: Any) -> Any:
    return table | _set_like(table, keys)


@case(operation("intersection"), CallState, is_set, ANY)
def _intersection_with(run: Any, table: Any, keys: Any) -> Any:
    return _set_like(table, keys) & table


@case(operation("difference"), CallState, is_set, ANY)
def _difference_with(run: Any, table: Any, keys: Any) -> Any:
    return table - _set_like(table, keys)


@helper
def _count_within(keys: Any, table: Any) -> Any:
    count = 0
    for key in keys:
        count += key in table
    return count


@case(operation("isdisjoint"), CallState, is_set, ANY)
def _is_disjoint(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(keys, table) == 0


@case(operation("issuperset"), CallState, is_set, ANY)
def _is_superset(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(keys, table) == len(keys)


@case(operation("issubset"), CallState, is_set, ANY)
def _is_subset(run: Any, table: Any, keys: Any) -> Any:
    return _count_within(table, keys) == size(table)


@case(operator.le, is_set, is_set)
def _within(first: Any, second: Any) -> Any:
    return _count_within(first, second) == size(first)


@case(operator.ge, is_set, is_set)
def _covers(first: Any, second: Any) -> Any:
    return second <= first


@case(operator.eq, is_set, is_set)
def _equal(first: Any, second: Any) -> Any:
    return size(first) == size(second) and first <= second


@case(operator.ne, is_set, is_set)
def _unequal(first: Any, second: Any) -> Any:
    return size(first) != size(second) or not first <= second
