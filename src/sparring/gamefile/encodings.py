"""The encodings that every game file gets.

Each cell of the board gives an input for each step from 0: "at least 1", "at least 2", … and "at
most -1", …. So counts share what is learnt about smaller counts, and kinds of piece can still be
told apart. The last input is 1 when the second seat is to move.
"""

import functools
from dataclasses import dataclass

import numpy as np

from sparring.gamefile.layout import Layout
from sparring.gamefile.symmetries import Symmetry
from sparring.games.encoding import Cell, Encode, Encoding, Viewpoint
from sparring.games.positions import PositionCheck
from sparring.kernel.compile import kernel
from sparring.kernel.shuffles import rearranger
from sparring.kernel.types import Cells, Positions

TURNED = "turned"


@dataclass(frozen=True)
class BoardView:
    """How an encoding sees the board. A cell's byte is its value, modulo the number of values."""

    low: int
    high: int
    turn: Symmetry
    """Applied when the first seat is to move. If it swaps the seats, the waiting side always sees
    the board as the first seat would."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardEncoding(Encoding):
    view: BoardView


@functools.cache
def _encoder(view: BoardView) -> Encode:
    low, high, n_cells = view.low, view.high, len(view.turn.sources)
    n_values, turn = high - low + 1, rearranger(view.turn.sources, view.turn.signs)
    copy = rearranger(range(n_cells), [1] * n_cells)

    def encode(positions: Positions, cells: Cells) -> None:
        for index in range(len(positions)):
            position, row = positions[index], cells[index]
            seat = position[len(position) - 1] & 1
            for byte in range(n_cells // 64 * 64, n_cells // 64 * 64 + 64):
                row[byte] = 0
            if seat:
                copy(position, row)
            else:
                turn(position, row)
            for cell in range(n_cells):
                # Models index their tables by this byte unchecked, so it is clamped to the range.
                value = np.int8(max(np.int8(low), min(np.int8(high), np.int8(row[cell]))))
                row[cell] = value + n_values if value < 0 else value
            row[n_cells] = seat

    key = f"{-low}_{high}_{view.turn.digest}"
    return kernel(encode, key=key, remake=functools.partial(_encoder, view))


def board_encoding(
    name: str, layout: Layout, turn: Symmetry, check: PositionCheck
) -> BoardEncoding:
    reach = max(-layout.low, layout.high)
    low, high = (-reach, reach) if turn.negates else (layout.low, layout.high)
    # An empty cell is byte 0, which costs a model nothing.
    values = np.array([*range(high + 1), *range(low, 0)])[:, None]
    steps = np.hstack([values >= np.arange(1, high + 1), values <= np.arange(-1, low - 1, -1)])
    inputs, view, seat = steps.astype(np.float32), BoardView(low, high, turn), layout.n_cells
    return BoardEncoding(
        name=name,
        cells=(*(Cell(cell, inputs) for cell in range(seat)), Cell(seat, np.eye(2)[:, 1:])),
        encode=_encoder(view),
        check=check,
        viewpoint=Viewpoint.WAITING if turn.swaps_seats else Viewpoint.FIRST_SEAT,
        view=view,
    )


def default_encodings(layout: Layout, check: PositionCheck) -> tuple[Encoding, ...]:
    """`relative` negates the board when player -1 is the one waiting; `absolute` never does."""
    cells = tuple(range(layout.n_cells))
    return (
        board_encoding(
            "relative", layout, Symmetry("negate", cells, (-1,) * len(cells), True), check
        ),
        board_encoding(
            "absolute", layout, Symmetry("same", cells, (1,) * len(cells), False), check
        ),
    )
