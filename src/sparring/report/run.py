"""The report of one run, whatever its learner."""

import numpy as np

from sparring.diagnose.diagnosis import Diagnosis
from sparring.games.interface.domain import describe_rules
from sparring.kernel.types import Doubles
from sparring.learn.ancestors import Ancestry
from sparring.report.diagnosis import finding_section, overview
from sparring.report.document import Plot, Report, Section, Table
from sparring.report.plots import draw_band, draw_level, new_figure
from sparring.report.summary import describe_strength
from sparring.runs.folder import Run
from sparring.runs.metrics import COMMON_COLUMNS
from sparring.wording import counted

_POINTS = 100


def averaged(run: Run, column: str, points: int = _POINTS) -> tuple[Doubles, Doubles]:
    """A column's means over at most `points` stretches of the run, and the step that ends each."""
    present = np.flatnonzero(~np.isnan(run.metrics[column]))
    stretches = np.array_split(present, min(points, len(present))) if len(present) else []
    steps = np.array([run.metrics["step"][rows[-1]] for rows in stretches])
    return steps, np.array([run.metrics[column][rows].mean() for rows in stretches])


def _strength(run: Run, cost: str) -> Section:
    benchmark, rated = run.settings["benchmark"], ~np.isnan(run.metrics["score"])
    figure, (axes,) = new_figure(run.unit, "score against the benchmark")
    columns = ("step", "score", "score_low", "score_high")
    draw_band(axes, *(run.metrics[name][rated] for name in columns))  # type: ignore[arg-type]
    axes.set_ylim(bottom=0)
    caption = (
        f"Each point is {run.metrics['score_games'][0]:,.0f} games against {benchmark}, with its "
        "95% interval. The dice are fresh, and the result plays no part in learning."
    )
    return Section("Strength", [cost, Plot("strength", figure, caption)])


def _progress(run: Run, ancestry: Ancestry | None) -> Section:
    heading = "Against its own champions"
    if ancestry is None:
        return Section(heading, ["This needs the game's rules: give them with --game."])
    figure, (axes,) = new_figure(run.unit, "score against the landmark")
    for landmark, results in ancestry.results.items():
        low, high = np.transpose([result.interval for result in results])
        scores = [result.score for result in results]
        draw_band(axes, ancestry.steps, scores, low, high, f"champion at {landmark:,}")
    draw_level(axes, 0.5)
    axes.set_ylim(0, 1)
    axes.legend(frameon=False)
    caption = (
        f"Each point is {results[0].games:,} games, with its 95% interval. Steady progress gives "
        "rising curves that cross 50% at their own landmark; a dip means that skill was lost."
    )
    return Section(heading, [Plot("champions", figure, caption)])


def _learner_plot(run: Run, column: str, number: int) -> Plot:
    label = column.replace("_", " ")
    figure, (axes,) = new_figure(run.unit, label, percent=column.endswith(("_rate", "_share")))
    figure.set_figheight(2.6)
    axes.plot(*averaged(run, column), linewidth=1.6)
    name = column if column.isidentifier() else f"column-{number}"
    return Plot(
        name, figure, f"The column {column} of metrics.csv, averaged into {_POINTS} points."
    )


def run_report(run: Run, ancestry: Ancestry | None, diagnosis: Diagnosis) -> Report:
    last = {name: column[-1] for name, column in run.metrics.items()}
    own_columns = [name for name in run.metrics if name not in COMMON_COLUMNS]
    plots = [_learner_plot(run, name, number) for number, name in enumerate(own_columns)]
    facts = {"game": describe_rules(run.game), "method": run.method, "seed": run.seed}
    steps = counted(round(last["step"]), run.unit.removesuffix("s"))
    games = counted(round(last["games"]), "game")
    facts |= run.settings | {f"{name} version": number for name, number in run.versions.items()}
    rows = [(name, str(value)) for name, value in facts.items() if value is not None]
    measured = [finding for finding in diagnosis.findings if finding.value is not None]
    cost = (
        f"The run has made {steps}, with {games} and "
        f"{last['cpu_seconds']:,.1f} CPU seconds of learning."
    )
    return Report(
        title=f"{run.game['name']} by {run.method}: {run.path.resolve().name}",
        conclusion=f"{diagnosis.conclusion} {describe_strength(run)}",
        sections=[
            overview(diagnosis),
            *(finding_section(finding, run.unit) for finding in measured if finding.detected),
            _strength(run, cost),
            _progress(run, ancestry),
            *(finding_section(finding, run.unit) for finding in measured if not finding.detected),
            *([Section("Inside the learner", plots)] if plots else []),
            Section("Settings", [Table(("setting", "value"), rows)]),
        ],
    )
