"""Which differences between two players are significant, here and in the paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.statistics.intervals import Interval
from sparring.statistics.significance import fisher, holm, welch
from sparring.studies.recipes.othello_linearity.entrants import COMPARISONS, ENTRANTS, PAPER_GAMES

LEVEL = 0.05


@dataclass(frozen=True)
class ModelComparison:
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


def _paper_p(wins: int, other_wins: int) -> float:
    return fisher((wins, PAPER_GAMES), (other_wins, PAPER_GAMES))


def compare(win_rates: Mapping[str, Sequence[float]]) -> list[ModelComparison]:
    """Each of `COMPARISONS`, from every entrant's share of wins for each seed."""
    wins = {each.key: each.published.wins for each in ENTRANTS if each.published}
    intervals, p_values = zip(
        *(welch(win_rates[a], win_rates[b]) for a, b in COMPARISONS), strict=True
    )
    return [
        ModelComparison(
            model=a,
            against=b,
            difference=float(np.mean(win_rates[a]) - np.mean(win_rates[b])),
            interval=interval,
            p=p,
            paper_difference=(wins[a] - wins[b]) / PAPER_GAMES if {a, b} <= wins.keys() else None,
            paper_p=_paper_p(wins[a], wins[b]) if {a, b} <= wins.keys() else None,
        )
        for (a, b), interval, p in zip(COMPARISONS, intervals, holm(p_values).tolist(), strict=True)
    ]
