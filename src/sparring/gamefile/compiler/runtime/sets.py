"""Sets. Where the rules can see a set's order, it is the one that CPython gives.

That order depends on the set's whole history, so each operation takes the same steps as CPython's:
which operand it walks, and when it makes room.
"""

import operator
from typing import Any

from sparring.gamefile.compiler.primitives import (
    ORDERED,
    class_of,
    give_up,
    has_lasting_order,
    is_iterator,
    is_marked,
    mark,
    models,
    outlined,
    refuse,
    same_object,
    size,
    spend,
)
from sparring.gamefile.compiler.runtime.sequences import each_argument, in_any_order
from sparring.gamefile.compiler.runtime.tables import Table, hash_of, new_table, put_in_free_slot

SETS = set, frozenset


def _for(target: Any, items: Any) -> Any:
    """`items`, in their order if that of `target` matters."""
    if isinstance(items, SETS) and is_marked(target, ORDERED):
        return items._in_order(items.changes)
    return in_any_order(items)


def _as_set(items: Any) -> Any:
    return items if isinstance(items, SETS) else set(items)


def _on_sets(method: Any) -> Any:
    """An operator, unlike the method, takes only a set."""
    return lambda self, other: method(self, other) if isinstance(other, SETS) else NotImplemented


def _in_place(method: Any) -> Any:
    return _on_sets(lambda self, other: method(self, other) or self)


