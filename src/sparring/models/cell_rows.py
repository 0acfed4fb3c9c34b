"""A model's first layer as a table with one row for each value of each cell.

The layer's sums are the sum of one row a cell. Sibling moves differ in few cells, so each starts
from the sums of the one before and swaps only the rows that changed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.games.interface.encoding import CELL_BLOCK, Encoding
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline
from sparring.kernel.memory import carve
from sparring.kernel.structs import Struct
from sparring.kernel.types import Cells, Floats, IntRows, Ints, Positions, Scratch
from sparring.kernel.vectors import lanes_unequal, load, store

ADDED, REMOVED, POSITION = 0, 1, 2
"""The columns of a change: the row that comes in, the row that goes out, and whose change it is."""
_UNROLL = 4
_LAST_CELL = -(1 << CELL_BLOCK - 1)


class CellRows(Struct):
    """Numbers the rows for one encoding, and lists the inputs that each stands for."""

    encode: Callable[[Positions, Cells], None]
    first_row: Ints
    """For each byte of an encoded position, the row of its value 0."""
    n_rows: int
    terms: IntRows
    """A (row, input) pair for each input that is not 0, in the order of the rows."""
    amounts: Floats
    """The value of that input."""


def cell_rows(encoding: Encoding) -> CellRows:
    first_row = np.zeros(encoding.width, np.int64)  # unused bytes share row 0, which stays empty
    terms, amounts, n_rows, n_inputs = [], [], 1, 0
    for cell in encoding.cells:
        first_row[cell.byte] = n_rows
        terms.append(np.argwhere(cell.inputs) + np.array([n_rows, n_inputs]))
        amounts.append(cell.inputs[cell.inputs != 0])
        n_rows += len(cell.inputs) | 1  # an odd stride spreads the busy rows over the cache's sets
        n_inputs += cell.inputs.shape[1]
    return CellRows(
        encode=encoding.encode,
        first_row=first_row,
        n_rows=n_rows,
        terms=np.ascontiguousarray(np.concatenate(terms)),
        amounts=np.concatenate(amounts).astype(np.float32),
    )


@inline
def change_capacity(rows: CellRows, count: int) -> int:
    """The length of a buffer that `list_changes` cannot overrun with `count` positions."""
    return count * len(rows.first_row) + _UNROLL


@inline
def list_changes(rows: CellRows, positions: Positions, changes: Any, scratch: Scratch) -> int:
    """Write how each position differs from the one before, and return the number of changes.

    The first differs from cells that are all 0. Every position gets at least one change, if need be
    one that swaps a row for itself. `changes` is uint32 of shape (`change_capacity`, 3).
    """
    width = len(rows.first_row)
    cells, _ = carve(scratch, (len(positions) + 1, width), np.uint8)
    for block in range(0, width, CELL_BLOCK):
        store(cells, block, load(cells, block, CELL_BLOCK) & 0)
    rows.encode(positions, cells[1:])
    count = np.uint64(0)
    for index in range(len(positions)):
        before, after, earlier_count = cells[index], cells[index + 1], count
        for block in range(0, width, CELL_BLOCK):
            changed = lanes_unequal(load(before, block, CELL_BLOCK), load(after, block, CELL_BLOCK))
            slot, count = count, count + np.uint64(popcount(changed))
            # Writing four at a time, wanted or not, saves a mispredicted branch for most positions.
            while True:
                for _ in range(_UNROLL):
                    byte = np.uint64(block + lowest_bit(changed | _LAST_CELL))
                    changed = without_lowest(changed)
                    changes[slot, ADDED] = rows.first_row[byte] + after[byte]
                    changes[slot, REMOVED] = rows.first_row[byte] + before[byte]
                    changes[slot, POSITION] = index
                    slot += np.uint64(1)
                if changed == 0:
                    break
        count += np.uint64(count == earlier_count)
    return int(np.int64(count))
