"""Which differences between two players are significant, here and in the paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from sparring.arena.statistics import Interval
from sparring.studies.recipes.othello_linearity.entrants import COMPARISONS, ENTRANTS, PAPER_GAMES

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    """Differences are in the share of games won, `model`'s less `against`'s."""

    model: str
    against: str
    difference: float
    interval: Interval
    p: float
    """Welch's test over the seeds, with Holm's correction for all the comparisons."""
    paper_difference: float | None
    paper_p: float | None
    """Fisher's exact test on its counts, uncorrected."""

    @property
    def verdict(self) -> str:
        if self.p >= LEVEL:
            return "not significantly different from"
        return "stronger than" if self.difference > 0 else "weaker than"


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjusted p-values, which bound the chance of even one false finding."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(adjusted.tolist())


def welch(first: Sequence[float], second: Sequence[float]) -> tuple[Interval, float]:
    """The 95% interval for the difference of the means, and its two-sided p-value."""
    errors = np.array([np.var(each, ddof=1) / len(each) for each in (first, second)])
    if errors.sum() < 1e-20:  # seeds that agree exactly give no measure of the noise
        return (-1.0, 1.0), 1.0
    freedom = errors.sum() ** 2 / np.sum(errors**2 / [len(first) - 1, len(second) - 1])
    difference, error = np.mean(first) - np.mean(second), np.sqrt(errors.sum())
    low, high = np.clip(stats.t.interval(1 - LEVEL, freedom, difference, error), -1, 1)
    return (float(low), float(high)), float(2 * stats.t.sf(abs(difference) / error, freedom))


def fisher(wins: int, other_wins: int) -> float:
    counts = [[each, PAPER_GAMES - each] for each in (wins, other_wins)]
    return float(stats.fisher_exact(counts).pvalue)


def compare(win_rates: Mapping[str, Sequence[float]]) -> list[Comparison]:
    """Each of `COMPARISONS`, from every entrant's share of wins for each seed."""
    wins = {each.key: each.published.wins for each in ENTRANTS if each.published}
    intervals, p_values = zip(
        *(welch(win_rates[a], win_rates[b]) for a, b in COMPARISONS), strict=True
    )
    return [
        Comparison(
            model=a,
            against=b,
            difference=float(np.mean(win_rates[a]) - np.mean(win_rates[b])),
            interval=interval,
            p=p,
            paper_difference=(wins[a] - wins[b]) / PAPER_GAMES if {a, b} <= wins.keys() else None,
            paper_p=fisher(wins[a], wins[b]) if {a, b} <= wins.keys() else None,
        )
        for (a, b), interval, p in zip(COMPARISONS, intervals, holm(p_values), strict=True)
    ]
