"""Python's dict, Counter and defaultdict in compiled rules. The bodies are compiled, never run."""

import operator
from typing import Any

from sparring.gamefile.compiler.runtime.call_memory import CallState
from sparring.gamefile.compiler.runtime.lists import extend, pop
from sparring.gamefile.compiler.runtime.pipeline import ANY, case, operation
from sparring.gamefile.compiler.runtime.primitives import (
    as_pairs,
    item_at,
    push,
    put,
    resize,
    run_of,
)
from sparring.gamefile.compiler.runtime.tables import (
    blank_value,
    clear_slots,
    copy,
    drop_key,
    enter,
    found,
    get,
    has_flavour,
    is_dict,
    keys_of,
    place_of,
    slots_of,
    update,
    values_of,
    with_keys,
)


@case(operator.getitem, has_flavour("Counter"), ANY)
def _count_of(table: Any, key: Any) -> Any:
    place = place_of(table, key)
    return item_at(values_of(table), place) if place >= 0 else 0


@case(operator.getitem, has_flavour("defaultdict"), ANY)
def _get_or_make(table: Any, key: Any) -> Any:
    if place_of(table, key) < 0:
        table[key] = blank_value(table)
    return item_at(values_of(table), place_of(table, key))


@case(operator.getitem, is_dict, ANY)
def _get(table: Any, key: Any) -> Any:
    return item_at(values_of(table), found(table, key))


@case(operator.setitem, is_dict, ANY, ANY)
def _put(table: Any, key: Any, value: Any) -> Any:
    place = enter(table, key)
    if place < 0:
        push(values_of(table), value)
    else:
        put(values_of(table), place, value)


@case(operator.delitem, is_dict, ANY)
def _delete(table: Any, key: Any) -> Any:
    pop(run_of(table), table, key)


@case(pop, CallState, is_dict, ANY)
def _pop_key(run: Any, table: Any, key: Any) -> Any:
    place = found(table, key)
    drop_key(table, place)
    return pop(run, values_of(table), place)


@case(pop, CallState, is_dict, ANY, ANY)
def _pop_or(run: Any, table: Any, key: Any, default: Any) -> Any:
    return pop(run, table, key) if key in table else default


@case(get, CallState, is_dict, ANY, ANY)
def _get_or(run: Any, table: Any, key: Any, default: Any) -> Any:
    place = place_of(table, key)
    return item_at(values_of(table), place) if place >= 0 else default


@case(get, CallState, is_dict, ANY)
def _get_or_none(run: Any, table: Any, key: Any) -> Any:
    return get(run, table, key, None)


@case(operation("setdefault"), CallState, is_dict, ANY, ANY)
def _set_default(run: Any, table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


@case(operation("keys"), CallState, is_dict)
def _keys(run: Any, table: Any) -> Any:
    return keys_of(table)


@case(operation("values"), CallState, is_dict)
def _values(run: Any, table: Any) -> Any:
    return values_of(table)


@case(operation("items"), CallState, is_dict)
def _items(run: Any, table: Any) -> Any:
    return as_pairs(table)


@case(copy, CallState, is_dict)
def _copy_dict(run: Any, table: Any) -> Any:
    copied = with_keys(run, table)
    extend(run, values_of(copied), values_of(table))
    return copied


@case(operation("clear"), CallState, is_dict)
def _clear_dict(run: Any, table: Any) -> Any:
    resize(values_of(table), 0)
    resize(keys_of(table), 0)
    clear_slots(slots_of(table))


@case(update, CallState, has_flavour("Counter"), is_dict)
def _add_counts(run: Any, table: Any, counts: Any) -> Any:
    for key in counts:
        table[key] += counts[key]


@case(update, CallState, has_flavour("Counter"), ANY)
def _count_all(run: Any, table: Any, keys: Any) -> Any:
    for key in keys:
        table[key] += 1


@case(update, CallState, is_dict, is_dict)
def _put_table(run: Any, table: Any, other: Any) -> Any:
    for key in other:
        table[key] = other[key]


@case(update, CallState, is_dict, ANY)
def _put_pairs(run: Any, table: Any, pairs: Any) -> Any:
    for key, value in pairs:
        table[key] = value
