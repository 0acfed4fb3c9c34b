"""The level of opposition at which a player scores half, from games at several levels."""

import numpy as np
from numpy.typing import ArrayLike

from sparring.kernel.types import Doubles

_SLOPES = np.geomspace(0.1, 2.5, 25)
_USUAL_SLOPE, _SLOPE_SPREAD = 0.6, 0.6
"""The log-odds lost for each level: the middle of its prior, and the deviation of its logarithm."""


def threshold_quantiles(
    levels: ArrayLike, games: ArrayLike, scores: ArrayLike, span: tuple[float, float]
) -> Doubles:
    """The 2.5%, 50% and 97.5% points of that level, which is taken to lie within `span`.

    The mean `scores` at the `levels` are fitted by a falling logistic curve, whose slope is unknown
    too. The posterior is worked out on a grid. A draw counts as half a win and half a loss.
    """
    candidates = np.linspace(*span, 561)
    logits = _SLOPES[:, None, None] * (candidates[:, None] - np.asarray(levels, np.float64))
    won = np.multiply(games, scores)
    likelihood = -(won * np.logaddexp(0, -logits) + (games - won) * np.logaddexp(0, logits))
    prior = -0.5 * np.square(np.log(_SLOPES / _USUAL_SLOPE) / _SLOPE_SPREAD)
    posterior = likelihood.sum(axis=2) + prior[:, None]
    mass = np.exp(posterior - posterior.max()).sum(axis=0)
    below = (np.cumsum(mass) - mass / 2) / mass.sum()
    return np.array(np.interp([0.025, 0.5, 0.975], below, candidates))
