"""Othello's rules, encodings and notation, gathered as a `Game`."""

import numpy as np
from numpy.typing import NDArray

from sparring.games.interface.game import Game
from sparring.games.othello import board, encodings, notation, rules
from sparring.games.othello.patterns import PATTERNS
from sparring.kernel.types import Position, Positions


class Othello(Game):
    name = "othello"
    version = "1"
    # The Othello League's measure of strength.
    benchmark = "heuristic"
    benchmark_epsilon = 0.1
    encodings = (encodings.RAW, encodings.ABSOLUTE, encodings.FEATURES, encodings.EXPERT)
    fitting_encoding = "features"
    patterns = PATTERNS

    compile_rules = staticmethod(rules.compile_rules)
    parse_position = staticmethod(notation.parse_position)
    format_position = staticmethod(notation.format_position)
    name_moves = staticmethod(notation.name_moves)
    draw = staticmethod(notation.draw)
    symmetric_positions = staticmethod(board.symmetric_positions)

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        """A corner is never lost again, so taking the first one divides the game."""
        words = positions.view(np.uint64)
        taken = (words[:, board.MOVER] | words[:, board.WAITING]) & board.CORNERS
        return np.where(taken, "corner taken", "corners free")

    def check_position(self, position: Position) -> None:
        super().check_position(position)
        board.check_board(position)
