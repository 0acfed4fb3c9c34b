"""The encodings that every game file gets.

In the plain ones each cell gives an input for each step from 0: "at least 1", "at least 2", … and
"at most -1", …. So counts share what is learnt about smaller counts, and kinds of piece can still
be told apart. The last input is 1 when the second seat is to move.

`pieces` knows the cells' roles. A square has an input for each kind of piece, and a counter has
steps and its value as a number. After the seat comes the count of each kind, wherever it stands.
"""

import functools
import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.gamefile.cell_roles import CellRoles
from sparring.gamefile.layout import Layout
from sparring.gamefile.symmetries import Symmetry
from sparring.games.encoding import CELL_BLOCK, Cell, Encode, Encoding, Viewpoint
from sparring.games.positions import PositionCheck
from sparring.kernel.bits import popcount
from sparring.kernel.compile import kernel
from sparring.kernel.shuffles import rearranger
from sparring.kernel.types import Cells, Ints, Position, Positions
from sparring.kernel.vectors import lanes_equal, load

TURNED, NEAR, PIECES = "turned", "near", "pieces"
_STEPS = np.array([*range(16), *range(16, 129, 4)])
"""A counter has an input that rises from 0 to 1 between each of these and the next."""
_MOST_COUNTED = 255


@dataclass(frozen=True)
class BoardView:
    """How an encoding sees the board: a byte for each cell, the seat, and then the `counted`."""

    turn: Symmetry
    """Applied when the first seat is to move. If it swaps the seats, the waiting side always sees
    the board as the first seat would."""
    lows: tuple[int, ...]
    highs: tuple[int, ...]
    """A cell's byte is its value, clamped to `lows` and `highs`, modulo the size of that range."""
    squares: tuple[int, ...] = ()
    counted: int = 0
    """The number of kinds of piece. Each gets a byte that counts its `squares`, up to 255."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardEncoding(Encoding):
    view: BoardView


@functools.cache
def _encoder(view: BoardView) -> Encode:
    n_cells, counted = len(view.lows), view.counted
    turn = rearranger(view.turn.sources, view.turn.signs, view.lows, view.highs)
    copy = rearranger(range(n_cells), [1] * n_cells, view.lows, view.highs)
    blocks = (n_cells + counted) // CELL_BLOCK + 1
    is_square = np.isin(np.arange(blocks * CELL_BLOCK), view.squares)
    masks = np.packbits(is_square, bitorder="little").view(np.int64)

    def encode(positions: Positions, cells: Cells) -> None:
        for index in range(len(positions)):
            position, row = positions[index], cells[index]
            seat = position[len(position) - 1] & 1
            for byte in range(n_cells // CELL_BLOCK * CELL_BLOCK, blocks * CELL_BLOCK):
                row[byte] = 0
            if seat:
                copy(position, row)
            else:
                turn(position, row)
            row[n_cells] = seat
        # In a pass of its own, since reading what has just been written stalls the processor.
        for index in range(len(positions) if counted else 0):
            row, first = cells[index], load(cells[index], 0, CELL_BLOCK)
            for kind in range(1, counted + 1):
                count = popcount(lanes_equal(first, kind) & masks[0])
                for block in range(1, (n_cells - 1) // CELL_BLOCK + 1):
                    values = load(row, block * CELL_BLOCK, CELL_BLOCK)
                    count += popcount(lanes_equal(values, kind) & masks[block])
                row[n_cells + kind] = min(count, _MOST_COUNTED)

    key = hashlib.sha256(repr(view).encode()).hexdigest()[:16]
    return kernel(encode, key=key, remake=functools.partial(_encoder, view))


def _seen_range(low: int, high: int, turn: Symmetry) -> tuple[int, int]:
    return (-max(-low, high), max(-low, high)) if turn.negates else (low, high)


def _by_byte(low: int, high: int) -> Ints:
    """A cell's value for each byte, as a column. Empty is byte 0, which costs a model nothing."""
    return np.array([*range(high + 1), *range(low, 0)])[:, None]


def _encoding(
    name: str, view: BoardView, board: list[Any], counts: list[Any], check: PositionCheck
) -> BoardEncoding:
    tables = [*board, np.eye(2)[:, 1:], *counts]
    return BoardEncoding(
        name=name,
        cells=tuple(Cell(byte, table) for byte, table in enumerate(tables)),
        encode=_encoder(view),
        check=check,
        viewpoint=Viewpoint.WAITING if view.turn.swaps_seats else Viewpoint.FIRST_SEAT,
        view=view,
    )


def board_encoding(
    name: str, layout: Layout, turn: Symmetry, check: PositionCheck
) -> BoardEncoding:
    (low, high), cells = _seen_range(layout.low, layout.high, turn), layout.n_cells
    values = _by_byte(low, high)
    steps = np.hstack([values >= np.arange(1, high + 1), values <= np.arange(-1, low - 1, -1)])
    view = BoardView(turn, (low,) * cells, (high,) * cells)
    return _encoding(name, view, [steps.astype(np.float32)] * cells, [], check)


def _counter_inputs(low: int, high: int) -> Any:
    values, starts, widths = _by_byte(low, high), _STEPS[:-1], np.diff(_STEPS)
    ramps = [
        np.clip((sign * values - starts) / widths, 0, 1)[:, starts < reach]
        for sign, reach in ((1, high), (-1, -low))
    ]
    return np.hstack([*ramps, values / max(-low, high, 1) ** 0.5])


def piece_encoding(
    name: str, layout: Layout, turn: Symmetry, roles: CellRoles, start: Position,
    check: PositionCheck,
) -> BoardEncoding:  # fmt: skip
    squares = roles.squares(layout.n_cells)
    low, high = _seen_range(roles.low, roles.high, turn)
    kinds, widest = _by_byte(low, high)[1:, 0], _seen_range(layout.low, layout.high, turn)
    ranges = [widest if cell in roles.counters else (low, high) for cell in range(layout.n_cells)]
    square, counter = np.eye(len(kinds) + 1)[:, 1:], _counter_inputs(*widest)
    board = [counter if cell in roles.counters else square for cell in range(layout.n_cells)]
    # Counts are taken from those at the start, and scaled so that they vary as other inputs do.
    numbers = np.arange(min(len(squares), _MOST_COUNTED) + 1)[:, None]
    spread = max(1, len(squares) / (len(kinds) + 1)) ** 0.5
    counts = [(numbers - (start[squares] == kind).sum()) / spread for kind in kinds]
    lows, highs = zip(*ranges, strict=True)
    view = BoardView(turn, lows, highs, tuple(squares.tolist()), len(kinds))
    return _encoding(name, view, board, counts, check)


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
