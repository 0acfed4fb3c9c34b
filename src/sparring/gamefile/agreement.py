"""Compares a file's compiled rules with the file itself, as CPython runs it."""

import zlib
from typing import Any

import numpy as np

from sparring.gamefile.compiler.runtime.entries import MAX_ROLLS
from sparring.gamefile.faults import GameFault
from sparring.gamefile.interpreted import Call, InterpretedRules, shown
from sparring.gamefile.layout import player_to_move
from sparring.gamefile.native import NativeRules
from sparring.games.rules import UNFINISHED
from sparring.kernel.types import Position


def difference(call: Call, name: str, expected: Any, compiled: Any) -> GameFault:
    return call.fault(
        f"{name} differs once compiled: Python gives {expected}, but compiled code {compiled}. "
        "Either the rules depend on something besides the board, or Sparring's compiler has a "
        "fault. COMPILE = False in the file runs it as plain Python"
    )


class FormComparison:
    """Each method raises a `GameFault` at a difference, and skips calls that are left to Python."""

    def __init__(self, interpreted: InterpretedRules, native: NativeRules) -> None:
        self._interpreted, self.native = interpreted, native

    def __call__(self, position: Position) -> None:
        """Compare all the rules in one position, for one of its rolls."""
        if self.outcome(position):
            rolls = np.flatnonzero(self._interpreted.chances(position))
            self.turn(position, int(rolls[zlib.crc32(position.tobytes()) % len(rolls)]))

    def outcome(self, position: Position) -> bool:
        """Compare the outcomes, and return whether the game is known to go on."""
        points = np.empty(1, np.float32)
        if self.native.attempt("outcomes", position, 0, points) is None:
            return False
        both = self._interpreted.outcome(position), None if points[0] == UNFINISHED else points[0]
        if both[0] != both[1]:
            # Both are for the side to move, but the author wrote player 1's points.
            texts = [shown(p if p is None else p * player_to_move(position) + 0) for p in both]
            raise difference(self._interpreted.call("outcome", position), "outcome", *texts)
        return both[0] is None

    def turn(self, position: Position, roll: int) -> None:
        rules, chances = self._interpreted, np.empty(MAX_ROLLS)
        count = self.native.attempt("chances", position, 0, chances) if rules.has_dice else None
        if count and not np.array_equal(wanted := rules.chances(position), chances[:count]):
            texts = [shown(wanted), shown(chances[:count])]
            raise difference(rules.call("dice", position), "dice", *texts)
        children = np.empty((rules.max_moves, len(position)), np.int8)
        if (count := self.native.attempt("moves", position, roll, children)) is None:
            return
        call = rules.call("moves", position, roll)
        expected = [child.tobytes() for child in rules.children(position, roll)]
        compiled = [child.tobytes() for child in children[: max(count, 1)]]
        if len(expected) != len(compiled):
            raise difference(call, "moves", f"{len(expected)} distinct moves", len(compiled))
        if expected != compiled and isinstance(
            call(*rules.arguments(position, roll)), set | frozenset
        ):
            expected, compiled = sorted(expected), sorted(compiled)  # each has an order of its own
        for pair in zip(expected, compiled, strict=True):
            if pair[0] != pair[1]:
                texts = [rules.layout.format(np.frombuffer(row, np.int8)) for row in pair]
                raise difference(rules.call("play", position, roll), "a move's result", *texts)
