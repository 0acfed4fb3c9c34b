"""The hash table behind dicts and sets, and dicts themselves.

`entries` lists (is present, key, value) in the order of insertion. `slots` holds 0 where it is
free, -1 where a key was removed, and else an entry's number from 1. A table that is marked
`ORDERED` hashes, probes and grows as a set of CPython's does, so its slots have the same order.
"""

from collections import Counter, defaultdict
from enum import Enum
from typing import Any

import numpy as np

from sparring.gamefile.compiler.primitives import (
    ORDERED,
    class_of,
    give_up,
    is_fixed,
    is_marked,
    is_number,
    models,
    new,
    new_cells,
    outlined,
    pack,
    primitive,
    refuse,
    size,
    unchecked,
    unrolled,
    with_room,
)
from sparring.gamefile.compiler.runtime.numbers import index_of
from sparring.gamefile.compiler.runtime.text import codes

_SLOT = np.dtype(np.int32)
_MODULUS = 2**61 - 1
# The primes of xxHash, as signed numbers. CPython hashes a tuple with them.
_PRIME_1, _PRIME_2 = 11400714785074694791 - 2**64, 14029467366897019727 - 2**64
_PRIME_5 = 2870177450012600261
compared = primitive(lambda code, owner: code.compared(owner))


def _mixed(state: Any, item: Any, exact: Any) -> Any:
    if not exact:
        return unchecked("add", unchecked("mul", state, 19), item)
    state = unchecked("add", state, unchecked("mul", item, _PRIME_2))
    return unchecked("mul", unchecked("shl", state, 31) | unchecked("lshr", state, 33), _PRIME_1)


def _sequence_hash(items: Any, exact: Any) -> Any:
    state = _PRIME_5 if exact else 0
    if is_fixed(items):
        for at in unrolled(len(items)):
            state = _mixed(state, hash_of(items[at], exact), exact)
    else:
        for item in codes(items) if isinstance(items, str) else items:
            state = _mixed(state, hash_of(item, exact), exact)
    if not exact:
        return state
    state = unchecked("add", state, len(items) ^ _PRIME_5 ^ 3527539)
    return 1546275796 if state == -1 else state


@outlined
def _stored_hash(items: Any, exact: Any) -> Any:
    if not isinstance(items, frozenset):
        return _sequence_hash(items, exact)
    state = unchecked("mul", len(items) + 1, 1927868237)
    for key in items._keys():
        item = hash_of(key, True)
        state ^= unchecked("mul", item ^ 89869747 ^ unchecked("shl", item, 16), 3644798167)
    state ^= unchecked("lshr", state, 11) ^ unchecked("lshr", state, 25)
    state = unchecked("add", unchecked("mul", state, 69069), 907133923)
    return 590923713 if state == -1 else state


def hash_of(key: Any, exact: Any) -> Any:
    """If `exact`, it is CPython's for whole numbers, and tuples and frozensets of them."""
    if is_number(key):
        whole = int(key if class_of(key) is not float or abs(key) < 1e18 else 0)
        if exact and not -_MODULUS < whole < _MODULUS:
            whole = whole % _MODULUS if whole > 0 else -(-whole % _MODULUS)
        return whole - (exact and whole == -1)
    if isinstance(key, (tuple, str, frozenset)):
        return _sequence_hash(key, exact) if is_fixed(key) else _stored_hash(key, exact)
    if isinstance(key, Enum):
        return hash_of(key._name_, exact)
    if class_of(key).__hash__ is None:
        raise TypeError
    return 0 if compared(key) is None else hash_of(compared(key), exact)


def _probes(code: Any, mask: Any) -> Any:
    """Ten slots in a row where they fit, and then a jump that takes in more bits of the hash."""
    first = code & mask
    while True:
        yield from range(first, first + (10 if first + 9 <= mask else 1))
        code = unchecked("lshr", code, 5)
        first = unchecked("add", 5 * first + 1, code) & mask


@outlined
def _search(slots: Any, mask: Any, entries: Any, key: Any, code: Any) -> Any:
    removed = -1
    for at in _probes(code, mask):
        if slots[at] == 0:
            return ~(at if removed < 0 else removed)
        if slots[at] < 0:
            removed = at
        elif entries[slots[at] - 1][1] == key:
            return at


def put_in_free_slot(slots: Any, mask: Any, code: Any, number: Any) -> None:
    for at in _probes(code, mask):
        if slots[at] == 0:
            slots[at] = np.int32(number)
            return


@outlined
def _move_slots(old: Any, old_mask: Any, slots: Any, mask: Any, entries: Any, exact: Any) -> None:
    for at in range(old_mask + 1):
        if old[at] > 0:
            put_in_free_slot(slots, mask, hash_of(entries[old[at] - 1][1], exact), old[at])


def new_table(cls: Any) -> Any:
    made = new(cls)
    made.changes = made.finger = size(0)
    made._empty()
    return made


def among_few(pairs: Any, key: Any) -> Any:
    """For a small constant dict, where a few comparisons beat a hash."""
    is_found, found = False, pairs[0][1]
    for at in unrolled(len(pairs)):
        is_it = bool(key == pairs[at][0])
        is_found, found = is_found | is_it, pairs[at][1] if is_it else found
    if not is_found:
        raise KeyError
    return found


