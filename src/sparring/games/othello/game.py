"""Othello's rules, encodings and notation, gathered as a `Game`."""

from sparring.games.interface.game import Game
from sparring.games.othello import board, encodings, notation, rules
from sparring.games.othello.patterns import PATTERNS
from sparring.kernel.types import Position


class Othello(Game):
    name = "othello"
    version = "1"
    # The Othello League's measure of strength.
    benchmark = "heuristic"
    benchmark_epsilon = 0.1
    encodings = (encodings.RAW, encodings.ABSOLUTE, encodings.FEATURES)
    fitting_encoding = "features"
    patterns = PATTERNS

    compile_rules = staticmethod(rules.compile_rules)
    parse_position = staticmethod(notation.parse_position)
    format_position = staticmethod(notation.format_position)
    name_moves = staticmethod(notation.name_moves)
    draw = staticmethod(notation.draw)
    symmetric_positions = staticmethod(board.symmetric_positions)

    def check_position(self, position: Position) -> None:
        super().check_position(position)
        board.check_board(position)
