"""Scores moves that each change one cell, as placing a stone does, by n-tuples.

The board that they all start from is summed once, and each move then swaps only the weights of the
placements that hold its cell.
"""

import numpy as np

from sparring.games.encoding import CELL_BLOCK
from sparring.kernel.bits import lowest_bit, popcount
from sparring.kernel.compile import inline
from sparring.kernel.memory import carve
from sparring.kernel.types import Cells, Floats, Ints, Positions, Scratch
from sparring.kernel.vectors import lanes_unequal, load, store
from sparring.models.first_layer import LANES
from sparring.models.tuple_indices import TupleIndexer


@inline
def _find_changes(cells: Cells, changed: Ints) -> bool:
    """Put the common board in the last row, and list each other row's change, if it has one."""
    width, common = cells.shape[1], cells[len(changed)]
    for byte in range(width):
        common[byte] = cells[0, byte] if cells[0, byte] == cells[1, byte] else cells[2, byte]
    for child in range(len(changed)):
        count = 0
        for block in range(0, width, CELL_BLOCK):
            own = load(cells, child * width + block, CELL_BLOCK)
            differing = lanes_unequal(own, load(common, block, CELL_BLOCK))
            if differing:
                count, changed[child] = count + popcount(differing), block + lowest_bit(differing)
        if count != 1:
            return False
    return True


@inline
def score_single_changes(
    indexer: TupleIndexer, weights: Floats, children: Positions, values: Floats, scratch: Scratch
) -> bool:
    """Write `values` and return True, if the model has one phase and the moves are of this kind."""
    if len(children) < 3 or indexer.phase_offsets[-1]:
        return False
    differences = 0
    for byte in range(children.shape[1]):
        differences += children[0, byte] != children[1, byte]
    if differences != 2:
        return False
    rows, width = indexer.rows, len(indexer.origin)
    cells, scratch = carve(scratch, (len(children) + 1, len(rows.first_row)), np.uint8)
    changed, scratch = carve(scratch, (len(children),), np.int64)
    rows.encode(children, cells[: len(children)])
    if not _find_changes(cells, changed):
        return False
    common, filled = cells[len(children)], 0
    filled_rows, scratch = carve(scratch, (len(common) + 1,), np.int64)
    indices, scratch = carve(scratch, (width,), np.int32)
    terms, scratch = carve(scratch, (width,), np.float32)
    for byte in range(len(common)):
        filled_rows[filled] = (rows.first_row[byte] + common[byte]) * width
        filled += common[byte] > 0
    for lane in range(0, width, LANES):
        sums = load(indexer.origin, lane, LANES)
        for row in filled_rows[:filled]:
            sums += load(indexer.table, row + lane, LANES)
        store(indices, lane, sums)
    total = 0.0
    for unit in range(indexer.placements):
        terms[unit] = weights[np.uint32(indices[unit])]
        total += terms[unit]
    for child in range(len(children)):
        byte, gain = changed[child], 0.0
        step = np.int32(cells[child, byte]) - np.int32(common[byte])
        touches = indexer.touches[indexer.first_touch[byte] : indexer.first_touch[byte + 1]]
        for touch in range(len(touches)):
            place = np.uint32(touches[touch, 0])
            swapped = weights[np.uint32(indices[place] + step * touches[touch, 1])]
            gain += np.float64(swapped) - terms[place]
        values[child] = total + gain
    return True
