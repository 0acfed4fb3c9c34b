"""The layout of a backgammon position: 64 bytes, seen from the side to move.

    byte   0     1 … 24   25        32     33 … 56   57        62          63
           off   points   bar       off    points    bar       first roll  seat
           the side to move         the side that waits

Each side counts points from its own end and moves from 24 towards 1, so one side's point p is the
other's 25 - p.
"""

from collections.abc import Sequence

import numpy as np

from sparring.errors import InputError
from sparring.games.positions import PositionCheck, holds_other_than
from sparring.kernel.bits import highest_bit
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Position, Positions

WIDTH = 64
OFF, BAR = 0, 25
HOME_POINTS = 6
MOVER, WAITING = 0, 32
FIRST_ROLL, SEAT = 62, 63
CHECKERS = 15
IN_PLAY = (1 << BAR + 1) - 2
"""Bits 1 to 25: the points and the bar."""

ROLLS = (
    *((high, low) for high in range(2, 7) for low in range(1, high)),
    *((die, die) for die in range(1, 7)),
)
"""The dice of each roll number. Doubles come last, so a first roll is one of the first 15."""
NON_DOUBLES = 15

COUNTS_ONLY = np.zeros(WIDTH, np.int8)
"""A mask that clears every byte but the counts of checkers."""
COUNTS_ONLY[MOVER : MOVER + BAR + 1] = COUNTS_ONLY[WAITING : WAITING + BAR + 1] = -1


def make_position(mover: Sequence[int], waiting: Sequence[int], seat: int = 0) -> Position:
    """A checked position from each side's counts on its points 1 to 24 and its bar."""
    position = np.zeros(WIDTH, np.int8)
    for side, counts in ((MOVER, mover), (WAITING, waiting)):
        if sum(counts) > CHECKERS:
            raise InputError(f"impossible position: one side has {sum(counts)} checkers, over 15")
        position[side : side + BAR + 1] = [CHECKERS - sum(counts), *counts]
    position[SEAT] = seat
    CHECK(position[None])
    return position


_IMPOSSIBLE = (
    "each side must have 15 checkers",
    "both sides have borne off every checker",
    "both sides are on the bar against closed boards",
    *(f"both sides stand on the mover's point {point}" for point in range(1, BAR)),
)


@kernel
def _first_fault(positions: Positions) -> int:
    """A place in `_IMPOSSIBLE`, or -1."""
    for row in range(len(positions)):
        position, shut_out = positions[row], 0
        for side in (MOVER, WAITING):
            total, least, made = 0, 0, 0
            for point in range(BAR + 1):
                total, least = total + position[side + point], min(least, position[side + point])
                made += 1 <= point <= HOME_POINTS and position[side + point] >= 2
            if total != CHECKERS or least < 0:
                return 0
            shut_out += position[side + BAR] > 0 and made == HOME_POINTS
        if position[MOVER + OFF] == position[WAITING + OFF] == CHECKERS:
            return 1
        if shut_out == 2:
            return 2
        for point in range(1, BAR):
            if position[MOVER + point] and position[WAITING + BAR - point]:
                return 2 + point
    return -1


def _check_boards(positions: Positions) -> None:
    """Refuse a board that no game can reach and on which the rules would not work."""
    if (fault := _first_fault(positions)) >= 0:
        raise InputError(f"impossible position: {_IMPOSSIBLE[fault]}")
    for spare in (positions[:, BAR + 1 : WAITING], positions[:, WAITING + BAR + 1 :]):
        if holds_other_than(spare, b"\0\1"):
            raise InputError("impossible position: the bytes after each side's bar are 0 or 1")


CHECK = PositionCheck("backgammon", WIDTH, _check_boards)


def start_position() -> Position:
    counts = [{6: 5, 8: 3, 13: 5, 24: 2}.get(point, 0) for point in range(1, BAR + 1)]
    position = make_position(counts, counts)
    position[FIRST_ROLL] = 1
    return position


@inline
def is_race(occupied: int) -> bool:
    """Whether the sides have passed each other; bit i of `occupied` says that byte i is not 0."""
    return bool(highest_bit(occupied & IN_PLAY) + highest_bit(occupied >> WAITING & IN_PLAY) < BAR)
