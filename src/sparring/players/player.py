"""What the arena asks of a player."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.copying import Recompiling
from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.games.past import Line, Past, line_of, outcomes_after
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch

WIN = 1e9
"""Added to the points of a won game and taken from those of a lost one, to outrank any estimate."""
MAX_ESTIMATE = WIN / 2


class CompiledPlayer(Struct):
    """The compiled half of a player. Threads share it, so playing must not change it."""

    load: Callable[[Holder, Floats], None]
    """`(agent, weights)`: takes on other weights, which lets a learner reuse it for each mutant."""
    fresh_luck: bool
    """Whether it plays at random beyond breaking ties. If so, each game of a pair has new luck."""


class Mover(CompiledPlayer):
    """A compiled player of a board game."""

    choose: Callable[[Holder, Rules, Line, Position, int, Positions, int, Scratch], int]
    """`(agent, rules, line, position, roll, children, key, scratch)`: the index of its pick.

    It is asked only when there are several moves. All its randomness comes from the stream `key`.
    """
    is_blind: bool = False
    """Whether it always picks `below(key, 0, count)`, so that it need not be shown the moves."""
    watches: bool = False
    """Whether it is a `HistoryMover`."""


class HistoryMover(Mover):
    """A player that needs the game's rolls and whole positions, which a `Line` lacks."""

    watch: Callable[[Holder, Position, int, int, int], None]
    """`(agent, position, roll, ply, fresh)`: is shown every turn, on the playing thread.

    `fresh` is the key that `choose` would get with `fresh_luck`.
    """


@kernel
def nothing_to_learn(agent: CompiledPlayer, weights: Floats) -> None:
    """`CompiledPlayer.load` for an agent without weights."""
    raise TypeError("this player has no weights")


@dataclass(frozen=True, eq=False)
class Judgement:
    """What a player makes of each move, for the side that makes it."""

    values: Doubles
    exact: NDArray[np.bool_]
    """Whether the value owes nothing to an estimate. A win can be proven before its margin is."""
    plies: Doubles | None = None
    """Within how many moves each proven result comes, this one included; with dice, on average."""
    top: int | None = None
    """The number of best moves that are sure to have values. The others may have minus infinity."""
    nodes: int = 1
    """How many positions had their moves listed, or how many simulations a tree search made."""
    depth: int = 1

    def ranking(self) -> list[int]:
        """The `top` moves' indices, best first: by value, then the quickest win or slowest loss."""
        delay = 0 * self.exact if self.plies is None else np.sign(self.values) * self.plies
        order: list[int] = np.lexsort((delay, -self.values))[: self.top].tolist()
        return order

    def proven(self, index: int) -> str | None:
        """Whether a move is a certain "win" or "loss"."""
        value = self.values[index]
        return ("win" if value > 0 else "loss") if MAX_ESTIMATE < abs(value) < math.inf else None

    def points(self, index: int) -> float:
        """A move's value as it is reported: an estimate, or the points of a proven result."""
        value = float(self.values[index])
        if self.proven(index):
            return round(value - math.copysign(WIN, value), 6)
        return value + 0  # adding 0 turns -0.0 into 0.0


def check_top(top: int | None) -> int | None:
    return None if top is None else check_count("top", top)


class Player(Recompiling, ABC):
    """Something that can play one game."""

    def __init__(self, name: str, game: Domain) -> None:
        self.name, self.game = name, game
        self.origin: object = object()
        """What it was made from. Two with equal origins are the same player, under any name."""

    @abstractmethod
    def compile_agent(self) -> CompiledPlayer:
        """A new agent, which shares no weights with any other."""

    @cached_property
    def agent(self) -> CompiledPlayer:
        return self.compile_agent()

    def checked(self, position: Position, children: Positions) -> tuple[Position, Positions]:
        """A caller's position and children, checked and in the form that kernels take."""
        if not isinstance(self.game, Game):
            raise InputError(f"{self.game.name} is a direct contest: it has no positions or moves")
        self.game.check_position(position)
        return position.copy(), self.game.check_positions(children)

    def line_to(self, position: Position, past: Past) -> Line:
        """The line to a `checked` position. `past` is ignored if it overruns the turn limit."""
        assert isinstance(self.game, Game)
        past = past if len(past) < self.game.rules.max_plies else ()
        return line_of(self.game.check_positions([*past, position]))

    def choose(
        self, position: Position, roll: int, children: Positions, key: int, past: Past = ()
    ) -> int:
        """The index of its move among `children`, which are all the legal ones for that roll.

        The stream `key` breaks ties.
        """
        (position, children), agent = self.checked(position, children), self.agent
        assert isinstance(agent, Mover) and isinstance(self.game, Game)
        check_count("the number of moves", len(children), most=self.game.rules.max_moves)
        check_count("the roll", roll, least=0, most=self.game.rules.max_rolls - 1)
        if len(children) == 1:
            return 0
        turn = self.line_to(position, past), position, roll, children
        return with_scratch(agent.choose, agent, self.game.rules, *turn, key)

    def values(self, position: Position, children: Positions, past: Past = ()) -> Doubles | None:
        """Each child's value for the side to move in `position`; None if it has no opinion.

        A value beyond `MAX_ESTIMATE` is a proven result: the points, plus or minus `WIN`.
        """
        return None

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        """The indices among which `choose` picks evenly. An `InputError` if it plays otherwise."""
        raise self.no_exact_result("may choose at random, or by the clock or the earlier moves")

    def no_exact_result(self, habit: str) -> InputError:
        return InputError(f"{self.name} {habit}, so it has no exact result: play a match instead")

    def judge(
        self, position: Position, children: Positions, top: int | None = None, past: Past = ()
    ) -> Judgement | None:
        """`values`, and which of them are exact. A search saves time if only the `top` matter."""
        top, values = check_top(top), self.values(position, children, past)
        if values is None:
            return None
        assert isinstance(self.game, Game)
        points = np.empty(len(children), np.float32)
        rules, children = self.game.rules, self.game.check_positions(children)
        outcomes_after(rules, self.line_to(position, past), children, points)
        is_proven = np.abs(values) > MAX_ESTIMATE
        exact = ((points == 0) & (values == 0)) | is_proven
        return Judgement(values, exact, plies=is_proven.astype(np.float64), top=top)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name} for {self.game.name}>"
