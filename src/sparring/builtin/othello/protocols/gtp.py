"""The engine's side of the Go Text Protocol, version 2, as Othello programs use it."""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterable

from sparring.builtin.othello.board import BLACK, WHITE
from sparring.builtin.othello.protocols._engine_game import EngineGame
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.random import MAX_SEED
from sparring.outside.engines.command import LUCK
from sparring.players.player import Player
from sparring.protocols.clock import Clock
from sparring.version import VERSION

TITLE = "GTP"
COMMANDS = None  # any line may open it, since GTP has an answer to an unknown command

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


def _seconds(text: str) -> float:
    """The protocol has whole seconds, but some controllers send fractions or an overdrawn clock."""
    if not re.fullmatch(r"-?[0-9]{1,19}(\.[0-9]*)?", text):
        raise InputError(f"{_SYNTAX}: a number of seconds is needed")
    return max(0.0, float(text))


class _GtpEngine:
    """Each command takes its words in lower case, and returns its answer or None."""

    def __init__(self, table: EngineGame) -> None:
        self._table = table
        self._luck: int | None = None
        self._full_clock: Clock | None = None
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
            "komi": lambda komi: None,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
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
        self._wind_clocks()

    def _wind_clocks(self) -> None:
        full = self._full_clock
        self._table.set_clocks({seat: dataclasses.replace(full) for seat in (0, 1)} if full else {})

    def _time_settings(self, main_time: str, period: str, stones: str) -> None:
        full = Clock(_seconds(main_time), period=_seconds(period), stones=_whole_number(stones))
        # A period for no stones is how the protocol says that there is no limit.
        is_limited = full.stones if full.period else full.left
        self._full_clock = full if is_limited else None
        self._wind_clocks()

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        seat, left, stones_left = _seat(colour), _seconds(seconds), _whole_number(stones)
        clocks = self._table.clocks
        if seat in clocks or left:
            clock = dataclasses.replace(
                clocks.get(seat, Clock(0)), left=left, stones_left=stones_left
            )
            self._table.set_clocks(clocks | {seat: clock})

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


def serve(
    game: Game, player: Player, seed: int, lines: Iterable[str], write: Callable[[str], None]
) -> None:
    """Answer until `quit` or the end of `lines`."""
    engine = _GtpEngine(EngineGame(game, player, seed))
    for line in lines:
        words = line.partition("#")[0].lower().split()
        if not words:
            continue
        number = words.pop(0) if words[0].isdecimal() else ""
        try:
            status, answer = "=", engine.answer(*words or [""])
        except InputError as error:
            # Controllers match "illegal move" exactly, so the reason is dropped.
            status, answer = "?", re.sub(r"^(illegal move):.*", r"\1", str(error))
        write(f"{status}{number} {answer}\n")
        if (status, words) == ("=", ["quit"]):
            return
