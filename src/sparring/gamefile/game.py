"""A board game from a file."""

import ast
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.errors import unknown_name
from sparring.gamefile.agreement import FormComparison
from sparring.gamefile.compiler.native import rule_kernels
from sparring.gamefile.compiler.runtime.intrinsics import REPEATERS
from sparring.gamefile.copies import reduce_game
from sparring.gamefile.encodings import TURNED, default_encodings
from sparring.gamefile.fallback import give_notice, refuse_if_asked
from sparring.gamefile.faults import GameFault, Obstacle, compiling
from sparring.gamefile.features import FEATURES
from sparring.gamefile.interpreted import MAX_ROLLS, InterpretedRules, shown
from sparring.gamefile.layout import MAX_CELLS, Layout
from sparring.gamefile.program import Program
from sparring.gamefile.replay import RuleRepeater
from sparring.gamefile.rewrite import own_nodes
from sparring.gamefile.source import GameFile
from sparring.gamefile.structure import Structure
from sparring.games.encoding import Encoding
from sparring.games.game import Game
from sparring.games.patterns import Patterns
from sparring.games.playout_rules import PlayoutRules
from sparring.games.positions import PositionCheck
from sparring.games.python_rules import python_rules
from sparring.games.rules import Rules
from sparring.kernel.types import Position, Positions

_OPTIONAL = ["dice", "draw", "move_name", "phase", "symmetries", "features"]
_OPTIONAL += ["VALUES", "MAX_MOVES", "MAX_PLIES", "PARAMETERS", "COMPILE"]
_REHEARSED_PLIES = 40
_KERNELS: dict[str, dict[str, Any]] = {}


def _read_start(file: GameFile) -> tuple[Layout, Position]:
    start = file.function("start", "")
    with file.running():
        returned = start()
    try:
        board = np.array(returned)
    except ValueError:
        raise file.fault("start", "the rows of the board must be equally long") from None
    if board.dtype.kind not in "biuf" or not board.ndim or (board % 1).any():
        cause = "start must return the board, as a list of whole numbers or of rows of them"
        raise file.fault("start", f"{cause}, not {shown(returned)}")
    if not 1 <= board.size <= MAX_CELLS:
        raise file.fault("start", f"a board has 1 to {MAX_CELLS:,} cells, not {board.size:,}")
    values = file.names.get("VALUES", range(-1, 2))
    is_listed = isinstance(values, range | list | tuple | set) and len(values) > 0
    if not is_listed or not all(value in range(-127, 128) for value in values) or not any(values):
        cause = "VALUES is what a cell may hold, within -127 to 127, as in range(-7, 8)"
        raise file.fault("VALUES", cause)
    layout = Layout(board.shape, int(min(0, *values)), int(max(0, *values)))
    if (stray := layout.stray(board)) is not None:
        cause = f"the board starts with a {stray}, but VALUES allows {layout.low} to {layout.high}"
        raise file.fault("start", f"{cause}: set VALUES = range(lowest, highest + 1) in the file")
    return layout, layout.position(board, 1)


