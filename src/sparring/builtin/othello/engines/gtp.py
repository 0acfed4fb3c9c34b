"""Any Othello engine that speaks the Go Text Protocol, version 2."""

import itertools
import re

import numpy as np

from sparring.builtin.othello.board import start_position
from sparring.builtin.othello.notation import COLOURS, name_moves
from sparring.builtin.othello.routes import line_to
from sparring.games.game import PASS, Game
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, CommandPlayer
from sparring.outside.engines.player import Session
from sparring.outside.engines.process import EngineFault, EngineProcess

# Each answer that is asked for fits on its first line. Other lines are the engine's own talk.
_ANSWER = re.compile(r"([=?])(?![=?])\s*(.*)")


class _GtpSession(Session):
    farewell = "quit"

    def __init__(self, process: EngineProcess, player: "GtpPlayer") -> None:
        super().__init__(process)
        self._player, self._takes_luck = player, False
        self._line: Positions = start_position()[None][:0]
        """The game on the engine's board."""

    def _ask(self, command: str, *, may_refuse: bool = False) -> str:
        self.process.send(command)
        status, text = self.process.expect(_ANSWER).groups()
        if status == "?" and not may_refuse:
            raise self.process.fault(f"refused {command!r}: {text[:200]!r}")
        return text

    def greet(self) -> None:
        self._ask("set_game Othello", may_refuse=True)
        self._ask("boardsize 8", may_refuse=True)
        self._takes_luck = self._ask(f"known_command {LUCK}", may_refuse=True) == "true"

    def _reach(self, position: Position) -> None:
        line = line_to(position, self._line, self._player.last_line)
        if line is None:
            raise EngineFault(
                "cannot be shown this position. GTP takes only moves, and none were found that "
                "lead here; those of a position beyond 20 plies seldom are"
            )
        played = len(self._line)
        if not played or not np.array_equal(line[:played], self._line):
            self._ask("clear_board")
            played = 1
        for before, after in itertools.pairwise(line[played - 1 :]):
            (move,) = name_moves(before, 0, after[None]) if _adds_disc(before, after) else (PASS,)
            # Some engines want to hear of a pass, and others refuse it.
            self._ask(f"play {_colour(before)} {move}", may_refuse=move == PASS)
        self._line = line

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        self._reach(position)
        if self._takes_luck:
            self._ask(f"{LUCK} {key}")
        answer, legal = self._ask(f"genmove {_colour(position)}"), name_moves(position, 0, children)
        if answer.lower() == "resign":
            raise self.process.fault("resigned, but every game is played to its end")
        if answer.lower() not in legal:
            raise self.process.fault(
                f"played the illegal move {answer[:80]!r}: "
                f"{COLOURS[position[-1]]} can play {', '.join(legal)}"
            )
        choice = legal.index(answer.lower())
        self._line = np.concatenate([self._line, children[choice][None]])
        self._player.last_line = self._line
        return choice


def _colour(position: Position) -> str:
    return str(COLOURS[position[-1]].lower())


def _adds_disc(before: Position, after: Position) -> bool:
    return bool(after.view(np.uint64)[1] != before.view(np.uint64)[0])


class GtpPlayer(CommandPlayer[_GtpSession]):
    prefix, example = "gtp", "gtp-rhino -l 1"

    def __init__(self, game: Game, command: str, timeout: float) -> None:
        super().__init__(game, command, timeout)
        self.last_line: Positions = start_position()[None]
        """The latest game that any thread has seen, for a session that is new to it."""

    def new_session(self) -> _GtpSession:
        return _GtpSession(self.new_process(), self)

    def follow(self, text: str) -> None:
        for move in re.finditer(r"[a-h][1-8]", text, re.IGNORECASE):
            line = line_to(self.game.parse_position(text[: move.end()]), self.last_line)
            if line is None:
                return
            self.last_line = line


ENGINE = GtpPlayer
