"""Python's lists, deques and tuples of any length, in compiled rules.

The bodies are compiled, never run. Which error they raise does not matter, since Python then
repeats the call.
"""

import operator
from typing import Any

from numba import types

from sparring.gamefile.compiler.runtime.call_memory import CallState
from sparring.gamefile.compiler.runtime.container_types import Container, ListOf, is_long_tuple
from sparring.gamefile.compiler.runtime.pipeline import ANY, case, helper, operation, seldom
from sparring.gamefile.compiler.runtime.primitives import (
    as_tuple,
    drop_first,
    flavoured,
    item_at,
    list_for,
    move_items,
    push,
    put,
    resize,
    run_of,
    size,
)

INDEX = types.Integer | types.Boolean
SEQUENCE = ListOf | types.BaseTuple
to_list, extend, insert, pop = map(operation, ("list", "extend", "insert", "pop"))
index_of, sort_by = operation("index"), operation("sort_by")


@case(len, Container)
def _length(items: Any) -> Any:
    return size(items)


@case(operator.truth, Container)
def _has_items(items: Any) -> Any:
    return size(items) > 0


@case(operator.not_, Container)
def _is_empty(items: Any) -> Any:
    return size(items) == 0


@helper
def position(items: Any, index: Any) -> Any:
    place = index + size(items) if index < 0 else index + 0
    if not 0 <= place < size(items):
        raise IndexError
    return place


@case(operator.getitem, ListOf, INDEX)
def _get(items: Any, index: Any) -> Any:
    return item_at(items, position(items, index))


@case(operator.setitem, ListOf, INDEX, ANY)
def _set(items: Any, index: Any, value: Any) -> Any:
    put(items, position(items, index), value)


@case(operator.getitem, ListOf, types.SliceType)
def _get_slice(items: Any, span: Any) -> Any:
    places, part = range(*span.indices(size(items))), list_for(run_of(items), items)
    resize(part, len(places))
    for index, place in enumerate(places):
        move_items(part, index, items, place, 1)
    return flavoured(part, items)


@seldom
def splice(items: Any, start: Any, stop: Any, count: Any) -> Any:
    """Leave room for `count` items in place of those from `start` to `stop`."""
    after = size(items) - stop
    resize(items, max(size(items), start + count + after))
    move_items(items, start + count, items, stop, after)
    resize(items, start + count + after)


@case(operator.setitem, ListOf, lambda kind: kind == types.slice2_type, ANY)
def _set_slice(items: Any, span: Any, values: Any) -> Any:
    start, stop, _ = span.indices(size(items))
    copied = to_list(run_of(items), values)
    splice(items, start, max(start, stop), size(copied))
    move_items(items, start, copied, 0, size(copied))


@case(operator.delitem, ListOf, lambda kind: kind == types.slice2_type)
def _delete_slice(items: Any, span: Any) -> Any:
    start, stop, _ = span.indices(size(items))
    splice(items, start, max(start, stop), 0)


@case(operator.delitem, ListOf, INDEX)
def _delete(items: Any, index: Any) -> Any:
    pop(run_of(items), items, index)


@case(operator.contains, ListOf, ANY)
def _contains(items: Any, value: Any) -> Any:
    return find(items, value) >= 0


@helper
def find(items: Any, value: Any) -> Any:
    for index in range(size(items)):
        if item_at(items, index) == value:
            return index
    return -1


def _holds(numbers: Any) -> Any:
    return lambda kind: isinstance(kind, ListOf) and isinstance(kind.item, numbers)


@case(extend, CallState, _holds(types.Number), _holds(types.Boolean))
@case(extend, CallState, _holds(types.Float), _holds(types.Integer))
def _extend_by_narrower(run: Any, items: Any, more: Any) -> Any:
    for value in more:
        push(items, value)


@case(extend, CallState, ListOf, ListOf)
def _extend_by_list(run: Any, items: Any, more: Any) -> Any:
    count, added = size(items), size(more)
    resize(items, count + added)
    move_items(items, count, more, 0, added)


@case(extend, CallState, ListOf, ANY)
def _extend(run: Any, items: Any, more: Any) -> Any:
    for value in more:
        push(items, value)


@case(to_list, CallState, ANY)
def _to_list(run: Any, values: Any) -> Any:
    items = list_for(run, values)
    extend(run, items, values)
    return items


@case(operation("tuple"), CallState, types.BaseTuple)
def _same_tuple(run: Any, values: Any) -> Any:
    return values


@case(operation("tuple"), CallState, ANY)
def _to_tuple(run: Any, values: Any) -> Any:
    return as_tuple(to_list(run, values))


@case(operation("copy"), CallState, ListOf)
def _copy(run: Any, items: Any) -> Any:
    return flavoured(to_list(run, items), items)


@case((operator.add, operator.iadd), is_long_tuple, SEQUENCE)
@case(operator.add, ListOf, ListOf)
def _join(first: Any, second: Any) -> Any:
    joined = to_list(run_of(first), first)
    extend(run_of(first), joined, second)
    return flavoured(joined, first)


