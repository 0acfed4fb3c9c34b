"""Matches: pairs of games with the same dice and the seats swapped."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.arena.game_loop import BoardLoop, GameLoop
from sparring.arena.play import list_games, play_games, watch_games
from sparring.arena.repeats import Repeats, count_repeats
from sparring.arena.trajectory import Trajectory, new_trajectories
from sparring.arena.workers import share_work
from sparring.errors import check_count
from sparring.games.past import Ending
from sparring.kernel.random import draws
from sparring.kernel.types import Doubles, FloatRows, Floats, IndexRows, IntRows
from sparring.players.failure import PlayerError
from sparring.players.player import CompiledPlayer
from sparring.progress import Progress, silent
from sparring.statistics.intervals import PAIR_SCORES, Interval, score_interval
from sparring.tabular import Tabular

MAX_GAMES = 100_000_000


@dataclass(frozen=True)
class SeatResult:
    """Player A's games in one seat, counted as in `MatchResult`."""

    wins: int
    draws: int
    losses: int
    cut_off: int
    score: float


@dataclass(frozen=True)
class MatchResult(Tabular):
    """A match, seen from player A. Counts include repeated games; the intervals discount them.

    The fields with defaults are optional in a stored sweep, and None only where it lacks them.
    """

    games: int
    wins: int
    draws: int
    """All draws, including `repetitions` and the games that were `cut_off`."""
    losses: int
    score: float
    """From 0 to 1, with a draw as half."""
    interval: Interval
    """95%, for `score`, computed over pairs."""
    points_per_game: float
    distinct_games: int
    """A game counts once, whoever had which seat, and so do all its mirror images together."""
    cpu_seconds: float
    """The CPU time of play alone, summed over the workers."""
    cut_off: int | None = None
    """The games that reached the limit on turns."""
    repetitions: int | None = None
    """The games that were drawn because a position occurred `REPEATS` times."""
    first_seat_score: float | None = None
    """The score of whichever player had the first seat."""
    first_seat_interval: Interval | None = None
    as_first: SeatResult | None = None
    as_second: SeatResult | None = None


_PER_GAME = ("points", "fingerprints", "endings", "openings")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Games as they were played. The arrays have shape (pairs, 2): A starts, and then B."""

    points: FloatRows
    """A's points."""
    fingerprints: IntRows
    cpu_seconds: float
    endings: IndexRows = field(default_factory=lambda: np.full((1, 2), Ending.BY_RULES, np.int32))
    openings: IndexRows = field(default_factory=lambda: np.zeros((1, 2), np.int32))
    """Each game's place in the list of openings, where they were taken in turn."""

    def __post_init__(self) -> None:
        for name in ("endings", "openings"):  # one row may stand for all
            object.__setattr__(self, name, np.broadcast_to(getattr(self, name), self.points.shape))

    def select(self, rows: slice | NDArray[np.bool_]) -> "Pairs":
        return replace(self, **{name: getattr(self, name)[rows] for name in _PER_GAME})

    @property
    def scores(self) -> FloatRows:
        """A's score in each game: 1, ½ or 0."""
        scores: FloatRows = (np.sign(self.points) + 1) / 2
        return scores

    @property
    def first_seat_scores(self) -> Floats:
        """The first seat's mean score in each pair."""
        scores = self.scores
        means: Floats = (scores[:, 0] + 1 - scores[:, 1]) / 2
        return means

    @cached_property
    def repeats(self) -> Repeats:
        return count_repeats(self.fingerprints, self.openings)

    @property
    def independent_pairs(self) -> float:
        """What the pairs are worth as evidence, once repeats are allowed for."""
        return len(self.points) * self.repeats.share

    def evidence(self) -> Doubles:
        """The `independent_pairs` at each of `PAIR_SCORES`."""
        counts = (self.scores.mean(axis=1)[:, None] == PAIR_SCORES).sum(axis=0)
        scaled: Doubles = counts * self.repeats.share
        return scaled

    def _in_seat(self, seat: int) -> SeatResult:
        points = self.points[:, seat]
        games, wins, losses = len(points), int((points > 0).sum()), int((points < 0).sum())
        cut_off = int((self.endings[:, seat] == Ending.CUT_OFF).sum())
        score = (games + wins - losses) / (2 * games)
        return SeatResult(wins, games - wins - losses, losses, cut_off, score)

    def result(self) -> MatchResult:
        first, second, games = self._in_seat(0), self._in_seat(1), self.points.size
        wins, losses = first.wins + second.wins, first.losses + second.losses
        by_seat = self.first_seat_scores
        return MatchResult(
            games=games,
            wins=wins,
            draws=games - wins - losses,
            losses=losses,
            score=(games + wins - losses) / (2 * games),
            interval=score_interval(self.scores.mean(axis=1), self.independent_pairs),
            points_per_game=float(self.points.mean(dtype=np.float64)),
            distinct_games=self.repeats.distinct,
            cpu_seconds=self.cpu_seconds,
            cut_off=first.cut_off + second.cut_off,
            repetitions=int((self.endings == Ending.REPEATED).sum()),
            first_seat_score=float(by_seat.mean(dtype=np.float64)),
            first_seat_interval=score_interval(by_seat, self.independent_pairs),
            as_first=first,
            as_second=second,
        )


