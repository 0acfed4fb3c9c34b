"""The figure of each finding that has one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparring.diagnose.detectors.disengagement import ONE_SIDED
from sparring.diagnose.diagnosis import Finding
from sparring.report.document import Plot
from sparring.report.plots import COLOURS, GREY, draw_level, new_figure

Drawn = tuple[Figure, str]
"""A figure and its caption."""

_LATE = "The shaded half of the run is the part that is judged."


def _legend(figure: Figure) -> None:
    figure.legend(frameon=False, loc="outside upper right", ncols=4)


def _timeline(finding: Finding, column: str, unit: str, label: str) -> tuple[Figure, Axes]:
    figure, (axes,) = new_figure(unit, label)
    figure.set_figheight(3)
    steps = finding.details["steps"]
    marker = "o" if len(steps) <= 50 else ""
    axes.plot(steps, finding.details[column], marker=marker, markersize=3.5, linewidth=1.4)
    axes.axvspan(steps[-1] / 2, steps[-1], color=GREY, alpha=0.07, linewidth=0)
    return figure, axes


def _draw_limits(axes: Axes, *levels: Any) -> None:
    for index, level in enumerate(levels):
        axes.axhline(level, color=COLOURS[1], linestyle=":", label="" if index else "limit")


def _draws(finding: Finding, unit: str) -> Drawn:
    figure, axes = _timeline(finding, "drawn", unit, "games drawn")
    draw_level(axes, finding.baseline or 0, "random players")
    _draw_limits(axes, finding.threshold)
    axes.set_ylim(-0.03, 1.03)
    _legend(figure)
    return figure, f"Each point is a match between a champion and the one before it. {_LATE}"


def _narrowing(finding: Finding, unit: str) -> Drawn:
    details = finding.details
    panels = ["Covered, as a share of random play"]
    panels += ["Score against recent ancestors"] * ("gap" in details)
    figure, (covered, *rest) = new_figure("", "", panels=panels)
    figure.set_figheight(3)

    def bars(axes: Axes, heights: dict[str, float]) -> None:
        drawn = axes.bar(range(len(heights)), list(heights.values()), width=0.5)
        axes.bar_label(drawn, fmt="{:.1%}", padding=2)
        axes.set_xticks(range(len(heights)), list(heights))

    shares = {kind: details[kind] / details[f"random_{kind}"] for kind in ("games", "positions")}
    if "logged" in details:
        shares["games of\nthe population"] = details["logged"]
    bars(covered, shares)
    draw_level(covered, 1, "random players")
    _draw_limits(covered, finding.threshold)
    covered.margins(y=0.12)
    for axes in rest:
        bars(axes, {"as in training": details["inside"], "from random starts": details["outside"]})
    _legend(figure)
    return figure, "What late champions reach in games against the ones before them."


def _turn_taking(finding: Finding, unit: str) -> Drawn:
    figure, axes = _timeline(finding, "first_seat_lead", unit, "lead of the first seat")
    draw_level(axes, finding.details["random_lead"], "random players")
    _draw_limits(axes, finding.threshold, -(finding.threshold or 0))
    axes.set_ylim(-1.06, 1.06)
    _legend(figure)
    return figure, (
        "The wins of the side that moves first less the other's, between each champion and the "
        f"one before it. At 100% either way, the two take turns to win. {_LATE}"
    )


def _cycling(finding: Finding, unit: str) -> Drawn:
    steps, scores = finding.details["steps"], np.array(finding.details["scores"])
    figure, (ciao, nash) = new_figure(
        "", f"champion, by {unit}", panels=("Tournament", "Nash mixture"), percent=False
    )
    figure.set_figheight(4.6)
    places, labels = range(len(steps)), [f"{step:,}" for step in steps]
    ancestors = np.ma.masked_array(scores, ~np.tri(len(steps), dtype=bool))
    image = ciao.imshow(ancestors, cmap="RdBu", vmin=0, vmax=1, origin="lower", aspect="auto")
    figure.colorbar(image, ax=ciao, format=PercentFormatter(1)).ax.set_title("score", fontsize=9)
    ciao.set_xticks(places, labels, rotation=90, fontsize=8)
    ciao.set_yticks(places, labels, fontsize=8)
    ciao.set_xlabel("its earlier opponent")
    ciao.grid(visible=False)
    nash.barh(places, finding.details["nash_mixture"])
    nash.set(xlim=(0, 1), xlabel="weight")
    nash.xaxis.set_major_formatter(PercentFormatter(1))
    return figure, (
        "The tournament shows each champion against the earlier ones. Steady progress is blue, "
        "and red is a loss to an earlier champion. The Nash mixture is the blend of champions "
        "that none of them beats: progress puts it on the last few."
    )


def _drift(finding: Finding, unit: str) -> Drawn:
    figure, axes = _timeline(finding, "field_scores", unit, "score against the field")
    steps, scores = finding.details["steps"], finding.details["field_scores"]
    best = np.maximum.accumulate(scores)
    axes.plot(steps, best, color=GREY, linestyle="--", linewidth=1, label="best so far")
    axes.fill_between(steps, scores, best, color=COLOURS[1], alpha=0.2, label="ground lost")
    _legend(figure)
    return figure, f"Each champion's mean score against champions from the whole run. {_LATE}"


def _stall(finding: Finding, unit: str) -> Drawn:
    figure, axes = _timeline(finding, "passed", unit, "challengers that pass")
    _draw_limits(axes, finding.threshold)
    axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure)
    return figure, f"From the run's own log. {_LATE}"


def _disengagement(finding: Finding, unit: str) -> Drawn:
    figure, axes = _timeline(finding, "host_score", unit, "mean score of the hosts")
    draw_level(axes, 0.5, "an even contest")
    _draw_limits(axes, ONE_SIDED, 1 - ONE_SIDED)
    axes.set_ylim(-0.03, 1.03)
    _legend(figure)
    return figure, f"From the run's own log. Beyond the limits one side wins nearly all. {_LATE}"


_FIGURES: dict[str, Callable[[Finding, str], Drawn]] = {
    "draws": _draws,
    "narrowing": _narrowing,
    "turn-taking": _turn_taking,
    "cycling": _cycling,
    "drift": _drift,
    "stall": _stall,
    "disengagement": _disengagement,
}


def finding_plot(finding: Finding, unit: str) -> Plot | None:
    """The finding's figure, or None if it has none or was not measured. `unit` names the steps."""
    if finding.name not in _FIGURES or finding.value is None:
        return None
    return Plot(f"finding-{finding.name}", *_FIGURES[finding.name](finding, unit))
