"""The confusion table of causes, and the effect of the remedies."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sparring.diagnose.detectors import CAUSES_FIRST
from sparring.report.document import Report, Section, Table, percent
from sparring.statistics.intervals import rate_interval
from sparring.studies.recipes.diagnosis.cases import HEALTHY, UNSEEN
from sparring.studies.recipes.diagnosis.experiment import CLEARLY_WEAKER, GAMES, Outcome, Plan
from sparring.studies.reproduce import Findings
from sparring.wording import share

_NONE, _MILD = "none", "a fault, but not clearly weaker"
_IMPROVABLE = "no fault built in, but a remedy improves it"


def _rate(hits: Sequence[bool]) -> str:
    if not hits:
        return "0 of 0"
    count, total = sum(hits), len(hits)
    return f"{count} of {total}, or {share(count / total, rate_interval(count, total))}"


def _group(outcome: Outcome) -> str:
    if outcome.improvements:
        return _IMPROVABLE
    return outcome.case.fault if outcome.is_weaker or outcome.case.fault == HEALTHY else _MILD


def _confusion(outcomes: Sequence[Outcome]) -> Table:
    counts = Counter((_group(outcome), outcome.cause or _NONE) for outcome in outcomes)
    order = (*CAUSES_FIRST, _NONE, _MILD, _IMPROVABLE, HEALTHY)
    built, named = (sorted(set(each), key=order.index) for each in zip(*counts, strict=True))
    return Table(
        ("The run has", *named),
        [(row, *(str(counts[row, column] or "") for column in named)) for row in built],
        "Each column counts the runs for which the diagnosis names that cause first.",
    )


def _tallies(outcomes: Sequence[Outcome]) -> list[str]:
    weaker = [outcome for outcome in outcomes if outcome.is_weaker]
    cures = [outcome.cure for outcome in weaker if outcome.is_tried]
    return [
        _rate([outcome.cause == outcome.case.fault for outcome in weaker]),
        _rate([bool(outcome.found) for outcome in outcomes if outcome.is_healthy]),
        _rate([cure is not None and cure.score > 0.5 for cure in cures]),
        _rate([cure is not None and cure.interval[0] > 0.5 for cure in cures]),
        _rate([cure is not None and cure.interval[1] < 0.5 for cure in cures]),
    ]


def _by_group(outcomes: Sequence[Outcome], plan: Plan) -> Table:
    groups = {
        f"{game}{' (unseen)' * (game in UNSEEN)}": [o for o in outcomes if o.family.game == game]
        for game in plan.games
    }
    for learner in dict.fromkeys(outcome.family.learner for outcome in outcomes):
        groups[learner] = [outcome for outcome in outcomes if outcome.family.learner == learner]
    return Table(
        (
            "Runs",
            "Right cause",
            "False alarms",
            "Remedy wins",
            "Significantly",
            "Significantly loses",
        ),
        [(name, *_tallies(own)) for name, own in groups.items()],
        "An unseen game played no part in setting the limits of the findings.",
    )


def _row(outcome: Outcome) -> dict[str, Any]:
    return {
        "game": outcome.family.game,
        "learner": outcome.family.learner,
        "fault": outcome.case.fault,
        "size": outcome.case.size,
        "against_twin": outcome.against_twin and outcome.against_twin.score,
        "clearly_weaker": outcome.is_weaker,
        "improved_by": outcome.improvements,
        "cause": outcome.cause,
        "found": outcome.found,
        "remedy": outcome.remedy,
        "remedy_score": outcome.cure and outcome.cure.score,
        "remedy_interval": outcome.cure and outcome.cure.interval,
    }


def _runs(outcomes: Sequence[Outcome]) -> Table:
    return Table(
        ("Game", "Learner", "Fault", "Against its twin", "Cause named", "Remedy", "Its score"),
        [
            (
                outcome.family.game,
                outcome.family.learner,
                outcome.case.size or HEALTHY,
                percent(outcome.against_twin.score) if outcome.against_twin else "",
                outcome.cause or _NONE,
                outcome.remedy or "",
                percent(outcome.cure.score) if outcome.cure else "",
            )
            for outcome in outcomes
        ],
    )


def summarise(plan: Plan, outcomes: Sequence[Outcome]) -> Findings:
    right, alarms, wins, better, worse = _tallies(outcomes)
    conclusion = (
        "Among runs that a fault made clearly weaker, the diagnosis names the right cause in "
        f"{right}. Among healthy runs it finds a fault in {alarms}. The remedy that --try picks "
        f"beats the unchanged run in {wins}, significantly in {better}, and is significantly worse "
        f"in {worse}."
    )
    budget = f"{plan.try_seconds:g} CPU seconds" if plan.try_seconds else "its default time"
    method = (
        f"There are {len(outcomes)} runs. Each usual one has twins with the same seed and one "
        f"fault of a random size. A twin is clearly weaker if its 95% interval against the usual "
        f"run, in {GAMES:,} games, is under {CLEARLY_WEAKER:.0%}. The usual run is healthy unless "
        "another rate, a larger model or more exploration is as clearly better at equal CPU time. "
        f"For the first twin of each, if it is clearly weaker, --try gives each branch {budget}. "
        f"Its winner is then trained again with another seed, and plays {GAMES:,} fresh games "
        "against the run that went on unchanged for as long."
    )
    summary = _confusion(outcomes)
    sections = [
        Section("Faults and the causes named", [method, summary]),
        Section("By game and learner", [_by_group(outcomes, plan)]),
        Section("The runs", [_runs(outcomes)]),
    ]
    report = Report("How often a diagnosis names an ordinary fault", conclusion, sections)
    return Findings(report, [_row(outcome) for outcome in outcomes], summary)
