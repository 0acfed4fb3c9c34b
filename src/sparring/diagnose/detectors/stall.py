"""`stall`: the gate is so strict that almost no challenger passes, and strength is flat."""

import numpy as np

from sparring.diagnose.finding import DoesNotApply, Reading, below, both
from sparring.diagnose.history import late_rows
from sparring.diagnose.replay import Replay
from sparring.diagnose.trend import FLAT
from sparring.statistics.intervals import rate_interval
from sparring.wording import share

THRESHOLD = 0.01
"""The share of challengers that pass."""
_STRETCHES = 40


def detect(replay: Replay) -> Reading:
    metrics = replay.history.log
    rates = metrics.get("success_rate", np.full(2, np.nan))[1:]
    if not (len(rates) and np.all((rates >= 0) & (rates <= 1))):
        raise DoesNotApply("the run logs no gate that challengers must pass")
    late = late_rows(metrics["step"] - metrics["step"][0])
    tried = np.diff(metrics["step"])
    passed = rates * tried
    successes, challengers = (round(column[late.start - 1 :].sum()) for column in (passed, tried))
    value, interval = successes / challengers, rate_interval(successes, challengers)
    baseline = float(passed[: late.start - 1].sum() / max(1, tried[: late.start - 1].sum()))

    _, progress = replay.gains
    # A champion that no challenger has moved is exactly as strong as it was.
    is_flat = successes == 0 or below(progress.interval, FLAT)
    evidence = (
        f"In the second half of the run, {successes:,} of {challengers:,} challengers pass, or "
        f"{value:.2%} ({100 * interval[0]:.2f}–{100 * interval[1]:.2f}), against {baseline:.2%} in "
        f"the first; under {THRESHOLD:.0%} is a fault. The latest champions score "
        f"{share(progress.score, progress.interval)} against those from halfway in "
        f"{progress.games:,} games, and under {FLAT:.0%} counts as flat.{replay.measuring_note}"
    )
    stretches = np.array_split(np.arange(len(rates)), min(_STRETCHES, len(rates)))
    details = {
        "steps": [int(metrics["step"][rows[-1] + 1]) for rows in stretches],
        "passed": [float(passed[rows].sum() / tried[rows].sum()) for rows in stretches],
        "progress": progress.score,
        "progress_interval": progress.interval,
    }
    detected = both(below(interval, THRESHOLD), is_flat)
    return Reading(detected, evidence, value, interval, baseline, THRESHOLD, details)
