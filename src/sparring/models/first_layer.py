"""The sums of a wide first layer, from a table of `CellRows`."""

from typing import Any

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.structs import Struct
from sparring.kernel.types import FloatRows, Floats, Positions, Scratch
from sparring.kernel.vectors import REGISTER_FLOATS, load, store
from sparring.models.cell_rows import (
    ADDED,
    POSITION,
    REMOVED,
    CellRows,
    change_capacity,
    list_changes,
)

LANES = 32
"""Layers are padded with idle units to a multiple of this."""
WIDE = 8 * REGISTER_FLOATS
"""A layer that is a multiple of this is read in longer runs, which memory serves faster."""


class FirstLayer(Struct):
    rows: CellRows
    table: FloatRows
    """Shape (rows, padded units)."""
    origin: Floats
    """The sums when every cell is 0."""


@inline
def padded(units: int) -> int:
    return (units + LANES - 1) // LANES * LANES


def empty_first_layer(rows: CellRows, units: int) -> FirstLayer:
    table = aligned_zeros((rows.n_rows, padded(units)), np.float32)
    return FirstLayer(rows=rows, table=table, origin=aligned_zeros((padded(units),), np.float32))


@inline
def load_first_layer(
    layer: FirstLayer, weights: Floats, bias: Floats, part: int, parts: int
) -> None:
    """Fill part `part` of `parts` of the table, for sums = inputs @ weights + bias.

    `weights` has a padded row for each input.
    """
    rows, width = layer.rows, len(layer.origin)
    for lane in range(0, width, LANES):
        zeros = load(layer.table, lane, LANES)
        for row in range(max(1, rows.n_rows * part // parts), rows.n_rows * (part + 1) // parts):
            store(layer.table, row * width + lane, _add_row(rows, row, weights, width, lane, zeros))
        if part == 0:
            origin = load(bias, lane, LANES)
            for row in rows.first_row:
                origin += _add_row(rows, row, weights, width, lane, zeros)
            store(layer.origin, lane, origin)


@inline
def _add_row(rows: CellRows, row: int, weights: Floats, width: int, lane: int, sums: Any) -> Any:
    for term in range(rows.first_term[row], rows.first_term[row + 1]):
        at = np.uint64(term)
        sums += rows.amounts[at] * load(weights, rows.inputs[at] * width + lane, LANES)
    return sums


@inline
def first_sums(layer: FirstLayer, positions: Positions, sums: FloatRows, scratch: Scratch) -> None:
    """Write each position's sums into its row of `sums`, which is as wide as the table."""
    changes, scratch = carve(scratch, (change_capacity(layer.rows, len(positions)), 3), np.uint32)
    n_changes = list_changes(layer.rows, positions, changes, scratch)
    table, width = layer.table, len(layer.origin)
    for lane in range(0, width, LANES):
        running = load(layer.origin, lane, LANES)
        for change in range(n_changes):
            added = load(table, changes[change, ADDED] * width + lane, LANES)
            running += added - load(table, changes[change, REMOVED] * width + lane, LANES)
            store(sums, changes[change, POSITION] * width + lane, running)


@kernel
def wide_sums(layer: FirstLayer, positions: Positions, sums: FloatRows, scratch: Scratch) -> None:
    """`first_sums` for a `WIDE` layer, whose table outgrows the processor's cache."""
    rows, table, width = layer.rows, layer.table, len(layer.origin)
    changes, scratch = carve(scratch, (change_capacity(rows, len(positions)), 3), np.uint32)
    n_changes = list_changes(rows, positions, changes, scratch)
    changes[n_changes, POSITION] = len(positions)
    for change in range(n_changes):
        for column in (ADDED, REMOVED):
            # Row 0 stands in for every row of zeros.
            row = changes[change, column]
            changes[change, column] = row * (rows.first_term[row + 1] > rows.first_term[row])
    for lane in range(0, width, WIDE):
        running = load(layer.origin, lane, WIDE)
        for change in range(n_changes):
            added = load(table, changes[change, ADDED] * width + lane, WIDE)
            running += added - load(table, changes[change, REMOVED] * width + lane, WIDE)
            if changes[change + 1, POSITION] != changes[change, POSITION]:
                store(sums, changes[change, POSITION] * width + lane, running)
