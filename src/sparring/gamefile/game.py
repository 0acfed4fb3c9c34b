"""A board game from a file."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.gamefile.agreement import FormComparison
from sparring.gamefile.compiler.ranges import UNBOUNDED, outcome_range
from sparring.gamefile.compiling import compile_or_interpret, facts_of
from sparring.gamefile.copies import reduce_game
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.encodings import default_encodings
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.looks import Looks
from sparring.gamefile.notation import ListedNames, Notation
from sparring.gamefile.omissions import warn_of_omissions
from sparring.gamefile.source import GameFile
from sparring.gamefile.structure import Structure
from sparring.games.encoding import Encoding
from sparring.games.game import Game, MoveFinder
from sparring.games.patterns import Patterns
from sparring.games.positions import PositionCheck
from sparring.games.rules import Rules
from sparring.kernel.types import Indices, IntRows, Position, Positions


class FileGame(Game):
    """Seat 0 is the author's player 1, and seat 1 is player -1."""

    _how: FormComparison | Obstacle
    warns_of_omissions = True

    def __init__(self, file: GameFile, name: str) -> None:
        self.file, self.name, self.parameters = file, name, file.parameters
        self.declared = declared = Declarations(file)
        self.layout, self.interpreted = declared.layout, declared.interpreted
        self.version, self._notation = declared.program.version, Notation(declared)
        self.former_version = declared.program.former_version
        self.check_positions = PositionCheck(name, self.layout.width, self.layout.check_boards)
        self.encodings = default_encodings(self.layout, self.check_positions)
        self.structure = Structure(self, declared)

    def __reduce__(self) -> Any:
        return reduce_game(self, self.declared.program.version)

    def compile_rules(self) -> Rules:
        rules, self._how = compile_or_interpret(self.name, self.declared)
        if self.warns_of_omissions:
            self.rules = rules  # the next call plays games, and so needs them
            warn_of_omissions(self, self.declared)
        return rules

    @property
    def is_interpreted(self) -> bool:
        return self.obstacle is not None

    @property
    def obstacle(self) -> Obstacle | None:
        """What makes the rules run as Python, or None if they are compiled."""
        _ = self.rules
        return self._how if isinstance(self._how, Obstacle) else None

    @property
    def comparison(self) -> FormComparison | None:
        """Compares the compiled rules with the file as CPython runs it, if they are compiled."""
        _ = self.rules
        return self._how if isinstance(self._how, FormComparison) else None

    def encoding(self, name: str | None = None) -> Encoding:
        """One of `encodings`, or one that is made on request: `turned`, `pieces` or `features`."""
        return self.structure.encoding(name) if isinstance(name, str) else super().encoding(name)

    def richest_encoding(self) -> Encoding:
        return self.structure.best_encoding()

    def pattern_sets(self, encoding: Encoding) -> Patterns:
        return self.structure.patterns(encoding)

    def symmetric_positions(self, positions: Positions) -> NDArray[np.int8]:
        rows = self.check_positions(positions)
        return np.array([each.images(rows) for each in self.structure.keeping_seats])

    def byte_symmetries(self) -> IntRows:
        return self.structure.byte_symmetries

    @cached_property
    def _outcome_range(self) -> tuple[float, float]:
        facts = facts_of(self.declared.program, self.layout)
        return UNBOUNDED if self.is_interpreted else outcome_range(facts)

    def points_ranges(self, positions: Positions) -> NDArray[np.float32]:
        low, high = self._outcome_range
        return np.array([(low, high), (-high, -low)], np.float32)[positions[:, -1]]

    def near_symmetries(self) -> IntRows:
        return self.structure.byte_orders(self.structure.nearly_alike)

    def parse_position(self, text: str) -> Position:
        return self.layout.parse(text)

    def format_position(self, position: Position) -> str:
        return self.layout.format(position)

    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        return self._notation.name_moves(position, roll, children)

    def move_name(self, position: Position, roll: int, move: Any) -> str:
        """The name of one of the file's own moves."""
        return self._notation.move_name(position, roll, move)

    @cached_property
    def looks(self) -> Looks:
        return Looks(self.declared)

    @cached_property
    def _listed_names(self) -> ListedNames:
        return ListedNames(self, self.declared)

    def name_choices(
        self, positions: Positions, rolls: Indices, choices: Indices, counts: Indices
    ) -> list[str]:
        return self._listed_names.name_choices(positions, rolls, choices, counts)

    def finding_moves(self) -> AbstractContextManager[MoveFinder]:
        return self._listed_names.finding_moves()

    def own_board(self, position: Position, roll: int | None = None) -> NDArray[np.int64]:
        return np.array(self.layout.board(position))

    def own_moves(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        return self.interpreted.every_move(position, roll)

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        return np.array([self._notation.phase(position) for position in positions], str)

    def draw(self, position: Position) -> str:
        return self._notation.draw(position)
