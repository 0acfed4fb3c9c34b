"""A run in one sentence, without the cost of importing Matplotlib."""

import numpy as np

from sparring.report.document import percent
from sparring.runs.folder import Run


def describe_strength(run: Run) -> str:
    """A sentence on the last champion that met the benchmark."""
    metrics = run.metrics
    row = np.flatnonzero(~np.isnan(metrics["score"]))[-1]
    score = percent(metrics["score"][row], (metrics["score_low"][row], metrics["score_high"][row]))
    return (
        f"The champion at step {metrics['step'][row]:,.0f} scores {score} against "
        f"{run.settings['benchmark']} in {metrics['score_games'][row]:,.0f} games."
    )
