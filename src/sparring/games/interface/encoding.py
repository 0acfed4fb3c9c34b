"""How positions become a model's inputs.

A kernel turns a position into small whole numbers, its cells, and a table gives the inputs for each
value of each cell. Models can then score a move from just the cells that it changes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from sparring.kernel.types import Cells, FloatRows, Positions

CELL_BLOCK = 64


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
class Encoding:
    """A named set of inputs. Model files refer to it by name, so its meaning must never change."""

    name: str
    cells: tuple[Cell, ...]
    """In the order of the inputs."""
    encode: Callable[[Positions, Cells], None]
    """Kernel `(positions, cells)`: fills a row of `width` bytes a position, unused ones with 0."""
    viewpoint: Viewpoint = Viewpoint.WAITING

    @property
    def width(self) -> int:
        """Bytes in an encoded row: whole blocks, since rows are compared as vectors."""
        return (max(cell.byte for cell in self.cells) // CELL_BLOCK + 1) * CELL_BLOCK

    @property
    def n_inputs(self) -> int:
        return sum(cell.inputs.shape[1] for cell in self.cells)

    def cell_values(self, positions: Positions) -> Cells:
        """Shape (positions, width), for positions that the game's rules or notation gave."""
        values = np.empty((len(positions), self.width), np.uint8)
        self.encode(positions, values)
        return values

    def inputs(self, positions: Positions) -> FloatRows:
        """Shape (positions, n_inputs), as a model sees them."""
        values = self.cell_values(positions)
        columns = [cell.inputs.astype(np.float32)[values[:, cell.byte]] for cell in self.cells]
        return np.concatenate(columns, axis=1)
