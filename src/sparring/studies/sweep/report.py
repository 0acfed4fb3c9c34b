"""A sweep's report."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import COLOURS, draw_seeds, literal, new_figure
from sparring.studies.sweep.results import Strength, SweepResult, SweepRun
from sparring.wording import counted

_MOST_CURVES, _MOST_BARS, _MOST_ROWS = 4 * len(COLOURS), 40, 200
_MOSTLY_DISTINCT = 0.9


def _games(row: Strength) -> str:
    """As in `4,000 (812 distinct, 12 cut off)`."""
    repeats = (row.distinct_games or row.games) < _MOSTLY_DISTINCT * row.games
    notes = [f"{row.distinct_games:,} distinct"] if repeats else []
    notes += [f"{row.cut_off:,} cut off"] if row.cut_off else []
    return f"{row.games:,}" + f" ({', '.join(notes)})" * bool(notes)


def openings_note(result: SweepResult) -> str:
    """Which rating games began with random moves, if any did."""
    notes = (
        f"Each game of {run.game} against {opponent} opened with {counted(plies, 'random move')}."
        for run in result.runs
        for opponent, plies in run.random_plies.items()
    )
    return " ".join(dict.fromkeys(notes))


def strength_table(result: SweepResult) -> Table:
    costs: dict[tuple[str, str], list[float]] = {}
    for run in result.runs:
        if run.cpu_seconds is not None:
            costs.setdefault((run.game, run.label), []).append(run.cpu_seconds)
    return Table(
        ("game", "opponent", "setting", "score", "seeds", "match games", "CPU seconds a run"),
        [
            (
                s.game,
                s.opponent,
                s.label,
                percent(s.score, s.interval),
                str(s.seeds),
                _games(s),
                f"{np.mean(costs[s.game, s.label]):,.1f}",
            )
            for s in result.strengths
        ],
        "Each score is the mean over seeds, with a 95% bootstrap interval that is widened for few "
        "seeds. One seed gives no interval. The games were played against the opponent after "
        "training, and the seconds are those of training. A game that was cut off at the limit "
        f"on turns scores half. {openings_note(result)}".rstrip(),
    )


def conclude(result: SweepResult) -> str:
    failed = len(result.failures)
    text = f"{len(result.runs) - failed:,} of {counted(len(result.runs), 'run')} finished."
    if not result.comparisons:
        return f"{text} A comparison needs two settings of one game, and two seeds."
    survivors = [row for row in result.comparisons if row.significant]
    text += (
        f" Differences that survive Holm's correction: {len(survivors):,} of "
        f"{len(result.comparisons):,}."
    )
    if not survivors:
        return f"{text} That does not show the settings to be equal: more seeds may separate them."
    top = max(survivors, key=lambda row: row.lead)
    which = "The widest of those" if len(survivors) > 1 else "That one"
    return (
        f"{text} {which} is on {top.game} against {top.opponent}, where {top.better} leads "
        f"{top.worse} by {100 * top.lead:.1f} percentage points."
    )


def _curves(runs: Sequence[SweepRun], opponent: str, name: str) -> Iterator[Plot]:
    labels = list(dict.fromkeys(run.label for run in runs))
    shown = labels[:_MOST_CURVES]
    # One method's game may cost many times another's.
    is_one_method = len({run.method for run in runs}) == 1
    cost, axis = ("games", "training games") if is_one_method else ("cpu_seconds", "CPU seconds")
    for first in range(0, len(shown), len(COLOURS)):
        figure, (axes,) = new_figure(axis, "")
        for label in shown[first : first + len(COLOURS)]:
            own = [(run, run.curves[opponent]) for run in runs if run.label == label]
            costs = [np.array([*getattr(curve, cost), getattr(run, cost)]) for run, curve in own]
            scores = [[*curve.scores, run.ratings[opponent].score] for run, curve in own]
            # Timed runs are rated at different steps, so interpolate at equal shares of the cost.
            shares = max(costs, key=len) / max(max(costs, key=len)[-1], 1e-9)
            x = shares * np.mean([each[-1] for each in costs])
            pairs = zip(costs, scores, strict=True)
            draw_seeds(axes, x, [np.interp(shares * c[-1], c, s) for c, s in pairs], label)
        axes.set_ylabel(literal(f"score against {opponent}"[:40]))
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, 0), min(high, 1))
        figure.legend(frameon=False, loc="outside lower center", ncols=2, fontsize=9)
        figure.set_figheight(4.4)
        caption = (
            f"Champions from along each run against {opponent}, averaged over seeds, within "
            "Student's 95% interval. The last point is the final rating, and each other has a "
            "tenth of its games. Straight lines join the measurements."
        )
        if len(labels) > len(shown):
            caption += f" Only the first {len(shown)} of {len(labels):,} settings are drawn."
        yield Plot(f"{name}-curves-{first // len(COLOURS) + 1}", figure, caption)


def _bars(strengths: Sequence[Strength], name: str) -> Plot:
    best = sorted(strengths, key=lambda row: row.score)[-_MOST_BARS:]
    figure, (axes,) = new_figure(f"score against {best[0].opponent}", "", percent=False)
    figure.set_figheight(1.2 + 0.28 * len(best))
    for height, row in enumerate(best):
        axes.plot(row.interval or [], [height] * len(row.interval or ()), color=COLOURS[0])
        axes.plot(row.score, height, "o", color=COLOURS[0])
    axes.set_yticks(range(len(best)), [literal(row.label[:60]) for row in best])
    axes.set_ylim(-0.6, len(best) - 0.4)
    axes.xaxis.set_major_formatter(lambda score, _: f"{100 * score:.3g}%")
    best_only = f" The best {len(best)} settings." if len(best) < len(strengths) else ""
    return Plot(name, figure, f"Final strength, with its 95% bootstrap interval.{best_only}")


def comparisons_table(result: SweepResult, most: int = _MOST_ROWS) -> Table:
    rows = [
        (
            *(row.game, row.opponent, row.better, row.worse),
            *(f"{100 * row.lead:.1f}", f"{row.p:.2g}", f"{row.p_corrected:.2g}"),
            "yes" if row.significant else "no",
        )
        for row in result.comparisons[:most]
    ]
    total = len(result.comparisons)
    cut = f" These are the {most:,} of {total:,} with the lowest p, and sweep.json has all."
    return Table(
        ("game", "opponent", "higher", "lower", "lead", "p", "corrected p", "survives"),
        rows,
        "A lead is in percentage points. p is the chance of so large a lead between equal settings "
        "(Student's test, paired by seed). Holm's correction raises it to allow for the number of "
        f"comparisons, and a lead survives if it is then under 0.05.{cut * (total > most)}",
    )


def sweep_report(result: SweepResult) -> Report:
    sections = []
    if result.failures:
        rows = [(run.game, run.label, str(run.seed), str(run.error)) for run in result.failures]
        sections.append(Section("Failed runs", [Table(("game", "setting", "seed", "error"), rows)]))
    if result.strengths:
        sections.append(Section("Final strength", [strength_table(result)]))
    if result.comparisons:
        sections.append(Section("Which differences are real", [comparisons_table(result)]))
    for number, game in enumerate(dict.fromkeys(row.game for row in result.strengths), 1):
        own = [row for row in result.strengths if row.game == game]
        plots = []
        for n, opponent in enumerate(dict.fromkeys(row.opponent for row in own), 1):
            strengths = [row for row in own if row.opponent == opponent]
            runs = [run for run in result.runs if run.game == game and opponent in run.curves]
            plots.append(_bars(strengths, f"game-{number}-strength-{n}"))
            plots += _curves(runs, opponent, f"game-{number}" + f"-opponent-{n}" * (n > 1))
        sections.append(Section(game, plots))
    return Report(f"Sweep: {result.title}", conclude(result), sections)