@models(frozenset)
class FrozenSet(Table):
    def _in_order(self: Any, changes: Any) -> Any:
        mark(self, ORDERED)
        spend(self.mask)
        self._still(changes)
        for at in range(self.mask + 1):
            if self.slots[at] > 0:
                yield self._entry(at)[1]
                self._still(changes)

    def _check_order(self: Any) -> None:
        if not has_lasting_order(self.entries) and self.used > 1:
            give_up(
                "this depends on the order of a set that holds more than whole numbers, which "
                "Python may change from run to run: use sorted(), or a list"
            )

    def __iter__(self: Any) -> Any:
        self._check_order()
        return self._in_order(self.changes)

    def _add(self: Any, key: Any) -> None:
        slot = self._find(key)
        if slot < 0:
            self._insert(~slot, key, 0)

    def _discard(self: Any, key: Any) -> Any:
        slot = self._find(key)
        if slot >= 0:
            self._remove(slot)
        return slot >= 0

    def _find(self: Any, key: Any) -> Any:
        if isinstance(key, set):
            refuse("a set is looked for in a set: use frozenset()")
        return Table._find(self, key)

    def _make_room(self: Any, extra: Any) -> None:
        if 5 * (self.fill + extra) >= 3 * self.mask:
            self._changing()
            self._resize(2 * (self.used + extra))

    def _update(self: Any, items: Any) -> None:
        if isinstance(items, SETS) and (same_object(self, items) or not items):
            return
        if isinstance(items, SETS) or class_of(items) is dict:
            self._make_room(len(items))
        if isinstance(items, SETS) and is_marked(self, ORDERED) and not self.fill:
            return self._copy_from(items)
        for key in _for(self, items):
            self._add(key)

    @outlined
    def _copy_from(self: Any, other: Any) -> None:
        """Copy `other` into this empty table. At equal sizes, keys may keep their slots."""
        mark(other, ORDERED)
        self._changing()
        keeps_slots = self.mask == other.mask and other.fill == other.used
        for at in range(other.mask + 1):
            if other.slots[at] > 0:
                self.entries.append((True, key := other._entry(at)[1], 0))
                code = at if keeps_slots else hash_of(key, True)
                put_in_free_slot(self.slots, self.mask, code, len(self.entries))
        self.used = self.fill = other.used

    @outlined
    def _subtract(self: Any, items: Any) -> None:
        if same_object(self, items):
            return self.clear()
        for key in in_any_order(items):
            self._discard(key)
        if self.fill - self.used > self.mask // 4:
            self._changing()
            self._resize(self.used * (2 if self.used > 50000 else 4))

    @outlined
    def _toggle(self: Any, items: Any) -> None:
        if same_object(self, items):
            return self.clear()
        for key in _for(self, items if class_of(items) is dict else _as_set(items)):
            if not self._discard(key):
                self._add(key)

    @outlined
    def _copy(self: Any, items: Any) -> Any:
        made = new_table(class_of(self))
        made._update(items)
        return made

    def copy(self: Any) -> Any:
        return self if isinstance(self, frozenset) else self._copy(self)

    def union(self: Any, *others: Any) -> Any:
        made = self._copy(self)
        for other in each_argument(others):
            if not same_object(self, other):
                made._update(other)
        return made

    @outlined
    def intersection(self: Any, other: Any) -> Any:
        if same_object(self, other):
            return self._copy(self)
        made = new_table(class_of(self))
        if isinstance(other, SETS) and len(other) > len(self):
            made._update(key for key in _for(made, self) if key in other)
        else:
            made._update(key for key in _for(made, _listed(other)) if key in self)
        return made

    @outlined
    def difference(self: Any, other: Any) -> Any:
        if (isinstance(other, SETS) or class_of(other) is dict) and len(self) >> 2 <= len(other):
            made = new_table(class_of(self))
            made._update(key for key in _for(made, self) if key not in other)
        else:
            made = self._copy(self)
            made._subtract(other)
        return made

    def symmetric_difference(self: Any, other: Any) -> Any:
        made = self._copy(other)
        made._toggle(self)
        return made

    def _is_within(self: Any, other: Any) -> Any:
        return len(self) <= len(other) and all(key in other for key in self._keys())

    def issubset(self: Any, other: Any) -> Any:
        return self._is_within(_as_set(_listed(other)))

    def issuperset(self: Any, other: Any) -> Any:
        return all(key in self for key in in_any_order(other))

    def isdisjoint(self: Any, other: Any) -> Any:
        return not any(key in self for key in in_any_order(other))

    def __eq__(self: Any, other: Any) -> Any:
        return isinstance(other, SETS) and len(self) == len(other) and self._is_within(other)

    def _compare(self: Any, other: Any, compare: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        is_less = compare is operator.lt or compare is operator.le
        holds = self._is_within(other) if is_less else other._is_within(self)
        return holds and compare(len(self), len(other))

    __or__, __and__ = _on_sets(union), _on_sets(intersection)
    __sub__, __xor__ = _on_sets(difference), _on_sets(symmetric_difference)


def _listed(items: Any) -> Any:
    """How much of a generator CPython reads in these operations depends on its version."""
    if is_iterator(items):
        refuse("this set operation is not compiled with a generator: make it a list")
    return items


@models(set)
class Set(FrozenSet):
    add = FrozenSet._add

    def discard(self: Any, key: Any) -> None:
        self._discard(key)

    def remove(self: Any, key: Any) -> None:
        if not self._discard(key):
            raise KeyError

    def pop(self: Any) -> Any:
        mark(self, ORDERED)
        self._check_order()
        if not self:
            raise KeyError
        at = self.finger & self.mask
        while self.slots[at] <= 0:
            at = (at + 1) & self.mask
        self.finger = size(at + 1)
        return self._remove(at)[0]

    def update(self: Any, *others: Any) -> None:
        for other in each_argument(others):
            self._update(other)

    difference_update = FrozenSet._subtract
    symmetric_difference_update = FrozenSet._toggle

    def intersection_update(self: Any, other: Any) -> None:
        kept = self.intersection(other)
        self._changing()
        if is_marked(self, ORDERED):
            mark(kept, ORDERED)
        if is_marked(kept, ORDERED):
            mark(self, ORDERED)
        self.entries, self.slots, self.mask = kept.entries, kept.slots, kept.mask
        self.used, self.fill = kept.used, kept.fill

    __ior__, __iand__ = _in_place(FrozenSet._update), _in_place(intersection_update)
    __isub__, __ixor__ = _in_place(FrozenSet._subtract), _in_place(FrozenSet._toggle)


@models(set)
def _set(items: Any = ()) -> Any:
    made = new_table(set)
    made._update(items)
    return made


@models(frozenset)
def _frozenset(items: Any = ()) -> Any:
    if isinstance(items, frozenset):
        return items
    made = new_table(frozenset)
    made._update(items)
    return made
