"""An engine that the user names by its command line, as in `gtp:COMMAND`."""

import re
import shlex
from typing import ClassVar

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.random import MAX_SEED
from sparring.outside.engines.player import AnySession, EnginePlayer
from sparring.outside.engines.process import EngineProcess, find_program
from sparring.players.player import Player
from sparring.search.budget import Budget

LUCK = "sparring-luck"
"""Our own addition to each protocol: the stream of the next move's chance.

UGI and NBoard may add a second, for a player whose luck differs between the games of a pair.
"""


def read_luck(text: str, player: Player) -> int | None:
    """The stream for `player` among those that follow `LUCK`; None if they cannot be read."""
    if not re.fullmatch(r"[0-9]{1,19}( [0-9]{1,19})?", text):
        return None
    return min(int(text.split()[-1 if player.agent.fresh_luck else 0]), MAX_SEED)


class CommandPlayer(EnginePlayer[AnySession]):
    """`command` is split into words as a shell would, but no shell runs it."""

    prefix: ClassVar[str]
    example: ClassVar[str]
    limits: ClassVar[tuple[type, ...]] = ()
    """What the protocol can pass on: `int` for a depth, and `Budget`."""
    refusal = "{name} takes its depth from its own command, not from @{limit}"
    limit: int | Budget | None = None

    @classmethod
    def takes(cls, limit: int | Budget) -> bool:
        if isinstance(limit, Budget):
            return Budget in cls.limits and not limit.tree
        return int in cls.limits

    def __init__(self, game: Game, command: str, timeout: float) -> None:
        super().__init__(f"{self.prefix}:{command}", game, timeout)
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise InputError(f"cannot read the command in {self.name!r}: {error}") from None
        if not words or "\0" in command:
            usual = f"{self.prefix}:{self.example}"
            raise InputError(f"{self.prefix}: needs a command after it, as in {usual!r}")
        self.command, self._words = command, (find_program(words[0]), *words[1:])

    def at_depth(self, depth: int | Budget) -> "CommandPlayer[AnySession]":
        if not self.takes(depth):
            raise InputError(self.refusal.format(name=self.name, limit=depth))
        player = type(self)(self.game, self.command, self.timeout)
        player.name, player.limit = f"{player.name}@{depth}", depth
        return player

    def new_process(self) -> EngineProcess:
        return EngineProcess(self._words, self.timeout)