class Table:
    def _empty(self: Any) -> None:
        count = 8 if is_marked(self, ORDERED) else 128
        self.entries, self.slots = with_room(32), new_cells(_SLOT, count, True)
        self.mask, self.used, self.fill = size(count - 1), size(0), size(0)

    def _changing(self: Any) -> None:
        self.entries._changing()
        self.changes = size(self.changes + 1)

    def _find(self: Any, key: Any) -> Any:
        """The slot of `key`, or the complement of the one that it would get."""
        code = hash_of(key, is_marked(self, ORDERED))
        at = code & self.mask
        if self.slots[at] == 0:
            return ~at
        if self.slots[at] > 0 and self._entry(at)[1] == key:
            return at
        return _search(self.slots, self.mask, self.entries.buffer, key, code)

    def _entry(self: Any, slot: Any) -> Any:
        return self.entries.buffer[self.slots[slot] - 1]

    def _insert(self: Any, slot: Any, key: Any, value: Any) -> None:
        self._changing()
        is_free = self.slots[slot] == 0
        self.entries.append((True, key, value))
        self.slots[slot], self.used = np.int32(len(self.entries)), size(self.used + 1)
        self.fill = size(self.fill + int(is_free))
        if is_free and 5 * self.fill >= 3 * self.mask:
            self._resize(self.used * (2 if self.used > 50000 else 4))

    def _resize(self: Any, least: Any) -> None:
        count = max(8, 1 << size(least).bit_length())
        slots, exact = new_cells(_SLOT, count, True), is_marked(self, ORDERED)
        _move_slots(self.slots, self.mask, slots, size(count - 1), self.entries.buffer, exact)
        self.slots, self.mask, self.fill = slots, size(count - 1), self.used

    def _remove(self: Any, slot: Any) -> Any:
        self._changing()
        _, key, value = self._entry(slot)
        self.entries.buffer[self.slots[slot] - 1] = False, key, value
        self.slots[slot], self.used = np.int32(-1), size(self.used - 1)
        return key, value

    def _still(self: Any, changes: Any) -> None:
        if self.changes != changes:
            give_up("a set or a dict changes within a loop over it")

    def _pairs_since(self: Any, changes: Any) -> Any:
        self._still(changes)
        for is_present, key, value in self.entries:
            if is_present:
                yield key, value
                self._still(changes)

    def _pairs(self: Any) -> Any:
        return self._pairs_since(self.changes)

    def _keys(self: Any) -> Any:
        return (key for key, _ in self._pairs())

    def __len__(self: Any) -> Any:
        return self.used

    def __contains__(self: Any, key: Any) -> Any:
        return self._find(key) >= 0

    def clear(self: Any) -> None:
        self._changing()
        self._empty()


class Mapping(Table):
    def __iter__(self: Any) -> Any:
        return self._keys()

    def __getitem__(self: Any, key: Any) -> Any:
        slot = self._find(key)
        return self._entry(slot)[2] if slot >= 0 else self._missing(key)

    def _missing(self: Any, key: Any) -> Any:
        raise KeyError

    def get(self: Any, key: Any, default: Any = None) -> Any:
        slot = self._find(key)
        return self._entry(slot)[2] if slot >= 0 else default

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        slot = self._find(key)
        if slot < 0:
            self._insert(~slot, key, value)
        else:
            self.entries[self.slots[slot] - 1] = True, self._entry(slot)[1], value

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, default: Any = ...) -> Any:
        slot = self._find(key)
        if slot >= 0:
            return self._remove(slot)[1]
        if default is ...:
            raise KeyError
        return default

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key)

    def keys(self: Any) -> Any:
        return pack(_KEYS, self)

    def values(self: Any) -> Any:
        return pack(_VALUES, self)

    def items(self: Any) -> Any:
        return pack(_ITEMS, self)

    def copy(self: Any) -> Any:
        made = new_table(class_of(self))
        if isinstance(self, defaultdict):
            made.default_factory = self.default_factory
        for key, value in self._pairs():
            made[key] = value
        return made


@models(dict)
class Dict(Mapping):
    def update(self: Any, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value

    def __ior__(self: Any, other: Any) -> Any:
        self.update(other)
        return self

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict) or len(self) != len(other):
            return False
        return all(key in other and value == other[key] for key, value in self._pairs())


@models(defaultdict)
class DefaultDict(Dict):
    def _missing(self: Any, key: Any) -> Any:
        self[key] = value = self.default_factory()
        return self.get(key, value)


@models(Counter)
class Counts(Mapping):
    def _missing(self: Any, key: Any) -> Any:
        return 0

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key, None)

    def update(self: Any, iterable: Any) -> None:
        if isinstance(iterable, dict) or iterable is None:
            refuse("a Counter is compiled only with items to count")
        for item in iterable:
            self[item] += 1

    def most_common(self: Any, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(index_of(n), 0)]


_KEYS, _VALUES, _ITEMS = type({}.keys()), type({}.values()), type({}.items())


@models(_KEYS, _VALUES, _ITEMS)
class View:
    table: Any

    def __len__(self) -> Any:
        return len(self.table)

    def __iter__(self) -> Any:
        kind, pairs = class_of(self), self.table._pairs()
        return (pair if kind is _ITEMS else pair[int(kind is _VALUES)] for pair in pairs)

    def __contains__(self, wanted: Any) -> Any:
        return wanted in (self.table if class_of(self) is _KEYS else list(self))


@models(dict)
def _dict(items: Any = ()) -> Any:
    made = new_table(dict)
    made.update(items)
    return made


def merge(target: Any, other: Any) -> None:
    """`**other` within braces."""
    if not isinstance(other, dict):
        raise TypeError
    target.update(other)


@models(dict.fromkeys)
def _from_keys(keys: Any, value: Any = None) -> Any:
    made = new_table(dict)
    for key in keys:
        made[key] = value
    return made


@models(defaultdict)
def _defaultdict(factory: Any) -> Any:
    made = new_table(defaultdict)
    made.default_factory = factory
    return made


@models(Counter)
def _counter(iterable: Any = ()) -> Any:
    made = new_table(Counter)
    made.update(iterable)
    return made
