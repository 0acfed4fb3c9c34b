"""Intervals for strength figures."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sparring.kernel.types import Doubles, Ints

Z_95 = 1.959963984540054
Interval = tuple[float, float]
PAIR_SCORES = np.linspace(0, 1, 5)
"""The mean scores that a pair of games can have."""


def score_interval(scores: ArrayLike, evidence: float | None = None) -> Interval:
    """The 95% interval for the mean of independent `scores` in [0, 1], such as pairs of games.

    `evidence` is the effective sample size, where some scores are repeats. After Agresti & Coull
    (1998), z²/2 imagined scores of 0 and as many of 1 join them, so that a short or one-sided match
    cannot give an interval of no width.
    """
    values = np.asarray(scores, np.float64)
    count = len(values) if evidence is None else min(evidence, len(values))
    imagined = Z_95**2
    total = count + imagined
    mean = (count * values.mean() + imagined / 2) / total
    mean_square = (count * np.square(values).mean() + imagined / 2) / total
    margin = Z_95 * math.sqrt((mean_square - mean**2) / total)
    return max(0.0, float(mean - margin)), min(1.0, float(mean + margin))


def mean_interval(values: Sequence[float]) -> Interval | None:
    """Student's 95% interval for the mean of a figure over seeds; None for a single seed."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    mean, error = np.mean(values), np.std(values, ddof=1) / math.sqrt(len(values))
    margin = stdtrit(len(values) - 1, 0.975) * error
    return float(mean - margin), float(mean + margin)


def shares_interval(shares: Sequence[float], trials: int = 1) -> Interval:
    """`mean_interval` for a share, such as a score, that each seed measured in `trials` trials.

    Seeds that all agree show no spread, but the sampling error of their trials remains.
    """
    if len(shares) > 1 and min(shares) == max(shares):
        return rate_interval(trials * float(np.sum(shares)), trials * len(shares))
    low, high = mean_interval(shares) or (0.0, 1.0)
    return max(low, 0.0), min(high, 1.0)


def rate_interval(successes: float, trials: int) -> Interval:
    """Clopper & Pearson's 95% interval, which is valid even for rates near 0."""
    from scipy.special import betaincinv

    failures = trials - successes
    low = betaincinv(successes, failures + 1, 0.025) if successes else 0
    high = betaincinv(successes + 1, failures, 0.975) if failures else 1
    return float(low), float(high)


def pooled_share(values: Doubles, weights: Doubles, games: Ints) -> tuple[float, Interval]:
    """A weighted mean, and a 95% interval clustered by game, since a game's positions are alike."""
    mean = float(np.average(values, weights=weights))
    _, game = np.unique(games, return_inverse=True)
    residuals = np.bincount(game, weights * (values - mean)) / weights.sum()
    # Positions that all agree still leave doubt: at least what one dissenting game would cause.
    weightiest = np.bincount(game, weights).max() / weights.sum()
    margin = Z_95 * max(math.hypot(*residuals), weightiest)
    low, value, high = np.clip([mean - margin, mean, mean + margin], 0, 1).tolist()
    return value, (low, high)


def difference_interval(a: float, around_a: Interval, b: float, around_b: Interval) -> Interval:
    """For a − b, from the intervals of two independent estimates (Newcombe 1998, method 10)."""
    below = math.hypot(a - around_a[0], around_b[1] - b)
    above = math.hypot(around_a[1] - a, b - around_b[0])
    return a - b - below, a - b + above
