"""Matches: pairs of games with the same dice and the seats swapped."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparring.arena.game_loop import GameLoop
from sparring.arena.play import list_games, play_games, watch_games
from sparring.arena.trajectory import Trajectory, new_trajectories
from sparring.arena.workers import share_work
from sparring.errors import check_count
from sparring.kernel.random import draws
from sparring.kernel.types import Doubles, FloatRows, IntRows
from sparring.players.failure import PlayerError
from sparring.players.player import CompiledPlayer
from sparring.progress import Progress, silent
from sparring.statistics.intervals import PAIR_SCORES, Interval, score_interval
from sparring.tabular import Tabular

MAX_GAMES = 100_000_000


@dataclass(frozen=True)
class MatchResult(Tabular):
    """A match, seen from player A. Counts include repeated games; `interval` discounts them."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    """From 0 to 1, with a draw as half."""
    interval: Interval
    """95%, for `score`, computed over pairs."""
    points_per_game: float
    distinct_games: int
    cpu_seconds: float
    """Of play alone, summed over the workers."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Games as they were played. Both arrays have shape (pairs, 2), by A's seat."""

    points: FloatRows
    """A's points."""
    fingerprints: IntRows
    cpu_seconds: float

    @property
    def scores(self) -> FloatRows:
        """A's score in each game: 1, ½ or 0."""
        scores: FloatRows = (np.sign(self.points) + 1) / 2
        return scores

    def evidence(self) -> Doubles:
        """The pairs at each of `PAIR_SCORES`, scaled down by the share of games that repeat."""
        counts = (self.scores.mean(axis=1)[:, None] == PAIR_SCORES).sum(axis=0)
        scaled: Doubles = counts * len(np.unique(self.fingerprints)) / self.fingerprints.size
        return scaled

    def result(self) -> MatchResult:
        in_order = np.sort(self.fingerprints, axis=None)
        distinct = 1 + int(np.count_nonzero(in_order[1:] != in_order[:-1]))
        games, wins, losses = self.points.size, (self.points > 0).sum(), (self.points < 0).sum()
        return MatchResult(
            games=games,
            wins=int(wins),
            draws=int(games - wins - losses),
            losses=int(losses),
            score=float((games + wins - losses) / (2 * games)),
            interval=score_interval(self.scores.mean(axis=1), evidence=distinct / 2),
            points_per_game=float(self.points.mean(dtype=np.float64)),
            distinct_games=distinct,
            cpu_seconds=self.cpu_seconds,
        )


Onlooker = Callable[[int, int, Trajectory], None]
"""`(pair, a_seat, game)`: is shown both games of a finished pair, on the thread that played it."""


def join_pairs(parts: Sequence[Pairs]) -> Pairs:
    return Pairs(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.fingerprints for part in parts]),
        sum(part.cpu_seconds for part in parts),
    )


def keep_pairs(error: PlayerError, *earlier: Pairs) -> None:
    """Let `error` report these pairs too, as played before those that it already holds."""
    pairs = join_pairs([*earlier, *error.played])
    error.played, error.result = (pairs,), pairs.result() if len(pairs.points) else None


def pairs_for(games: int) -> int:
    """The pairs in a match of `games`, which is rounded up to be even."""
    return (check_count("games", games, most=MAX_GAMES) + 1) // 2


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
    """Play the consecutive `pairs` of the match with stream `key`. Pair i starts from opening i."""
    points = np.full((len(pairs), 2), np.nan, np.float32)
    fingerprints = np.empty((len(pairs), 2), np.int64)

    def work(first: int, last: int) -> None:
        batch = pairs[first:last]
        numbers = np.arange(batch.start, batch.stop)[:, None]
        games = list_games(draws(key, batch)[:, None], (0, 1), numbers)
        if onlooker is None or not batch:
            played = replace(
                new_trajectories(len(games)),
                points=points[first:last].ravel(),
                fingerprints=fingerprints[first:last].ravel(),
            )
            play_games(loop, a, b, games, played)
            return
        watched = watch_games(loop, a, b, games)
        for row in range(first, last):
            for seat, game in enumerate([next(watched), next(watched)]):
                points[row, seat], fingerprints[row, seat] = game.points, game.fingerprint
                onlooker(pairs[row], seat, game)

    work(0, 0)  # so that compiling is not timed as play
    started = time.process_time()
    try:
        seconds = share_work(
            work, len(pairs), workers, lambda done: progress(2 * done, points.size, "")
        )
    except PlayerError as error:
        whole = ~np.isnan(points).any(axis=1)  # half a pair would favour one seat
        keep_pairs(error, Pairs(points[whole], fingerprints[whole], time.process_time() - started))
        raise
    return Pairs(points, fingerprints, seconds)


def seconds_a_pair(loop: GameLoop, agent: CompiledPlayer, *, by_clock: bool = False) -> float:
    """What `agent` takes against itself: in CPU time, or `by_clock` if it works elsewhere."""
    # A pair to warm up: a function or an engine may do much when it is first asked.
    play_pairs(loop, agent, agent, range(1), key=0, workers=1)
    pairs = 1
    while True:
        started = time.perf_counter()
        played = play_pairs(loop, agent, agent, range(pairs), key=0, workers=1)
        if (seconds := time.perf_counter() - started if by_clock else played.cpu_seconds) > 0.01:
            return seconds / pairs
        pairs *= 4
