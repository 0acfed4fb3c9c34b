"""The detectors' hits and false alarms, and the effect of their advice."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sparring.diagnose.advice import typed
from sparring.diagnose.detectors import SELF_PLAY
from sparring.diagnose.diagnosis import Finding
from sparring.diagnose.finding import points
from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import COLOURS, GREY, new_figure
from sparring.statistics.intervals import mean_interval, score_interval, shares_interval
from sparring.studies.recipes.detectors.cases import HEALTHY, FaultCase, Plan
from sparring.studies.recipes.detectors.experiment import Trial
from sparring.studies.reproduce import Findings
from sparring.wording import share

Row = dict[str, Any]
POOLED = "pooled"


def _judged(trials: Iterable[Trial], built: str, name: str) -> list[Finding]:
    """Finding `name` of each run built as `built`. If it cannot apply, only faulty runs count."""
    findings = (trial.findings[name] for trial in trials if trial.case.built == built)
    return [finding for finding in findings if finding.applies or built == name]


def _count(findings: Sequence[Finding]) -> dict[str, int]:
    verdicts = [finding.detected for finding in findings]
    counts = {"yes": True, "cannot_tell": None, "no": False}
    return {"runs": len(verdicts)} | {name: verdicts.count(v) for name, v in counts.items()}


def accuracy(trials: Sequence[Trial]) -> list[Row]:
    """A row for each finding, and one for all."""
    groups = {n: (_judged(trials, n, n), _judged(trials, HEALTHY, n)) for n in SELF_PLAY}
    faulty, healthy = zip(*groups.values(), strict=True)
    groups[POOLED] = [f for one in faulty for f in one], [f for one in healthy for f in one]
    return [
        {"finding": name, "faulty": _count(faulty), "healthy": _count(healthy)}
        for name, (faulty, healthy) in groups.items()
    ]


def _effect(case: FaultCase, trials: Sequence[Trial]) -> Row | None:
    cures = [trial.cure for trial in trials if trial.case is case and trial.cure]
    if len(cures) < 2:
        return None
    gains, direct = [c.after - c.before for c in cures], [c.head_to_head for c in cures]
    return {
        "advice_for": case.built,
        "run": case.command,
        "remedy": typed(cures[0].remedy),
        "seeds": len(cures),
        "before": float(np.mean([cure.before for cure in cures])),
        "after": float(np.mean([cure.after for cure in cures])),
        "gain_interval": mean_interval(gains),
        "head_to_head": float(np.mean(direct)),
        "head_to_head_interval": list(shares_interval(direct)),
        "cost": float(np.mean([cure.cost for cure in cures])),
    }


def _fired(count: dict[str, int]) -> str:
    if not count["runs"]:
        return "none"
    return f"{count['yes']} of {count['runs']} ({count['yes'] / count['runs']:.0%})"


def _accuracy_table(rows: Sequence[Row]) -> Table:
    return Table(
        ("finding", "hits", "cannot tell", "false alarms", "cannot tell"),
        [
            (
                row["finding"],
                *(
                    cell
                    for count in (row["faulty"], row["healthy"])
                    for cell in (_fired(count), str(count["cannot_tell"]))
                ),
            )
            for row in rows
        ],
        "A hit is a yes on a run built to have that fault, so cannot tell counts as a miss. A "
        "false alarm is a yes on a healthy run to which the finding applies.",
    )


def _case_table(cases: Sequence[FaultCase], trials: Sequence[Trial], seeds: int) -> Table:
    def cells(case: FaultCase) -> Iterable[str]:
        own = [trial.findings for trial in trials if trial.case is case]
        for name in SELF_PLAY:
            fired = sum(findings[name].detected is True for findings in own)
            yield str(fired) if own[0][name].applies else "–"

    return Table(
        ("built", "sparring train", *SELF_PLAY),
        [(case.built, case.command, *cells(case)) for case in cases],
        f"On how many of {seeds} seeds each finding fires; a dash where it does not apply. Faults "
        "come together, so a faulty run may rightly have others besides its own. A run that names "
        "no epsilon has --epsilon 0.",
    )


def _advice_table(effects: Sequence[Row], games: int) -> Table:
    return Table(
        ("finding", "game", "advice", "seeds", "before", "after", "gain", "head to head", "games"),
        [
            (
                row["advice_for"],
                " ".join(row["run"].split()[:2]),
                row["remedy"],
                str(row["seeds"]),
                percent(row["before"]),
                percent(row["after"]),
                points(row["after"] - row["before"], row["gain_interval"]),
                share(row["head_to_head"], row["head_to_head_interval"]),
                f"× {row['cost']:.1f}",
            )
            for row in effects
        ],
        "Each run on which the finding fired is trained again with its first remedy, for as many "
        "generations; the last column compares their training games. Before and after are scores "
        f"against the game's benchmark. Each match is {games:,} fresh games, and the 95% intervals "
        "are over the seeds.",
    )


def _separation(trials: Sequence[Trial]) -> Plot:
    figure, _ = new_figure("", "")
    figure.clear()
    figure.set_figheight(5.6)
    jitter = np.random.default_rng(0)
    for axes, name in zip(figure.subplots(len(SELF_PLAY), 1), SELF_PLAY, strict=True):
        for level, built in enumerate((HEALTHY, name)):
            measured = [f for f in _judged(trials, built, name) if f.value is not None]
            heights = level + jitter.uniform(-0.3, 0.3, len(measured))
            label = "built to have the fault" if level else HEALTHY
            values = [finding.value for finding in measured]
            axes.scatter(values, heights, s=9, color=COLOURS[level], alpha=0.6, label=label)
        limits = {t.findings[name].threshold for t in trials} - {None}
        axes.vlines(list(limits), -0.6, 1.6, GREY, "dashed", linewidth=1, label="limit")
        axes.set(yticks=[], ylim=(-0.6, 1.6))
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(labelsize=8)
    legend = axes.get_legend_handles_labels()
    figure.legend(*legend, frameon=False, loc="outside upper right", ncols=3)
    caption = "The number behind each finding, with a dot for each run."
    return Plot("detectors", figure, caption)


def _rate(count: dict[str, int]) -> str:
    fired = np.arange(count["runs"]) < count["yes"]
    return f"{count['yes']} of {count['runs']}, or {share(fired.mean(), score_interval(fired))}"


def _conclusion(trials: Sequence[Trial], pooled: Row, effects: Sequence[Row]) -> str:
    healthy = [trial.findings.values() for trial in trials if trial.case.built == HEALTHY]
    alarmed = sum(any(finding.detected for finding in findings) for findings in healthy)
    # Ahead or behind by a whole interval, against the benchmark or head to head.
    margins = [
        (row["advice_for"], low - even, high - even)
        for row in effects
        for (low, high), even in ((row["gain_interval"], 0), (row["head_to_head_interval"], 0.5))
    ]
    helped = dict.fromkeys(name for name, low, _ in margins if low > 0)
    harmed = dict.fromkeys(name for name, _, high in margins if high < 0)
    return (
        f"Among runs built to have a fault, it is found in {_rate(pooled['faulty'])}. Among "
        f"healthy runs, any finding fires in {_rate({'runs': len(healthy), 'yes': alarmed})}. "
        "In at least one case, following the advice gives a significantly stronger player for: "
        f"{', '.join(helped) or 'none'}; and a weaker one for: {', '.join(harmed) or 'none'}."
    )


def summarise(plan: Plan, trials: Sequence[Trial]) -> Findings:
    cases = sorted(plan.cases, key=lambda case: [*SELF_PLAY, HEALTHY].index(case.built))
    rows = accuracy(trials)
    effects = [row for case in cases if (row := _effect(case, trials))]
    summary = _accuracy_table(rows)
    sections = [
        Section("Hits and false alarms", [summary, _separation(trials)]),
        Section("Following the advice", [_advice_table(effects, plan.rating_games)]),
        Section("The runs", [_case_table(cases, trials, plan.seeds)]),
    ]
    report = Report(
        "How often a diagnosis is right", _conclusion(trials, rows[-1], effects), sections
    )
    return Findings(report, [*rows, *effects], summary)