class FileGame(Game):
    """Seat 0 is the author's player 1, and seat 1 is player -1."""

    _obstacle: Obstacle | None = None

    def __init__(self, file: GameFile, name: str) -> None:
        self.file, self.name, self.parameters = file, name, file.parameters
        self.layout, self._start = _read_start(file)
        max_moves = file.count("MAX_MOVES", 256, most=4096)
        self.max_plies = file.count("MAX_PLIES", 1000, most=100_000)
        self.may_reach_cap = "MAX_PLIES" in file.names
        """Whether the author means long games to be drawn."""

        turn, why = "board, player", " in a game without dice()"
        entries = {"outcome": file.function("outcome", turn)}
        if "dice" in file.names:
            entries["dice"] = file.function("dice", turn)
            turn, why = "board, player, roll", " in a game with dice()"
        entries["moves"] = file.function("moves", turn, why)
        entries["play"] = file.function("play", f"{turn}, move", why)
        self._draw = file.function("draw", "board, player") if "draw" in file.names else None
        self._phase = file.function("phase", "board, player") if "phase" in file.names else None
        self._move_name = None
        if "move_name" in file.names:
            self._move_name = file.function("move_name", f"{turn}, move", why)

        layout = self.layout
        facts = [layout.shape, layout.low, layout.high, self._start, self.max_plies]
        program = Program(file, entries, facts, limits=max_moves)
        self.version, self.interpreted = (
            program.version,
            InterpretedRules(program, layout, max_moves),
        )
        self.check_positions = PositionCheck(name, layout.width, layout.check_boards)
        self.encodings = default_encodings(layout, self.check_positions)
        self.structure, self._found_encodings = Structure(self), dict[str, Encoding]()
        nodes = own_nodes(program.entries["outcome"].tree)
        if not any(isinstance(node, ast.Return) and node.value for node in nodes):
            raise file.fault("outcome", "outcome never returns anything, so the game never ends")

    def __reduce__(self) -> Any:
        return reduce_game(self, self.interpreted.program.version)

    def misspellings(self) -> list[str]:
        """Notes on unused names that look like one that Sparring would use."""
        missing = [name for name in _OPTIONAL if name not in self.file.names]
        nearest = {name: self.file.near(name, 0.8, ("moves", "play")) for name in missing}
        return [
            f"The rules do not use {near}: is it meant to be {name}?"
            for name, near in nearest.items()
            if near and not self.interpreted.program.uses(near)
        ]

    def never_ends(self, position: Position) -> GameFault:
        return self.interpreted.call("outcome", position).fault(
            f"the game never ends: outcome is still None after {self.max_plies:,} random turns. "
            "If games may last so long, set MAX_PLIES in the file, and a longer one is a draw"
        )

    def rehearsal(self, random: np.random.Generator, plies: int) -> list[Position]:
        """The position after each of up to `plies` random turns, played as Python."""
        position, reached = self._start, []
        if self.interpreted.outcome(position) is not None:
            cause = "the game is over before it starts: outcome must return None until it ends"
            raise self.interpreted.call("outcome", position).fault(cause)
        for _ in range(plies):
            chances = self.interpreted.chances(position)
            children = self.interpreted.children(
                position, int(random.choice(len(chances), p=chances))
            )
            position = children[random.integers(len(children))]
            reached.append(position)
            if self.interpreted.outcome(position) is not None:
                break
        return reached

    def compile_rules(self) -> Rules:
        """Machine code if the file allows it, and else kernels that call the Python."""
        # A few interpreted turns explain the common faults sooner and better than Numba can.
        self.rehearsal(np.random.default_rng(0), min(_REHEARSED_PLIES, self.max_plies))
        sizes: dict[str, Any] = {
            "start": self._start,
            "max_moves": self.interpreted.max_moves,
            "max_rolls": MAX_ROLLS if self.interpreted.has_dice else 1,
            "max_plies": self.max_plies,
        }
        try:
            return self._native_rules(sizes)
        except Obstacle as obstacle:
            self._obstacle = obstacle
        random, interpreted = np.random.default_rng(0), self.interpreted
        give_notice(
            self.name,
            self._obstacle,
            "turns",
            lambda: len(self.rehearsal(random, _REHEARSED_PLIES)),
        )
        return python_rules(
            **sizes,
            chances=interpreted.chances,
            moves=lambda position, roll: [child for _, child in interpreted.moves(position, roll)],
            outcome=interpreted.outcome,
        )

    def _native_rules(self, sizes: dict[str, Any]) -> Rules:
        refuse_if_asked(self.file)
        program = self.interpreted.program
        REPEATERS[program.key] = RuleRepeater(self.interpreted)
        if program.key not in _KERNELS:
            with compiling(program.paths):
                kernels = rule_kernels(self.interpreted)
                for function in kernels.values():
                    function.compiled()
            _KERNELS[program.key] = kernels
        rules = PlayoutRules(**sizes, **_KERNELS[program.key])
        FormComparison(self.interpreted, rules).try_one_game()
        return rules

    @property
    def is_interpreted(self) -> bool:
        return self.obstacle is not None

    @property
    def obstacle(self) -> Obstacle | None:
        """What makes the rules run as Python, or None if they are compiled."""
        _ = self.rules
        return self._obstacle

    def encoding(self, name: str | None = None) -> Encoding:
        """Besides `encodings`, `turned` and `features`, which are made when they are asked for."""
        if not isinstance(name, str):
            return super().encoding(name)
        if name not in self._found_encodings:
            if (found := self.structure.encoding(name)) is None:
                names = [each.name for each in self.encodings]
                raise unknown_name(f"{self.name} encoding", name, [*names, TURNED, FEATURES])
            self._found_encodings[name] = self._found_encodings.setdefault(found.name, found)
        return self._found_encodings[name]

    def richest_encoding(self) -> Encoding:
        return self.structure.best_encoding()

    def pattern_sets(self, encoding: Encoding) -> Patterns:
        return self.structure.patterns(encoding)

    def symmetric_positions(self, positions: Positions) -> NDArray[np.int8]:
        rows = self.check_positions(positions)
        return np.array([each.images(rows) for each in self.structure.keeping_seats])

    def parse_position(self, text: str) -> Position:
        return self.layout.parse(text)

    def format_position(self, position: Position) -> str:
        return self.layout.format(position)

    def _text(self, function: Any, *arguments: Any) -> str:
        with self.file.running():
            text = function(*arguments)
        if text is None:
            raise self.file.fault(function.__name__, f"{function.__name__} must return its text")
        return str(text)

    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        moves = {child.tobytes(): move for move, child in self.interpreted.moves(position, roll)}
        names = []
        for child in children:
            if child.tobytes() not in moves:
                call = self.interpreted.call("moves", position, roll)
                raise call.fault("the moves or their results differ once compiled")
            move = moves[child.tobytes()]
            if self._move_name:
                names.append(
                    self._text(self._move_name, *self.interpreted.arguments(position, roll), move)
                )
            else:
                names.append(",".join(map(str, move)) if isinstance(move, tuple) else str(move))
        return names

    def own_board(self, position: Position, roll: int | None = None) -> NDArray[np.int64]:
        return np.array(self.layout.board(position))

    def own_moves(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        return self.interpreted.every_move(position, roll)

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        if self._phase is None:
            return super().phases(positions)
        return np.array(
            [self._text(self._phase, *self.interpreted.arguments(p)) for p in positions], str
        )

    def draw(self, position: Position) -> str:
        if self._draw is None:
            return self.layout.draw(position)
        return self._text(self._draw, *self.interpreted.arguments(position))
