"""The look that all figures share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from sparring.statistics.intervals import mean_interval

# Okabe & Ito's palette, which survives the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#566070"
NARROW_INCHES = 4.0
"""At this width, 10-point text is 12 pixels high on a phone that is 390 pixels wide."""


def new_figure(
    x_label: str, y_label: str, *, panels: Sequence[str] = ("",), percent: bool = True
) -> tuple[Figure, list[Axes]]:
    """A figure with a titled panel for each of `panels`; `percent` shows y from 0–1 as 0–100%."""
    figure = Figure(figsize=(8.5, 3.8), dpi=130, layout="constrained")
    all_axes = list(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0])
    for axes, title in zip(all_axes, panels, strict=True):
        axes.set_title(literal(title), fontsize=11)
        axes.set_xlabel(literal(x_label))
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e6e9ed")
        axes.set_axisbelow(True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
        axes.locator_params(axis="x", nbins=8 // len(panels) + 1)
        if percent:
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    all_axes[0].set_ylabel(literal(y_label))
    return figure, all_axes


def literal(text: str) -> str:
    """A user's text, kept from being read as Matplotlib's mathematics."""
    return text.replace("$", r"\$")


def draw_band(
    axes: Axes, x: ArrayLike, middle: ArrayLike, low: ArrayLike, high: ArrayLike, label: str = ""
) -> None:
    """A line in the next colour, within a band."""
    marker = "o" if np.size(x) < 12 else ""
    (line,) = axes.plot(x, middle, label=literal(label), linewidth=1.6, marker=marker, markersize=4)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.18, linewidth=0)


def draw_seeds(axes: Axes, x: ArrayLike, curves: ArrayLike, label: str) -> None:
    """The mean of `curves`, shape (seeds, len(x)), within its 95% interval over the seeds."""
    columns = np.asarray(curves).T
    bands = [mean_interval(column) or (column[0], column[0]) for column in columns]
    low, high = np.transpose(bands)
    draw_band(axes, x, columns.mean(axis=1), low, high, label)


def draw_level(axes: Axes, level: float, label: str = "") -> None:
    """A dashed line to compare against."""
    axes.axhline(level, color=GREY, linestyle="--", linewidth=1, label=literal(label))


def narrow(figure: Figure) -> None:
    """Lay a figure out again for a phone: its panels in a column, and one legend below them."""
    panels = [axes for axes in figure.axes if axes.get_subplotspec() is not None]
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in panels))]
    entries = {
        text.get_text(): handle
        for legend in legends
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }
    for legend in legends:
        legend.remove()
    height = figure.get_figheight()
    if len({axes.get_subplotspec().colspan for axes in panels}) > 1:  # type: ignore[union-attr]
        rows = figure.add_gridspec(len(panels), 1)
        for row, axes in enumerate(panels):
            axes.set_subplotspec(rows[row])
            if axes.get_shared_y_axes().joined(axes, panels[0]):
                axes.tick_params(labelleft=True)
                axes.set_ylabel(panels[0].get_ylabel())
        height = 0.8 * height * len(panels)
    for axes in panels:
        if isinstance(axes.xaxis.get_major_locator(), MaxNLocator):
            axes.locator_params(axis="x", nbins=3)
        axes.title.set_text(textwrap.fill(axes.get_title(), 36))
    columns = 1 if max(map(len, entries), default=0) > 16 else 2
    figure.set_size_inches(NARROW_INCHES, height + 0.22 * -(-len(entries) // columns))
    if entries:
        labels = [textwrap.fill(label, 44) for label in entries]
        options: dict[str, Any] = {"frameon": False, "loc": "outside lower left", "ncols": columns}
        figure.legend(list(filter(None, entries.values())), labels, **options)
