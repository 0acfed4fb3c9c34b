"""The results that a backgammon game can still have.

A side that has borne off a checker cannot be gammoned. In a race, counting the most and the fewest
rolls that each side can need rules out more.
"""

import numpy as np

from sparring.builtin.backgammon.board import (
    BAR,
    CHECK,
    HOME_POINTS,
    MOVER,
    OFF,
    WAITING,
    WIDTH,
    is_race,
)
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import FloatRows, Position, Positions
from sparring.kernel.vectors import lanes_above, load

MOST_POINTS = 3
_POINT = np.arange(BAR + 1)
_NEEDS = (
    _POINT,  # pips to bear off
    (_POINT + 5) // 6,  # sixes to bear off
    np.maximum(_POINT - HOME_POINTS, 0),  # pips to come home
    np.maximum(_POINT - 1, 0) // 6,  # sixes to come home
    _POINT >= BAR - HOME_POINTS,  # whether it would lose a backgammon
)
_BITS = 10
_FIELD = (1 << _BITS) - 1
_PACKED = np.sum([need << _BITS * place for place, need in enumerate(_NEEDS)], axis=0)
"""What a checker on each point needs, as fields of one number, so that one sum adds them all."""


@inline
def _rolls_needed(position: Position, side: int) -> tuple[int, int, int, int, int]:
    """The fewest and most rolls to finish a race, the same to bear off one, and the checkers back.

    At best a roll is four sixes, and at worst it gains two pips.
    """
    total = 0
    for point in range(1, BAR + 1):
        total += position[side + point] * _PACKED[point]
    soonest, latest = ((total >> _BITS & _FIELD) + 3) >> 2, ((total & _FIELD) + 1) >> 1
    if position[side + OFF]:
        return soonest, latest, 0, 0, 0
    soonest_off = ((total >> 3 * _BITS & _FIELD) >> 2) + 1
    latest_off = ((total >> 2 * _BITS & _FIELD) + HOME_POINTS + 1) >> 1
    return soonest, latest, soonest_off, latest_off, total >> 4 * _BITS


@inline
def points_range(position: Position) -> tuple[int, int]:
    """The least and the most that the side to move can get in an unfinished game."""
    if not is_race(lanes_above(load(position, 0, WIDTH), 0)):
        least = -1 if position[MOVER + OFF] else -MOST_POINTS
        return least, 1 if position[WAITING + OFF] else MOST_POINTS
    soonest, latest, soonest_off, latest_off, back = _rolls_needed(position, MOVER)
    their_soonest, their_latest, their_soonest_off, their_latest_off, their_back = _rolls_needed(
        position, WAITING
    )
    # The side to move has its nth roll first, so it wins every tie.
    if latest > their_soonest:
        least = -1 if latest_off <= their_soonest else -2 - (back > 0)
    else:
        least = 1 + (latest <= their_soonest_off)
    if soonest <= their_latest:
        most = 1 if their_latest_off < soonest else 2 + (their_back > 0)
    else:
        most = -1 - (their_latest < soonest_off)
    return least, most


@kernel
def _ranges(positions: Positions, ranges: FloatRows) -> None:
    for index in range(len(positions)):
        ranges[index, 0], ranges[index, 1] = points_range(positions[index])


def points_ranges(positions: Positions) -> FloatRows:
    positions = CHECK(positions)
    ranges = np.empty((len(positions), 2), np.float32)
    _ranges(positions, ranges)
    return ranges
