"""`collapse`: the model gives every move the same value, or most of its units no longer work."""

import numpy as np

from sparring.diagnose.finding import DoesNotApply, Reading, above
from sparring.diagnose.replay import Replay
from sparring.models.architecture import Evaluator
from sparring.players.chances import one_ply
from sparring.statistics.intervals import rate_interval
from sparring.wording import share

THRESHOLD = 0.5
"""The limit on the share of positions in which all moves tie, or of idle hidden units."""
_ROUNDING = 1e-6


def idle_units(replay: Replay, step: int) -> tuple[int, int]:
    """The dead or saturated hidden units of a champion, and all its hidden units."""
    model = replay.history.model and replay.history.model(step)
    if not model or not isinstance(model.architecture, Evaluator):
        return 0, 0
    positions = np.concatenate([choice.children[:8] for choice in replay.choices])
    idle = model.architecture.idle_units(model.weights, positions)
    return int(idle.sum()), len(idle)


def detect(replay: Replay) -> Reading:
    _, player = replay.board_game, one_ply(replay.latest)
    if player is None:
        raise DoesNotApply("the players pick moves, and do not show their values")
    values = [player.values(*choice) for choice in replay.choices]
    ties = sum(bool(np.ptp(each) <= _ROUNDING * np.abs(each).max()) for each in values)
    value, interval = ties / len(values), rate_interval(ties, len(values))
    evidence = (
        f"In {share(value, interval)} of {len(values):,} sampled positions, the latest champion "
        "gives every move the same value."
    )
    idle, units = idle_units(replay, replay.steps[-1])
    details = {"ties": value, "idle_units": idle, "units": units}
    if units:
        evidence += (
            f" {idle:,} of its {units:,} hidden units are dead or saturated: their output no "
            "longer depends on the position."
        )
        if idle / units > value:
            value, interval = idle / units, (idle / units, idle / units)
    evidence += f" Over {THRESHOLD:.0%} is a fault."
    detected = (
        bool(above(interval, THRESHOLD))
        if interval[0] == interval[1]
        else above(interval, THRESHOLD)
    )
    return Reading(detected, evidence, value, interval, 0.0, THRESHOLD, details)
