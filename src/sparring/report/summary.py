"""A run in one sentence, without the cost of importing Matplotlib."""

import numpy as np

from sparring.report.document import percent
from sparring.runs.folder import Run
from sparring.wording import counted


def describe_strength(run: Run, subject: str | None = None) -> str:
    """A sentence on the last champion that met the benchmark, which `subject` may name."""
    metrics = run.metrics
    row = np.flatnonzero(~np.isnan(metrics["score"]))[-1]
    score = percent(metrics["score"][row], (metrics["score_low"][row], metrics["score_high"][row]))
    subject = subject or f"The champion at step {metrics['step'][row]:,.0f}"
    plies = run.settings.get("rate_plies")
    opened = f", each opened with {counted(plies, 'random move')}" if plies else ""
    return (
        f"{subject} scores {score} against {run.settings['benchmark']} in "
        f"{metrics['score_games'][row]:,.0f} games{opened}."
    )
