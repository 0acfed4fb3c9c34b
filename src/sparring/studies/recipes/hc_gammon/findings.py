"""Sets the HC-Gammon study's measurements beside the paper's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.report.document import Report, Section, Table, percent
from sparring.statistics.intervals import Interval, mean_interval, shares_interval
from sparring.studies.recipes.hc_gammon import figures
from sparring.studies.recipes.hc_gammon.experiment import Plan, Trial
from sparring.studies.recipes.hc_gammon.figures import Trials
from sparring.studies.reproduce import Findings

_UNTRAINED = 0.1
"""Random moves score far less than this against PUBEVAL."""
_WIDE = 0.2
"""An interval wider than this would hold almost any published figure."""


@dataclass(frozen=True)
class _Row:
    measure: str
    schedule: str
    generations: int
    games: int
    """The number of games behind each seed's figure."""
    by_seed: list[float]
    paper: float | None = None
    games_a_trial: int = 1

    @property
    def mean(self) -> float:
        return float(np.mean(self.by_seed))

    @property
    def interval(self) -> Interval:
        return shares_interval(self.by_seed, self.games // self.games_a_trial)

    @property
    def ours(self) -> str:
        return percent(self.mean, self.interval)


def _rows(plan: Plan, trials: Trials) -> Iterator[_Row]:
    paper = {"fixed": dict([figures.PAPER_ANNEALED]), "none": dict([figures.PAPER_UNANNEALED])}
    for schedule, seeds in trials.items():
        for step in seeds[0].against_pubeval:
            scores = [trial.against_pubeval[step] for trial in seeds]
            published = paper.get(schedule, {}).get(step)
            yield _Row("wins against PUBEVAL", schedule, step, plan.rating_games, scores, published)
    for schedule in ("adaptive", "fixed"):
        ancestries = [trial.ancestry for trial in trials[schedule] if trial.ancestry]
        for landmark in list(ancestries[0].results)[:-1]:
            scores = [ancestry.results[landmark][-1].score for ancestry in ancestries]
            measure = f"wins against its champion at {landmark:,}"
            yield _Row(measure, schedule, plan.generations, plan.landmark_games, scores)
    for kind in ("nearby", "at large"):
        for step in (plan.challenged_steps[0], plan.challenged_steps[-1]):
            rates = [trial.challengers[step][kind].success_rate for trial in trials["none"]]
            measure = f"success of challengers {kind}"
            yield _Row(measure, "none", step, 4 * plan.challengers, rates, games_a_trial=4)


def _change(before: Sequence[float], after: Sequence[float]) -> str:
    """The change from `before` to `after`, paired by seed, in words and percentage points."""
    differences = np.subtract(after, before)
    low, high = mean_interval(differences.tolist()) or (-1.0, 1.0)
    verdict = "rises" if low > 0 else "falls" if high < 0 else "shows no significant change"
    change = f"{100 * differences.mean():+.1f} points, {100 * low:+.1f} to {100 * high:+.1f}"
    return f"{verdict} ({change})"


def _drift(plan: Plan, unannealed: list[Trial]) -> str:
    first, last = plan.unannealed_steps[0], plan.unannealed_steps[-1]
    scores = ([trial.against_pubeval[step] for trial in unannealed] for step in (first, last))
    return (
        "The paper's run reached about 33% by generation 20,000 and then faltered. Here, from "
        f"generation {first:,} to {last:,}, the score against PUBEVAL {_change(*scores)}."
    )


def _explanation(plan: Plan, unannealed: list[Trial]) -> str:
    first, last = plan.challenged_steps[0], plan.challenged_steps[-1]

    def trend(kind: str, measure: str) -> str:
        before, after = (
            [getattr(trial.challengers[step][kind], measure) for trial in unannealed]
            for step in (first, last)
        )
        return _change(before, after)

    return (
        "The paper explains that a better champion is harder to beat from weight space at large, "
        "but easier from nearby, where a challenger makes mostly the same moves. Here, from the "
        f"champion at {first:,} to the one at {last:,}, the success of nearby challengers "
        f"{trend('nearby', 'success_rate')}, and the share of their moves that match the "
        f"champion's {trend('nearby', 'same_move_rate')}. The success of challengers at large "
        f"{trend('at large', 'success_rate')}."
    )


def _beside_the_paper(generations: int, fixed: Interval) -> str:
    """The paper's figure is for its fixed schedule, so only that interval bears on it."""
    (length, paper), (low, high) = figures.PAPER_ANNEALED, fixed
    if generations < length:
        return f"The paper reports {paper:.0%} from a longer run, of {length:,} generations."
    if not low <= paper <= high:
        return (
            f"The paper reports {paper:.0%} for that; we get {'less' if high < paper else 'more'}."
        )
    verdict = "our seeds differ too much to confirm it" if high - low > _WIDE else "we agree"
    return f"The paper reports {paper:.0%} for that, which is within our interval; {verdict}."


def describe(plan: Plan, trials: Trials) -> Findings:
    rows = list(_rows(plan, trials))
    summary = Table(
        ("measure", "annealing", "generation", "paper", "ours", "games", "each seed (%)"),
        [
            (
                row.measure,
                row.schedule,
                f"{row.generations:,}",
                "–" if row.paper is None else f"{row.paper:.0%}",
                row.ours,
                f"{row.games:,}",
                " ".join(f"{100 * value:.0f}" for value in row.by_seed),
            )
            for row in rows
        ],
        f"Ours is the mean over {plan.seeds} training seeds, with Student's 95% interval. "
        "Games are for each seed, on dice that training never used. The paper's figures are from "
        "single runs. A challenger is a rival to the champion: a slightly changed copy (nearby), "
        "or random weights (at large). Annealing asks it for more wins as the run goes on: at "
        "the paper's fixed generations, or whenever many succeed (adaptive).",
    )
    adaptive, fixed = rows[:2]
    answer = "Yes." if adaptive.interval[0] > _UNTRAINED else "These runs do not show that."
    conclusion = (
        f"Can a backgammon player evolve just by playing changed copies of itself? {answer} After "
        f"{plan.generations:,} generations of such hill-climbing, ours wins {adaptive.ours} "
        "against PUBEVAL, Gerald Tesauro's public program of moderate strength, over "
        f"{plan.seeds} seeds of {plan.rating_games:,} games each. A copy must beat the player to "
        "change it, and we ask for more wins as the run improves. Blair & Pollack do so on a fixed "
        f"schedule, with which ours wins {fixed.ours}. "
        f"{_beside_the_paper(plan.generations, fixed.interval)}"
    )
    terms = (
        "In each generation the champion, a small neural network, plays a challenger: a copy with "
        "slightly changed weights. If the challenger wins enough games, the champion moves a "
        "little towards it. Annealing asks for more wins as the run goes on. Brackets hold 95% "
        "intervals."
    )
    sections = [
        Section("The paper's figures beside ours", [terms, summary]),
        Section(
            "Without annealing", [_drift(plan, trials["none"]), figures.without_annealing(trials)]
        ),
        Section(
            "With annealing",
            [
                "The fixed schedule asks for 5 wins of 6 after generation 10,000, and 7 of 8 after "
                "70,000. The adaptive one adds a pair of games whenever over 15% of 1,000 "
                "challengers succeed.",
                figures.with_annealing(trials),
                figures.against_landmarks(plan, trials),
            ],
        ),
        Section(
            "Do more challengers succeed as the champion improves?",
            [
                figures.success_rate(trials),
                _explanation(plan, trials["none"]),
                figures.challengers(plan, trials),
            ],
        ),
    ]
    table = [{**vars(row), "mean": row.mean, "interval": row.interval} for row in rows]
    return Findings(
        Report("HC-Gammon: evolving a backgammon player", conclusion, sections), table, summary
    )
