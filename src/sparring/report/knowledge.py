"""The figures of knowledge against search."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from sparring.arena.ladder import LadderStrength
from sparring.arena.match import MatchResult
from sparring.measure.knowledge import Equivalence, KnowledgeResult, SearchStep
from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import COLOURS, draw_level, literal, new_figure

Curves = Mapping[str, Sequence[SearchStep]]
_MARKERS = "os^D"
_LEGEND_ROWS = 15


def microseconds(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{1e6 * seconds:,.{2 if seconds < 1e-5 else 0}f}"


def _draw_matches(axes: Axes, x: Sequence[float], matches: Sequence[MatchResult], n: int) -> None:
    """Draw line number `n` of a figure. Markers tell lines apart once the colours have run out."""
    colour, marker = COLOURS[n % len(COLOURS)], _MARKERS[n // len(COLOURS) % len(_MARKERS)]
    scores = [match.score for match in matches]
    axes.plot(x, scores, color=colour, marker=marker, markersize=4, linewidth=1.3)
    low, high = np.reshape([match.interval for match in matches], (-1, 2)).T
    axes.vlines(x, low, high, color=colour, linewidth=1, alpha=0.45)


def _finish(figure: Figure, all_axes: Sequence[Axes], names: Sequence[str]) -> None:
    figure.legend(
        all_axes[0].lines,
        [literal(name if len(name) <= 32 else f"…{name[-31:]}") for name in names],
        loc="outside right upper",
        frameon=False,
        fontsize=9,
        ncols=(len(names) - 1) // (_LEGEND_ROWS + 3) + 1,
    )
    if all_axes[0].get_xscale() == "linear":
        all_axes[0].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for axes in all_axes:
        draw_level(axes, 0.5)
        axes.set_ylim(0, 1.02)


def playout_plot(strengths: Mapping[str, LadderStrength]) -> Plot:
    figure, (axes,) = new_figure("playouts a move of MCTS", "score against it")
    for number, strength in enumerate(strengths.values()):
        playouts = [rung.playouts for rung in strength.rungs]
        _draw_matches(axes, playouts, [rung.result for rung in strength.rungs], number)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
    _finish(figure, [axes], list(strengths))
    caption = (
        "Each player against plain MCTS, with 95% intervals. Most games are played near 50%, and a "
        "curve through their wins and losses gives the playouts that the player equals."
    )
    return Plot("equivalent-playouts", figure, caption)


def ladder_plot(ladders: Mapping[str, Equivalence]) -> Plot:
    yardstick = next(iter(ladders.values())).yardstick
    figure, (axes,) = new_figure(f"depth of {yardstick} (0 is random play)", "score at one ply")
    for number, ladder in enumerate(ladders.values()):
        _draw_matches(axes, range(len(ladder.matches)), ladder.matches, number)
    _finish(figure, [axes], list(ladders))
    caption = (
        f"Each player at one ply against {yardstick} at each depth, with 95% intervals. Its "
        "equivalent depth is where its line passes 50%."
    )
    return Plot("equivalent-depth", figure, caption)


def search_plot(curves: Curves, opponent: str) -> Plot:
    figure, (by_depth, by_time) = new_figure("depth", f"score against {opponent}", panels=("", ""))
    for number, steps in enumerate(curves.values()):
        matches = [step.result for step in steps]
        _draw_matches(by_depth, [step.depth for step in steps], matches, number)
        times = [1e6 * (step.seconds_per_move or np.nan) for step in steps]
        _draw_matches(by_time, times, matches, number)
    if any(step.seconds_per_move for steps in curves.values() for step in steps):
        by_time.set_xscale("log")
    by_time.set_xlabel("microseconds a move")
    by_time.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
    _finish(figure, [by_depth, by_time], list(curves))
    caption = (
        "Strength against depth and against CPU time, with 95% intervals. A slower player pays "
        "where its line is above a faster one's on the right."
    )
    return Plot("strength-and-search", figure, caption)


def search_table(curves: Curves, opponent: str) -> Table:
    rows = [
        (
            name,
            str(step.depth),
            microseconds(step.seconds_per_move),
            percent(step.result.score, step.result.interval),
            f"{step.result.games:,}",
        )
        for name, steps in curves.items()
        for step in steps
    ]
    columns = ("player", "depth", "µs a move", f"score against {opponent}", "games")
    return Table(columns, rows, "A draw counts as half. Intervals are 95%, over pairs of games.")


def knowledge_report(result: KnowledgeResult) -> Report:
    strengths = {each.player: each.ladder for each in result.players if each.ladder}
    conclusion = " ".join(f"{name} is {strength}." for name, strength in strengths.items())
    sections = [Section("Equivalent playouts", [playout_plot(strengths)])]
    if depths := {each.player: each.equivalent for each in result.players if each.equivalent}:
        conclusion += "".join(
            f" Without looking ahead, {name} plays as well as {result.yardstick} does with a "
            f"search depth of {depth}."
            for name, depth in depths.items()
        )
        sections.append(Section("Equivalent depth", [ladder_plot(depths)]))
    if opponent := result.opponent:
        curves = result.curves()
        plot, table = search_plot(curves, opponent), search_table(curves, opponent)
        sections.append(Section("Depth and time", [plot, table]))
    return Report("Knowledge against search", conclusion, sections)
