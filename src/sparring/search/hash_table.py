"""A search's hash table: a value and a note for each position that it has met."""

import numpy as np

from sparring.games.past import position_key
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.structs import State, carver
from sparring.kernel.types import Ints, Position, Scratch

_KEY, _VALUE, _NOTE, _ENTRY_WORDS = range(4)
_FIRST_SLOTS, _MOST_SLOTS = 64, 1 << 20


class HashTable(State):
    words: Ints
    slots: int
    """The table starts tiny and doubles, so that a short search has next to nothing to clear."""
    filled: int


_carve_table = carver(HashTable)


@inline
def new_table(scratch: Scratch) -> tuple[HashTable, Scratch]:
    table, scratch = _carve_table(scratch)
    table.words, scratch = carve(scratch, (_ENTRY_WORDS * _MOST_SLOTS,), np.int64)
    table.words[: _ENTRY_WORDS * _FIRST_SLOTS] = 0
    table.slots = _FIRST_SLOTS
    return table, scratch


@inline
def table_key(position: Position, salt: int) -> int:
    """63 bits of hash, and never the 0 of an empty slot."""
    return max(draw(position_key(position), salt), 1)


@inline
def recall(table: HashTable, key: int) -> tuple[float, int]:
    """The value and the note last stored under `key`; the note is -1 if there are none."""
    words, entry = table.words, _ENTRY_WORDS * (key & (table.slots - 1))
    if words[entry + _KEY] != key:
        return 0.0, -1
    return np.int64(words[entry + _VALUE]).view(np.float64), words[entry + _NOTE]


@kernel
def _double(table: HashTable) -> None:
    words, slots = table.words, table.slots
    for slot in range(slots):
        low, high = _ENTRY_WORDS * slot, _ENTRY_WORDS * (slot + slots)
        for word in range(_ENTRY_WORDS):
            words[high + word] = words[low + word]
        words[(low if words[low + _KEY] & slots else high) + _KEY] = 0
    table.slots = 2 * slots


@inline
def remember(table: HashTable, key: int, value: float, note: int) -> None:
    """Store a value and a note of 0 or more, in place of whatever had that slot."""
    if 2 * table.filled > table.slots and table.slots < _MOST_SLOTS:
        _double(table)
    words, entry = table.words, _ENTRY_WORDS * (key & (table.slots - 1))
    table.filled += words[entry + _KEY] == 0
    words[entry + _KEY], words[entry + _NOTE] = key, note
    words[entry + _VALUE] = np.float64(value).view(np.int64)
