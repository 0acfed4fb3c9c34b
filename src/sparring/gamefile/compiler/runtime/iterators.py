"""Iterators, `itertools` and `heapq`."""

import heapq
import itertools
from collections import deque
from types import GeneratorType
from typing import Any

from sparring.gamefile.compiler.primitives import (
    Suspended,
    give_up,
    is_constant,
    is_fixed,
    is_iterator,
    models,
    primitive,
    refuse,
    resume,
    size,
    spend,
    suspend,
)
from sparring.gamefile.compiler.runtime.numbers import index_of
from sparring.gamefile.compiler.runtime.sequences import INDEXED, each_argument, unpacked

_opened = primitive(lambda code, value: code.opened(value))
_kept = primitive(lambda code, value: code.kept(value))


def drive(iterator: Any, items: Any) -> None:
    """The body of every coroutine: it hands over one item each time that it is resumed."""
    iterator.is_done = iterator.is_running = False
    suspend()
    for item in items:
        iterator.item = item
        suspend()
    iterator.is_done = True


@models(GeneratorType)
class Generator:
    def __contains__(self: Any, wanted: Any) -> Any:
        return any(item == wanted for item in self)


@models(Suspended)
class KeptGenerator(Generator):
    def _advance(self: Any) -> Any:
        if self.is_running:
            raise ValueError
        if self.is_done and not self.stays_done:
            give_up("an iterator is read again after its end")  # `zip` would consume more items
        if not self.is_done:
            self.is_running = True
            resume(self.coroutine)
            self.is_running = False
        return not self.is_done

    def __iter__(self: Any) -> Any:
        while self._advance():
            yield self.item


def _each(items: Any) -> Any:
    yield from items


@models(iter)
def _iter(items: Any) -> Any:
    return items if is_iterator(items) else _each(_opened(items))


@models(next)
def _next(iterator: Any, default: Any = ...) -> Any:
    if not is_iterator(iterator):
        raise TypeError
    for item in iterator:
        return item
    if default is ...:
        raise StopIteration
    return default


def _numbered(items: Any, first: Any) -> Any:
    count = size(0)
    for item in items:
        yield first + count, item
        count = size(count + 1)


