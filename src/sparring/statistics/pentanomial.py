"""The likelihood of an Elo difference, from pairs of games counted by their five scores."""

import numpy as np
from numpy.typing import ArrayLike

from sparring.kernel.types import Doubles
from sparring.statistics.intervals import PAIR_SCORES


def _misfit(counts: Doubles, elo: float) -> Doubles:
    """The log-likelihood that `counts` lose when their mean must be the score that `elo` implies.

    The best such distribution divides each frequency by 1 + λ(score − mean), where λ maximises the
    loss, which is concave. At an end of λ's range, a score that was never seen takes up the slack.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    excess = np.where(counts > 0, PAIR_SCORES - mean, 0)
    low, high = (np.full((*counts.shape[:-1], 1), end) for end in (-1 / (1 - mean), 1 / mean))
    for _ in range(44):
        middle = (low + high) / 2
        rising = (counts * excess / (1 + middle * excess)).sum(axis=-1, keepdims=True) > 0
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    loss: Doubles = (counts * np.log1p((low + high) / 2 * excess)).sum(axis=-1)
    return loss


def log_likelihood_ratio(pentanomial: ArrayLike, elo0: float, elo1: float) -> Doubles:
    """The ratio of H1 (a lead of `elo1`) to H0 (a lead of `elo0`), for counts of shape (..., 5)."""
    counts = np.asarray(pentanomial, np.float64)
    return _misfit(counts, elo0) - _misfit(counts, elo1)
