"""Which weights of an n-tuple model a position selects.

A placement's index is a sum with a term for each cell, so it is updated like a first layer's sums:
each move starts from its sibling's indices and swaps the rows of the cells that differ.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sparring.games.encoding import Encoding
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.structs import Struct
from sparring.kernel.types import IndexRows, Indices, Ints, Positions, Scratch
from sparring.models.cell_rows import CellRows, cell_rows
from sparring.models.first_layer import first_sums, padded
from sparring.models.scorer import MAX_BATCH


class TupleIndexer(Struct):
    """A `FirstLayer` of integers: a unit for each placement, and one that counts occupied cells."""

    rows: CellRows
    table: IndexRows
    origin: Indices
    placements: int
    phase_offsets: Ints
    """For each count of occupied cells, where the weights of its phase begin."""
    first_touch: Ints
    """For each byte of an encoded position, where its rows of `touches` begin; and then the end."""
    touches: IndexRows
    """The placements that hold a cell, each with that cell's place value in its index."""


def tuple_indexer(
    encoding: Encoding,
    placements: Sequence[tuple[int, Sequence[int]]],
    phase_offsets: Sequence[int],
) -> TupleIndexer:
    """Each placement is a pair: where its table begins within a phase, and its cells.

    The board is the first `len(phase_offsets) - 1` cells.
    """
    rows, count = cell_rows(encoding), len(placements)
    table = aligned_zeros((rows.n_rows, padded(count + 1)), np.int32)
    origin = aligned_zeros((padded(count + 1),), np.int32)
    rows_of = [rows.first_row[cell.byte] + np.arange(len(cell.inputs)) for cell in encoding.cells]
    for unit, (first_weight, cells) in enumerate(placements):
        origin[unit], place_value = first_weight, 1
        for cell in reversed(cells):
            table[rows_of[cell], unit] += place_value * np.arange(len(rows_of[cell]))
            place_value *= len(rows_of[cell])
    for cell_values in rows_of[: len(phase_offsets) - 1]:
        table[cell_values[1:], count] = 1
    steps = table[np.minimum(rows.first_row + 1, rows.n_rows - 1), :count]
    byte, units = np.nonzero(steps * (rows.first_row > 0)[:, None])
    return TupleIndexer(
        first_touch=np.searchsorted(byte, np.arange(len(steps) + 1)).astype(np.int64),
        touches=np.column_stack([units, steps[byte, units]]).astype(np.int32),
        rows=rows,
        table=table,
        origin=origin,
        placements=count,
        phase_offsets=np.array(phase_offsets, np.int64),
    )


@inline
def index_positions(indexer: Any, positions: Positions, indices: Any, scratch: Scratch) -> None:
    """Fill a row of `indices`, as wide as `origin`, for each of up to `MAX_BATCH` positions."""
    first_sums(indexer, positions, indices, scratch)


@inline
def phase_offset(indexer: TupleIndexer, indices: Indices) -> int:
    """What to add to one position's `indices`, which count from the start of its phase."""
    return int(indexer.phase_offsets[indices[indexer.placements]])


@kernel
def select_weights(
    indexer: TupleIndexer, positions: Positions, selected: IndexRows, scratch: Scratch
) -> None:
    """Write the weight that each placement selects; `selected` is (positions, placements)."""
    indices, scratch = carve(scratch, (MAX_BATCH, len(indexer.origin)), np.int32)
    for first in range(0, len(positions), MAX_BATCH):
        batch = positions[first : first + MAX_BATCH]
        index_positions(indexer, batch, indices, scratch)
        for row in range(len(batch)):
            offset = phase_offset(indexer, indices[row])
            for unit in range(indexer.placements):
                selected[first + row, unit] = offset + indices[row, unit]
