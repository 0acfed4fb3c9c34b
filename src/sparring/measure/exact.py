"""A player's exact strength, from the whole tree of a small game."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.types import Doubles, Position
from sparring.players.player import Player

MAX_POSITIONS = 200_000
_SCORES = np.array([1.0, 0.5, 0.0])
_LEAST_TRIALS = 2000
"""A player is tried in each position, and so many times in all, to see that it keeps its word."""


class _Turn(NamedTuple):
    roll: int
    chance: float
    children: list[int]
    """The numbers of the positions that the moves lead to."""


@dataclass(frozen=True)
class ExactResult:
    """Seen from player A, which takes each seat equally often. Nothing here is sampled."""

    win: float
    draw: float
    loss: float
    """The probabilities against B."""
    score: float
    """Against B, with a draw as half."""
    worst_score: float
    """Against the opponent that exploits A best. It is 0.5 for perfect play, and never more."""
    positions: int
    """How many the game can reach."""


class _Tree:
    def __init__(self, game: Game) -> None:
        self.game, self.positions = game, [game.start()]
        self._numbers = {game.start().tobytes(): 0}
        self.points: list[float | None] = []
        self.turns: list[list[_Turn]] = []
        for position in self.positions:  # which grows meanwhile
            self.points.append(game.outcome(position))
            self.turns.append(list(self._expand(position)) if self.points[-1] is None else [])
        below = {n: [c for *_, cs in turns for c in cs] for n, turns in enumerate(self.turns)}
        try:
            self.children_first = list(TopologicalSorter(below).static_order())
        except CycleError:
            raise InputError(
                f"positions can repeat in {game.name}, so it has no exact result"
            ) from None
        plies: dict[int, int] = {}
        for number in self.children_first:
            plies[number] = max((plies[child] + 1 for child in below[number]), default=0)
        if plies[0] > game.rules.max_plies:
            raise InputError(f"{game.name} can be cut short at its cap, so it has no exact result")

    def _expand(self, position: Position) -> Iterator[_Turn]:
        for roll, chance in enumerate(self.game.chances(position)):
            if chance:
                children = self.game.children(position, roll)
                yield _Turn(roll, chance, [self._number(child) for child in children])

    def _number(self, position: Position) -> int:
        number = self._numbers.setdefault(position.tobytes(), len(self.positions))
        if number == MAX_POSITIONS:
            raise InputError(
                f"{self.game.name} has over {MAX_POSITIONS:,} positions, too many for an exact "
                "result: play a match instead"
            )
        if number == len(self.positions):
            self.positions.append(position)
        return number

    def choices(self, player: Player) -> list[list[_Turn]]:
        """`turns`, with only the moves among which `player` picks evenly."""
        asked = sum(len(children) > 1 for turns in self.turns for *_, children in turns)
        keys = range(math.ceil(_LEAST_TRIALS / max(asked, 1)))

        def likely(position: Position, roll: int, numbers: list[int]) -> list[int]:
            if len(numbers) == 1:
                return numbers
            children = np.array([self.positions[number] for number in numbers])
            moves = player.likely_moves(position, roll, children)
            # A user's function may have a generator or a memory of its own, which only play shows.
            if any(player.choose(position, roll, children, key) not in moves for key in keys):
                raise player.no_exact_result("does not always play the same move in one position")
            return [numbers[move] for move in moves]

        return [
            [
                _Turn(roll, chance, likely(position, roll, numbers))
                for roll, chance, numbers in turns
            ]
            for position, turns in zip(self.positions, self.turns, strict=True)
        ]

    def results(
        self, own: list[list[_Turn]], other: list[list[_Turn]], reply: Callable[[Doubles], Doubles]
    ) -> Doubles:
        """Win, draw and loss. `reply` turns the results of the opponent's choices into one."""
        results = np.zeros((2, len(self.positions), 3))
        for seat, table in enumerate(results):
            for number in self.children_first:
                is_own, points = self.positions[number][-1] == seat, self.points[number]
                if points is not None:
                    table[number, 1 - int(np.sign(points if is_own else -points))] = 1
                for _, chance, children in (own if is_own else other)[number]:
                    table[number] += chance * (_evenly if is_own else reply)(table[children])
        return _evenly(results[:, 0])


def _evenly(results: Doubles) -> Doubles:
    mean: Doubles = results.sum(axis=0) / len(results)
    return mean


def _worst(results: Doubles) -> Doubles:
    worst: Doubles = results[np.argmin(results @ _SCORES)]
    return worst


def exact_result(game: Game, a: Player, b: Player) -> ExactResult:
    """What an endless match between `a` and `b` would give."""
    tree = _Tree(game)
    own = tree.choices(a)
    against_b = tree.results(own, tree.choices(b), _evenly)
    win, draw, loss = against_b.round(12).tolist()
    return ExactResult(
        win=win,
        draw=draw,
        loss=loss,
        score=round(float(against_b @ _SCORES), 12),
        worst_score=round(float(tree.results(own, tree.turns, _worst) @ _SCORES), 12),
        positions=len(tree.positions),
    )
