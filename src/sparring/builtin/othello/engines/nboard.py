"""Any Othello engine that speaks Chris Welty's NBoard protocol, version 2."""

import re

from sparring.builtin.othello.notation import COLOURS, format_position, name_moves
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, CommandPlayer
from sparring.outside.engines.player import Session
from sparring.outside.engines.process import EngineProcess
from sparring.search.budget import Budget

USUAL_DEPTH = 6
_GREETING = re.compile(r"pong 1\b|set myname (Sparring):")
# Most engines write MOVE/VALUE/TIME, and Edax puts spaces between them.
_MOVE = re.compile(r"===\s+([^/\s]*)")


def _as_game(position: Position, clock: str) -> str:
    """A game in GGF that starts at `position` and has no moves."""
    board = format_position(position).replace("X", "*")
    return f"(;GM[Othello]PC[Sparring]PB[black]PW[white]RE[?]TI[{clock}]TY[8]BO[8 {board}];)"


class _NboardSession(Session):
    farewell = "quit"

    def __init__(self, process: EngineProcess, player: "NboardPlayer") -> None:
        super().__init__(process)
        self._player, self._is_ours = player, False

    def greet(self) -> None:
        self.process.send("nboard 2\nping 1", "'ping 1'")
        while self.process.expect(_GREETING)[1]:
            self._is_ours = True
        # The protocol demands a depth, but our own engine would take it in place of its player's.
        if self._player.limit or not self._is_ours:
            self.process.send(f"set depth {self._player.limit or USUAL_DEPTH}")

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        luck = f"{LUCK} {key} {self._player.fresh_key(position, key)}\n" * self._is_ours
        # Sparring would play to a clock, so it gets none. Others get the protocol's example time.
        game = _as_game(position, "0" if self._is_ours else "15:00")
        self.process.send(f"set game {game}\n{luck}go", "'go'")
        answer, legal = self.process.expect(_MOVE)[1], name_moves(position, 0, children)
        if answer.lower() not in legal:
            raise self.process.fault(
                f"played the illegal move {answer[:80]!r}: "
                f"{COLOURS[position[-1]]} can play {', '.join(legal)}"
            )
        return legal.index(answer.lower())


class NboardPlayer(CommandPlayer[_NboardSession]):
    prefix, example, title = "nboard", "edax -nboard", "NBoard's protocol"
    refusal = "NBoard's protocol has only a depth, so it cannot search @{limit}"
    has_options = False

    @classmethod
    def takes(cls, limit: int | Budget) -> bool:
        return isinstance(limit, int)

    def new_session(self) -> _NboardSession:
        return _NboardSession(self.new_process(), self)


ENGINE = NboardPlayer