@models(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Any:
    return _numbered(_opened(iterable), index_of(start))


def _backwards(items: Any, count: Any) -> Any:
    for at in range(count - 1, -1, -1):
        if at >= len(items):
            return
        yield items[at]


@models(reversed)
def _reversed(items: Any) -> Any:
    if not isinstance(items, INDEXED):
        refuse("`reversed` is compiled only for a list, a tuple, a string, a range or an array")
    return _each(items[::-1]) if isinstance(items, range) else _backwards(items, len(items))


def _has_item(source: Any, at: Any) -> Any:
    return at < len(source) if isinstance(source, INDEXED) else source._advance()


def _zip_rows(rows: Any, strict: Any) -> Any:
    """For `zip(*rows)`, where the number of rows is not known."""
    at = size(0)
    while rows and all(at < len(row) for row in rows):
        yield tuple(
            row[at] if isinstance(row, INDEXED) else refuse("`zip(*…)` needs lists") for row in rows
        )
        at = size(at + 1)
    if strict and any(at < len(row) for row in rows):
        raise ValueError


def zip_fixed(first: Any, sources: Any, strict: Any) -> Any:
    at = size(0)
    for item in first:
        row: Any = (item,)
        for source in each_argument(sources):
            if not _has_item(source, at):
                if strict:
                    raise ValueError
                return
            row = (*row, source[at] if isinstance(source, INDEXED) else source.item)
        yield row
        at = size(at + 1)
    if strict and any(_has_item(source, at) for source in each_argument(sources)):
        raise ValueError


@models(zip)
def _zip(*iterables: Any, strict: Any = False) -> Any:
    if not is_fixed(iterables):
        return _zip_rows(iterables, strict)
    sources: Any = ()
    for items in each_argument(iterables[1:]):
        sources = (*sources, items if isinstance(items, INDEXED) else _kept(iter(items)))
    return zip_fixed(_opened(iterables[0]), sources, strict)


@models(map)
def _map(function: Any, *iterables: Any) -> Any:
    return (_kept(function(*arguments)) for arguments in _zip(*iterables))


@models(filter)
def _filter(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


@models(itertools.chain.from_iterable)
def _flattened(iterables: Any) -> Any:
    return (item for items in iterables for item in items)


@models(itertools.chain)
def _chain(*iterables: Any) -> Any:
    return _flattened(each_argument(iterables))


@models(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        spend(1)
        yield start + 0
        start = start + step


def _while(function: Any, items: Any) -> Any:
    for item in items:
        if not function(item):
            return
        yield item


@models(itertools.takewhile)
def _takewhile(function: Any, items: Any) -> Any:
    return _while(function, _opened(items))


@models(itertools.pairwise)
def _pairwise(items: Any) -> Any:
    return _neighbours(_opened(items))


def _neighbours(items: Any) -> Any:
    last: Any = ...
    for item in items:
        if last is not ...:
            yield last, item
        last = item


def _pool(items: Any) -> Any:
    """A copy of `items`, since the functions of `itertools` copy their arguments at once."""
    return items if isinstance(items, (tuple, range, str)) else list(items)


def _nested(pools: Any) -> Any:
    if not pools:
        yield ()
        return
    for head in pools[0]:
        for rest in _nested(pools[1:]):
            yield (head, *rest)


def _counted(pools: Any) -> Any:
    digits, at = [0] * len(pools), len(pools) if all(pools) else -1
    while at >= 0:
        spend(1)
        yield tuple(pool[digit] for pool, digit in zip(pools, digits, strict=True))
        at = len(pools) - 1
        while at >= 0 and digits[at] == len(pools[at]) - 1:
            digits[at], at = 0, at - 1
        if at >= 0:
            digits[at] += 1


@models(itertools.product)
def _product(*iterables: Any, repeat: Any = 1) -> Any:
    if repeat < 0:
        raise ValueError
    pools: Any = ()
    for items in each_argument(iterables if repeat else ()):
        pools = (*pools, _pool(items))
    pools = pools * repeat
    return _nested(pools) if is_fixed(pools) else _counted(pools)


def _picks(pool: Any, count: Any, may_descend: Any) -> Any:
    """Each choice of `count` different places, in order, by trying one place after another."""
    chosen, trying = [0][:0], size(0)
    while True:
        spend(1)
        if len(chosen) == count:
            picked = [pool[at] for at in chosen]
            yield unpacked(picked, count) if is_constant(count) else tuple(picked)
        needed = 1 if may_descend else count - len(chosen)
        if len(chosen) == count or trying + needed > len(pool):
            if not chosen:
                return
            trying = size(chosen.pop() + 1)
        elif may_descend and trying in chosen:
            trying = size(trying + 1)
        else:
            chosen.append(trying)
            trying = size(0 if may_descend else trying + 1)


def _count_of(r: Any) -> Any:
    if index_of(r) < 0:
        raise ValueError
    return index_of(r)


@models(itertools.combinations)
def _combinations(iterable: Any, r: Any) -> Any:
    return _picks(_pool(iterable), _count_of(r), False)


@models(itertools.permutations)
def _permutations(iterable: Any, r: Any = None) -> Any:
    pool = _pool(iterable)
    return _picks(pool, len(pool) if r is None else _count_of(r), True)


def _rise(heap: Any, top: Any, at: Any) -> None:
    if isinstance(heap, deque):
        raise TypeError
    while at > top and heap[at] < heap[parent := (at - 1) // 2]:
        heap[at], heap[parent], at = heap[parent], heap[at], parent


def _sink(heap: Any, top: Any) -> None:
    """All the way to a leaf and back up, as `heapq` does, which decides where equal items end."""
    at = top
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at], heap[child], at = heap[child], heap[at], size(child)
    _rise(heap, top, at)


@models(heapq.heappush)
def _heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@models(heapq.heappop)
def _heappop(heap: Any) -> Any:
    item = heap.pop()
    if heap:
        item, heap[0] = heap[0], item
    _sink(heap, size(0))
    return item


@models(heapq.heapify)
def _heapify(heap: Any) -> None:
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)
