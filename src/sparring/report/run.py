"""The report of one run, whatever its learner: some questions, each with its evidence."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparring.boards.board import Board
from sparring.diagnose.answers import by_cause
from sparring.diagnose.detectors import DETECTORS
from sparring.diagnose.diagnosis import Diagnosis, Finding
from sparring.diagnose.history import History, Metrics
from sparring.diagnose.trend import Trend
from sparring.games.domain import describe_rules
from sparring.games.game import Game
from sparring.kernel.types import Doubles
from sparring.report.diagnosis import QUESTIONS, branches_table, findings_table, terms
from sparring.report.document import Command, Diagram, Plot, Report, Section, Table
from sparring.report.finding_figures import finding_plot
from sparring.report.plots import draw_band, draw_level, new_figure
from sparring.report.summary import describe_strength
from sparring.runs.folder import Run
from sparring.runs.metrics import COMMON_COLUMNS
from sparring.wording import capitalised, counted

_POINTS, _MOST_COLUMNS = 100, 12
_COLUMNS = {
    "td_error": "How far the values were from their targets. Luck keeps it above 0.",
    "plies_per_game": "The length of a game. A ply is one move by one side.",
    "learning_rate": "The size of the steps by which the weights change.",
    "success_rate": "The share of challengers, or changed copies of the champion, that beat it.",
    "host_score": "The mean score of the learning population against its opponents.",
}
Part = str | Table | Plot | Diagram | Command


def averaged(log: Metrics, column: str, points: int = _POINTS) -> tuple[Doubles, Doubles]:
    """A column's means over at most `points` stretches of the run, and the step that ends each."""
    present = np.flatnonzero(np.isfinite(log[column]))
    stretches = np.array_split(present, min(points, len(present))) if len(present) else []
    steps = np.array([log["step"][rows[-1]] for rows in stretches])
    return steps, np.array([log[column][rows].mean() for rows in stretches])


def _logged_strength(run: Run) -> Plot:
    benchmark, rated = run.settings["benchmark"], ~np.isnan(run.metrics["score"])
    figure, (axes,) = new_figure(run.unit, f"score against {benchmark}"[:40])
    figure.set_figheight(3)
    columns = ("step", "score", "score_low", "score_high")
    draw_band(axes, *(run.metrics[name][rated] for name in columns))  # type: ignore[arg-type]
    axes.set_ylim(bottom=0)
    caption = (
        f"Training's own rough check. Each point is {run.metrics['score_games'][0]:,.0f} games "
        f"against {benchmark}, which play no part in learning. The band is the 95% interval."
    )
    return Plot("strength", figure, caption)


def _progress(history: History, trend: Trend) -> Plot:
    """The champions' scores against the halfway champions, and against the yardstick."""
    figure, (axes,) = new_figure(history.unit if history.is_run else "checkpoint", "score")
    figure.set_figheight(3.2)
    lines = {history.worded("against its halfway champions"): trend.along}
    for label, marks in (lines | {f"against {trend.yardstick}": trend.marks}).items():
        low, high = np.transpose([mark.result.interval for mark in marks])
        steps, scores = [mark.step for mark in marks], [mark.result.score for mark in marks]
        draw_band(axes, steps, scores, low, high, label)
    draw_level(axes, 0.5)
    axes.set_ylim(-0.02, 1.02)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    figure.legend(frameon=False, loc="outside upper right", ncols=2)
    caption = (
        "A run still improves if the first line ends clearly above 50%, or if the second rises in "
        "the later half. A line near 100% has no room left to rise. The bands are 95% intervals."
    )
    return Plot("champions", figure, caption)


def _examples(finding: Finding, game: Game, board: Board | None) -> Iterator[Diagram]:
    for example in finding.details.get("examples", ()):
        position = game.parse_position(example["position"])
        dice = f" with a roll of {example['dice']}" if example["dice"] else ""
        aim = "wins at once" if example["kind"] == "win" else "blocks a loss in one move"
        caption = (
            f"It plays {example['played']}{dice}, where {example['right']} {aim}. "
            f"Position: {example['position']}"
        )
        yield (
            Diagram(caption, image=board.image(position))
            if board
            else Diagram(caption, text=game.draw(position))
        )


