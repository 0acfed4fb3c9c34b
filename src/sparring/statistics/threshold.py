"""The level of opposition at which a player scores half, from pairs of games at several levels.

It scores half where it wins as much as it loses. A tied pair says nothing of that, whether both
games were drawn or each went to the same seat. So only the other pairs are fitted: the odds of a
won pair against a lost one fall by some unknown factor with each level. The factor need
not be the same below the player's level as above it, where a search may have little left to gain.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_SLOPES = np.geomspace(0.2, 4, 10)
"""The candidate slopes: how far the log-odds of winning fall with each level."""
_USUAL_SLOPE = 0.9
_SLOPE_SPREAD = 0.7
"""The standard deviation of the log of the slope, in a prior centred on `_USUAL_SLOPE`."""
_BELLS = -0.5 * np.square(np.log(_SLOPES / _USUAL_SLOPE) / _SLOPE_SPREAD)
_LOG_PRIOR = (_BELLS - np.logaddexp.reduce(_BELLS))[:, None]
_FLAT = 0.2
"""The prior chance that the levels make no difference, as in a game of pure luck."""
_REJECTED = 2.3
"""The fall in log-likelihood that rules a level out. The usual 1.92 covers too seldom when the
results choose the levels, and when the curve is not quite logistic."""
_STEP = 1 / 16
"""The spacing of the candidate thresholds, in levels."""
_BEYOND = 4
"""How many levels the candidates extend past the lowest and the highest that were played."""


class Threshold(NamedTuple):
    """A level and its 95% interval. Each is infinite where the games set no bound."""

    low: float
    likeliest: float
    high: float


def find_threshold(leads: Mapping[int, ArrayLike]) -> Threshold:
    """The threshold, from `leads`: for each level, the player's wins less losses in each pair.

    The interval holds the levels that a likelihood-ratio test does not reject, with the slopes
    averaged out. A player that never lost a pair has only a lower bound, and one that never won has
    only an upper bound.
    """
    levels, pairs = np.array(list(leads)), [np.asarray(each, np.float64) for each in leads.values()]
    every = np.concatenate(pairs)
    # A pair that is won twice over counts double, but is no more certain: a quasi-likelihood.
    dispersion = (every @ every + 2) / (np.abs(every).sum() + 1)
    won, lost = (np.array([np.maximum(s * each, 0).sum() for each in pairs]) for s in (1, -1))
    candidates = np.arange(levels.min() - _BEYOND, levels.max() + _BEYOND + _STEP, _STEP)
    gaps = candidates[:, None] - levels
    logits = _SLOPES[:, None, None] * gaps
    terms = (logits * won - np.logaddexp(0, logits) * (won + lost)) / dispersion
    below, above = (
        np.logaddexp.reduce((terms * side).sum(axis=2) + _LOG_PRIOR, axis=0)
        for side in (gaps > 0, gaps <= 0)
    )
    flat = math.log(0.5) * (won + lost).sum() / dispersion
    fit = np.logaddexp(math.log(1 - _FLAT) + below + above, math.log(_FLAT) + flat)
    # With one kind of result, the likelihood is the chance of so extreme a record.
    is_mixed = won.any() and lost.any()
    bar = fit.max() - _REJECTED if is_mixed else min(math.log(0.025), fit.max())
    held = candidates[fit >= bar]
    low = held[0] if won.any() and held[0] > candidates[0] else -math.inf
    high = held[-1] if lost.any() and held[-1] < candidates[-1] else math.inf
    likeliest = candidates[fit.argmax()] if is_mixed else -math.inf if lost.any() else math.inf
    return Threshold(float(low), float(likeliest), float(high))
