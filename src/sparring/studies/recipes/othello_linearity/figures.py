"""The figures of the Othello study."""

import dataclasses
from collections.abc import Mapping

import numpy as np
from matplotlib.ticker import PercentFormatter

from sparring.report.document import Plot
from sparring.report.knowledge import ladder_plot, search_plot
from sparring.report.plots import COLOURS, new_figure
from sparring.studies.recipes.othello_linearity.rows import Row

Rows = Mapping[str, Row]
_CHIEF = (
    "discs", "linear", "mlp-50", "rbf-nystroem", "ntuple", "linear-features", "ntuple-default"
)  # fmt: skip
_BAR = 0.38


def wins(rows: Rows, opponent: str) -> Plot:
    figure, (axes,) = new_figure(f"games won against {opponent}, at one ply", "", percent=False)
    figure.set_figheight(5.4)
    groups = list(dict.fromkeys(row.group for row in rows.values()))
    places = np.array([n + 0.6 * groups.index(row.group) for n, row in enumerate(rows.values())])
    ours = np.array([row.wins for row in rows.values()])
    paper = np.array([row.paper_wins or np.nan for row in rows.values()])
    margins = np.abs(np.transpose([row.interval for row in rows.values()]) - ours)
    shift = np.where(np.isnan(paper), 0, _BAR / 2)
    axes.barh(places - shift, ours, _BAR, xerr=margins, error_kw={"linewidth": 1}, label="ours")
    axes.barh(places + shift, paper, _BAR, color=COLOURS[1], label="Alanjawi")
    axes.set_yticks(places, [row.name for row in rows.values()])
    axes.set_ylim(places[-1] + 0.7, -0.7)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y", visible=False)
    axes.grid(axis="x", color="#e6e9ed")
    axes.legend(frameon=False, loc="upper right")
    caption = (
        "Figure 4. From the top: fixed players, the paper's set-up, constructed features on the "
        "same examples, and fit's defaults on every position. Ours are means over the seeds, with "
        "95% intervals. The paper has one radial SVM, shown beside both of ours."
    )
    return Plot("figure-4", figure, caption)


def ladders(rows: Rows) -> Plot:
    known = ((rows[key].name, rows[key].knowledge) for key in (*_CHIEF, "heuristic"))
    return ladder_plot({name: each.equivalents[0] for name, each in known if each})


def searches(rows: Rows, opponent: str) -> list[Plot]:
    """Strength against search: one plot of the chief players, and one of all."""
    curves = {row.name: row.knowledge.search for row in rows.values() if row.knowledge}
    chief = search_plot({rows[key].name: curves[rows[key].name] for key in _CHIEF}, opponent)
    every = search_plot(curves, opponent)
    return [
        chief,
        dataclasses.replace(every, name="all-players", caption="The same, for every player."),
    ]
