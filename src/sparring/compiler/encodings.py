"""The encodings that every game file gets.

Each cell of the board gives an input for each step from 0: "at least 1", "at least 2", … and "at
most -1", …. So counts share what is learnt about smaller counts, and kinds of piece can still be
told apart. The last input is 1 when the second seat is to move.
"""

import functools

import numpy as np

from sparring.compiler.layout import Layout
from sparring.games.interface.encoding import Cell, Encode, Encoding, Viewpoint
from sparring.games.interface.positions import PositionCheck
from sparring.kernel.compile import kernel
from sparring.kernel.types import Cells, Positions


@functools.cache
def _encoder(n_cells: int, low: int, high: int, relative: bool) -> Encode:
    n_values = high - low + 1

    def encode(positions: Positions, cells: Cells) -> None:
        for index in range(len(positions)):
            position, row = positions[index], cells[index]
            seat = position[len(position) - 1] & 1
            sign = np.int8(2 * seat - 1 if relative else 1)
            row[:] = 0
            for cell in range(n_cells):
                # Models index their tables by this byte unchecked, so it is clamped to the range.
                value = np.int8(
                    max(np.int8(low), min(np.int8(high), np.int8(position[cell] * sign)))
                )
                row[cell] = value + n_values if value < 0 else value
            row[n_cells] = seat

    remake = functools.partial(_encoder, n_cells, low, high, relative)
    return kernel(encode, key=f"{n_cells}_{-low}_{high}_{relative}", remake=remake)


def _encoding(n_cells: int, low: int, high: int, relative: bool, check: PositionCheck) -> Encoding:
    # An empty cell is byte 0, which costs a model nothing.
    values = np.array([*range(high + 1), *range(low, 0)])[:, None]
    steps = np.hstack([values >= np.arange(1, high + 1), values <= np.arange(-1, low - 1, -1)])
    inputs = steps.astype(np.float32)
    return Encoding(
        name="relative" if relative else "absolute",
        cells=(*(Cell(cell, inputs) for cell in range(n_cells)), Cell(n_cells, np.eye(2)[:, 1:])),
        encode=_encoder(n_cells, low, high, relative),
        check=check,
        viewpoint=Viewpoint.WAITING if relative else Viewpoint.FIRST_SEAT,
    )


def default_encodings(layout: Layout, check: PositionCheck) -> tuple[Encoding, ...]:
    """`relative` negates the board when player -1 is the one waiting; `absolute` never does."""
    reach = max(-layout.low, layout.high)
    return (
        _encoding(layout.n_cells, -reach, reach, True, check),
        _encoding(layout.n_cells, layout.low, layout.high, False, check),
    )
