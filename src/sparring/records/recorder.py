"""Takes down the games of a match while they are played."""

from sparring.arena.trajectory import Trajectory
from sparring.games.game import Game
from sparring.kernel.types import Indices, Position
from sparring.records.records import Records
from sparring.records.single_game import Heading, RecordedGame, Walker, gather


class Recorder:
    """An `Onlooker` of the match between the players with these two names."""

    def __init__(self, game: Game, a: str, b: str) -> None:
        self._game, self._names = game, (a, b) if a != b else (f"{a} (A)", f"{b} (B)")
        self._games: dict[tuple[int, int], tuple[Position, Indices, Indices, float]] = {}

    def __call__(self, pair: int, a_seat: int, game: Trajectory) -> None:
        result = -game.points if a_seat else game.points
        self._games[pair, a_seat] = game.positions[0].copy(), game.rolls, game.choices, result

    def _opening(self, start: Position) -> RecordedGame:
        """Moves from the game's own start to `start`, if the game can find some."""
        line = self._game.opening_line(start)
        if line is None:
            return RecordedGame(start)
        return Walker(self._game).trace(line, [0] * (len(line) - 1))

    def records(self, games: int | None = None) -> Records:
        """The first so many games, or all, in the order of their pairs and then of A's seat."""
        openings: dict[bytes, RecordedGame] = {}
        kept = []
        for (_, a_seat), (start, rolls, choices, result) in sorted(self._games.items())[:games]:
            if (key := start.tobytes()) not in openings:
                openings[key] = self._opening(start)
            before, players = openings[key], (self._names[a_seat], self._names[1 - a_seat])
            plies = before.rolls + rolls.tolist(), before.choices + choices.tolist()
            kept.append((Heading(players), RecordedGame(before.start, *plies, result)))
        return gather(self._game, kept)
