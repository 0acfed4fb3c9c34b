"""Turns a stage's time into steps. It plans one stretch, or leg, at the pace of the one before."""

import math
from typing import Any

from sparring.learn.learner import Learner
from sparring.learn.self_play.schedule import extended
from sparring.runs.stages import Stage

_LONGEST_LEG, _SHORTEST_LEG = 1 / 7, 0.03
"""Both are shares of the stage's time."""
_GROWTH = 10
"""A leg has at most this multiple of the steps already made, since the first games tell little."""
RATINGS, _MOST_CHAMPIONS, _CHAMPION_BYTES = 10, 40, 100_000_000


def _log_settings(learner: Learner, steps: float) -> dict[str, int]:
    """How often to sample and rate in about `steps` steps. Rounded, so that it seldom changes."""
    size = 4 * learner.task.architecture.n_weights
    champions, batch = (
        max(RATINGS, min(_MOST_CHAMPIONS, _CHAMPION_BYTES // size)),
        learner.steps_at_once(),
    )
    every = batch * max(1, int(float(f"{steps / champions / batch:.1g}")))
    return {"sample_every": every, "rate_every": every * (champions // RATINGS)}


def with_next_leg(stage: Stage, learner: Learner, spent: float, pace: float) -> Stage:
    """`spent` seconds of the stage are over, and the last leg made `pace` steps a second."""
    batch, done, whole = learner.steps_at_once(), stage.ends - stage.begins, stage.seconds
    left = max(whole - spent, _SHORTEST_LEG * whole)
    seconds = left if left < 2 * _SHORTEST_LEG * whole else min(0.7 * left, _LONGEST_LEG * whole)
    steps = batch * max(1, math.ceil(min(pace * seconds, _GROWTH * done) / batch))
    is_last = done > 0 and steps >= pace * left
    share = 1.0 if is_last else min(1.0, (spent + steps / pace) / whole) if done and whole else 0.0
    own_end, settings = stage.ends + steps - stage.first_step, dict[str, Any](stage.settings)
    for name, (first, last) in stage.falling.items():
        value = float(f"{first + share * (last - first):.3g}")
        settings[name] = extended(settings.get(name), own_end, value)
    if done and "sample_every" in settings:
        settings |= _log_settings(learner, done + pace * left)
    changes = {"ends": stage.ends + steps, "is_planned": is_last, "settings": settings}
    return stage.model_copy(update=changes)
