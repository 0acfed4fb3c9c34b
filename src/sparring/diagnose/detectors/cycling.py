"""`cycling`: later champions lose to earlier ones, in a way that no order of strength explains."""

import dataclasses

import numpy as np

from sparring.diagnose.finding import Reading, above
from sparring.diagnose.replay import Replay
from sparring.diagnose.tournament import Tournament
from sparring.kernel.types import Doubles
from sparring.statistics.intransitivity import (
    cyclic_part,
    cyclic_share,
    logits,
    nash_average,
    transitive_fields,
)

THRESHOLD = 0.6
"""In log-odds: between equally rated champions, a typical result of 65–35."""
LOST, FEW_UPSETS = 0.4, 0.05
_FIELDS = 400
_OLDER_NEEDED = 0.2
"""With a gradient learner, cycles are a fault only if the older half has this much Nash weight.

Its early champions may go in circles without harm to the later ones.
"""


def _power(payoffs: Doubles) -> Doubles:
    """The mean square of the cyclic part, over the pairings."""
    players = payoffs.shape[-1]
    power: Doubles = np.square(cyclic_part(payoffs)).sum(axis=(-2, -1)) / (players * (players - 1))
    return power


def judge(tournament: Tournament, key: int) -> Reading:
    scores, steps = tournament.scores, tournament.steps
    payoffs = logits(scores)
    simulated = logits(transitive_fields(scores, tournament.distinct, _FIELDS, key))
    # Shares cannot decide: in a field of equals, noise alone has a cyclic share near 1.
    power, noise = float(_power(payoffs)), _power(simulated)
    least, usual, most = np.quantile(noise, [0.025, 0.5, 0.975]).tolist()
    upper = min(power, max(power, usual) - least)
    value, low, high = np.sqrt(np.maximum([power - usual, power - most, upper], 0)).tolist()

    against_earlier = scores[np.tril_indices(len(steps), -1)]
    upsets = int(np.sum(against_earlier < LOST))
    is_rare = upsets < FEW_UPSETS * len(against_earlier)
    detected = False if is_rare else above((low, high), THRESHOLD)

    observed, expected = float(cyclic_share(payoffs)), cyclic_share(simulated)
    mixture, skill = nash_average(payoffs)
    evidence = (
        f"Among {len(steps)} champions, the later one scores under {LOST:.0%} in {upsets} of "
        f"{len(against_earlier)} matches. The "
        f"cyclic share is {observed:.0%}, against {expected.mean():.0%} in a simulated field with "
        f"the same ratings and no cycles. Beyond that field, cycles move a result by {value:.2f} "
        f"in log-odds ({low:.2f}–{high:.2f}); over {THRESHOLD} is a fault. The best mixture of "
        f"champions (Nash's) takes {mixture[: len(steps) // 2].sum():.0%} from the older half."
    )
    if is_rare and high >= THRESHOLD:
        evidence = f"Later champions lose to earlier ones too seldom for this fault. {evidence}"
    details = {
        "steps": steps,
        "scores": scores.tolist(),
        "upsets": upsets,
        "cyclic_share": observed,
        "transitive_share": float(expected.mean()),
        "transitive_share_range": np.quantile(expected, [0.025, 0.975]).tolist(),
        "nash_mixture": mixture.round(4).tolist(),
        "nash_skill": skill.round(4).tolist(),
    }
    return Reading(detected, evidence, value, (low, high), 0.0, THRESHOLD, details)


def detect(replay: Replay) -> Reading:
    reading = judge(replay.tournament, replay.key("transitive fields"))
    mixture = reading.details["nash_mixture"]
    older = sum(mixture[: len(mixture) // 2])
    if reading.detected and "learning_rate" in replay.history.log and older < _OLDER_NEEDED:
        evidence = f"{reading.evidence} So the run has left those circles behind."
        reading = dataclasses.replace(reading, detected=False, evidence=evidence)
    return dataclasses.replace(reading, evidence=reading.evidence + replay.measuring_note)
