"""`drift`: lucky challengers replace better champions (Blair & Pollack's Buster Douglas effect)."""

import numpy as np

from sparring.arena.match import join_pairs
from sparring.arena.statistics import score_interval
from sparring.diagnose import cycling
from sparring.diagnose.finding import Reading, above, points
from sparring.diagnose.replay import Replay
from sparring.kernel.types import Doubles

THRESHOLD = 0.05
"""The fall in score against the field."""
MOSTLY_CYCLIC = 0.5


def largest_fall(scores: Doubles) -> tuple[int, int]:
    """The earlier and the later index between which `scores` falls most, or rises least."""
    earlier, later = np.triu_indices(len(scores), 1)
    worst = np.argmax(scores[earlier] - scores[later])
    return int(earlier[worst]), int(later[worst])


def detect(replay: Replay) -> Reading:
    tournament = replay.tournament(measuring=True)
    steps = tournament.steps
    peak, trough = (steps[index] for index in largest_fall(tournament.field_scores))
    # The largest of many falls is partly luck, so those two meet the field again. The purpose is
    # the same for both, which gives them the same dice.
    before, after = (
        join_pairs(
            replay.meet([(step, s) for s in steps], 2 * replay.pairs, "fall", replay.measuring)
        )
        for step in (peak, trough)
    )
    falls = before.scores.mean(axis=1, dtype=np.float64) - after.scores.mean(axis=1)
    first, second = before.result(), after.result()
    distinct_pairs = min(first.distinct_games, second.distinct_games) / 2
    low, high = score_interval((1 + falls) / 2, evidence=distinct_pairs)
    value, interval = float(falls.mean()), (2 * low - 1, 2 * high - 1)
    evidence = (
        f"The largest setback is {points(value, interval)}, where steady progress has none; the "
        f"limit is {100 * THRESHOLD:.0f}. Against {len(steps)} champions from the whole run, the "
        f"one at step {peak:,} scores {first.score:.1%} and the later one at {trough:,} scores "
        f"{second.score:.1%}, in {first.games:,} fresh games each.{replay.measuring_note}"
    )
    detected = above(interval, THRESHOLD)
    if detected:
        cycles = cycling.judge(tournament, replay.key("transitive fields"))
        if cycles.detected and cycles.details["cyclic_share"] > MOSTLY_CYCLIC:
            detected = None
            evidence += " But these champions beat each other in circles, so none is the better."
    details = {"steps": steps, "field_scores": tournament.field_scores.tolist()}
    details |= {"peak": peak, "trough": trough}  # type: ignore[dict-item]
    return Reading(detected, evidence, value, interval, 0.0, THRESHOLD, details)
