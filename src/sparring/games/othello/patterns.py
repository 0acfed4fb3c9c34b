"""Othello's patterns for n-tuple models. Each stands for all its images under the symmetries."""

from sparring.games.interface.patterns import Patterns
from sparring.games.othello.board import SYMMETRIES

_ACROSS, _DIAGONAL = (0, 1), (1, 1)
_Shape = list[tuple[int, int]]


def _line(step: tuple[int, int], length: int) -> _Shape:
    return [(step[0] * n, step[1] * n) for n in range(length)]


def _block(rows: int, columns: int) -> _Shape:
    return [(row, column) for row in range(rows) for column in range(columns)]


def _at(shape: _Shape, row: int, column: int) -> list[int]:
    return [8 * (row + down) + column + across for down, across in shape]


def _everywhere(*shapes: _Shape) -> list[list[int]]:
    """Each shape wherever it fits, but for the images of places already taken."""
    patterns, taken = [], set()
    for shape in shapes:
        for row, column in _block(8, 8):
            if all(0 <= row + down < 8 and 0 <= column + across < 8 for down, across in shape):
                squares = _at(shape, row, column)
                if frozenset(squares) not in taken:
                    patterns.append(squares)
                    taken |= {frozenset(image) for image in SYMMETRIES[:, squares].tolist()}
    return patterns


PATTERNS = Patterns(
    board_cells=64,
    symmetries=SYMMETRIES.tolist(),
    sets={
        # The Othello League's "all-2" and "4+2x2" players have these shapes.
        "pairs": _everywhere(_line(_ACROSS, 2), _line(_DIAGONAL, 2)),
        "fours": _everywhere(_line(_ACROSS, 4), _line(_DIAGONAL, 4), _block(2, 2)),
        # After Buro's Logistello: rows, diagonals, an edge with its X-squares, and corner blocks.
        "lines": [
            *(_at(_line(_ACROSS, 8), row, 0) for row in (1, 2, 3)),
            *(_at(_line(_DIAGONAL, length), 0, 8 - length) for length in range(4, 9)),
            [9, *range(8), 14],
            _at(_block(2, 5), 0, 0),
            _at(_block(3, 3), 0, 0),
        ],
    },
)