def _fault(finding: Finding, history: History, board: Board | None) -> Section:
    meaning = history.worded(DETECTORS[finding.name].meaning)
    parts: list[Part] = [finding.evidence, finding.advice]
    if plot := finding_plot(finding, history.unit):
        parts.append(Plot(plot.name, plot.figure, history.worded(plot.caption)))
    if isinstance(history.game, Game):
        parts += _examples(finding, history.game, board)
    return Section(f"{capitalised(meaning)} ({finding.name})", parts, is_minor=True)


def _answers(history: History, diagnosis: Diagnosis, board: Board | None) -> Iterator[Section]:
    answers, (strength, holes, progress, cause, next_step) = diagnosis.answers, QUESTIONS
    assert answers and diagnosis.trend
    yield Section(strength, [answers.strength, terms(diagnosis)])
    yield Section(holes, [answers.holes])
    yield Section(progress, [answers.progress, _progress(history, diagnosis.trend)])
    yield Section(cause, [answers.cause])
    yield from (_fault(finding, history, board) for finding in by_cause(diagnosis.findings))
    command = [Command(diagnosis.command)] if diagnosis.command else []
    trial = [branches_table(tried)] if (tried := diagnosis.tried) and tried.branches else []
    yield Section(next_step, [answers.next_step, *command, *trial])
    heading = f"The {'other ' * bool(diagnosis.cause)}faults that were looked for"
    yield Section(heading, [findings_table(diagnosis, history)])


def _log_plot(log: Metrics, column: str, number: int, unit: str) -> Plot:
    is_share = column.endswith(("_rate", "_share")) and not column.endswith("learning_rate")
    figure, (axes,) = new_figure(unit, column.replace("_", " ")[:40], percent=is_share)
    figure.set_figheight(2.6)
    axes.plot(*averaged(log, column), linewidth=1.6)
    caption = _COLUMNS.get(column, f"The log's column {column}.")
    if np.isfinite(log[column]).sum() > _POINTS:
        caption += f" Neighbouring rows are averaged into {_POINTS} points."
    is_free = column.isidentifier() and column.isascii() and column not in ("strength", "champions")
    return Plot(column[:80] if is_free else f"column-{number}", figure, caption)


def _log(
    log: Metrics, unit: str, skipped: tuple[str, ...], first: Sequence[Part] = ()
) -> list[Section]:
    # Stable-Baselines3 logs its clocks first, and they say least about learning.
    columns = sorted((name for name in log if name not in skipped), key=lambda n: n[:5] == "time/")
    parts = [*first]
    parts += [_log_plot(log, name, n, unit) for n, name in enumerate(columns[:_MOST_COLUMNS])]
    if rest := columns[_MOST_COLUMNS:]:
        parts.append(
            f"Only {_MOST_COLUMNS} columns are drawn, which leaves out: {', '.join(rest)}."
        )
    return [Section("The learner's own log", parts)] if parts else []


def _settings(run: Run) -> Section:
    last = {name: column[-1] for name, column in run.metrics.items()}
    facts = {"game": describe_rules(run.game), "method": run.method, "seed": run.seed}
    facts |= run.settings | {f"{name} version": number for name, number in run.versions.items()}
    rows = [(name, str(value)) for name, value in facts.items() if value is not None]
    steps = f", over {counted(round(last['step']), run.unit.removesuffix('s'))}," * (
        run.unit != "games"
    )
    cost = (
        f"Training played {counted(round(last['games']), 'game')}{steps} in "
        f"{last['cpu_seconds']:,.1f} CPU seconds."
    )
    return Section("Settings", [cost, Table(("Setting", "Value"), rows)])


def run_report(
    run: Run | None, history: History | None, diagnosis: Diagnosis, board: Board | None
) -> Report:
    """Without a `history` the champions could not play, and only the run's log is shown."""
    sections = list(_answers(history, diagnosis, board)) if history else []
    if run is None:
        assert history
        title = f"Diagnosis of {len(history.steps)} checkpoints playing {history.game.name}"
        return Report(title, diagnosis.conclusion, sections + _log(history.log, "step", ("step",)))
    if history is None:
        sections.append(Section(QUESTIONS[0], [describe_strength(run), _logged_strength(run)]))
    rough = [_logged_strength(run)] if history else []
    sections += [*_log(run.metrics, run.unit, COMMON_COLUMNS, rough), _settings(run)]
    title = f"Diagnosis of the run “{run.path.resolve().name}”: learning {run.game['name']}"
    return Report(title, diagnosis.conclusion, sections)
