"""Compiled forms of the built-in functions and array methods that Numba lacks.

The bodies are compiled, never run.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from sparring.gamefile.compiler.runtime import dicts, sets
from sparring.gamefile.compiler.runtime.call_memory import CallState
from sparring.gamefile.compiler.runtime.container_types import Container, ListOf, TableOf
from sparring.gamefile.compiler.runtime.lists import INDEX, to_list
from sparring.gamefile.compiler.runtime.pipeline import ANY, OPERATIONS, case, helper, operation
from sparring.gamefile.compiler.runtime.primitives import (
    Site,
    as_tuple,
    item_at,
    listed,
    push,
    size,
)
from sparring.gamefile.compiler.runtime.tables import copy
from sparring.gamefile.compiler.runtime.unknowns import Held, resolved

__all__ = ["OPERATIONS", "dicts", "sets"]  # importing those modules adds their cases to the first

_TEXT = types.UnicodeType | types.StringLiteral
deep_copy, entries, items_of = map(operation, ("deepcopy", "entries", "items"))
equal = operation("equal")


@intrinsic
def _present(typingctx: Any, optional: Any) -> Any:
    """The value, which is not None. Numba unwraps it to fit this signature."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, optional.type, args[0])
        return args[0]

    return optional.type(optional.type), generate


def _array(ndim: int) -> Any:
    return lambda kind: isinstance(kind, types.Array) and kind.ndim == ndim


def _is_flat(kind: Any) -> bool:
    """Whether a container holds only what cannot be changed."""
    inner = [resolved(part) for part in kind.parts] if isinstance(kind, Container) else [kind]
    return all(isinstance(part, types.Number | types.Boolean | _TEXT) for part in _leaves(inner))


def _leaves(kinds: Any) -> list[Any]:
    return [
        leaf
        for kind in kinds
        for leaf in (_leaves(kind) if isinstance(kind, types.BaseTuple) else [kind])
    ]


@case(operation("any"), CallState, ANY)
def _any(run: Any, values: Any) -> Any:
    found = False
    for value in values:
        found |= bool(value)
    return found


@case(operation("all"), CallState, ANY)
def _all(run: Any, values: Any) -> Any:
    holds = True
    for value in values:
        holds &= bool(value)
    return holds


@case(operation("sum"), CallState, _array(2))
def _sum_rows(run: Any, values: Any) -> Any:
    return values.sum(axis=0)


@case(operation("sum"), CallState, ANY)
def _sum(run: Any, values: Any) -> Any:
    total = 0
    for value in values:
        total = total + value
    return total


@case(equal, types.Optional, types.Optional)
def _both_equal(first: Any, second: Any) -> Any:
    if first is None or second is None:
        return first is None and second is None
    return _present(first) == _present(second)


@case(equal, types.Optional, ANY)
def _equal(first: Any, second: Any) -> Any:
    return False if first is None else _present(first) == second


@case(equal, ANY, types.Optional)
def _equal_reversed(first: Any, second: Any) -> Any:
    return equal(second, first)


@case(operation("unequal"), ANY, ANY)
def _unequal(first: Any, second: Any) -> Any:
    return not equal(first, second)


@case(operation("pick"), CallState, ListOf, ListOf, ANY)
def _pick(run: Any, keys: Any, items: Any, largest: Any) -> Any:
    """The first of the items with the least key, or the largest."""
    best = 0
    for index in range(1, size(keys)):
        key, best_key = item_at(keys, index), item_at(keys, best)
        if best_key < key if largest else key < best_key:
            best = index
    return items[best]


@case(operation("reversed"), CallState, types.RangeType)
def _count_down(run: Any, values: Any) -> Any:
    last = values.start + (len(values) - 1) * values.step
    return range(last, values.start - values.step, -values.step)


@case(operation("reversed"), CallState, ANY)
def _reversed(run: Any, values: Any) -> Any:
    return values[::-1]


@case(entries, CallState, lambda kind: isinstance(kind, TableOf) and not kind.is_set)
def _pairs(run: Any, table: Any) -> Any:
    """What `moves` or `dice` returned, as the items to go through."""
    return items_of(run, table)


@case(entries, CallState, ANY)
def _items(run: Any, values: Any) -> Any:
    return values


