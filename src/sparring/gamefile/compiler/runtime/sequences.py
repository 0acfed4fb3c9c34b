"""Tuples, lists, deques and ranges.

In memory, the first three have a `length` and a `buffer`. Those that can change also have `room`,
which is -1 in a constant.
"""

import operator
from collections import deque
from typing import Any

import numpy as np

from sparring.gamefile.compiler.primitives import (
    CHANGES_A_CONSTANT,
    USED_AS_OBJECT,
    cast,
    class_of,
    give_up,
    highest,
    is_constant,
    is_fixed,
    is_number,
    mark,
    models,
    new,
    outlined,
    pack,
    refuse,
    regrown,
    shifted,
    size,
    spend,
    unrolled,
    with_room,
)
from sparring.gamefile.compiler.runtime.numbers import index_of

INDEXED = list, tuple, str, range, np.ndarray
"""A loop over one of these reads index 0, 1, 2, … until it meets the length."""


def places(items: Any) -> Any:
    return unrolled(len(items)) if is_fixed(items) else range(len(items))


def each_argument(arguments: Any) -> Any:
    """The items of `*arguments`, each with its own type. A generator among them stays inlined."""
    for at in places(arguments):
        yield arguments[at]


def map_fixed(function: Any, items: Any, *more: Any) -> Any:
    """As `tuple(map(…))`, but each item keeps a type of its own."""
    found: Any = ()
    for at in unrolled(len(items)):
        found = (*found, function(items[at], *more))
    return found


def _kind(items: Any) -> Any:
    return tuple if isinstance(items, tuple) else class_of(items)


def place_in(index: Any, length: Any) -> Any:
    at = index_of(index)
    at = at + length if at < 0 else at
    if not 0 <= at < length:
        raise IndexError
    return at


def _clamped(given: Any, default: Any, length: Any, lowest: Any) -> Any:
    if given is None:
        return default
    at = index_of(given)
    return max(at + length, lowest) if at < 0 else min(at, length + lowest)


