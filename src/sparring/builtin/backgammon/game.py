"""Backgammon's rules, encodings and notation, gathered as a `Game`."""

import numpy as np
from numpy.typing import NDArray

from sparring.builtin.backgammon import (
    board,
    bounds,
    drawing,
    encodings,
    features,
    move_text,
    notation,
    rules,
)
from sparring.games.game import PASS, Game
from sparring.kernel.types import Indices, Position, Positions


class Backgammon(Game):
    name = "backgammon"
    version = "1"
    benchmark = "pubeval"
    encodings = (encodings.RAW, features.EXPERT)
    results = (-3, -2, -1, 1, 2, 3)
    has_gammons = dice_explore = True

    check_positions = board.CHECK
    compile_rules = staticmethod(rules.compile_rules)
    parse_position = staticmethod(notation.parse_position)
    format_position = staticmethod(notation.format_position)
    name_moves = staticmethod(notation.name_moves)
    name_move = staticmethod(move_text.name_move)
    parse_roll = staticmethod(notation.parse_roll)
    format_roll = staticmethod(notation.format_roll)
    roll_within = staticmethod(notation.roll_within)
    points_ranges = staticmethod(bounds.points_ranges)
    draw = staticmethod(drawing.draw)

    def find_move(
        self, position: Position, children: Positions, text: str, roll: int = 0
    ) -> int | None:
        return None if text == PASS else move_text.find_move(position, children, text)

    def name_choices(
        self, positions: Positions, rolls: Indices, choices: Indices, counts: Indices
    ) -> list[str]:
        turns = zip(self._with_children(positions, rolls), choices.tolist(), strict=True)
        return [
            self.name_move(at, roll, children[choice]) for (at, roll, children), choice in turns
        ]

    def own_board(self, position: Position, roll: int | None = None) -> NDArray[np.int64]:
        """Shape (2, 26): the mover's checkers, then the other's; off, on points 1 to 24, on bar."""
        return position.reshape(2, -1)[:, : board.BAR + 1].astype(np.int64)

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        is_race = encodings.RAW.cell_values(positions)[:, encodings.RAW.cells[-1].byte]
        return np.where(is_race, "race", "contact")
