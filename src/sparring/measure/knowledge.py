"""Knowledge, measured in search: Alanjawi's question of what an evaluation function is worth.

A player's knowledge is the depth at which a yardstick, such as a count of discs, catches up with
the player's one ply. Whether knowledge pays depends on its cost, so strength is also measured
against time.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arena.game_loop import GameLoop
from sparring.arena.ladder import LadderStrength
from sparring.arena.match import MatchResult, join_pairs, play_pairs
from sparring.errors import check_count
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.outside.engines.player import engines_running
from sparring.players import random
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.records.agreement import measure_agreement
from sparring.records.records import Records
from sparring.search.budget import MAX_DEPTH
from sparring.search.player import PlayoutPlayer, SearchingPlayer, searching
from sparring.tabular import Tabular

_EVEN = 0.5
_TIMED_SECONDS = 0.03
OPENING_PLIES, _MOST_OPENINGS = 4, 5000
# Each holds the players' greatest depth, the yardstick's greatest, and the common opponent's.
_DEPTHS_WITHOUT_DICE, _DEPTHS_WITH_DICE = (4, 8, 6), (2, 2, 1)

Team = Sequence[Player]
"""Players that share a match's pairs and count as one, such as a learner's model from each seed."""


@dataclass(frozen=True)
class Equivalence:
    """The depth of the yardstick against which one ply scores half. Depth 0 is random play."""

    yardstick: str
    depth: float | None
    """None if the player is still ahead at the last depth in `matches`."""
    interval: tuple[float | None, float | None]
    """The depths at which the ends of the scores' 95% intervals fall to 0.5, or None as above."""
    matches: tuple[MatchResult, ...]
    """The player's match against each depth, from 0."""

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


@dataclass(frozen=True)
class PlayerKnowledge:
    player: str
    equivalent: Equivalence | None
    """None without a yardstick, or for a player that is more than a scorer of positions."""
    search: tuple[SearchStep, ...]
    ladder: LadderStrength | None = None


@dataclass(frozen=True)
class KnowledgeResult(Tabular):
    players: tuple[PlayerKnowledge, ...]
    yardstick: str | None
    opponent: str | None
    yardstick_search: tuple[SearchStep, ...]
    """What the yardstick itself gets for its depth and time."""
    report: Path | None = None

    def curves(self) -> dict[str, tuple[SearchStep, ...]]:
        """Each player's `search` by its name, and the yardstick's."""
        searches = {each.player: each.search for each in self.players if each.search}
        return searches | ({self.yardstick: self.yardstick_search} if self.yardstick else {})

    def _entries(self) -> Iterator[dict[str, Any]]:
        for each in self.players:
            row: dict[str, Any] = {"player": each.player}
            if ladder := each.ladder:
                row["ladder"] = {
                    name: vars(ladder)[name] for name in ("playouts", "interval", "games")
                }
            if worth := each.equivalent:
                row["equivalent"] = {"depth": worth.depth, "interval": worth.interval}
            for step in each.search:
                timed = {"depth": step.depth, "seconds_per_move": step.seconds_per_move}
                yield row | timed | vars(step.result)
            if not each.search:
                yield row


@dataclass(frozen=True, eq=False)
class MatchConditions:
    """The conditions that every player is measured under."""

    loop: GameLoop
    pairs: int
    timed_games: Records
    """The games on whose positions every player is timed."""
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
        """The seconds a move, over as many of `timed_games` as it takes to measure well."""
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
    conditions: MatchConditions, team: Team, yardstick: Player, deepest: int, key: int
) -> Equivalence:
    """Deepen `yardstick` until it has clearly won at an odd and an even depth, or to `deepest`."""
    matches: list[MatchResult] = []
    for depth in range(deepest + 1):
        rung = searching(yardstick, depth) if depth else random.create(yardstick.game)
        matches.append(conditions.play(team, rung, stream_key(key, "ladder", depth)))
        if depth and all(match.interval[1] < _EVEN for match in matches[-2:]):
            break
    lows, highs = zip(*(match.interval for match in matches), strict=True)
    even = crossing([match.score for match in matches])
    return Equivalence(yardstick.name, even, (crossing(lows), crossing(highs)), tuple(matches))


def search_curve(
    conditions: MatchConditions, team: Team, opponent: Player, depths: Iterable[int], key: int
) -> tuple[SearchStep, ...]:
    """The team's strength at each of `depths`, and the time that its first player then takes."""
    steps = []
    for depth in depths:
        deepened = [searching(player, depth) for player in team]
        result = conditions.play(deepened, opponent, stream_key(key, "search", depth))
        steps.append(SearchStep(depth, conditions.time_per_move(deepened[0]), result))
    return tuple(steps)


def is_one_ply(player: Player) -> bool:
    return isinstance(player, GreedyPlayer) and not isinstance(player, SearchingPlayer)


def usual_openings(game: Game) -> int | None:
    """`OPENING_PLIES`, or fewer where that would give too many."""
    if game.rules.max_rolls > 1:
        return None
    moves = len(game.children(game.start()))
    return max(plies for plies in range(1, OPENING_PLIES + 1) if moves**plies <= _MOST_OPENINGS)


def measure_knowledge(
    game: Game, field: Sequence[Player], ruler: Player | None, rival: Player | None,
    depth: int | None, deepest: int | None, seed: int,
    climb: Callable[..., LadderStrength], new_conditions: Callable[[], MatchConditions],
) -> KnowledgeResult:  # fmt: skip
    """Each of `field` climbs the ladder, by `climb(player, key=…)`.

    One that only scores positions also meets the yardstick `ruler` at each depth up to `deepest`,
    and `rival` while it searches up to `depth` itself. None stands for the usual choice.
    """
    wants_depths = depth is not None
    usual = _DEPTHS_WITH_DICE if game.rules.max_rolls > 1 else _DEPTHS_WITHOUT_DICE
    depth = check_count("depth", usual[0] if depth is None else depth, most=MAX_DEPTH)
    deepest = check_count(
        "yardstick_depth", usual[1] if deepest is None else deepest, most=MAX_DEPTH
    )
    rival_depth = min(usual[2], deepest)
    if not any(map(is_one_ply, field)):
        ruler = rival = None
    elif rival is None and (ruler or wants_depths):
        rival = searching(ruler, rival_depth) if ruler else PlayoutPlayer(game, 100)
    if rival:
        conditions = new_conditions()
    key, names = stream_key(seed, "knowledge"), [player.name for player in field]

    def measure(number: int, player: Player) -> PlayerKnowledge:
        name = f"{player.name} ({number})" if names.count(player.name) > 1 else player.name
        ladder = climb(player, key=stream_key(seed, "ladder"))
        if not rival or not is_one_ply(player):
            return PlayerKnowledge(name, None, (), ladder)
        worth = equivalent_depth(conditions, [player], ruler, deepest, key) if ruler else None
        curve = search_curve(conditions, [player], rival, range(1, depth + 1), key)
        return PlayerKnowledge(name, worth, curve, ladder)

    with engines_running(rival):
        measured = tuple(measure(*entry) for entry in enumerate(field, 1))
        depths = range(1, max(depth, rival_depth) + 1)
        own = search_curve(conditions, [ruler], rival, depths, key) if ruler and rival else ()
    return KnowledgeResult(
        measured, ruler.name if ruler else None, rival.name if rival else None, own
    )
