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
from sparring.kernel.bits import highest_bit
from sparring.kernel.compile import inline
from sparring.kernel.types import Position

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
    check_board(position)
    return position


def check_board(position: Position) -> None:
    """Refuse a board that no game can reach and on which the rules would not work."""
    counts = position.tolist()
    mover, waiting = (counts[side : side + BAR + 1] for side in (MOVER, WAITING))
    if min(counts) < 0 or not sum(mover) == sum(waiting) == CHECKERS:
        raise InputError("impossible position: each side must have 15 checkers")
    for point in range(1, BAR):
        if mover[point] and waiting[BAR - point]:
            raise InputError(f"impossible position: both sides stand on the mover's point {point}")
    if mover[OFF] == waiting[OFF] == CHECKERS:
        raise InputError("impossible position: both sides have borne off every checker")
    if all(side[BAR] and min(side[1 : HOME_POINTS + 1]) >= 2 for side in (mover, waiting)):
        raise InputError("impossible position: both sides are on the bar against closed boards")


def start_position() -> Position:
    counts = [{6: 5, 8: 3, 13: 5, 24: 2}.get(point, 0) for point in range(1, BAR + 1)]
    position = make_position(counts, counts)
    position[FIRST_ROLL] = 1
    return position


@inline
def is_race(occupied: int) -> bool:
    """Whether the sides have passed each other; bit i of `occupied` says that byte i is not 0."""
    return bool(highest_bit(occupied & IN_PLAY) + highest_bit(occupied >> WAITING & IN_PLAY) < BAR)
