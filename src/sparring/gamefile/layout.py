"""How an author's board lies in a position, and how it is written and drawn by default.

A position is the board's cells row by row, zeros up to a multiple of eight, and the seat. Seat 0 is
the author's player 1, written X, and seat 1 is player -1, written O.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.gamefile.guards import CheckedBoard, checked
from sparring.games.positions import holds_other_than
from sparring.kernel.types import Position, Positions

MAX_CELLS = 1024
SIDES = "XO"
_MARKS = {0: ".", 1: "X", -1: "O"}


def player_to_move(position: Position) -> int:
    return 1 - 2 * int(position[-1])


@dataclass(frozen=True)
class Layout:
    shape: tuple[int, ...]
    low: int
    high: int
    """Cells hold `low` to `high`, which include 0."""

    @cached_property
    def n_cells(self) -> int:
        return math.prod(self.shape)

    @property
    def width(self) -> int:
        return self.n_cells // 8 * 8 + 8

    @property
    def _has_marks(self) -> bool:
        return (self.low, self.high) == (-1, 1)

    def board(self, position: Position) -> CheckedBoard:
        """A read-only copy of the board, as the author's functions take it."""
        board = checked(position[: self.n_cells].astype(np.int64).reshape(self.shape))
        board.flags.writeable = False
        return board

    def position(self, board: Any, player: int) -> Position:
        position = np.zeros(self.width, np.int8)
        position[: self.n_cells], position[-1] = np.ravel(board), player < 0
        return position

    def stray(self, board: Any) -> int | None:
        """The first value on `board` that is out of range."""
        values = np.ravel(board).tolist()
        if self.low <= min(values) and max(values) <= self.high:
            return None
        return int(next(value for value in values if not self.low <= value <= self.high))

    @cached_property
    def _cell_bytes(self) -> bytes:
        return np.arange(self.low, self.high + 1).astype(np.int8).tobytes()

    def check_boards(self, positions: Positions) -> None:
        if holds_other_than(positions[:, : self.n_cells], self._cell_bytes):
            raise InputError(f"the cells of this game hold {self.low} to {self.high}")
        if holds_other_than(positions[:, self.n_cells : -1], b"\0"):
            raise InputError("the bytes between the board and the seat must be 0")

    def _rows(self, position: Position) -> list[list[str]]:
        rows = position[: self.n_cells].reshape(-1, self.shape[-1]).tolist()
        names = _MARKS if self._has_marks else {}
        return [[names.get(value, str(value)) for value in row] for row in rows]

    def format(self, position: Position) -> str:
        """As in `X../.O./... X` or `3,0,4/1,2,2 O`: the rows, then the side to move."""
        comma = "" if self._has_marks else ","
        return "/".join(map(comma.join, self._rows(position))) + f" {SIDES[position[-1]]}"

    def parse(self, text: str) -> Position:
        example = self.format(np.zeros(self.width, np.int8))
        found = re.fullmatch(r"\s*(\S.*)\s([XO])\s*", text.upper(), re.DOTALL)
        if not found:
            raise InputError(
                f"a position is the board, a space and X or O to move, as in {example!r}, "
                "or the moves from the start"
            )
        rows = [
            re.findall(r"\S" if self._has_marks else r"[^\s,]+", row) for row in found[1].split("/")
        ]
        values = {str(value): value for value in range(self.low, self.high + 1)}
        values = {mark: value for value, mark in _MARKS.items()} if self._has_marks else values
        cells = [cell for row in rows for cell in row]
        if stray := next((cell for cell in cells if cell not in values), None):
            valid = "X, O or ." if self._has_marks else f"{self.low} to {self.high}"
            raise InputError(f"a cell is {valid}, not {stray[:20]!r}")
        if len(cells) != self.n_cells:
            raise InputError(f"the board has {self.n_cells} cells, not {len(cells)}: {example!r}")
        if len(rows) > 1 and any(len(row) != self.shape[-1] for row in rows):
            raise InputError(f"each row of the board has {self.shape[-1]} cells: {example!r}")
        return self.position([values[cell] for cell in cells], 1 - 2 * SIDES.index(found[2]))

    def draw(self, position: Position) -> str:
        rows = self._rows(position)
        width = max(len(cell) for row in rows for cell in row)
        lines = [" ".join(cell.rjust(width) for cell in row) for row in rows]
        side = f"{SIDES[position[-1]]} (player {player_to_move(position)}) to move"
        return "\n".join([*lines, side])
