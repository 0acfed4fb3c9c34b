"""Othello's rules, encodings and notation, gathered as a `Game`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.builtin.othello import board, encodings, notation, routes, rules
from sparring.builtin.othello.patterns import PATTERNS
from sparring.games.game import Game
from sparring.kernel.types import Position, Positions

_LONGEST_OPENING = 14  # moves; the search for a longer one can take a second


class Othello(Game):
    name = "othello"
    version = "1"
    # The Othello League's measure of strength.
    benchmark = "heuristic"
    benchmark_epsilon = 0.1
    yardstick = "discs"
    encodings = (encodings.RAW, encodings.ABSOLUTE, encodings.FEATURES, encodings.EXPERT)
    fitting_encoding = "features"
    patterns = PATTERNS
    gtp_greeting = ("set_game Othello", "boardsize 8")

    check_positions = board.CHECK
    compile_rules = staticmethod(rules.compile_rules)
    parse_position = staticmethod(notation.parse_position)
    format_position = staticmethod(notation.format_position)
    name_moves = staticmethod(notation.name_moves)
    line_to = staticmethod(routes.line_to)
    draw = staticmethod(notation.draw)
    symmetric_positions = staticmethod(board.symmetric_positions)

    def own_board(self, position: Position, roll: int | None = None) -> NDArray[np.int64]:
        """Shape (8, 8), from a1 along the rows: 1 for Black, -1 for White and 0 for empty."""
        marks = np.array(list(notation.format_position(position)[:64])).reshape(8, 8)
        return np.array(marks == "X", np.int64) - np.array(marks == "O", np.int64)

    def with_ending_solver(self, search: Any) -> Any:
        from sparring.builtin.othello.endings import with_endings

        return with_endings(search)

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        """A corner is never lost again, so taking the first one divides the game."""
        words = board.CHECK(positions).view(np.uint64)
        taken = (words[:, board.MOVER] | words[:, board.WAITING]) & board.CORNERS
        return np.where(taken, "corner taken", "corners free")

    def opening_line(self, position: Position) -> Positions | None:
        """The positions of a game from the start to `position`, if a short one leads there."""
        self.check_position(position)
        moves = int(np.bitwise_count(position.view(np.uint64)[: board.SEAT]).sum()) - 4
        return routes.line_to(position) if moves <= _LONGEST_OPENING else None