def _count(start: Any, stop: Any, step: Any) -> Any:
    if step > 0:
        return max((stop - start + step - 1) // step, 0)
    return max((start - stop - step - 1) // -step, 0)


def _ends(part: Any, length: Any) -> Any:
    """As `slice.indices`."""
    step = 1 if part.step is None else index_of(part.step)
    if step > 0:
        return _clamped(part.start, 0, length, 0), _clamped(part.stop, length, length, 0), step
    return _clamped(part.start, length - 1, length, -1), _clamped(part.stop, -1, length, -1), step


def slice_bounds(part: Any, length: Any) -> Any:
    """The first index, the step, and the number of items."""
    start, stop, step = _ends(part, length)
    return start, step, _count(start, stop, step)


def as_kind(cls: Any, items: Any) -> Any:
    """A list that nobody else holds, as a list, a tuple or a string."""
    if cls is list:
        return items
    made = new(cls)
    made.length, made.buffer = items.length, items.buffer
    if cls is str:
        made.is_constant = False
    return made


def unpacked(items: Any, count: Any) -> Any:
    if not isinstance(items, INDEXED):
        items = list(items)
    if len(items) != count:
        raise ValueError
    found: Any = ()
    for at in unrolled(count):
        found = (*found, items[at])
    return found


def unpacked_with_rest(items: Any, before: Any, after: Any) -> Any:
    whole = list(items)
    end = len(whole) - after
    if end < before:
        raise ValueError
    return (*unpacked(whole[:before], before), whole[before:end], *unpacked(whole[end:], after))


def fits(subject: Any, count: Any, has_star: Any) -> Any:
    """Whether a `case` that is a sequence of `count` patterns can match."""
    if not isinstance(subject, (list, tuple, range, deque)):
        return False
    return len(subject) >= count - 1 if has_star else len(subject) == count


@outlined
def _same_items(first: Any, second: Any) -> Any:
    for at in range(len(first)):
        if not first[at] == second[at]:
            return False
    return True


def first_difference(first: Any, second: Any, compare: Any, on_items: Any) -> Any:
    count = min(len(first), len(second))
    for at in unrolled(count) if is_fixed(first) and is_fixed(second) else range(count):
        if not first[at] == second[at]:
            return on_items(first[at], second[at])
    return compare(len(first), len(second))


class Sequence:
    def __len__(self: Any) -> Any:
        return self.length

    def __iter__(self: Any) -> Any:
        if not is_constant(self.length):
            spend(self.length)
        for at in range(highest(self.length)):
            if at >= self.length:
                return
            yield self.buffer[at]

    def __getitem__(self: Any, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.buffer[place_in(index, self.length)]
        if isinstance(self, deque):
            raise TypeError
        start, step, count = slice_bounds(index, self.length)
        part = with_room(count)
        for at in range(count):
            part.buffer[at] = self.buffer[start + at * step]
        part.length = size(count)
        return as_kind(_kind(self), part)

    def __contains__(self: Any, wanted: Any) -> Any:
        for at in places(self):
            if self[at] == wanted:
                return True
        return False

    def count(self: Any, wanted: Any) -> Any:
        found = size(0)
        for at in places(self):
            found = size(found + bool(self[at] == wanted))
        return found

    def index(self: Any, wanted: Any) -> Any:
        for at in places(self):
            if self[at] == wanted:
                return at
        raise ValueError

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, _kind(self)) or len(self) != len(other):
            return False
        if not (is_fixed(self) or is_fixed(other)):
            return _same_items(self, other)
        for at in places(self) if is_fixed(self) else places(other):
            if not self[at] == other[at]:
                return False
        return True

    def _compare(self: Any, other: Any, compare: Any) -> Any:
        if not isinstance(other, _kind(self)):
            return NotImplemented
        return first_difference(self, other, compare, compare)


@models(tuple)
class Joinable(Sequence):
    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, _kind(self)):
            return NotImplemented
        if is_fixed(self) and is_fixed(other):
            return (*self, *other)
        whole = with_room(len(self) + len(other))
        _put_all(whole, self)
        _put_all(whole, other)
        return as_kind(_kind(self), whole)

    def __mul__(self: Any, times: Any) -> Any:
        if not is_number(times):
            return NotImplemented
        count = max(index_of(times), 0)
        if is_fixed(self) and is_constant(count) and count * len(self) <= 8:
            repeated: Any = ()
            for _ in unrolled(count):
                repeated = (*repeated, *self)
            return repeated
        whole = with_room(count * len(self))
        for _ in range(count if self else 0):
            _put_all(whole, self)
        return as_kind(_kind(self), whole)

    __rmul__ = __mul__


def _put_all(target: Any, items: Any) -> None:
    """Append `items` to `target`, which must have room. A string gives its code points."""
    length, count = target.length, len(items)
    for at in places(items):
        target.buffer[length + at] = items[at] if is_fixed(items) else items.buffer[at]
    target.length = size(length + count)


class Changeable(Sequence):
    def _changing(self: Any) -> None:
        mark(self, USED_AS_OBJECT)
        if self.room < 0:
            give_up(CHANGES_A_CONSTANT)

    def _resizing(self: Any, extra: Any) -> None:
        mark(self, USED_AS_OBJECT)
        if isinstance(self, deque):
            self.changes = size(self.changes + 1)
        if self.length + extra > self.room:
            self._changing()
            self.room = size(2 * (self.length + extra) + 16)
            self.buffer = regrown(self.buffer, self.length, self.room)

    def append(self: Any, item: Any) -> None:
        self._resizing(1)
        self.buffer[self.length] = item
        self.length = size(self.length + 1)

    def extend(self: Any, items: Any) -> None:
        if isinstance(items, (list, tuple, deque)):
            self._resizing(len(items))
            _put_all(self, items)
        else:
            for item in items:
                self.append(item)

    def __iadd__(self: Any, items: Any) -> Any:
        if is_number(items):
            return NotImplemented
        self.extend(items)
        return self

    def insert(self: Any, index: Any, item: Any) -> None:
        place = _clamped(index_of(index), 0, self.length, 0)
        self._resizing(1)
        for at in range(self.length, place, -1):
            self.buffer[at] = self.buffer[at - 1]
        self.buffer[place], self.length = item, size(self.length + 1)

    def _take(self: Any, index: Any) -> Any:
        self._resizing(0)
        place = place_in(index, self.length)
        item = self.buffer[place]
        for at in range(place + 1, self.length):
            self.buffer[at - 1] = self.buffer[at]
        self.length = size(self.length - 1)
        return item

    def pop(self: Any) -> Any:
        return self._take(-1)

    def remove(self: Any, item: Any) -> None:
        self._take(self.index(item))

    def clear(self: Any) -> None:
        self._resizing(0)
        self.length = size(0)

    def reverse(self: Any) -> None:
        self._resizing(0)
        items, last = self.buffer, self.length - 1
        for at in range(self.length // 2):
            items[at], items[last - at] = items[last - at], items[at]

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        self._changing()
        self.buffer[place_in(index, self.length)] = value

    def __delitem__(self: Any, index: Any) -> None:
        self._take(index)

    def copy(self: Any) -> Any:
        return class_of(self)(self)


@models(list)
class List(Changeable, Joinable):
    def pop(self: Any, index: Any = -1) -> Any:
        return self._take(index)

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            return Changeable.__setitem__(self, index, value)
        start, step, count = slice_bounds(index, length := self.length)
        items = list(value)
        if self.length != length or (step != 1 and len(items) != count):
            give_up("a slice is given items that change the list, or too many or too few")
        if step != 1:
            for at in range(count):
                self[start + at * step] = items[at]
        else:
            items += self[start + count :]
            self._changing()
            self.length = size(start)
            self += items

    def __delitem__(self: Any, index: Any) -> None:
        if not isinstance(index, slice):
            self._take(index)
        elif index.step is None:
            self[index] = ()
        else:
            refuse("`del` of a slice with a step is not compiled")

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = self * times
        return self

    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        self._changing()
        items = self[:]
        self.length = size(0)  # as Python shows it to `key`
        items = _sorted(items, key=key, reverse=reverse)
        if self.length:
            raise ValueError
        self += items


@models(deque)
class Deque(Changeable):
    def _since(self: Any, changes: Any) -> Any:
        for item in Sequence.__iter__(self):
            if self.changes == changes:
                yield item
        if self.changes != changes:
            raise RuntimeError

    def __iter__(self: Any) -> Any:
        return self._since(self.changes)

    def popleft(self: Any) -> Any:
        self._resizing(0)
        item = self[0]
        self.buffer = shifted(self.buffer, 1)
        self.length, self.room = size(self.length - 1), size(self.room - 1)
        return item

    def appendleft(self: Any, item: Any) -> None:
        self.insert(0, item)


@models(list)
def _list(items: Any = ()) -> Any:
    made = with_room(len(items) if isinstance(items, (list, tuple)) else 32)
    made.extend(items)
    return made


@models(tuple)
def _tuple(items: Any = ()) -> Any:
    if isinstance(items, tuple):
        return (*items,) if is_fixed(items) else items
    return as_kind(tuple, list(items))


@models(deque)
def _deque(iterable: Any = ()) -> Any:
    made, items = new(deque), with_room(64)
    made.length, made.buffer, made.room = items.length, items.buffer, items.room
    made.changes = size(0)
    made.extend(iterable)
    return made


def _is_before(first: Any, second: Any) -> Any:
    if isinstance(first, (set, frozenset)):
        give_up("sorting compares two sets, and neither need come before the other")
    if isinstance(first, (list, tuple)) and isinstance(second, _kind(first)):
        return first_difference(first, second, operator.lt, _is_before)
    return first < second


@outlined
def _merge_sort(pairs: Any) -> Any:
    """Stable, by the first of each pair. If all keys can be compared, any such sort agrees."""
    count, width, spare = len(pairs), size(1), pairs[:]
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = size(start), size(middle)
            for at in range(start, end):
                items = pairs.buffer
                if left == middle or (right < end and _is_before(items[right][0], items[left][0])):
                    spare.buffer[at], right = items[right], size(right + 1)
                else:
                    spare.buffer[at], left = items[left], size(left + 1)
        pairs, spare, width = spare, pairs, size(2 * width)
    return pairs


@models(sorted)
def _sorted(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    listed = list(in_any_order(items) if key is None else items)
    pairs = [(item, None) if key is None else (key(item), item) for item in listed]
    if index_of(reverse):
        pairs.reverse()
    result = [pair[0] if key is None else pair[1] for pair in _merge_sort(pairs)]
    if reverse:
        result.reverse()
    return result


def in_any_order(items: Any) -> Any:
    """`items`, for a use in which a set's order cannot show. That saves working the order out."""
    return items._keys() if isinstance(items, (set, frozenset)) else items


@models(range)
class Range:
    start: Any
    stop: Any
    step: Any

    def __len__(self) -> Any:
        return _count(self.start, self.stop, self.step)

    def __contains__(self, value: Any) -> Any:
        if not is_number(value):
            return value in list(self)
        start, stop, step, value = self.start, self.stop, self.step, cast(value, class_of(value))
        is_between = start <= value < stop if step > 0 else stop < value <= start
        return is_between and (value - start) % step == 0

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.start + place_in(index, len(self)) * self.step
        (first, last, stride), start, step = _ends(index, len(self)), self.start, self.step
        return range(start + first * step, start + last * step, stride * step)


@models(range)
def _range(first: Any, stop: Any = ..., step: Any = 1) -> Any:
    if stop is ...:
        return pack(range, 0, index_of(first), 1)
    if step == 0:
        raise ValueError
    return pack(range, index_of(first), index_of(stop), index_of(step))


@models(slice)
class Slice:
    start: Any
    stop: Any
    step: Any


@models(slice)
def _slice(first: Any, stop: Any = ..., step: Any = None) -> Any:
    return pack(slice, None, first, None) if stop is ... else pack(slice, first, stop, step)
