"""Any engine that speaks the Go Text Protocol, version 2. Black is the player who starts."""

import re

from sparring.games.game import PASS, Game
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, CommandPlayer, CommandSession
from sparring.outside.engines.process import EngineProcess
from sparring.outside.engines.words import find_word
from sparring.search.budget import Budget

# Each answer that we ask for fits on its first line. Any other output is skipped.
_ANSWER = re.compile(r"([=?])(?![=?])\s*(.*)")


def _board_size(game: Game) -> list[str]:
    """The `boardsize` command, if the first move may be any point of a square board."""
    names = game.named_moves(game.start())[0]
    rows = [int(name[1:]) for name in names if re.fullmatch(r"[A-Za-z][0-9]{1,2}", name)]
    return [f"boardsize {max(rows)}"] if rows and len(rows) == max(rows) ** 2 else []


class _GtpSession(CommandSession):
    _takes_luck = False

    def __init__(self, process: EngineProcess, player: "GtpPlayer") -> None:
        super().__init__(process, player)
        self._played: list[str] | None = None
        """The moves on the engine's board, once that has been cleared."""

    def _colour(self, position: Position) -> str:
        return "black" if position[-1] == self.player.game.rules.start[-1] else "white"

    def _exchange(self, command: str) -> tuple[bool, str]:
        """Whether the engine accepts `command`, and its answer."""
        self.process.send(command)
        status, text = self.process.expect(_ANSWER).groups()
        return status == "=", " ".join(text.split())

    def _ask(self, command: str) -> str:
        is_accepted, text = self._exchange(command)
        if not is_accepted:
            raise self.process.fault(f"refused {command!r}: {text[:200]!r}")
        return text

    def has_option(self, name: str) -> bool:
        return self._exchange(f"known_command {name}") == (True, "true")

    def greet(self) -> None:
        for command in self.player.game.gtp_greeting or _board_size(self.player.game):
            self._exchange(command)
        for name, value in self.player.options.items():
            is_accepted, text = self._exchange(f"{name} {value}".strip())
            if not is_accepted:
                raise self.bad_option(f"refused the option {name}={value}: {text[:200]!r}")
        if isinstance(limit := self.player.limit, Budget):
            self._ask(f"time_settings 0 {limit.seconds:.0f} 1")  # overtime of one move a period
        self._takes_luck = self.has_option(LUCK)

    def _reach(self, position: Position) -> list[str]:
        history = self.history_from_start(position)
        played = self._played
        if played is None or history.moves[: len(played)] != played:
            self._ask("clear_board")
            played = []
        for ply in range(len(played), len(history.moves)):
            before, move = history.positions[ply], history.moves[ply]
            is_accepted, text = self._exchange(f"play {self._colour(before)} {move}")
            # Some engines want to hear of a pass, and others refuse it.
            if not is_accepted and move.lower() != PASS:
                raise self.refusal(before, move, text)
        return history.moves

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        moves = self._reach(position)
        if self._takes_luck:
            self._ask(f"{LUCK} {key}")
        answer = self._ask(f"genmove {self._colour(position)}")
        words, legal = self.player.move_words(position)
        if (choice := find_word(words, answer)) is None:
            if answer.lower() == "resign":
                raise self.process.fault("resigned, but every game is played to its end")
            raise self.illegal(answer, words)
        self._played = [*moves, words[choice]]
        return int((children == legal[choice]).all(axis=1).argmax())


class GtpPlayer(CommandPlayer[_GtpSession]):
    prefix, example, title = "gtp", "gnugo --mode gtp", "GTP"
    advice = "Its board and rules must be the game's, as by --engine-option komi=7.5"
    refusal = "GTP has only whole seconds, so it cannot search @{limit}"

    @classmethod
    def takes(cls, limit: int | Budget) -> bool:
        return isinstance(limit, Budget) and limit == Budget(seconds=round(limit.seconds or 0) or 1)

    def new_session(self) -> _GtpSession:
        return _GtpSession(self.new_process(), self)

    def move_words(self, position: Position) -> tuple[list[str], Positions]:
        """A move may be several words, as in Amazons."""
        names, children = self.game.named_moves(position)
        return [" ".join(name.split()) for name in names], children