Onlooker = Callable[[int, int, Trajectory], None]
"""`(pair, a_seat, game)`: is shown both games of a finished pair, on the thread that played it."""


def join_pairs(parts: Sequence[Pairs]) -> Pairs:
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_GAME}
    return Pairs(**joined, cpu_seconds=sum(part.cpu_seconds for part in parts))


def keep_pairs(error: PlayerError, *earlier: Pairs) -> None:
    """Let `error` report these pairs too, as played before those that it already holds."""
    pairs = join_pairs([*earlier, *error.played])
    error.played, error.result = (pairs,), pairs.result() if len(pairs.points) else None


def pairs_for(games: int) -> int:
    """The pairs in a match of `games`, which is rounded up to be even."""
    return (check_count("games", games, most=MAX_GAMES) + 1) // 2


def _openings(loop: GameLoop, pairs: range) -> IndexRows:
    count = len(loop.starts) if isinstance(loop, BoardLoop) else 1
    numbers = np.arange(pairs.start, pairs.stop)[:, None]
    numbers = 2 * numbers + (0, 1) if loop.is_self_play else numbers
    return np.broadcast_to((numbers % count).astype(np.int32), (len(pairs), 2))


def play_pairs(
    loop: GameLoop,
    a: CompiledPlayer,
    b: CompiledPlayer,
    pairs: range,
    *,
    key: int,
    workers: int | None = None,
    progress: Progress = silent,
    onlooker: Onlooker | None = None,
) -> Pairs:
    """Play the consecutive `pairs` of the match with stream `key`.

    Pair i starts from opening i. In self-play its games start from openings 2i and 2i + 1.
    """
    points = np.full((len(pairs), 2), np.nan, np.float32)
    fingerprints = np.empty((len(pairs), 2), np.int64)
    endings, openings = np.empty((len(pairs), 2), np.int32), _openings(loop, pairs)

    def work(first: int, last: int) -> None:
        batch = pairs[first:last]
        games = list_games(draws(key, batch)[:, None], (0, 1), openings[first:last])
        if onlooker is None or not batch:
            played = replace(
                new_trajectories(len(games)),
                points=points[first:last].ravel(),
                fingerprints=fingerprints[first:last].ravel(),
                endings=endings[first:last].ravel(),
            )
            play_games(loop, a, b, games, played)
            return
        watched = watch_games(loop, a, b, games)
        for row in range(first, last):
            for seat, game in enumerate([next(watched), next(watched)]):
                points[row, seat], fingerprints[row, seat] = game.points, game.fingerprint
                endings[row, seat] = game.ending
                onlooker(pairs[row], seat, game)

    def so_far(seconds: float) -> Pairs:
        # In a few of OpenSpiel's games, such as chess, seat 1 starts.
        step = -1 if isinstance(loop, BoardLoop) and loop.rules.start[-1] else 1
        order = np.s_[:, ::step]
        return Pairs(points[order], fingerprints[order], seconds, endings[order], openings[order])

    work(0, 0)  # so that compiling is not timed as play
    started = time.process_time()
    try:
        seconds = share_work(
            work, len(pairs), workers, lambda done: progress(2 * done, points.size, "")
        )
    except PlayerError as error:
        whole = ~np.isnan(points.sum(axis=1))  # half a pair would favour one seat
        keep_pairs(error, so_far(time.process_time() - started).select(whole))
        raise
    return so_far(seconds)


def seconds_a_pair(loop: GameLoop, agent: CompiledPlayer, *, by_clock: bool = False) -> float:
    """The time for a pair of `agent` against itself: CPU time, or with `by_clock` wall time."""
    # A pair to warm up: a function or an engine may do much when it is first asked.
    play_pairs(loop, agent, agent, range(1), key=0, workers=1)
    pairs = 1
    while True:
        started = time.perf_counter()
        played = play_pairs(loop, agent, agent, range(pairs), key=0, workers=1)
        if (seconds := time.perf_counter() - started if by_clock else played.cpu_seconds) > 0.01:
            return seconds / pairs
        pairs *= 4
