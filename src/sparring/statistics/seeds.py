"""Intervals and comparisons across seeds, each of which played a match."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from sparring.statistics.intervals import Z_95, Interval

RESAMPLES = 2000


class Scored(Protocol):
    """A match's score and its 95% interval."""

    @property
    def score(self) -> float: ...

    @property
    def interval(self) -> Interval: ...


def bootstrap_interval(values: ArrayLike, generator: np.random.Generator) -> Interval:
    """The 95% percentile interval for the mean of two or more values, widened for their number.

    Resampling three seeds gives an interval that holds the truth three times in four. The widening
    puts back what it lacks: Bessel's factor, and Student's t in place of z.
    """
    sample = np.asarray(values, np.float64)
    count, mean = len(sample), sample.mean()
    means = generator.choice(sample, (RESAMPLES, count)).mean(axis=1)
    widening = math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975) / Z_95
    low, high = mean + widening * (np.quantile(means, [0.025, 0.975]) - mean)
    return float(low), float(high)


def _games_error(matches: Sequence[Scored]) -> float:
    """The standard error of the matches' mean score that their games alone cause."""
    margins = [(match.interval[1] - match.interval[0]) / 2 for match in matches]
    return math.hypot(*margins) / len(matches) / Z_95


def strength_interval(matches: Sequence[Scored], generator: np.random.Generator) -> Interval | None:
    """The 95% interval of a setting's mean score, from one match per seed; None for one seed."""
    if len(matches) < 2:
        return None
    scores = [match.score for match in matches]
    low, high = bootstrap_interval(scores, generator)
    # Seeds that happen to agree are still no surer than their games.
    mean, margin = float(np.mean(scores)), Z_95 * _games_error(matches)
    return max(0.0, min(low, mean - margin)), min(1.0, max(high, mean + margin))


def paired_test(a: Sequence[Scored], b: Sequence[Scored]) -> tuple[float, float]:
    """A's mean lead in score, and the two-sided p of Student's test, pairing matches by seed."""
    leads = np.array([first.score - second.score for first, second in zip(a, b, strict=True)])
    seeds_error = leads.std(ddof=1) / math.sqrt(len(leads))
    error = max(seeds_error, math.hypot(_games_error(a), _games_error(b)))
    return float(leads.mean()), float(2 * stdtr(len(leads) - 1, -abs(leads.mean()) / error))