@case((operator.add, operator.iadd), types.BaseTuple, is_long_tuple)
def _join_to_tuple(first: Any, second: Any) -> Any:
    return as_tuple(to_list(run_of(second), first)) + second


@case(operator.iadd, ListOf, ANY)
def _extend_in_place(items: Any, more: Any) -> Any:
    extend(run_of(items), items, more)
    return items


@case(operator.mul, ListOf, INDEX)
def _repeat(items: Any, times: Any) -> Any:
    repeated, count = list_for(run_of(items), items), size(items)
    if times > 1 << 31:
        raise MemoryError
    resize(repeated, count * max(times, 0))
    for copy in range(times):
        move_items(repeated, copy * count, items, 0, count)
    return flavoured(repeated, items)


@case(operator.mul, INDEX, ListOf)
def _repeat_reversed(times: Any, items: Any) -> Any:
    return items * times


def _is_list(kind: Any) -> bool:
    return isinstance(kind, ListOf) and kind.flavour == "list"


def _comparing(targets: Any) -> Any:
    """A list never equals a tuple, so only like is compared with like."""
    pairs = [(_is_list, _is_list), (is_long_tuple, is_long_tuple)]
    pairs += [(is_long_tuple, types.UniTuple), (types.UniTuple, is_long_tuple)]
    return lambda function: [case(targets, *pair)(function) for pair in pairs]


@_comparing(operator.eq)
def _equal(first: Any, second: Any) -> Any:
    is_equal = len(first) == len(second)
    for index in range(len(first)):
        is_equal = is_equal and first[index] == second[index]
    return is_equal


@_comparing(operator.ne)
def _unequal(first: Any, second: Any) -> Any:
    return not first == second  # noqa: SIM201


@_comparing(operator.lt)
def _less(first: Any, second: Any) -> Any:
    for index in range(min(len(first), len(second))):
        if first[index] != second[index]:
            return first[index] < second[index]
    return len(first) < len(second)


@_comparing(operator.gt)
def _greater(first: Any, second: Any) -> Any:
    return second < first


@case(insert, CallState, ListOf, INDEX, ANY)
def _insert(run: Any, items: Any, index: Any, value: Any) -> Any:
    place = max(0, index + size(items)) if index < 0 else min(index, size(items))
    splice(items, place, place, 1)
    put(items, place, value)


@case(operation("appendleft"), CallState, ListOf, ANY)
def _append_left(run: Any, items: Any, value: Any) -> Any:
    insert(run, items, 0, value)


@case(pop, CallState, ListOf)
def _pop_last(run: Any, items: Any) -> Any:
    value = item_at(items, position(items, -1))
    resize(items, size(items) - 1)
    return value


@case((operation("popleft"), operation("heappop")), CallState, ListOf)
def _pop_first(run: Any, items: Any) -> Any:
    value = item_at(items, position(items, 0))
    drop_first(items)
    return value


@case(pop, CallState, ListOf, INDEX)
def _pop_at(run: Any, items: Any, index: Any) -> Any:
    place = position(items, index)
    value = item_at(items, place)
    if place == 0:
        drop_first(items)
    else:
        splice(items, place, place + 1, 0)
    return value


@case(operation("clear"), CallState, ListOf)
def _clear(run: Any, items: Any) -> Any:
    resize(items, 0)


@case(operation("remove"), CallState, ListOf, ANY)
def _remove(run: Any, items: Any, value: Any) -> Any:
    pop(run, items, index_of(run, items, value))


@case(index_of, CallState, SEQUENCE, ANY)
def _index(run: Any, items: Any, value: Any) -> Any:
    for index, item in enumerate(items):
        if item == value:
            return index
    raise ValueError


@case(operation("count"), CallState, SEQUENCE, ANY)
def _count(run: Any, items: Any, value: Any) -> Any:
    count = 0
    for item in items:
        count += item == value
    return count


@case(operation("reverse"), CallState, ListOf)
def _reverse(run: Any, items: Any) -> Any:
    items[:] = items[::-1]


@case(sort_by, CallState, ListOf, ListOf, ANY)
def _sort_by(run: Any, keys: Any, items: Any, reverse: Any) -> Any:
    """Sort both lists, which may be the same one, by the first. Such lists are short."""
    for index in range(1, size(items)):
        key, value, place = item_at(keys, index), item_at(items, index), index
        while place:
            before = item_at(keys, place - 1)
            if not (before < key if reverse else key < before):
                break
            put(items, place, item_at(items, place - 1))
            put(keys, place, before)
            place -= 1
        put(keys, place, key)
        put(items, place, value)
    return items


@case((operation("sort"), operation("heapify")), CallState, ListOf)
def _sort(run: Any, items: Any) -> Any:
    sort_by(run, items, items, False)


@case(operation("heappush"), CallState, ListOf, ANY)
def _heap_push(run: Any, items: Any, value: Any) -> Any:
    """A sorted list is a heap."""
    push(items, value)
    sort_by(run, items, items, False)
