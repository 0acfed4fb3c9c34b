"""Sets each environment's profile beside what was learnt there, and says what follows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from sparring.arena.game_loop import NOISE
from sparring.diagnose.finding import above
from sparring.measure.profile.profile import MEASURES
from sparring.report.document import Plot, Report, Section, Table
from sparring.report.plots import COLOURS, GREY, new_figure
from sparring.statistics.intervals import shares_interval
from sparring.studies.recipes.environments.experiment import EARLY, Outcome, Trial
from sparring.studies.recipes.environments.plan import Plan
from sparring.studies.reproduce import Findings
from sparring.wording import share

COLLUSIONS = ("narrowing", "draws", "turn-taking")
"""The three kinds of collusion in the paper's Figure 6."""
_LUCKY = 0.5
"""The stochasticity above which chance decides more than the players do."""


def _colludes(trial: Trial) -> bool:
    return any(trial.findings.get(name) for name in COLLUSIONS)


def _tally(trials: Sequence[Trial], verdict: bool | None) -> dict[str, int]:
    names = (name for t in trials for name, found in t.findings.items() if found is verdict)
    return dict(Counter(names).most_common())


def _row(outcome: Outcome, games: int) -> dict[str, Any]:
    trials = outcome.trials
    row: dict[str, Any] = {"environment": outcome.environment.name}
    for name in MEASURES:
        measure = getattr(outcome.profile, name)
        row |= {name: measure.value, f"{name}_interval": measure.interval}
    row |= {"added_epsilon": outcome.profile.added_epsilon, "benchmark": outcome.benchmark}
    row["training_games"] = round(np.mean([trial.training_games for trial in trials]))
    by_seed = {
        "untrained": [trial.untrained for trial in trials],
        "trained": [trial.trained for trial in trials],
        "against_early": [trial.against_early for trial in trials],
        "against_base": outcome.against_base,
    }
    for name, scores in by_seed.items():
        mean = float(np.mean(scores)) if scores else None
        interval = shares_interval(scores, games) if scores else None
        row |= {name: mean, f"{name}_interval": interval, f"{name}_by_seed": scores}
    row |= {"base": outcome.environment.varies, "runs": len(trials)}
    row |= {"collusive_runs": sum(map(_colludes, trials))}
    return row | {"found": _tally(trials, True), "cannot_tell": _tally(trials, None)}


def _score(row: dict[str, Any], name: str) -> str:
    return "–" if row[name] is None else share(row[name], row[f"{name}_interval"])


def _feature(row: dict[str, Any], name: str) -> str:
    star = "*" if name == "reversibility" and row["added_epsilon"] else ""
    return "–" if row[name] is None else f"{row[name]:.0%}{star}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items()) or "none"


def _summary(plan: Plan, table: list[dict[str, Any]]) -> Table:
    measures = ("ergodic", "continuous", "stochastic", "broad", "reversible", "drawn")
    return Table(
        ("environment", *measures, "against early self", "runs that collude"),
        [
            (
                row["environment"],
                *(_feature(row, name) for name in MEASURES),
                _score(row, "against_early"),
                f"{row['collusive_runs']} of {row['runs']}",
            )
            for row in table
        ],
        f"The profile of each environment; * is with {NOISE:.0%} random moves added. Then the last "
        f"champion's score against the one from generation {round(EARLY * plan.generations):,}, "
        f"over {plan.seeds} seeds of {plan.rating_games:,} games with a 95% interval. A run "
        f"colludes if the diagnosis finds any of: {', '.join(COLLUSIONS)}.",
    )


def _learnt(table: list[dict[str, Any]]) -> Table:
    columns = ("benchmark", "untrained", "trained", "findings (runs)", "cannot tell (runs)")
    return Table(
        ("environment", "training games", *columns),
        [
            (
                row["environment"],
                f"{row['training_games']:,}",
                row["benchmark"],
                f"{row['untrained']:.0%}",
                _score(row, "trained"),
                _listed(row["found"]),
                _listed(row["cannot_tell"]),
            )
            for row in table
        ],
        "Scores are against the game's benchmark, in the plain game. The generations are equal, "
        "but the games are not: the adaptive schedule lengthens contests where many challengers "
        "pass.",
    )


