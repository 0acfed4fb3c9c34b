"""Matches: pairs of games with the same dice and the seats swapped."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sparring.arena.ring import FINGERPRINT, Ring, Trace, check_agents, new_trace
from sparring.arena.statistics import Interval, score_interval
from sparring.arena.workers import share_work
from sparring.errors import check_count
from sparring.kernel.compile import kernel
from sparring.kernel.memory import thread_scratch
from sparring.kernel.random import draw
from sparring.kernel.types import FloatRows, IntRows, Scratch
from sparring.players.failure import PlayerError
from sparring.players.player import Agent
from sparring.progress import Progress, silent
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


class Onlooker(Protocol):
    """Is shown both games of a pair as soon as they are over, on the thread that played them."""

    def new_trace(self) -> Trace:
        """With room for as much of a game as it wants to see."""

    def see(self, pair: int, a_seat: int, trace: Trace, points: float) -> None:
        """`points` are A's."""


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


@kernel
def _play_pairs(
    ring: Ring,
    a: int,
    b: int,
    key: int,
    first_pair: int,
    points: FloatRows,
    fingerprints: IntRows,
    first_trace: Trace,
    second_trace: Trace,
    scratch: Scratch,
) -> None:
    for row in range(len(points)):
        pair = first_pair + row
        for seat in range(2):
            trace = second_trace if seat else first_trace
            points[row, seat] = ring.play(ring, a, b, seat, draw(key, pair), pair, trace, scratch)
            fingerprints[row, seat] = trace.summary[FINGERPRINT]


def play_pairs(
    ring: Ring,
    a: Agent,
    b: Agent,
    pairs: range,
    *,
    key: int,
    workers: int | None = None,
    progress: Progress = silent,
    onlooker: Onlooker | None = None,
) -> Pairs:
    """Play the consecutive `pairs` of the match with stream `key`. Pair i starts from opening i."""
    check_agents(ring, a, b)
    points = np.full((len(pairs), 2), np.nan, np.float32)
    fingerprints = np.empty((len(pairs), 2), np.int64)

    def play(first: int, last: int, traces: tuple[Trace, Trace]) -> None:
        rows = points[first:last], fingerprints[first:last]
        sides = a.address, b.address
        _play_pairs(ring, *sides, key, pairs.start + first, *rows, *traces, thread_scratch())

    def work(first: int, last: int) -> None:
        if onlooker is None or first == last:
            play(first, last, (trace := new_trace(), trace))
            return
        traces = onlooker.new_trace(), onlooker.new_trace()
        for row in range(first, last):
            play(row, row + 1, traces)
            for seat, trace in enumerate(traces):
                onlooker.see(pairs[row], seat, trace, float(points[row, seat]))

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
