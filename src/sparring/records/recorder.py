"""Takes down the games of a match while they are played."""

import numpy as np

from sparring.arena.ring import PLIES, Trace, new_trace
from sparring.games.interface.game import Game
from sparring.kernel.memory import thread_scratch
from sparring.kernel.types import Ints, Position
from sparring.records.course import Course, Heading, Walker, gather
from sparring.records.played import find_choices
from sparring.records.records import Records


class Recorder:
    """An `Onlooker` of the match between the players with these two names."""

    def __init__(self, game: Game, a: str, b: str) -> None:
        self._game, self._names = game, (a, b) if a != b else (f"{a} (A)", f"{b} (B)")
        self._games: dict[tuple[int, int], tuple[Position, Ints, Ints, float]] = {}

    def new_trace(self) -> Trace:
        return new_trace(self._game)

    def see(self, pair: int, a_seat: int, trace: Trace, points: float) -> None:
        plies = trace.summary[PLIES]
        rolls, choices = trace.rolls[:plies].copy(), np.empty(plies, np.int64)
        course = trace.positions[: plies + 1]
        find_choices(self._game.rules, course, rolls, choices, thread_scratch())
        result = -points if a_seat else points
        self._games[pair, a_seat] = course[0].copy(), rolls, choices, result

    def _opening(self, start: Position) -> Course:
        """Moves from the game's own start to `start`, if the game can find some."""
        line = getattr(self._game, "opening_line", lambda start: None)(start)
        if line is None:
            return Course(start)
        return Walker(self._game).trace(line, [0] * (len(line) - 1))

    def records(self, games: int | None = None) -> Records:
        """The first so many games, or all, in the order of their pairs and then of A's seat."""
        openings: dict[bytes, Course] = {}
        kept = []
        for (_, a_seat), (start, rolls, choices, result) in sorted(self._games.items())[:games]:
            if (key := start.tobytes()) not in openings:
                openings[key] = self._opening(start)
            before, players = openings[key], (self._names[a_seat], self._names[1 - a_seat])
            plies = before.rolls + rolls.tolist(), before.choices + choices.tolist()
            kept.append((Heading(players), Course(before.start, *plies, result)))
        return gather(self._game, kept)
