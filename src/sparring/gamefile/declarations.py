"""What a board game's file declares: its board, its limits and its rules."""

import ast
import contextlib

import numpy as np

from sparring.gamefile.faults import GameFault
from sparring.gamefile.interpreted import InterpretedRules, shown
from sparring.gamefile.layout import MAX_CELLS, Layout
from sparring.gamefile.program import Program
from sparring.gamefile.source import GameFile
from sparring.games.random_play import random_turns
from sparring.kernel.types import Position

_AS_A_CLASS = 'If the game is a class, see "A game that is a class" in docs/reference/game-files.md'
_TRIAL_PLIES = 1000
_OPTIONAL = ["dice", "draw", "move_name", "phase", "symmetries", "features", "move_cells"]
_OPTIONAL += ["VALUES", "MAX_MOVES", "MAX_PLIES", "REPEATS", "PARAMETERS", "COMPILE"]


def _read_start(file: GameFile) -> tuple[Layout, Position]:
    try:
        start = file.function("start", "")
    except GameFault as fault:
        raise GameFault(f"{fault}\n{_AS_A_CLASS}" if "start" not in file.names else fault) from None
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


class Declarations:
    def __init__(self, file: GameFile) -> None:
        self.file = file
        self.layout, self.start = _read_start(file)
        max_moves = file.count("MAX_MOVES", 256, most=4096)
        self.max_plies = file.count("MAX_PLIES", 1000, most=100_000)
        self.may_reach_cap = "MAX_PLIES" in file.names or "REPEATS" in file.names
        """Whether the author means long games to be drawn."""

        turn, why = "board, player", " in a game without dice()"
        entries = {"outcome": file.function("outcome", turn)}
        if "dice" in file.names:
            entries["dice"] = file.function("dice", turn)
            turn, why = "board, player, roll", " in a game with dice()"
        entries["moves"] = file.function("moves", turn, why)
        entries["play"] = file.function("play", f"{turn}, move", why)
        shows = {"draw": ["board, player"], "phase": ["board, player"]}
        shows["move_name"] = [f"{turn}, move", why]
        self.notation = {n: file.function(n, *how) for n, how in shows.items() if n in file.names}
        """The functions that give text (`draw`, `phase`, `move_name`), if the file has them."""

        layout = self.layout
        facts = [layout.shape, layout.low, layout.high, self.start, self.max_plies]
        self.program, self.repeats = Program(file, entries, facts), 0
        if self.declares("REPEATS"):
            self.repeats = file.count("REPEATS", 0, least=2, most=100)
            self.program = Program(file, entries, [*facts, self.repeats])
        self.interpreted = InterpretedRules(self.program, layout, max_moves)
        nodes = ast.walk(self.program.entries["outcome"].tree)
        if not any(isinstance(node, ast.Return) and node.value for node in nodes):
            raise file.fault("outcome", "outcome never returns anything, so the game never ends")
        if self.program.data_files:
            with contextlib.suppress(GameFault):  # it only shows which files the rules open
                self.rehearsal(np.random.default_rng(0), min(_TRIAL_PLIES, self.max_plies))

    def misspellings(self) -> list[str]:
        """Notes on unused names that look like one that Sparring would use."""
        missing = [name for name in _OPTIONAL if name not in self.file.names]
        nearest = {name: self.file.near(name, 0.8, ("moves", "play")) for name in missing}
        return [
            f"The rules do not use {near}: is it meant to be {name}?"
            for name, near in nearest.items()
            if near and not self.program.uses(near)
        ]

    def declares(self, name: str) -> bool:
        """Whether the file sets `name` for Sparring. A name that the rules use does not count."""
        return name in self.file.names and not self.program.uses(name)

    def never_ends(self, position: Position) -> GameFault:
        return self.interpreted.call("outcome", position).fault(
            f"the game never ends: outcome is still None after {self.max_plies:,} random turns. "
            "If games may last so long, set MAX_PLIES in the file, and a longer one is a draw"
        )

    def rehearsal(self, random: np.random.Generator, plies: int) -> list[Position]:
        """The position after each of up to `plies` random turns, played as Python."""
        start, *later = random_turns(self.interpreted, self.start, plies, random)
        if start.points is not None:
            cause = "the game is over before it starts: outcome must return None until it ends"
            raise self.interpreted.call("outcome", self.start).fault(cause)
        return [turn.position for turn in later]