def _figure(outcomes: Sequence[Outcome]) -> Plot:
    panels = {"trained": "against the benchmark", "against_early": "against its early self"}
    figure, all_axes = new_figure("score", "", panels=list(panels.values()), percent=False)
    styles = {False: (COLOURS[0], "o", "no collusion found"), True: (COLOURS[1], "X", "collusion")}
    for axes, field in zip(all_axes, panels, strict=True):
        for colludes, (colour, marker, label) in styles.items():
            dots = [
                (getattr(trial, field), row)
                for row, outcome in enumerate(outcomes)
                for trial in outcome.trials
                if _colludes(trial) is colludes
            ]
            scores, rows = np.reshape(dots, (-1, 2)).T
            axes.scatter(scores, rows, color=colour, marker=marker, alpha=0.7, label=label)
        axes.set_xlim(0, 1.02)
        axes.xaxis.set_major_formatter("{x:.0%}")
    names = [f"{outcome.environment.name} ({outcome.benchmark})" for outcome in outcomes]
    all_axes[0].set_yticks(range(len(outcomes)), names)
    all_axes[0].invert_yaxis()
    all_axes[1].axvline(0.5, color=GREY, linestyle="--", linewidth=1)
    figure.legend(
        handles=all_axes[0].collections, frameon=False, loc="outside lower right", ncols=2
    )
    return Plot("environments", figure, "A mark is one run's last champion.")


def controlled(table: list[dict[str, Any]]) -> str:
    """What changing one thing does, judged by the interval over the seeds."""
    verdicts = {True: "stronger", False: "weaker", None: "not clearly different"}
    clauses = [
        f"'{row['environment']}' is {verdicts[above(row['against_base_interval'], 0.5)]}, "
        f"{_score(row, 'against_base')}"
        for row in table
        if row["base"]
    ]
    return f"Against the champion of the unchanged game, that of {'; '.join(clauses)}."


def _by_luck(table: list[dict[str, Any]]) -> str:
    def count(lucky: bool) -> str:
        rows = [row for row in table if (row["stochasticity"] > _LUCKY) == lucky]
        found, runs = (sum(row[key] for row in rows) for key in ("collusive_runs", "runs"))
        gaining = sum(above(row["against_early_interval"], 0.5) is True for row in rows)
        return (
            f"{found} of {runs} runs collude, and in {gaining} of {len(rows)} environments the "
            "last champions clearly beat their early selves"
        )

    return (
        f"Where luck decides under half of the results, {count(False)}. Where it decides more, "
        f"{count(True)}."
    )


def _correlations(table: list[dict[str, Any]]) -> Table:
    from scipy.stats import spearmanr

    def rho(measure: str, result: str) -> str:
        pairs = np.array([(r[measure], r[result]) for r in table if r[measure] is not None])
        if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
            return "–"
        return f"{spearmanr(pairs).statistic:+.2f}"

    return Table(
        ("measure", "with runs that collude", "with the score against the early self"),
        [
            (name.replace("_", " "), rho(name, "collusive_runs"), rho(name, "against_early"))
            for name in MEASURES
        ],
        "Spearman's rank correlations over the environments. They describe this sample, and test "
        "nothing.",
    )


def describe(plan: Plan, outcomes: Sequence[Outcome]) -> Findings:
    table = [_row(outcome, plan.rating_games) for outcome in outcomes]
    games = sum(not row["base"] for row in table)
    conclusion = (
        f"The same hill-climber ran for {plan.generations:,} generations, with {plan.seeds} seeds "
        f"in each of {len(table)} environments. {_by_luck(table)} {controlled(table)} "
        f"Only those changes are controlled: {games} games that differ in every feature at once "
        "cannot show which feature matters."
    )
    limits = [
        "Variants of one game are not independent cases, and a score means something different in "
        "each game: the benchmarks differ, and a small game leaves little to learn late. No change "
        "was aimed at ergodicity, breadth or reversibility alone, so this neither confirms nor "
        "refutes that they matter.",
        "Narrowing is found by counting repeated games, and without chance two players always "
        "repeat theirs. So its link with stochasticity is close to a definition; the scores are "
        "the independent evidence. A direct contest has no positions, so it is never found narrow.",
        "The scores are for one learner with its default settings. In a game without dice, "
        f"champions meet with {NOISE:.0%} random moves, which is home ground for one that trained "
        "with them.",
    ]
    summary = _summary(plan, table)
    sections = [
        Section("Profiles beside results", [summary, _figure(outcomes)]),
        Section("What was learnt, and what was found", [_learnt(table)]),
        Section("What this cannot show", [*limits, _correlations(table)]),
    ]
    report = Report("What makes a good co-evolutionary environment?", conclusion, sections)
    return Findings(report, table, summary)
