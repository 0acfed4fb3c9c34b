"""`drift`: lucky challengers replace better champions (Blair & Pollack's Buster Douglas effect)."""

import numpy as np

from sparring.arena.match import join_pairs
from sparring.diagnose.detectors import cycling
from sparring.diagnose.finding import Reading, above, points
from sparring.diagnose.replay import Replay
from sparring.kernel.types import Doubles
from sparring.statistics.intervals import score_interval

THRESHOLD = 0.05
"""How far late champions fall short of the best before them, in score against the field."""
MOSTLY_CYCLIC = 0.5


def shortfall_weights(scores: Doubles) -> Doubles:
    """The weights w for which w · `scores` is the later half's mean fall from the best so far."""
    weights, late = np.zeros(len(scores)), range(len(scores) // 2, len(scores))
    for index in late:
        if scores[:index].max() > scores[index]:
            weights[scores[:index].argmax()] += 1
            weights[index] -= 1
    return weights / len(late)


def detect(replay: Replay) -> Reading:
    tournament = replay.tournament
    steps, scores = tournament.steps, tournament.field_scores
    # The best of many scores is partly luck. So the tournament only says whom to compare, and those
    # meet the field again, all with the same dice.
    falls = np.zeros(len(steps) * replay.pairs)
    distinct_pairs = tournament.distinct.sum(axis=1).min() / 2
    for step, weight in zip(steps, shortfall_weights(scores), strict=True):
        if weight:
            meetings = [(step, other) for other in steps]
            played = join_pairs(replay.meet(meetings, replay.pairs, "fall", replay.measuring))
            falls += weight * played.scores.mean(axis=1)
    low, high = score_interval((1 + falls) / 2, evidence=distinct_pairs)
    value, interval = float(falls.mean()), (2 * low - 1, 2 * high - 1)
    best = int(scores.argmax())
    evidence = (
        f"Late champions score {points(value, interval)} less than the best one before them, "
        f"where steady progress gives 0; over {100 * THRESHOLD:.0f} is a fault. Against a field of "
        f"{len(steps)} champions from the whole run, the one at step {steps[best]:,} does best, "
        f"with {scores[best]:.0%}"
    )
    evidence += "." if best == len(steps) - 1 else f", and the latest scores {scores[-1]:.0%}."
    evidence += replay.measuring_note
    detected = above(interval, THRESHOLD)
    if detected:
        cycles = cycling.detect(replay)
        if cycles.detected and cycles.details["cyclic_share"] > MOSTLY_CYCLIC:
            detected = None
            evidence += " But these champions beat each other in circles, so none is the better."
    details = {"steps": steps, "field_scores": scores.tolist(), "best_step": steps[best]}
    return Reading(detected, evidence, value, interval, 0.0, THRESHOLD, details)
