"""Any engine that speaks the Universal Game Interface, as `ugi.md` of kz04px/cutegames gives it."""

import re
from collections.abc import Sequence

import numpy as np

from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, CommandPlayer
from sparring.outside.engines.player import Session
from sparring.outside.engines.process import EngineProcess
from sparring.search.budget import Budget

NULL_MOVE = "0000"
"""A pass, as in UCI."""
USUAL_LIMIT = Budget(seconds=0.1)
_GREETING = re.compile(rf"ugiok\b|option name ({LUCK})\b")
_READY, _BEST = re.compile(r"readyok\b"), re.compile(r"bestmove\b\s*(\S*)")


def move_words(game: Game, position: Position) -> tuple[list[str], Positions]:
    """`game.children`, and for each one word that no other has."""
    names, children = game.named_moves(position)
    words = [NULL_MOVE if name == PASS else "_".join(name.split()) or "_" for name in names]
    earlier = (words[:index].count(word) for index, word in enumerate(words))
    return [f"{w}#{n + 1}" if n else w for w, n in zip(words, earlier, strict=True)], children


def find_word(words: Sequence[str], word: str) -> int | None:
    """Case counts only where it tells two moves apart."""
    if word in words:
        return words.index(word)
    wanted = NULL_MOVE if word.lower() == PASS else word.lower()
    found = [index for index, other in enumerate(words) if other.lower() == wanted]
    return found[0] if len(found) == 1 else None


def _go(limit: int | Budget | None) -> str:
    if not isinstance(limit, Budget):
        return "go" if limit is None else f"go depth {limit}"
    milliseconds = limit.seconds and max(1, round(1000 * limit.seconds))
    limits = {"depth": limit.depth, "nodes": limit.nodes, "movetime": milliseconds}
    return "go" + "".join(f" {name} {value}" for name, value in limits.items() if value)


class _UgiSession(Session):
    farewell = "quit"

    def __init__(self, process: EngineProcess, player: "UgiPlayer") -> None:
        super().__init__(process)
        self._player, self._is_ours = player, False
        self._line: list[str] = []
        """The last `position`: its start and its moves. One that goes on from it is no new game."""

    def _synchronise(self) -> None:
        self.process.send("isready")
        self.process.expect(_READY)

    def greet(self) -> None:
        self.process.send("ugi")
        while self.process.expect(_GREETING)[1]:
            self._is_ours = True
            self.process.send(f"setoption name {LUCK} value 0")  # so it knows who is asking
        self._synchronise()

    def _set_up(self, position: Position) -> list[str]:
        # Each engine has its own FEN, so moves from the start are sent wherever there are any.
        history, game = self._player.history(position), self._player.game
        first = (
            "startpos" if history.first is None else f"fen {game.format_position(history.first)}"
        )
        line = [first, *history.moves]
        if not self._line or line[:-1][: len(self._line)] != self._line:
            self.process.send("uginewgame")
            self._synchronise()
        self.process.send(" ".join(["position", first, *["moves"] * (len(line) > 1), *line[1:]]))
        return line

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        self._line, limit = self._set_up(position), self._player.limit
        if self._is_ours:
            fresh = self._player.fresh_key(position, key)
            self.process.send(f"setoption name {LUCK} value {key} {fresh}")
        self.process.send(_go(USUAL_LIMIT if limit is None and not self._is_ours else limit))
        answer, (words, legal) = (
            self.process.expect(_BEST)[1],
            move_words(self._player.game, position),
        )
        if (choice := find_word(words, answer)) is None:
            raise self.process.fault(
                f"played the illegal move {answer[:80]!r}: the moves are {', '.join(words[:30])}"
                + ", …" * (len(words) > 30)
            )
        return int((children == legal[choice]).all(axis=1).argmax())


class UgiPlayer(CommandPlayer[_UgiSession]):
    prefix, example = "ugi", "./engine"
    watches = True
    limits, refusal = (int, Budget), "{name} has its own search: give it a depth, nodes or a time"

    def __init__(self, game: Game, command: str, timeout: float) -> None:
        if game.rules.max_rolls > 1:
            raise InputError(f"UGI has no dice, so ugi:COMMAND cannot play {game.name}")
        super().__init__(game, command, timeout)

    def new_session(self) -> _UgiSession:
        return _UgiSession(self.new_process(), self)

    def describe_move(self, position: Position, roll: int, child: Position) -> str:
        words, children = move_words(self.game, position)
        return words[int(np.all(children == child, axis=1).argmax())]
