"""Compares a file's compiled rules with the same rules run as Python."""

from typing import Any

import numpy as np

from sparring.gamefile.faults import GameFault, Obstacle
from sparring.gamefile.interpreted import InterpretedRules, shown
from sparring.gamefile.layout import player_to_move
from sparring.games.random_play import random_turns
from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.types import Doubles, Position, Positions

_TRIAL_PLIES = 200
_COMPARED_EVERY = 5


class Disagreement(Obstacle):
    """Compiled code and Python give different results."""


class FormComparison:
    """Each method gives the compiled result, or raises a `Disagreement`."""

    def __init__(self, interpreted: InterpretedRules, rules: Rules) -> None:
        self._interpreted, self._rules, self._compares = interpreted, rules, True

    def _differs(self, name: str, position: Position, roll: Any, *both: str) -> Disagreement:
        fault = self._interpreted.call(name, position, roll).fault(
            f"{name} differs once compiled: Python gives {both[0]}, but compiled code {both[1]}. "
            "Compiled whole numbers have 64 bits, a variable must be set before it is read, and a "
            "set keeps its items in another order. COMPILE = False in the file runs it as Python"
        )
        return Disagreement(str(fault))

    def outcome(self, position: Position) -> float | None:
        points = np.empty(1, np.float32)
        self._rules.outcomes(np.array([position]), points)
        compiled = None if points[0] == UNFINISHED else float(points[0])
        expected = self._interpreted.outcome(position)
        if expected != compiled and (
            expected is None or compiled is None or not np.isclose(expected, compiled)
        ):
            # Both are for the side to move, but the author wrote player 1's points.
            both = [
                p if p is None else p * player_to_move(position) + 0 for p in (expected, compiled)
            ]
            raise self._differs("outcome", position, None, *map(shown, both))
        return compiled

    def chances(self, position: Position) -> Doubles:
        chances = np.empty(self._rules.max_rolls)
        chances = chances[: self._rules.chances(position.copy(), chances)]
        expected = self._interpreted.chances(position) if self._compares else chances
        if expected.shape != chances.shape or not np.allclose(expected, chances):
            raise self._differs("dice", position, None, shown(expected), shown(chances))
        return chances

    def children(self, position: Position, roll: int) -> Positions:
        """Their order may differ, as that of a set does."""
        children = np.empty((self._rules.max_moves, len(position)), np.int8)
        children = children[: max(1, self._rules.moves(position.copy(), roll, children))]
        expected = self._interpreted.children(position, roll) if self._compares else list(children)
        if len(expected) != len(children):
            counts = f"{len(expected)} distinct moves", str(len(children))
            raise self._differs("moves", position, roll, *counts)
        wanted, given = ({row.tobytes() for row in rows} for rows in (expected, children))
        if wanted != given:
            both = (np.frombuffer(min(rows), np.int8) for rows in (wanted - given, given - wanted))
            raise self._differs("play", position, roll, *map(self._interpreted.layout.format, both))
        return children

    def try_one_game(self) -> None:
        """Compare some turns of a random game, and its end. Other faults are left for later."""
        random, plies = np.random.default_rng(0), min(_TRIAL_PLIES, self._rules.max_plies)
        try:
            for ply, _ in enumerate(random_turns(self, self._rules.start, plies, random), 1):
                self._compares = ply % _COMPARED_EVERY == 0
        except GameFault as fault:
            if isinstance(fault, Disagreement):
                raise
