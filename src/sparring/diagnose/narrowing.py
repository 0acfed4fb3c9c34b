"""`narrowing`: self-play keeps to a few games, and skill is lower outside them.

It is Blair & Pollack's "narrowing of scope" (sections 1 and 2.1).
"""

import dataclasses
from typing import Any

import numpy as np

from sparring.arena.ring import Variant
from sparring.arena.statistics import Interval, mean_interval
from sparring.diagnose.finding import Reading, above, below, points, share
from sparring.diagnose.replay import Course, Replay, late_rows, spread

THRESHOLD = 0.1
"""Of the games or positions that random play reaches."""
NEGLIGIBLE_GAP = 0.01
WATCHED_BOUTS, WATCHED_GAMES = 6, 64
OUTSIDE_PLIES = 4
_CHAMPIONS, _ANCESTORS = 200, 16


def _variety(courses: list[Course]) -> tuple[int, int]:
    """The distinct games and the distinct positions."""
    positions = {position.tobytes() for course in courses for position in course.positions}
    return len({course.fingerprint for course in courses}), len(positions)


def _gap(replay: Replay, plies: int) -> tuple[float, Interval, dict[str, Any]]:
    """How much more late champions score against their ancestors inside than outside."""
    rows, steps = spread(late_rows(replay.metrics), _CHAMPIONS), replay.steps
    # The untrained champion plays at random, and so leaves the familiar games at once.
    ancestors = [spread(range(max(1, row - _ANCESTORS), row), _ANCESTORS) for row in rows]
    meetings = [
        (steps[row], steps[a]) for row, own in zip(rows, ancestors, strict=True) for a in own
    ]
    ends = np.cumsum([len(own) for own in ancestors])[:-1]

    def by_champion(variant: Variant, purpose: str) -> list[float]:
        scores = [played.scores.mean() for played in replay.meet(meetings, 4, purpose, variant)]
        return [float(part.mean()) for part in np.split(np.array(scores), ends)]

    outside_plies = replay.variant.random_plies + plies
    elsewhere = dataclasses.replace(replay.variant, random_plies=outside_plies, frozen_dice=None)
    inside, outside = by_champion(replay.variant, "inside"), by_champion(elsewhere, "outside")
    gaps = np.subtract(inside, outside).tolist()
    details = {"inside": float(np.mean(inside)), "outside": float(np.mean(outside))}
    return float(np.mean(gaps)), mean_interval(gaps) or (-1.0, 1.0), details


def detect(replay: Replay) -> Reading:
    _ = replay.board_game
    random, key = replay.random, replay.key("random courses")
    random_courses = replay.watch(random, random, WATCHED_GAMES, key, Variant())
    by_random, bouts = _variety(random_courses), replay.late_bouts
    seen = []
    for index in spread(range(len(bouts)), WATCHED_BOUTS):
        a, b = map(replay.player, bouts[index].meeting)
        key = replay.key("courses", index)
        seen.append(_variety(replay.watch(a, b, WATCHED_GAMES, key, replay.variant)))
    coverage = np.divide(seen, by_random).min(axis=1)
    low, high = mean_interval(coverage.tolist()) or (0.0, 1.0)
    value, interval = float(coverage.mean()), (max(0.0, low), high)
    games, positions = np.mean(seen, axis=0).tolist()
    evidence = (
        f"Self-play covers {share(value, interval)} of what random play covers; the limit is "
        f"{THRESHOLD:.0%}. In {WATCHED_GAMES} games, successive late champions play {games:,.0f} "
        f"distinct ones with {positions:,.0f} positions, and random players {by_random[0]:,} with "
        f"{by_random[1]:,}."
    )
    details: dict[str, Any] = {"games": games, "positions": positions}
    details |= {"random_games": by_random[0], "random_positions": by_random[1]}
    detected = below(interval, THRESHOLD)
    if detected is not False:
        length = np.median([len(course.rolls) for course in random_courses])
        plies = int(np.clip(length // 4, 1, OUTSIDE_PLIES))
        gap, gap_interval, scores = _gap(replay, plies)
        details |= scores | {"gap": gap, "gap_interval": gap_interval, "outside_plies": plies}
        evidence += (
            f" Champions score {scores['inside']:.1%} against their recent ancestors in those "
            f"games, and {scores['outside']:.1%} after {plies} random plies: they lose "
            f"{points(gap, gap_interval)} outside."
        )
        if above(gap_interval, 0) is not True:
            detected = False if below(gap_interval, NEGLIGIBLE_GAP) else None
            evidence += " So play is narrow, but that is not shown to cost strength."
    return Reading(detected, evidence, value, interval, 1.0, THRESHOLD, details)
