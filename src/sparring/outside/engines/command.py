"""An engine that the user names by its command line, as in `gtp:COMMAND`."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from sparring.errors import InputError, unknown_name
from sparring.games.game import Game
from sparring.io.command_lines import split_command
from sparring.kernel.random import MAX_SEED
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.player import AnySession, EnginePlayer, Session
from sparring.outside.engines.process import EngineFault, EngineProcess, find_program, program_path
from sparring.outside.engines.words import move_words
from sparring.outside.picking import History
from sparring.players.player import Player
from sparring.search.budget import Budget

LUCK = "sparring-luck"
"""Sparring's extension to each protocol: it sends the key of the next move's random stream.

UGI and NBoard may add a second key, for a player with `fresh_luck`.
"""
_LISTED_MOVES, _LONGEST_PATH_WORDS = 30, 12


def read_luck(text: str, player: Player) -> int | None:
    """The key for `player` in `text`, which follows `LUCK`; None if `text` cannot be read."""
    if not re.fullmatch(r"[0-9]{1,19}( [0-9]{1,19})?", text):
        return None
    return min(int(text.split()[-1 if player.agent.fresh_luck else 0]), MAX_SEED)


def split_option(word: str) -> tuple[str, str] | None:
    """The parts of `NAME=VALUE`, or None. A program's path is no option, even if it has an `=`."""
    found = re.fullmatch(r"\s*([^=/\\\s][^=/\\]*?)\s*=\s*(.*?)\s*", word)
    return (found[1], found[2]) if found and word.isprintable() else None


def _with_program(words: list[str]) -> tuple[str, ...]:
    """The program's path may have spaces and no quotes, as in `C:\\Program Files\\engine.exe`."""
    for count in range(1, min(len(words), _LONGEST_PATH_WORDS) + 1):
        if program := program_path(" ".join(words[:count])):
            return program, *words[count:]
    return find_program(words[0]), *words[1:]


class CommandSession(Session):
    """What the protocols that name moves in words have in common."""

    farewell = "quit"

    def __init__(self, process: EngineProcess, player: "CommandPlayer[Any]") -> None:
        super().__init__(process)
        self.player = player

    def has_option(self, name: str) -> bool:
        return False

    def bad_option(self, cause: str) -> InputError:
        return InputError(f"{self.player.name} {cause}")

    def unknown(self, kind: str, name: str, valid: Iterable[str]) -> InputError:
        return InputError(f"{self.player.name}: {unknown_name(kind, name, valid)}")

    def history_from_start(self, position: Position) -> History:
        if (history := self.player.history(position)).first is not None:
            raise EngineFault(
                f"cannot be shown this position. Over {self.player.title} it is told only moves, "
                "and none were found that lead here: give the position as its moves from the start"
            )
        return history

    def refusal(self, position: Position, move: str, answer: str) -> EngineFault:
        """The engine will not take `move`, which is legal in `position`."""
        cause = f"refused the move {move!r}, which {self.player.game.name} allows ({answer[:200]})"
        return self.process.fault(f"{cause}. {self.player.advice}".rstrip(". "), position)

    def doubt(self, answer: str) -> str:
        """Sentences on what may have led to an illegal `answer`."""
        return ""

    def illegal(self, answer: str, words: list[str]) -> EngineFault:
        listed = ", ".join(words[:_LISTED_MOVES]) + ", …" * (len(words) > _LISTED_MOVES)
        return self.process.fault(
            f"played the illegal move {answer[:80]!r}: the moves are {listed} in "
            f"{self.player.game.name}. {self.doubt(answer)}{self.player.advice}".rstrip(". ")
        )


class CommandPlayer(EnginePlayer[AnySession]):
    """`command` is split into words as a shell would, but no shell runs it.

    Words of the form `NAME=VALUE` before the program are options for the engine.
    """

    prefix: ClassVar[str]
    example: ClassVar[str]
    title: ClassVar[str]
    """The protocol's name."""
    refusal: ClassVar[str]
    """The error message for a depth or budget, `{limit}`, that the protocol cannot pass on."""
    advice: ClassVar[str] = ""
    """What to try if the engine seems to play another game."""
    has_options: ClassVar[bool] = True
    limit: int | Budget | None = None
    watches = True

    @classmethod
    @abstractmethod
    def takes(cls, limit: int | Budget) -> bool:
        """Whether the protocol can pass on this depth or budget."""

    def __init__(self, game: Game, command: str, timeout: float) -> None:
        super().__init__(f"{self.prefix}:{command}", game, timeout)
        if game.rules.max_rolls > 1:
            form = f"{self.prefix}:COMMAND"
            raise InputError(f"{self.title} has no dice, so {form} cannot play {game.name}")
        try:
            words = split_command(command)
        except ValueError as error:
            raise InputError(f"cannot read the command in {self.name!r}: {error}") from None
        self.options: dict[str, str] = {}
        while words and self.has_options and (option := split_option(words[0])):
            self.options[option[0]], words = option[1], words[1:]
        if not words or "\0" in command:
            usual = f"{self.prefix}:{self.example}"
            raise InputError(f"{self.prefix}: needs a command after it, as in {usual!r}")
        self.command, self._words = command, _with_program(words)

    def at_depth(self, depth: int | Budget) -> "CommandPlayer[AnySession]":
        if not self.takes(depth):
            raise InputError(self.refusal.format(name=self.name, limit=depth))
        player = type(self)(self.game, self.command, self.timeout)
        player.name, player.limit = f"{player.name}@{depth}", depth
        return player

    def new_process(self) -> EngineProcess:
        return EngineProcess(self._words, self.timeout)

    def known_options(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that the engine has. It is started to find out."""
        with self.running(), self.session(self.game.start(), None) as session:
            assert isinstance(session, CommandSession)
            return [name for name in names if session.has_option(name)]

    def move_words(self, position: Position) -> tuple[list[str], Positions]:
        """The legal moves as the protocol writes them, and their results."""
        return move_words(self.game, position)

    def describe_move(self, position: Position, roll: int, child: Position) -> str:
        words, children = self.move_words(position)
        return words[int((children == child).all(axis=1).argmax())]
