"""What a selective search remembers of the moves that refuted others, to try them sooner.

A move is known by the bytes that it changes, so the same move has one number in any position.
"""

import numpy as np

from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline
from sparring.kernel.memory import carve
from sparring.kernel.structs import State, carver
from sparring.kernel.types import Floats, IndexRows, Position, Scratch
from sparring.kernel.vectors import word_at

_MOVE_BITS, _PLIES = 11, 32
_LOW_BITS, _MIXER = np.uint64(0x7F7F7F7F7F7F7F7F), np.uint64(0x9E3779B97F4A7C15)
_FULL_DEPTH = 12
"""A cut-off at this depth or more raises a move's history to the maximum at once."""


class Ordering(State):
    killers: IndexRows
    """The last two quiet moves that refuted another, by the ply modulo `_PLIES`."""
    history: Floats
    """For each quiet move, from -1 to 1: whether it refuted others when it was tried."""


_carve_ordering = carver(Ordering)


@inline
def new_ordering(scratch: Scratch) -> tuple[Ordering, Scratch]:
    ordering, scratch = _carve_ordering(scratch)
    ordering.killers, scratch = carve(scratch, (_PLIES, 2), np.int32)
    ordering.history, scratch = carve(scratch, (1 << _MOVE_BITS,), np.float32)
    ordering.killers[:], ordering.history[:] = -1, 0
    return ordering, scratch


@inline
def move_number(position: Position, child: Position) -> int:
    mixed = np.uint64(0)
    for word in range(len(position) >> 3):
        change = word_at(position, word) ^ word_at(child, word)
        mixed = (mixed ^ mixed >> np.uint64(32) ^ change) * _MIXER
    return int(np.int64(mixed >> np.uint64(64 - _MOVE_BITS)))


@inline
def occupied(position: Position) -> int:
    """The number of bytes that are not 0, apart from the seat. A capture lowers it."""
    count = -int(position[len(position) - 1])
    for word in range(len(position) >> 3):
        cells = word_at(position, word)
        count += popcount(((cells & _LOW_BITS) + _LOW_BITS | cells) & ~_LOW_BITS)
    return count


@inline
def is_killer(ordering: Ordering, ply: int, move: int) -> bool:
    killers = ordering.killers[ply & _PLIES - 1]
    return bool((killers[0] == move) | (killers[1] == move))


@inline
def credit(ordering: Ordering, ply: int, move: int, depth: int, has_refuted: bool) -> None:
    share, killers = min(1.0, (depth / _FULL_DEPTH) ** 2 + 0.02), ordering.killers[ply & _PLIES - 1]
    ordering.history[move] += share * ((1.0 if has_refuted else -1.0) - ordering.history[move])
    if has_refuted and killers[0] != move:
        killers[0], killers[1] = move, killers[0]
