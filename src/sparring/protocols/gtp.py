"""The engine's side of the Go Text Protocol, version 2, as Othello programs use it."""

import inspect
import re
from collections.abc import Callable, Iterable

from sparring.errors import InputError
from sparring.games.interface.game import PASS
from sparring.games.othello.board import BLACK, WHITE
from sparring.kernel.random import MAX_SEED
from sparring.players.engines.command import LUCK
from sparring.protocols.engine_game import EngineGame
from sparring.version import VERSION

_SEATS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}
_SYNTAX = "syntax error"


def _seat(colour: str) -> int:
    if colour not in _SEATS:
        raise InputError(f"{_SYNTAX}: the colour is black or white")
    return _SEATS[colour]


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}", text) or int(text) > MAX_SEED:
        raise InputError(f"{_SYNTAX}: a whole number is needed")
    return int(text)


class _GtpEngine:
    """Each command takes its words in lower case, and returns its answer or None."""

    def __init__(self, table: EngineGame) -> None:
        self._table = table
        self._luck: int | None = None
        self.commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "Sparring",
            "version": lambda: VERSION,
            "known_command": lambda name: str(name in self.commands).lower(),
            "list_commands": lambda: "\n".join(self.commands),
            "quit": lambda: None,
            "list_games": lambda: "Othello",
            "set_game": self._set_game,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": self._choose,
            "undo": self._undo,
            "showboard": lambda: "\n" + table.game.draw(table.position),
            "final_score": self._final_score,
            # The depth is fixed, so these change nothing.
            "komi": lambda komi: None,
            "time_settings": lambda main_time, period, stones: None,
            "time_left": lambda colour, seconds, stones: None,
            LUCK: self._take_luck,
        }

    def answer(self, name: str, *words: str) -> str:
        if name not in self.commands:
            raise InputError("unknown command")
        wanted = inspect.signature(self.commands[name]).parameters
        if len(words) != len(wanted):
            raise InputError(f"{_SYNTAX}: the form is {' '.join([name, *map(str.upper, wanted)])}")
        return self.commands[name](*words) or ""

    def _set_game(self, game: str) -> None:
        if game not in ("othello", "reversi"):
            raise InputError("unsupported game")

    def _boardsize(self, size: str) -> None:
        if _whole_number(size) != 8:
            raise InputError("unacceptable size")
        self._clear_board()

    def _clear_board(self) -> None:
        self._table.set_up([self._table.game.start()])

    def _play(self, colour: str, move: str) -> None:
        self._table.play(move, _seat(colour))

    def _take_luck(self, key: str) -> None:
        self._luck = _whole_number(key)

    def _choose(self, colour: str) -> str:
        luck, self._luck = self._luck, None
        move = self._table.choose(_seat(colour), luck)
        return move if move == PASS else move.upper()

    def _genmove(self, colour: str) -> str:
        move = self._choose(colour)
        self._play(colour, move.lower())
        return move

    def _undo(self) -> None:
        if len(self._table.history) == 1:
            raise InputError("cannot undo")
        self._table.history.pop()

    def _final_score(self) -> str:
        position = self._table.position
        points = self._table.game.outcome(position)
        if points is None:
            raise InputError("cannot score")
        winner = position[-1] if points > 0 else 1 - position[-1]
        return f"{'BW'[winner]}+{abs(points):g}" if points else "0"


def serve_gtp(table: EngineGame, lines: Iterable[str], write: Callable[[str], None]) -> None:
    """Answer until `quit` or the end of `lines`."""
    engine = _GtpEngine(table)
    for line in lines:
        words = line.partition("#")[0].lower().split()
        if not words:
            continue
        number = words.pop(0) if words[0].isdecimal() else ""
        try:
            status, answer = "=", engine.answer(*words or [""])
        except InputError as error:
            status, answer = "?", str(error)
        write(f"{status}{number} {answer}\n")
        if (status, words) == ("=", ["quit"]):
            return
