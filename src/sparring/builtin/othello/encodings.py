"""The inputs of an Othello model. In each encoding, cell i is square i."""

import numpy as np

from sparring.builtin.othello.board import (
    BLACK,
    CHECK,
    CORNERS,
    WIDTH,
    Squares,
    anchored_runs,
    discs_of,
    legal_moves,
    run_ends,
    runs_from,
)
from sparring.games.encoding import Cell, Encoding, Viewpoint
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Cells, Positions
from sparring.kernel.vectors import spread_bits, store

_SQUARES = tuple(Cell(square, np.array([[0.0], [1.0], [-1.0]])) for square in range(64))
_NOT_A, _NOT_H = np.uint64(0xFEFEFEFEFEFEFEFE), np.uint64(0x7F7F7F7F7F7F7F7F)
_COLUMN, _ROW = np.uint64(1), np.uint64(8)
_X_SQUARES = np.uint64(0x0042000000004200)
_END_ROWS, _END_COLUMNS = np.uint64(0xFF000000000000FF), np.uint64(0x8181818181818181)

_COUNTS = np.arange(65)[:, None]
_FEW = _COUNTS[:9]
# Each side's counts, in the order of `_count_features`, scaled to lie mostly within 0 to 2.
_SIDE_FEATURES = (
    np.hstack([_COUNTS / 10, np.sqrt(_COUNTS / 10)]),  # moves; the last few matter most
    _COUNTS / 16,  # empty squares next to opposing discs
    _COUNTS / 16,  # frontier: discs next to an empty square
    _COUNTS / 8,  # edge discs that an unbroken line joins to an own corner
    _FEW / 2,  # corners
    _FEW / 2,  # corners that can be taken
    _FEW / 2,  # X-squares next to an empty corner
    _FEW / 2,  # C-squares next to an empty corner
)
_PER_SIDE = len(_SIDE_FEATURES)
_EMPTIES = 64 + 2 * _PER_SIDE
_FEW_DISCS, _SAFE_DISCS = 8, 3
_PERIL = np.eye(1 + (_FEW_DISCS + 1) * (_SAFE_DISCS + 1))[:, 1:]


@inline
def _store_squares(cells: Cells, offset: int, ones: Squares, twos: Squares) -> None:
    doubled = spread_bits(twos)
    store(cells, offset, spread_bits(ones) + doubled + doubled)


@kernel
def _by_turn(positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        mover, waiting = discs_of(positions, index)
        _store_squares(cells, 64 * index, waiting, mover)


@kernel
def _by_colour(positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        black, white = discs_of(positions, index)
        if positions[index, WIDTH - 1] != BLACK:
            black, white = white, black
        _store_squares(cells, 64 * index, white, black)


@inline
def _sideways(squares: Squares) -> Squares:
    return (squares << _COLUMN & _NOT_A) | (squares >> _COLUMN & _NOT_H)


@inline
def _around(squares: Squares) -> Squares:
    """`squares` and their neighbours."""
    wide = squares | _sideways(squares)
    return wide | wide << _ROW | wide >> _ROW


@inline
def _joined_to_corners(own: Squares) -> Squares:
    joined, before = own & CORNERS, np.uint64(0)
    while joined != before:
        before = joined
        along = (_sideways(joined) & _END_ROWS) | ((joined << _ROW | joined >> _ROW) & _END_COLUMNS)
        joined |= own & along
    return joined


@inline
def _count_features(own: Squares, other: Squares, cells: Cells, index: int, first: int) -> None:
    empty, legal = ~(own | other), legal_moves(own, other)
    risky = own & _around(empty & CORNERS)
    cells[index, first] = popcount(legal)
    cells[index, first + 1] = popcount(empty & _around(other))
    cells[index, first + 2] = popcount(own & _around(empty))
    cells[index, first + 3] = popcount(_joined_to_corners(own))
    cells[index, first + 4] = popcount(own & CORNERS)
    cells[index, first + 5] = popcount(legal & CORNERS)
    cells[index, first + 6] = popcount(risky & _X_SQUARES)
    cells[index, first + 7] = popcount(risky & ~_X_SQUARES)


@kernel
def _with_features(positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        mover, waiting = discs_of(positions, index)
        _store_squares(cells, 128 * index, waiting, mover)
        store(cells, 128 * index + 64, spread_bits(0))
        _count_features(waiting, mover, cells, index, 64)
        _count_features(mover, waiting, cells, index, 64 + _PER_SIDE)
        cells[index, _EMPTIES] = popcount(~(mover | waiting))


@inline
def _peril(own: Squares, other: Squares) -> int:
    """0 with many discs; else a number for their count, and how many of them no move could turn."""
    count = popcount(own)
    if count > _FEW_DISCS:
        return 0
    above, below = anchored_runs(other, own)
    legal, safe = run_ends(above, below) & ~(own | other), own
    while legal:
        safe ^= safe & runs_from(above, below, lowest_bit(legal))
        legal = without_lowest(legal)
    return int(1 + (_SAFE_DISCS + 1) * count + min(popcount(safe), _SAFE_DISCS))


@kernel
def _with_peril(positions: Positions, cells: Cells) -> None:
    _with_features(positions, cells)
    for index in range(len(positions)):
        mover, waiting = discs_of(positions, index)
        cells[index, _EMPTIES + 1] = _peril(waiting, mover)
        cells[index, _EMPTIES + 2] = _peril(mover, waiting)


# +1 for a disc of the side that has just moved, and −1 for one of the side to move.
RAW = Encoding(name="raw", cells=_SQUARES, encode=_by_turn, check=CHECK)

# Alanjawi's inputs: +1 for white and −1 for black, with no side to move.
ABSOLUTE = Encoding(
    name="absolute", cells=_SQUARES, encode=_by_colour, check=CHECK, viewpoint=Viewpoint.SECOND_SEAT
)

# `RAW`, the counts of the side that has just moved, those of the other, and the phase and parity.
FEATURES = Encoding(
    name="features",
    cells=(
        *_SQUARES,
        *(Cell(byte, inputs) for byte, inputs in enumerate(_SIDE_FEATURES * 2, 64)),
        Cell(_EMPTIES, np.hstack([_COUNTS / 32 - 1, _COUNTS % 2 - 0.5])),
    ),
    encode=_with_features,
    check=CHECK,
)

# `FEATURES`, and how near each side is to losing its last disc, which no local pattern can see.
EXPERT = Encoding(
    name="expert",
    cells=(*FEATURES.cells, Cell(_EMPTIES + 1, _PERIL), Cell(_EMPTIES + 2, _PERIL)),
    encode=_with_peril,
    check=CHECK,
)