@helper
def _choices(run: Any, site: Any, values: Any, count: Any, in_any_order: Any) -> Any:
    """Tuples of `count` of the `values`, in the order of itertools."""
    pool, found = to_list(run, values), listed(run, site, ())
    places, depth = np.full(count + 1, -1), 0
    while depth >= 0:
        if depth == count:
            chosen = pool[:0]
            for place in places[:count]:
                push(chosen, pool[place])
            push(found, as_tuple(chosen))
            depth -= 1
            continue
        places[depth] += 1
        if places[depth] >= len(pool):
            depth -= 1
        elif places[depth] not in places[:depth]:
            depth += 1
            places[depth] = -1 if in_any_order else places[depth - 1]
    return found


@case(operation("combinations"), CallState, Site, ANY, INDEX)
def _combinations(run: Any, site: Any, values: Any, count: Any) -> Any:
    return _choices(run, site, values, count, False)


@case(operation("permutations"), CallState, Site, ANY, INDEX)
def _permutations(run: Any, site: Any, values: Any, count: Any) -> Any:
    return _choices(run, site, values, count, True)


@case((copy, deep_copy), CallState, types.Array)
def _copy_array(run: Any, array: Any) -> Any:
    return array.copy()


@case(deep_copy, CallState, lambda kind: isinstance(kind, Held) and _is_flat(kind))
def _copy_flat(run: Any, values: Any) -> Any:
    return copy(run, values)


@case(deep_copy, CallState, ListOf)
def _copy_rows(run: Any, rows: Any) -> Any:
    """Rows that are one and the same list would stay so in Python, which is never meant."""
    copied = copy(run, rows)
    for index in range(len(rows)):
        copied[index] = deep_copy(run, rows[index])
    return copied


@case(operation("array"), CallState, lambda kind: getattr(kind, "dtype", None) == types.int8)
def _board_as_array(run: Any, board: Any) -> Any:
    return np.asarray(board).astype(np.int64)


@case(operation("array"), CallState, ListOf | types.Array)
def _list_as_array(run: Any, values: Any) -> Any:
    return np.copy(values)


@case(operation("array"), CallState, ANY)
def _as_array(run: Any, values: Any) -> Any:
    return np.array(values)


@case(operation("sort"), CallState, types.Array)
def _sort_array(run: Any, array: Any) -> Any:
    array.sort()


@case(operation("tolist"), CallState, Site, _array(1))
def _numbers(run: Any, site: Any, array: Any) -> Any:
    return to_list(run, array)


@case(operation("tolist"), CallState, Site, _array(2))
def _rows(run: Any, site: Any, array: Any) -> Any:
    rows = listed(run, site, ())
    for row in array:
        push(rows, to_list(run, row))
    return rows


@helper
def _count_along(array: Any, axis: Any) -> Any:
    """How many are not zero in each column (axis 0) or row, and how long those are."""
    if not -2 <= axis < 2:
        raise ValueError
    counts = np.zeros(array.shape[1 - axis % 2], np.int64)
    for row in range(array.shape[0]):
        for column in range(array.shape[1]):
            counts[row if axis % 2 else column] += array[row, column] != 0
    return counts, array.shape[axis % 2]


@case(operation("any_along"), CallState, _array(2), INDEX)
def _any_along(run: Any, array: Any, axis: Any) -> Any:
    return _count_along(array, axis)[0] > 0


@case(operation("all_along"), CallState, _array(2), INDEX)
def _all_along(run: Any, array: Any, axis: Any) -> Any:
    counts, length = _count_along(array, axis)
    return counts == length


@case(operation("count"), CallState, _TEXT, _TEXT)
def _count_text(run: Any, text: Any, part: Any) -> Any:
    return text.count(part)


@case(operation("index"), CallState, _TEXT, _TEXT)
def _index_text(run: Any, text: Any, part: Any) -> Any:
    return text.index(part)


@case(operation("join"), CallState, _TEXT, ANY)
def _join(run: Any, between: Any, parts: Any) -> Any:
    text = ""
    for index, part in enumerate(parts):
        text = text + between + part if index else part
    return text


@case(operation("bit_count"), CallState, INDEX)
def _bit_count(run: Any, number: Any) -> Any:
    count, left = 0, np.uint64(abs(number))
    while left:
        count, left = count + 1, left & left - np.uint64(1)
    return count


@case(operation("bit_length"), CallState, INDEX)
def _bit_length(run: Any, number: Any) -> Any:
    count, left = 0, np.uint64(abs(number))
    while left:
        count, left = count + 1, left >> np.uint64(1)
    return count
