"""What the arena asks of a player."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.games.interface.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch

WIN = 1e9
"""Added to the points of a won game and taken from those of a lost one, to outrank any estimate."""
MAX_ESTIMATE = WIN / 2


class Agent(Struct):
    """The compiled half of a player. Threads share it, so playing must not change it."""

    load: Callable[[Holder, Floats], None]
    """`(agent, weights)`: takes on other weights, which lets a learner reuse it for each mutant."""
    fresh_luck: bool
    """Whether its chance differs between the games of a pair, which share dice and tie-breaks."""


class Mover(Agent):
    """An agent for a board game."""

    choose: Callable[[Holder, Rules, Position, int, Positions, int, Scratch], int]
    """`(agent, rules, position, roll, children, key, scratch)`: the index of the child it picks.

    It is asked only when there are several. All its chance comes from the stream `key`.
    """
    is_blind: bool = False
    """Whether it always picks `below(key, 0, count)`, so that it need not be shown the moves."""


@kernel
def nothing_to_learn(agent: Agent, weights: Floats) -> None:
    """`Agent.load` for an agent without weights."""
    raise TypeError("this player has no weights")


@dataclass(frozen=True, eq=False)
class Judgement:
    """What a player makes of each move, for the side that makes it."""

    values: Doubles
    exact: NDArray[np.bool_]
    """Whether the value owes nothing to an estimate. A win can be proven before its margin is."""


class Player(ABC):
    """Something that can play one game."""

    def __init__(self, name: str, game: Domain) -> None:
        self.name, self.game = name, game

    @abstractmethod
    def compile_agent(self) -> Agent:
        """A new agent, which shares no weights with any other."""

    @cached_property
    def agent(self) -> Agent:
        return self.compile_agent()

    def values(self, position: Position, children: Positions) -> Doubles | None:
        """Each child's value for the side to move in `position`; None if it has no opinion.

        A value beyond `MAX_ESTIMATE` is a proven result: the points, plus or minus `WIN`.
        """
        return None

    def judge(self, position: Position, children: Positions) -> Judgement | None:
        """`values`, and which of them are exact."""
        values = self.values(position, children)
        if values is None:
            return None
        assert isinstance(self.game, Game)
        is_over = np.array([self.game.outcome(child) is not None for child in children], bool)
        return Judgement(values, (is_over & (values == 0)) | (np.abs(values) > MAX_ESTIMATE))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name} for {self.game.name}>"
