"""`rate-too-high`: the weights jump about, or large steps have killed the hidden units.

Noise cancels in a mean of several champions' weights (Polyak & Juditsky 1992). So if that mean
clearly beats them, smaller steps would have done so too.
"""

import numpy as np

from sparring.arena.match import join_pairs
from sparring.diagnose.detectors import collapse
from sparring.diagnose.finding import CannotTell, Reading, above
from sparring.diagnose.replay import Replay, spread
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.wording import share

THRESHOLD = 0.56
"""The score of the mean against the latest champions."""
_LEAST_CHAMPIONS, _MOST_CHAMPIONS = 3, 12
_MANY_UNITS = 8
"""In a network with fewer hidden units, most may die by chance."""


def killed_units(replay: Replay) -> Reading | None:
    (before, _), (idle, units) = (collapse.idle_units(replay, replay.steps[end]) for end in (0, -1))
    if units < _MANY_UNITS or idle - before <= collapse.THRESHOLD * units:
        return None
    evidence = (
        f"Training killed or saturated {idle - before:,} of the {units:,} hidden units, which is "
        "what updates that are too large do."
    )
    return Reading(True, evidence, details={"idle_units": idle, "units": units})


def detect(replay: Replay) -> Reading:
    _, architecture = replay.learnt_model(replay.steps[-1])
    if killed := killed_units(replay):
        return killed
    steps = [replay.steps[row] for row in spread(replay.late, _MOST_CHAMPIONS)]
    if len(steps) < _LEAST_CHAMPIONS:
        raise CannotTell(
            f"It takes {_LEAST_CHAMPIONS} champions from the second half of the run to see how "
            "the weights move.",
            "Train for longer, or keep champions more often.",
        )
    weights = sum(replay.learnt_model(step)[0].weights / np.float32(len(steps)) for step in steps)
    mean = model_player(Model(replay.game, architecture, np.asarray(weights)))
    rivals = replay.history.stretch(1)
    pairs = 9 * replay.pairs // len(rivals)
    result = join_pairs(
        [
            replay.match(
                mean,
                model_player(replay.learnt_model(step)[0]),
                pairs,
                replay.key("mean", step),
                replay.measuring,
            )
            for step in rivals
        ]
    ).result()
    evidence = (
        f"The mean of the weights of {len(steps)} champions from the second half scores "
        f"{share(result.score, result.interval)} against the latest ones, in {result.games:,} "
        f"games; over {THRESHOLD:.0%} is a fault. Taking a mean removes the noise of large "
        "updates, and helps only if there is much of it."
    )
    detected = above(result.interval, THRESHOLD)
    return Reading(detected, evidence, result.score, result.interval, 0.5, THRESHOLD)
