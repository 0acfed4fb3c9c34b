"""`disengagement`: one population always wins, so fitness is flat (Watson & Pollack 2001)."""

import numpy as np

from sparring.diagnose.finding import DoesNotApply, Reading, above
from sparring.diagnose.history import Metrics, late_rows
from sparring.diagnose.replay import Replay
from sparring.statistics.intervals import score_interval
from sparring.wording import share

THRESHOLD = 0.25
"""The share of the time for which one side wins nearly everything."""
ONE_SIDED = 0.95
_STRETCHES = 24


def detect(replay: Replay) -> Reading:
    return judge(replay.history.log)


def judge(metrics: Metrics) -> Reading:
    """Only champions are kept, and none of the other population, so this reads the run's log."""
    absent = np.full(len(metrics.get("step", (0, 1))), np.nan)
    scores = metrics.get("host_score", absent)
    if len(scores) < 2 or not np.isfinite(scores[1:]).all():
        raise DoesNotApply("the run logs no games of a population")
    late = late_rows(metrics["step"] - metrics["step"][0])
    one_sided = np.maximum(scores, 1 - scores) >= ONE_SIDED
    # Neighbouring rows are much alike, so the unit is a longer stretch.
    stretches = np.array_split(one_sided[late], min(_STRETCHES, len(late)))
    value = float(one_sided[late].mean())
    interval = score_interval([stretch.mean() for stretch in stretches])
    detected = above(interval, THRESHOLD)
    baseline = float(one_sided[1 : late.start].mean()) if late.start > 1 else 0.0
    evidence = (
        f"One side scores {ONE_SIDED:.0%} or more for {share(value, interval)} of the second half "
        f"of the run, against {baseline:.0%} of the first; over {THRESHOLD:.0%} is a fault. The "
        f"hosts average {scores[late].mean():.0%}, where an even contest gives 50%."
    )
    if np.isfinite(flat := metrics.get("flat_rate", absent)[late].mean()):
        evidence += f" In {flat:.0%} of generations they all score the same."
    details = {"steps": metrics["step"][1:].tolist(), "host_score": scores[1:].tolist()}
    return Reading(detected, evidence, value, interval, baseline, THRESHOLD, details)
