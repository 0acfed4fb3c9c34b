"""Walks a random game from Python, one turn at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from sparring.kernel.types import Doubles, Position, Positions


class Playable(Protocol):
    """A `Game`, or something that answers as one does and checks the answers."""

    def outcome(self, position: Position) -> float | None: ...
    def chances(self, position: Position) -> Doubles: ...
    def children(self, position: Position, roll: int) -> Positions | list[Position]: ...


class Turn(NamedTuple):
    """All that the rules say about a position, for one roll. The points are the mover's."""

    position: Position
    points: float | None
    roll: int = 0
    chances: Doubles = np.zeros(0)
    children: Positions = np.zeros((0, 0), np.int8)


def turn_at(game: Playable, position: Position, roll: int | Callable[[Doubles], int]) -> Turn:
    if (points := game.outcome(position)) is not None:
        return Turn(position, points)
    chances = game.chances(position)
    roll = roll if isinstance(roll, int) else roll(chances)
    return Turn(position, None, roll, chances, np.asarray(game.children(position, roll)))


def random_turns(
    game: Playable, position: Position, plies: int, random: np.random.Generator, fewest: int = 1
) -> Iterator[Turn]:
    """Up to `plies` turns, and then the position that they end in, which is given no children.

    Where there are fewer than `fewest` possible rolls, the roll is 0 and `random` is not used.
    """

    def roll_for(chances: Doubles) -> int:
        count = len(chances)
        return int(random.choice(count, p=chances / chances.sum())) if count >= fewest else 0

    for _ in range(plies):
        yield (turn := turn_at(game, position, roll_for))
        if turn.points is not None:
            return
        position = turn.children[random.integers(len(turn.children))].copy()
    yield Turn(position, game.outcome(position))
