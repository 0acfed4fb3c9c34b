"""A player whose moves are picked in Python: by a user's function, or by asking an engine."""

import functools
import itertools
import threading
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sparring.games.game import Game
from sparring.games.past import Line, Past
from sparring.games.rules import Rules
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Position, Positions, Scratch
from sparring.outside.routes import Routes, Turn, as_position
from sparring.players.player import HistoryMover, Player, nothing_to_learn

_REMEMBERED_MOVES = 4096


class PythonMover(HistoryMover):
    chooser: Callback
    onlooker: Callback


@kernel
def _choose(
    agent: PythonMover,
    rules: Rules,
    line: Line,
    position: Position,
    roll: int,
    children: Positions,
    key: int,
    scratch: Scratch,
) -> int:
    choice, _ = carve(scratch, (1,), np.int64)
    call_python(agent.chooser.identity, (position, roll, children, key), choice)
    return int(choice[0])


@kernel
def _watch(agent: PythonMover, position: Position, roll: int, ply: int, fresh: int) -> None:
    call_python(agent.onlooker.identity, (position, roll, ply, fresh), position[:0])


@dataclass(frozen=True, eq=False)
class History:
    """How a game came to a position."""

    first: Position | None
    """The game's first position, if no route to it from the usual start was found; else None."""
    moves: list[Any]
    """What `PickingPlayer.describe_move` made of each ply since."""
    positions: list[Position]
    """The position before each of `moves`, and the one after the last."""


class PickingPlayer(Player):
    game: Game
    fresh_luck = False
    """As in `CompiledPlayer`."""
    watches = False
    """Whether it needs `history` or `fresh_key`."""

    @abstractmethod
    def pick(self, position: Position, roll: int, children: Positions, key: int) -> int:
        """As `Mover.choose`."""

    def describe_move(self, position: Position, roll: int, child: Position) -> Any:
        """One ply of a `History`."""
        return self.game.name_move(position, roll, child)

    @cached_property
    def _per_thread(self) -> threading.local:
        return threading.local()

    @cached_property
    def _routes(self) -> Callable[[bytes], list[Turn] | None]:
        routes = Routes(self.game)
        return functools.lru_cache(64)(lambda row: routes.turns_before(as_position(row)))

    @cached_property
    def _described(self) -> Callable[[Turn, bytes], Any]:
        def describe(turn: Turn, child: bytes) -> Any:
            return self.describe_move(as_position(turn[0]), turn[1], as_position(child))

        return functools.lru_cache(_REMEMBERED_MOVES)(describe)

    def choose(
        self, position: Position, roll: int, children: Positions, key: int, past: Past = ()
    ) -> int:
        """Without dice, `past` becomes the `history`."""
        if self.game.rules.max_rolls == 1:
            line = self.game.check_positions([*past, position])
            self._per_thread.turns = [(earlier.tobytes(), 0) for earlier in line]
        return super().choose(position, roll, children, key, past)

    def fresh_key(self, position: Position, key: int) -> int:
        """The stream that a player with `fresh_luck` would be given now, in place of `key`."""
        return int(vars(self._per_thread).get("fresh", {}).get(position.tobytes(), key))

    def history(self, position: Position) -> History:
        """The history of this thread's game; for any other position, a shortest route to it."""
        turns = vars(self._per_thread).get("turns")
        if not turns or turns[-1][0] != position.tobytes():
            turns = [(position.tobytes(), 0)]
        opening = self._routes(turns[0][0])
        line = [*(opening or ()), *turns]
        return History(
            as_position(turns[0][0]) if opening is None else None,
            [self._described(turn, following[0]) for turn, following in itertools.pairwise(line)],
            [np.frombuffer(row, np.int8) for row, _ in line],
        )

    def compile_agent(self) -> PythonMover:
        per_thread = self._per_thread

        def choose(parent: bytes, roll: int, children: bytes, key: int) -> bytes:
            rows = as_position(parent + children).reshape(-1, len(parent))
            return np.int64(self.pick(rows[0], roll, rows[1:], key)).tobytes()

        def watch(position: bytes, roll: int, ply: int, fresh: int) -> bytes:
            per_thread.fresh = {position: fresh}
            vars(per_thread).setdefault("turns", [])[ply:] = [(position, roll)]
            return b""

        return PythonMover(
            load=nothing_to_learn,
            fresh_luck=self.fresh_luck,
            choose=_choose,
            watches=self.watches,
            watch=_watch,
            chooser=callback(choose),
            onlooker=callback(watch),
        )
