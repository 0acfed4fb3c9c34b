"""`rate-too-low`: the values creep along in one direction, where a fair rate would get there.

At a fair rate, each game pushes the values a little at random, so one change tends to undo the
last. At a low one that noise is missing, and each change carries on from the last.
"""

import numpy as np

from sparring.diagnose.finding import CannotTell, Reading, above
from sparring.diagnose.replay import Replay, spread
from sparring.kernel.types import Doubles
from sparring.statistics.intervals import mean_interval

THRESHOLD = 0.15
"""The correlation between one change in the values and the next. Pure noise gives −0.5."""
_STRETCHES, _MOST_CHANGES, _LEAST_CHANGES, _PARTS = 25, 9, 3, 10


def _preferences(replay: Replay, step: int) -> Doubles:
    """Each move's value less the mean of its rivals, since only that decides a choice."""
    sizes = [len(choice.children) for choice in replay.choices]
    children = np.concatenate([choice.children for choice in replay.choices])
    values = replay.learnt_model(step)[0].predict(children).astype(np.float64)
    means = np.add.reduceat(values, np.cumsum([0, *sizes[:-1]])) / sizes
    preferences: Doubles = values - np.repeat(means, sizes)
    return preferences


def _persistence(path: Doubles) -> float:
    changes = np.diff(path, axis=0)
    changes /= np.maximum(np.linalg.norm(changes, axis=1, keepdims=True), np.finfo(float).tiny)
    return float((changes[1:] * changes[:-1]).sum(axis=1).mean())


def detect(replay: Replay) -> Reading:
    first, _ = replay.learnt_model(replay.steps[0])
    if np.array_equal(first.weights, replay.learnt_model(replay.steps[-1])[0].weights):
        return Reading(True, "The latest champion has the very weights of the first.")
    # Early on, since a rate that falls is meant to be low at the end.
    trained = replay.history.trained
    steps = [trained[row] for row in spread(range(len(trained)), _STRETCHES)][: _MOST_CHANGES + 1]
    if len(steps) <= _LEAST_CHANGES:
        raise CannotTell(
            f"It takes {_LEAST_CHANGES + 1} trained champions to see how the values move.",
            "Train for longer, or keep champions more often.",
        )
    path = np.array([_preferences(replay, step) for step in steps])
    if not path[-1].any():
        return Reading(False, "The values of moves do not creep: they have all become the same.")
    parts = [_persistence(part) for part in np.array_split(path, _PARTS, axis=1)]
    value, (low, high) = float(np.mean(parts)), mean_interval(parts) or (-1.0, 1.0)
    evidence = (
        f"Among {len(steps)} early champions, one change in the values of moves has a correlation "
        f"of {value:.2f} ({low:.2f} to {high:.2f}) with the next; over {THRESHOLD:g} is a fault. "
        "Near 1, the values creep in one direction. At a fair rate they soon arrive and then "
        "wander, which gives about -0.4."
    )
    return Reading(above((low, high), THRESHOLD), evidence, value, (low, high), -0.5, THRESHOLD)
