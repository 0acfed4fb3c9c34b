"""`narrowing`: self-play keeps to a few games, and skill is lower outside them.

It is Blair & Pollack's "narrowing of scope" (sections 1 and 2.1).
"""

import dataclasses
import math
from typing import Any

import numpy as np

from sparring.arena.game_loop import Variant
from sparring.arena.trajectory import Trajectory
from sparring.diagnose.finding import Reading, below, both, points
from sparring.diagnose.history import Metrics, late_rows
from sparring.diagnose.replay import Replay, spread
from sparring.kernel.types import Doubles
from sparring.statistics.intervals import Interval, mean_interval
from sparring.wording import share

THRESHOLD = 0.1
"""A share of the distinct games or positions that random play reaches."""
NEGLIGIBLE_GAP = 0.01
WATCHED_MATCHES, WATCHED_GAMES = 6, 200
OUTSIDE_PLIES = 4
_CHAMPIONS, _MEETINGS, _STRETCHES = 600, 4000, 10
# Nearer champions hardly differ in skill, and older ones no longer share the same games.
_AGES = range(3, 25)


def variety(sampled: list[Trajectory]) -> tuple[int, int]:
    """The distinct games and the distinct positions."""
    positions = {position.tobytes() for played in sampled for position in played.positions}
    return len({played.fingerprint for played in sampled}), len(positions)


def _logged_variety(metrics: Metrics, stretches: int) -> Doubles | None:
    """The share of a generation's games that differ, in each stretch of the second half."""
    if "distinct_share" not in metrics:
        return None
    late = metrics["distinct_share"][late_rows(metrics["step"])]
    logged = np.array([part.mean() for part in np.array_split(late, stretches)])
    return logged if np.all((logged >= 0) & (logged <= 1)) else None


def _gap(replay: Replay, plies: int) -> tuple[float, Interval, dict[str, Any]]:
    """How much more champions score against ancestors as in training than after random openings."""
    # The untrained champion plays at random, and so leaves the familiar games at once.
    steps = replay.steps[1:][-_CHAMPIONS:]
    ages = _AGES[:: math.ceil(len(steps) * len(_AGES) / _MEETINGS)]
    meetings = [
        (step, steps[row - age]) for row, step in enumerate(steps) for age in ages if age <= row
    ]
    pairs = math.ceil(40 * replay.pairs / len(meetings))

    def scores(variant: Variant, purpose: str) -> Doubles:
        return np.array([m.scores.mean() for m in replay.meet(meetings, pairs, purpose, variant)])

    outside_plies = replay.variant.random_plies + plies
    elsewhere = dataclasses.replace(replay.variant, random_plies=outside_plies, frozen_dice=None)
    inside, outside = scores(replay.variant, "inside"), scores(elsewhere, "outside")
    # Neighbouring champions play much alike, so the unit is a stretch of them.
    gaps = [float(part.mean()) for part in np.array_split(inside - outside, _STRETCHES)]
    details = {"inside": float(inside.mean()), "outside": float(outside.mean())}
    return float(np.mean(gaps)), mean_interval(gaps) or (-1.0, 1.0), details


def _judge_gap(gap: float, interval: Interval) -> tuple[bool | None, str]:
    """Whether narrow play costs strength.

    Narrow play has few distinct games, so a short run's interval is wide however many are played.
    The estimate therefore decides, and the words say how sure it is.
    """
    if interval[0] > 0:
        return True, ""
    if interval[1] < NEGLIGIBLE_GAP:
        return False, " So play is narrow, but the champions are no weaker outside it."
    if gap > 0:
        return True, " Play is certainly narrow, but that cost could be chance."
    return None, " So play is narrow, but that is not shown to cost strength."


def detect(replay: Replay) -> Reading:
    replay.needs_training_games()
    _, matches = replay.board_game, replay.late_matches
    random, key = replay.random, replay.key("random courses")
    random_games = replay.watch(random, random, WATCHED_GAMES, key, Variant())
    by_random, seen = variety(random_games), []
    for index in spread(range(len(matches)), WATCHED_MATCHES):
        a, b = map(replay.player, matches[index].meeting)
        key = replay.key("courses", index)
        seen.append(variety(replay.watch(a, b, WATCHED_GAMES, key, replay.variant)))
    coverage = np.divide(seen, by_random).min(axis=1)
    # A population is more varied than two of its champions, and its log says by how much.
    logged = _logged_variety(replay.history.log, len(coverage))
    coverage = coverage if logged is None else np.maximum(coverage, logged)
    low, high = mean_interval(coverage.tolist()) or (0.0, 1.0)
    value, interval = float(coverage.mean()), (max(0.0, low), high)
    games, positions = np.mean(seen, axis=0).tolist()
    evidence = (
        f"Self-play covers {share(value, interval)} of what random play covers; under "
        f"{THRESHOLD:.0%} is a fault. In {WATCHED_GAMES} games, successive late champions play "
        f"{games:,.0f} distinct ones with {positions:,.0f} positions, and random players "
        f"{by_random[0]:,} with {by_random[1]:,}."
    )
    details: dict[str, Any] = {"games": games, "positions": positions}
    details |= {"random_games": by_random[0], "random_positions": by_random[1]}
    if logged is not None:
        details["logged"] = float(logged.mean())
        evidence += f" By the run's log, {logged.mean():.0%} of a generation's games differ."
    detected = below(interval, THRESHOLD)
    if detected is not False:
        length = np.median([len(played.rolls) for played in random_games])
        plies = int(np.clip(length // 4, 1, OUTSIDE_PLIES))
        gap, gap_interval, scores = _gap(replay, plies)
        details |= scores | {"gap": gap, "gap_interval": gap_interval, "outside_plies": plies}
        evidence += (
            f" Champions score {scores['inside']:.1%} against slightly earlier ones in those "
            f"games, and {scores['outside']:.1%} in games that open with {plies} random moves. So "
            f"unfamiliar games cost them {points(gap, gap_interval)}."
        )
        is_weaker, doubt = _judge_gap(gap, gap_interval)
        detected, evidence = both(detected, is_weaker), evidence + doubt
    return Reading(detected, evidence, value, interval, 1.0, THRESHOLD, details)
