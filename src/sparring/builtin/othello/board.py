"""Othello on bitboards.

A position is three 64-bit words: the discs of the side to move, those of the waiting side, and a
word that is 0 but for its last byte, the seat to move (0 is Black). A square is 8·row + column:

         a   b  …   h
    1    0   1  …   7
    2    8   9  …  15
    …
    8   56  57  …  63
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.positions import PositionCheck, holds_other_than
from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline
from sparring.kernel.types import Position, Positions
from sparring.kernel.vectors import lane_union, load, word_at

Squares: TypeAlias = np.uint64
"""A set of squares, one bit each."""

WIDTH = 24
MOVER, WAITING, SEAT = range(3)  # the words of a position
BLACK, WHITE = 0, 1
ONE = np.uint64(1)
CORNERS = np.uint64(0x8100000000000081)

# A vector has a lane for each line through a square: across, down, and the two diagonals.
_LINES = ((0, 1), (1, 0), (1, -1), (1, 1))
_STEPS = np.array([8 * down + across for down, across in _LINES], np.uint64)
# Only discs that are off the ends of a line can be flipped along it, which also stops wrapping.
_INNER = np.array([0x7E7E7E7E7E7E7E7E, 0x00FFFFFFFFFFFF00, *[0x007E7E7E7E7E7E00] * 2], np.uint64)


def _ray(square: int, down: int, across: int) -> int:
    places = ((square // 8 + n * down, square % 8 + n * across) for n in range(1, 8))
    return sum(1 << 8 * row + column for row, column in places if 0 <= row < 8 and 0 <= column < 8)


# For each square, four rays towards higher squares and then four towards lower ones.
_RAYS = np.array(
    [
        [_ray(square, way * down, way * across) for way in (1, -1) for down, across in _LINES]
        for square in range(64)
    ],
    np.uint64,
)

_GRID = np.arange(64).reshape(8, 8)
SYMMETRIES = np.array(
    [np.rot90(grid, turns).ravel() for grid in (_GRID, _GRID.T) for turns in range(4)]
)
"""Shape (8, 64), the identity first: square i of an image shows square `SYMMETRIES[s, i]`."""


@inline
def anchored_runs(own: Squares, other: Squares) -> tuple[Any, Any]:
    """For each line, the unbroken runs of `other` that start just above an own disc, and below."""
    step, inner = load(_STEPS, 0, 4), load(_INNER, 0, 4) & other
    above, below = inner & (own << step), inner & (own >> step)
    above |= inner & (above << step)
    below |= inner & (below >> step)
    pairs_up, pairs_down, leap = inner & (inner << step), inner & (inner >> step), step + step
    for _ in range(2):
        above |= pairs_up & (above << leap)
        below |= pairs_down & (below >> leap)
    return above, below


@inline
def run_ends(above: Any, below: Any) -> Squares:
    """The squares that `anchored_runs` lead to. The empty ones are the legal moves."""
    step = load(_STEPS, 0, 4)
    return np.uint64(lane_union((above << step) | (below >> step)))


@inline
def runs_from(above: Any, below: Any, square: int) -> Squares:
    """The discs of those `anchored_runs` that end at `square`."""
    step = load(_STEPS, 0, 4)
    up, down = load(_RAYS, 8 * square, 4), load(_RAYS, 8 * square + 4, 4)
    # Subtracting 1 marks all that lies before the lowest gap; the highest gap has to be smeared.
    upward, gaps = up & below, down ^ (down & above)
    upward &= (up ^ upward) - 1
    for doubling in range(3):
        gaps |= gaps >> (step << doubling)
    return np.uint64(lane_union(upward | (down ^ (down & gaps))))


@inline
def after_move(
    own: Squares, other: Squares, above: Any, below: Any, square: int
) -> tuple[Squares, Squares]:
    """`own` and `other` once `own`, whose `anchored_runs` are given, has played on `square`."""
    turned = runs_from(above, below, square)
    return own | turned | ONE << np.uint64(square), other ^ turned


@inline
def legal_moves(own: Squares, other: Squares) -> Squares:
    """Where the side with the discs `own` may play."""
    above, below = anchored_runs(own, other)
    return run_ends(above, below) & ~(own | other)


@inline
def flips(own: Squares, other: Squares, square: int) -> Squares:
    """The discs that `own` turns by playing on the empty `square`; none if that is illegal."""
    above, below = anchored_runs(own, other)
    return runs_from(above, below, square)


@inline
def is_finished(own: Squares, other: Squares) -> bool:
    """Whether neither side can move."""
    row, empty = np.uint64(8), ~(own | other)
    # Nearly always some column has two unlike discs next to an empty square.
    unlike = (own & other >> row) | (other & own >> row)
    if unlike & (empty >> row + row | empty << row):
        return False
    return not (legal_moves(own, other) | legal_moves(other, own))


@inline
def final_difference(own: Squares, other: Squares) -> int:
    """The result for `own` of a finished game, with the empty squares given to the winner."""
    lead = popcount(own) - popcount(other)
    return int(lead + popcount(~(own | other)) * ((lead > 0) - (lead < 0)))


@inline
def discs_of(positions: Positions, index: int) -> tuple[Squares, Squares]:
    """The discs of the side to move in one of `positions`, and those of the waiting side."""
    return word_at(positions, 3 * index + MOVER), word_at(positions, 3 * index + WAITING)


def make_position(own: int | Squares, other: int | Squares, seat: int) -> Position:
    """The position in which `seat`, with the discs `own`, is to move."""
    return np.array([int(own), int(other), int(seat) << 56], np.uint64).view(np.int8)


def start_position() -> Position:
    return make_position(1 << 28 | 1 << 35, 1 << 27 | 1 << 36, BLACK)


def _check_boards(positions: Positions) -> None:
    words = positions.view(np.uint64)
    if np.count_nonzero(words[:, MOVER] & words[:, WAITING]):
        raise InputError("a square of this Othello position holds discs of both sides")
    if holds_other_than(positions[:, 8 * SEAT : -1], b"\0"):
        raise InputError("bytes 16 to 22 of an Othello position must be 0")


CHECK = PositionCheck("othello", WIDTH, _check_boards)


def symmetric_positions(positions: Positions) -> NDArray[np.int8]:
    """Shape (8, positions, 24): each position under each of `SYMMETRIES`."""
    positions = CHECK(positions)
    discs = np.unpackbits(positions[:, : 8 * SEAT].view(np.uint8), axis=1, bitorder="little")
    images = np.array([positions] * len(SYMMETRIES))
    for image, squares in zip(images, SYMMETRIES, strict=True):
        moved = discs.take(np.concatenate([squares, squares + 64]), axis=1)
        image[:, : 8 * SEAT] = np.packbits(moved, axis=1, bitorder="little").view(np.int8)
    return images
