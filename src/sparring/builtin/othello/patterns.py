"""Othello's patterns for n-tuple models. Each stands for all its images under the symmetries."""

import numpy as np

from sparring.builtin.othello.board import SYMMETRIES
from sparring.games.patterns import Patterns
from sparring.games.shapes import Shape, block, line, placements, without_images

_ACROSS, _DIAGONAL = (0, 1), (1, 1)


def _at(shape: Shape, row: int, column: int) -> list[int]:
    return [8 * (row + down) + column + across for down, across in shape]


def _everywhere(*shapes: Shape) -> list[list[int]]:
    laid = (cells for shape in shapes for cells in placements(shape, np.ones((8, 8), bool)))
    return without_images(laid, SYMMETRIES.tolist())


# After Buro's Logistello: rows, diagonals, an edge with its X-squares, and a corner's 2×5 block.
_LINES = [
    *(_at(line(_ACROSS, 8), row, 0) for row in (1, 2, 3)),
    *(_at(line(_DIAGONAL, length), 0, 8 - length) for length in range(4, 9)),
    [9, *range(8), 14],
    _at(block(2, 5), 0, 0),
]

PATTERNS = Patterns(
    board_cells=64,
    symmetries=SYMMETRIES.tolist(),
    sets={
        # The Othello League's "all-2" and "4+2x2" players have these shapes.
        "pairs": _everywhere(line(_ACROSS, 2), line(_DIAGONAL, 2)),
        "fours": _everywhere(line(_ACROSS, 4), line(_DIAGONAL, 4), block(2, 2)),
        "lines": [*_LINES, _at(block(3, 3), 0, 0)],
    },
    on_request={"blocks": [*_LINES, *_everywhere(block(3, 3))]},
)
