"""Finds the turns that lead from a game's start to an opening."""

import collections
import itertools
import threading

import numpy as np

from sparring.games.game import Game
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position

MAX_POSITIONS = 200_000
"""Enough for the largest set of openings by number of plies, and every position before them."""
Turn = tuple[bytes, int]
"""A position, and the roll that was played in it."""


def as_position(row: bytes) -> Position:
    return np.frombuffer(row, np.int8).copy()


class Routes:
    """One breadth-first search from the start, which goes further whenever it is asked to."""

    def __init__(self, game: Game) -> None:
        self._game, self._lock = game, threading.Lock()
        # Read from text, backgammon's start allows any roll, so it is a second starting position.
        starts = game.start(), game.parse_position(game.format_position(game.start()))
        self._before: dict[bytes, Turn | None] = {start.tobytes(): None for start in starts}
        self._frontier = collections.deque(self._before)
        self._latest = game.start()[None]

    def _steps(self, position: Position) -> dict[bytes, int]:
        """Each position that can come next, and a roll that allows it."""
        if self._game.outcome(position) is not None:
            return {}
        rolls = np.flatnonzero(self._game.chances(position)).tolist()
        return {c.tobytes(): roll for roll in rolls for c in self._game.children(position, roll)}

    def turns_before(self, position: Position) -> list[Turn] | None:
        """The turns of a game from the start to `position`; None if no such game is found."""
        if (line := self._game.line_to(position, self._latest)) is not None:
            self._latest = line
            pairs = itertools.pairwise(line)
            return [(a.tobytes(), self._steps(a)[b.tobytes()]) for a, b in pairs]
        row, before = position.tobytes(), self._before
        with self._lock:
            while row not in before and self._frontier and len(before) < MAX_POSITIONS:
                check_interrupt()
                for child, roll in self._steps(as_position(self._frontier[0])).items():
                    if child not in before:
                        before[child] = self._frontier[0], roll
                        self._frontier.append(child)
                self._frontier.popleft()
        if row not in before:
            return None
        turns = []
        while turn := before[row]:
            turns.append(turn)
            row = turn[0]
        return turns[::-1]
