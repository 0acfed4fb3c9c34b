"""The inputs of HC-Gammon's network."""

import numpy as np

from sparring.builtin.backgammon.board import (
    BAR,
    CHECK,
    CHECKERS,
    COUNTS_ONLY,
    MOVER,
    OFF,
    WAITING,
    WIDTH,
    is_race,
)
from sparring.games.encoding import Cell, Encoding
from sparring.kernel.compile import kernel
from sparring.kernel.types import Cells, Positions
from sparring.kernel.vectors import lanes_above, load, store

COUNTS = np.arange(CHECKERS + 1)
STACK = np.column_stack([COUNTS >= 1, COUNTS >= 2, COUNTS >= 3, np.maximum(COUNTS - 3, 0) / 2])
"""The inputs for each number of checkers on a point."""
_RACE = WIDTH - 1
_RACE_CELL = np.zeros((2, WIDTH), np.int8)
_RACE_CELL[1, _RACE] = 1


@kernel
def _counts_and_race(positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        counts = load(positions, index * WIDTH, WIDTH) & load(COUNTS_ONLY, 0, WIDTH)
        race = load(_RACE_CELL, is_race(lanes_above(counts, 0)) * WIDTH, WIDTH)
        store(cells, index * WIDTH, counts | race)


def _side(first_byte: int) -> list[Cell]:
    return [
        *(Cell(first_byte + point, STACK) for point in range(1, BAR)),
        Cell(first_byte + BAR, COUNTS[:, None] / 2),
        Cell(first_byte + OFF, COUNTS[:, None] / CHECKERS),
    ]


# Blair & Pollack give the sizes alone; the coding of a point is Tesauro's. The side that has just
# moved comes first, and each side runs from its point 1 to its point 24, bar, and checkers off.
RAW = Encoding(
    name="raw",
    cells=(*_side(WAITING), *_side(MOVER), Cell(_RACE, np.array([[0.0], [1.0]]))),
    encode=_counts_and_race,
    check=CHECK,
)
