"""Tests of whether two results differ. SciPy loads slowly, so each imports it when called."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sparring.kernel.types import Doubles
from sparring.statistics.intervals import Interval


def welch(first: Sequence[float], second: Sequence[float]) -> tuple[Interval, float]:
    """The 95% interval for the difference of two mean shares, and its two-sided p-value."""
    from scipy.stats import ttest_ind

    if np.var(first) + np.var(second) < 1e-20:  # seeds that agree exactly do not show the noise
        return (-1.0, 1.0), 1.0
    with warnings.catch_warnings(action="ignore"):  # SciPy warns if one side's seeds agree
        test = ttest_ind(first, second, equal_var=False)
    low, high = np.clip(test.confidence_interval(), -1, 1)
    return (float(low), float(high)), float(test.pvalue)


def fisher(first: tuple[int, int], second: tuple[int, int]) -> float:
    """The two-sided p of Fisher's exact test, for two counts of (successes, trials)."""
    from scipy.stats import fisher_exact

    return float(fisher_exact([(hits, trials - hits) for hits, trials in (first, second)]).pvalue)


def holm(p_values: ArrayLike) -> Doubles:
    """Holm's (1979) adjusted p-values, which bound the chance of any false discovery."""
    raw = np.asarray(p_values, np.float64)
    order, adjusted = np.argsort(raw), np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)
