"""What the proof search has shown of each position. An entry holds its whole position, as a key.

It is a hash table of buckets of two entries. A new one replaces whichever took less work.
"""

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros
from sparring.kernel.structs import Struct
from sparring.kernel.types import FloatRows, IntRows, Ints
from sparring.solving.keys import Packing, place_of, starts_with

NEVER = 0xFFFF
"""Stands for an unlimited number of plies, or no move. It also masks a note's 16-bit fields."""
NEEDED, SAFE, MOVE, WORK, QUESTION = 0, 16, 32, 48, 56
"""Where each field of a note begins. `QUESTION` is 0 in an empty entry."""
LEAST, MOST = 4, 3
"""How far from the end of an entry each bound lies, in floats."""


class Table(Struct):
    """An entry is a key, two bounds on the attacker's points, and a note.

    The attacker gets at least the first if `NEEDED` turns are left, and at most the second unless
    more than `SAFE` are.
    """

    packing: Packing
    entries: IntRows
    bounds: FloatRows
    """A view of `entries` as floats."""


def entry_bytes(packing: Packing) -> int:
    return 8 * (packing.words + 2)


def new_table(packing: Packing, buckets: int) -> Table:
    entries = aligned_zeros((2 * buckets, packing.words + 2), np.int64)
    return Table(packing=packing, entries=entries, bounds=entries.view(np.float32))


@inline
def bucket_of(table: Table, key: Ints, question: int) -> int:
    """The index of the first entry in the key's bucket."""
    return 2 * place_of(key, question << 59, len(table.entries) >> 1)


@inline
def note_at(table: Table, entry: int) -> int:
    return int(table.entries[entry, table.packing.words + 1])


@inline
def bound_at(table: Table, entry: int, which: int) -> float:
    return float(table.bounds[entry, table.bounds.shape[1] - which])


@inline
def find_entry(table: Table, bucket: int, key: Ints, question: int) -> int:
    """The index of the key's entry, or -1 if there is none."""
    for entry in range(bucket, bucket + 2):
        if starts_with(table.entries[entry], key) and note_at(table, entry) >> QUESTION == question:
            return entry
    return -1


@inline
def _cheaper(table: Table, bucket: int) -> int:
    first, second = note_at(table, bucket), note_at(table, bucket + 1)
    return bucket + (second >> WORK & 0xFF < first >> WORK & 0xFF)


@inline
def claim_entry(table: Table, bucket: int, key: Ints, question: int) -> int:
    """The entry of `key`. A new one proves nothing."""
    entry = find_entry(table, bucket, key, question)
    if entry < 0:
        entry, floats = _cheaper(table, bucket), table.bounds.shape[1]
        for word in range(len(key)):
            table.entries[entry, word] = key[word]
        table.bounds[entry, floats - LEAST], table.bounds[entry, floats - MOST] = 0, np.inf
        table.entries[entry, len(key) + 1] = question << QUESTION | NEVER << MOVE
    return entry


@inline
def set_field(table: Table, entry: int, field: int, value: int) -> None:
    mask = (0xFF if field == WORK else NEVER) << field
    table.entries[entry, table.packing.words + 1] = note_at(table, entry) & ~mask | value << field


@kernel
def copy_entries(old: Table, new: Table) -> None:
    words = old.packing.words
    for entry in range(len(old.entries)):
        note = note_at(old, entry)
        if note:
            target = _cheaper(new, bucket_of(new, old.entries[entry, :words], note >> QUESTION))
            for word in range(words + 2):
                new.entries[target, word] = old.entries[entry, word]
