"""Knowledge, measured in search: Alanjawi's question of what an evaluation function is worth.

A player's knowledge is the depth at which a yardstick, such as a count of discs, catches up with
the player's one ply. Whether knowledge pays depends on its cost, so strength is also measured
against time.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import GameLoop
from sparring.arena.match import MatchResult, join_pairs, play_pairs
from sparring.kernel.random import stream_key
from sparring.players import random
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.records.agreement import measure_agreement
from sparring.records.records import Records
from sparring.search.player import searching

_EVEN = 0.5
_TIMED_SECONDS = 0.03

Team = Sequence[Player]
"""Players that share a match's pairs and count as one, such as a learner's model from each seed."""


@dataclass(frozen=True)
class Equivalence:
    """The depth of the yardstick against which one ply scores half. Depth 0 is random play."""

    yardstick: str
    depth: float | None
    """None if the player is still ahead at the last depth in `matches`."""
    interval: tuple[float | None, float | None]
    """Where the ends of the scores' 95% intervals pass a half, likewise."""
    matches: tuple[MatchResult, ...]
    """Against each depth from 0."""

    def __str__(self) -> str:
        beyond = f"over {len(self.matches) - 1}"
        depth, low, high = (
            beyond if value is None else f"{value:.1f}" for value in (self.depth, *self.interval)
        )
        return depth if low == beyond else f"{depth} ({low} to {high})"


@dataclass(frozen=True)
class SearchStep:
    """A player at one depth, against the common opponent."""

    depth: int
    seconds_per_move: float | None
    """CPU time on one core, where there was a choice; None if there never was."""
    result: MatchResult


@dataclass(frozen=True, eq=False)
class MatchConditions:
    """The conditions that every player is measured under."""

    loop: GameLoop
    pairs: int
    timed_games: Records
    """Every player is timed on the positions of these."""
    workers: int | None = 1
    progress: Progress = silent

    def play(self, team: Team, opponent: Player, key: int) -> MatchResult:
        def report(done: int, total: int, status: str) -> None:
            self.progress(done, total, f"{team[0].name} against {opponent.name}")

        ends = [self.pairs * place // len(team) for place in range(len(team) + 1)]
        parts = [
            play_pairs(
                self.loop,
                player.agent,
                opponent.agent,
                range(*share),
                key=key,
                workers=self.workers,
                progress=report,
            )
            for player, share in zip(team, itertools.pairwise(ends), strict=True)
        ]
        return join_pairs(parts).result()

    def time_per_move(self, player: Player) -> float | None:
        """Over as many of the games as it takes to measure well."""
        games, count = self.timed_games, 4
        while True:
            timed = measure_agreement(player, games.where(np.arange(len(games)) < count), key=0)
            seconds = timed.seconds_per_move
            if count >= len(games) or (seconds or 0) * timed.choices >= _TIMED_SECONDS:
                return seconds
            count *= 4


def crossing(scores: Sequence[float]) -> float | None:
    """The depth at which `scores`, one for each depth from 0, fall to a half; None if they don't.

    Odd and even depths of a search play differently, so the scores may zigzag. The line goes
    through the nearest sequence that never rises.
    """
    from scipy.optimize import isotonic_regression

    falling = isotonic_regression(scores, increasing=False).x
    depth = int(np.sum(falling > _EVEN))
    if depth == len(falling):
        return None
    if depth == 0:
        return 0.0
    return float(depth - (_EVEN - falling[depth]) / (falling[depth - 1] - falling[depth]))


def equivalent_depth(
    bench: MatchConditions, team: Team, yardstick: Player, deepest: int, key: int
) -> Equivalence:
    """Deepen `yardstick` until it has clearly won at an odd and an even depth, or to `deepest`."""
    matches: list[MatchResult] = []
    for depth in range(deepest + 1):
        rung = searching(yardstick, depth) if depth else random.create(yardstick.game)
        matches.append(bench.play(team, rung, stream_key(key, "ladder", depth)))
        if depth and all(match.interval[1] < _EVEN for match in matches[-2:]):
            break
    lows, highs = zip(*(match.interval for match in matches), strict=True)
    even = crossing([match.score for match in matches])
    return Equivalence(yardstick.name, even, (crossing(lows), crossing(highs)), tuple(matches))


def search_curve(
    bench: MatchConditions, team: Team, opponent: Player, depths: Iterable[int], key: int
) -> tuple[SearchStep, ...]:
    """The team's strength at each of `depths`, and the time that its first player then takes."""
    steps = []
    for depth in depths:
        deepened = [searching(player, depth) for player in team]
        result = bench.play(deepened, opponent, stream_key(key, "search", depth))
        steps.append(SearchStep(depth, bench.time_per_move(deepened[0]), result))
    return tuple(steps)
