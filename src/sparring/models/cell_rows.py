"""A model's first layer as a table with one row for each value of each cell.

The layer's sums are the total of one row for each cell. Sibling moves differ in few cells, so each
starts from the sums of the one before and swaps only the rows that changed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.games.encoding import CELL_BLOCK, Encoding
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline
from sparring.kernel.memory import carve
from sparring.kernel.structs import Struct
from sparring.kernel.types import Cells, Floats, Indices, Ints, Positions, Scratch
from sparring.kernel.vectors import lanes_unequal, load, store

ADDED, REMOVED, POSITION = 0, 1, 2
"""The columns of a change: the row that comes in, the row that goes out, and the position."""
_UNROLL, _TERMS_AT_ONCE = 4, 8
_LAST_CELL = -(1 << CELL_BLOCK - 1)


class CellRows(Struct):
    """Numbers the rows for one encoding, and lists the inputs that each stands for."""

    encode: Callable[[Positions, Cells], None]
    first_row: Ints
    """For each byte of an encoded position, the row of its value 0."""
    n_rows: int
    n_inputs: int
    first_term: Ints
    """Where each row's terms begin, and then where the last one's end."""
    inputs: Indices
    """For each term, an input that is not 0. Like `amounts`, it ends in a vector of padding."""
    amounts: Floats


def cell_rows(encoding: Encoding) -> CellRows:
    first_row = np.zeros(encoding.width, np.int64)  # unused bytes share row 0, which stays empty
    terms, amounts, n_rows, n_inputs = [], [], 1, 0
    for cell in encoding.cells:
        first_row[cell.byte] = n_rows
        terms.append(np.argwhere(cell.inputs) + np.array([n_rows, n_inputs]))
        amounts.append(cell.inputs[cell.inputs != 0])
        n_rows += len(cell.inputs) | 1  # an odd stride spreads the busy rows over the cache's sets
        n_inputs += cell.inputs.shape[1]
    (row_of, inputs), padding = np.concatenate(terms).T, (0, _TERMS_AT_ONCE)
    return CellRows(
        encode=encoding.encode,
        first_row=first_row,
        n_rows=n_rows,
        n_inputs=n_inputs,
        first_term=np.searchsorted(row_of, np.arange(n_rows + 1)).astype(np.int64),
        inputs=np.pad(inputs, padding).astype(np.int32),
        amounts=np.pad(np.concatenate(amounts), padding).astype(np.float32),
    )


@inline
def input_lists(rows: CellRows, count: int, scratch: Scratch) -> tuple[Any, Scratch]:
    """Room for `list_inputs`: for each position its inputs and their amounts, and how many."""
    inputs, scratch = carve(scratch, (count, rows.n_inputs + 1 + _TERMS_AT_ONCE), np.int32)
    amounts, scratch = carve(scratch, inputs.shape, np.float32)
    lengths, scratch = carve(scratch, (count,), np.int64)
    return (inputs, amounts, lengths), scratch


@inline
def list_inputs(rows: CellRows, positions: Positions, lists: Any, scratch: Scratch) -> None:
    """List the inputs that are not 0, and last the bias as input `n_inputs`."""
    (inputs, amounts, lengths), width = lists, len(rows.first_row)
    cells, _ = carve(scratch, (len(positions), width), np.uint8)
    rows.encode(positions, cells)
    while not rows.first_row[width - 1]:
        width -= 1
    for index in range(len(positions)):
        own, own_amounts, values, count = inputs[index], amounts[index], cells[index], 0
        for byte in range(width):
            row = np.uint64(rows.first_row[byte] + values[byte])
            term, end = rows.first_term[row], rows.first_term[row + np.uint64(1)]
            # Copying a vector, wanted or not, saves a mispredicted branch for most cells.
            while True:
                store(own, count, load(rows.inputs, term, _TERMS_AT_ONCE))
                store(own_amounts, count, load(rows.amounts, term, _TERMS_AT_ONCE))
                count, term = count + min(end - term, _TERMS_AT_ONCE), term + _TERMS_AT_ONCE
                if term >= end:
                    break
        own[count], own_amounts[count], lengths[index] = rows.n_inputs, 1, count + 1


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
