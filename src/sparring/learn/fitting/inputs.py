"""`Encoding.inputs` for millions of positions, several times as fast."""

import numpy as np

from sparring.games.interface.encoding import Encoding
from sparring.kernel.compile import kernel
from sparring.kernel.types import Cells, FloatRows, Ints, Positions


@kernel
def _look_up(cells: Cells, byte_of: Ints, amounts: FloatRows, inputs: FloatRows) -> None:
    for row in range(len(cells)):
        for index in range(len(byte_of)):
            inputs[row, index] = amounts[index, cells[row, np.uint64(byte_of[index])]]


def dense_inputs(encoding: Encoding, positions: Positions) -> FloatRows:
    """Shape (positions, inputs)."""
    columns = [(cell.byte, column) for cell in encoding.cells for column in cell.inputs.T]
    amounts = np.zeros((len(columns), max(len(column) for _, column in columns)), np.float32)
    for row, (_, column) in zip(amounts, columns, strict=True):
        row[: len(column)] = column
    inputs = np.empty((len(positions), len(columns)), np.float32)
    byte_of = np.array([byte for byte, _ in columns], np.int64)
    _look_up(encoding.cell_values(positions), byte_of, amounts, inputs)
    return inputs
