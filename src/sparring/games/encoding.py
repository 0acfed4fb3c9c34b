"""How positions become a model's inputs.

A kernel turns a position into small whole numbers, its cells, and a table gives the inputs for each
value of each cell. Models can then score a move from just the cells that it changes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.copying import Recompiling
from sparring.kernel.compile import kernel
from sparring.kernel.types import Cells, FloatRows, Ints, Positions

CELL_BLOCK = 64
Encode = Callable[[Positions, Cells], None]


class Viewpoint(IntEnum):
    """The side for which a model's output is good when it is high."""

    FIRST_SEAT = 0
    SECOND_SEAT = 1
    WAITING = 2
    """The side that is not to move: normally the one that has just moved."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One byte of an encoded position, and the inputs that it stands for."""

    byte: int
    inputs: NDArray[np.floating]
    """Shape (values, inputs): row v holds this cell's inputs when its value is v."""


@dataclass(frozen=True, eq=False)
class Encoding(Recompiling):
    """A named set of inputs. Model files refer to it by name, so its meaning must never change."""

    name: str
    cells: tuple[Cell, ...]
    """In the order of the inputs."""
    encode: Encode
    """Kernel `(positions, cells)`: fills a row of `width` bytes a position, unused ones with 0."""
    viewpoint: Viewpoint = Viewpoint.WAITING
    check: Callable[[Positions], Positions] = np.ascontiguousarray
    """The game's `check_positions`."""

    @cached_property
    def width(self) -> int:
        """Bytes in an encoded row: whole blocks, since rows are compared as vectors."""
        return (max(cell.byte for cell in self.cells) // CELL_BLOCK + 1) * CELL_BLOCK

    @property
    def n_inputs(self) -> int:
        return sum(cell.inputs.shape[1] for cell in self.cells)

    def cell_values(self, positions: Positions) -> Cells:
        """Shape (positions, width)."""
        rows = self.check(positions)
        values = np.empty((len(rows), self.width), np.uint8)
        self.encode(rows, values)
        return values

    @cached_property
    def _input_table(self) -> tuple[Ints, FloatRows]:
        """For each input, its cell's byte, and its amount at each value of that cell."""
        columns = [(cell.byte, column) for cell in self.cells for column in cell.inputs.T]
        amounts = np.zeros((len(columns), max(len(column) for _, column in columns)), np.float32)
        for row, (_, column) in zip(amounts, columns, strict=True):
            row[: len(column)] = column
        return np.array([byte for byte, _ in columns], np.int64), amounts

    def inputs(self, positions: Positions) -> FloatRows:
        """Shape (positions, n_inputs), as a model sees them."""
        values, (byte_of, amounts) = self.cell_values(positions), self._input_table
        inputs = np.empty((len(values), len(byte_of)), np.float32)
        _look_up(values, byte_of, amounts, inputs)
        return inputs


@kernel
def _look_up(cells: Cells, byte_of: Ints, amounts: FloatRows, inputs: FloatRows) -> None:
    for row in range(len(cells)):
        for index in range(len(byte_of)):
            inputs[row, index] = amounts[index, cells[row, np.uint64(byte_of[index])]]
