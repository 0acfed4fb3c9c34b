"""`too-short`: the run stopped long before it could have levelled off.

Nearly any run would gain a little from more games, and that alone is no fault.
"""

import numpy as np

from sparring.diagnose.detectors.rate_too_high import killed_units
from sparring.diagnose.finding import Reading, above, both
from sparring.diagnose.replay import Replay
from sparring.wording import share

THRESHOLD = 0.7
"""The limit on a falling learning rate at the end of the run, as a share of its first value."""
STEEP = 0.7
"""Where no rate is falling: the latest champions' score against those from halfway."""
_FEW_CHAMPIONS = 5


def detect(replay: Replay) -> Reading:
    # In a direct contest the better player may always win, however little it has gained.
    _, whole, late = replay.board_game, replay.gains[0], replay.late_gain
    rates = replay.history.log.get("learning_rate", np.zeros(1))
    rates = rates[np.isfinite(rates)]
    if len(rates) > 1 and rates[0] > rates[-1] >= 0:
        left = float(rates[-1] / rates[0])
        evidence = (
            "The learning rate is planned to fall during training, and much of a player's strength "
            f"comes as it does. This run stopped with the rate at {left:.0%} of its first value; "
            f"over {THRESHOLD:.0%} is too early in that plan."
        )
        is_early = left > THRESHOLD and bool(rates[-1] < rates[-2])
        # A run of a few champions has had no time to show a gain.
        has_learned = above(whole.interval, 0.5) or len(replay.steps) <= _FEW_CHAMPIONS
        if is_early and (not has_learned or killed_units(replay)):
            has_learned = False
            evidence += " But the run is not learning, so more of it would not help."
        return Reading(both(is_early, has_learned), evidence, left, None, None, THRESHOLD)
    evidence = (
        f"The latest champions score {share(late.score, late.interval)} against those from "
        f"halfway, in {late.games:,} games. A score over {STEEP:.0%} would mean that the run "
        "was still climbing steeply when it stopped."
    )
    detected = above(late.interval, STEEP)
    return Reading(detected, evidence, late.score, late.interval, 0.5, STEEP)
