"""A report, and its one-file HTML form."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.io.outputs import Output, check_folder, write_with_page
from sparring.tabular import as_csv
from sparring.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT = "report.html"
FIGURES = "figures"


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Plot:
    name: str
    """The stem of its file."""
    figure: "Figure"
    caption: str


@dataclass(frozen=True)
class Diagram:
    """A position, as the source of an image or else as text."""

    caption: str
    image: str = ""
    text: str = ""


@dataclass(frozen=True)
class Command:
    """To be pasted into a terminal."""

    command: str


@dataclass(frozen=True)
class Section:
    heading: str
    parts: Sequence[str | Table | Plot | Diagram | Command]
    """A string is a paragraph of plain text."""
    is_minor: bool = False
    """Whether this is a subsection of the section before it."""


@dataclass(frozen=True)
class Report:
    title: str
    conclusion: str
    sections: Sequence[Section]


@dataclass(frozen=True)
class ReportFiles:
    report: Path
    figures: tuple[Path, ...]


def check_report_folder(folder: Path, command: str) -> None:
    """Refuse, before the work, a folder where `command` could not write its page or figures."""
    Output(folder / REPORT, command).check()
    check_folder(folder / FIGURES)


def _drawn(figure: "Figure", form: str, dpi: float | None = None) -> bytes:
    import matplotlib

    data, undated = io.BytesIO(), {"Date": None} if form == "svg" else None
    with matplotlib.rc_context({"svg.hashsalt": "sparring", "svg.fonttype": "none"}):
        figure.savefig(data, format=form, dpi=dpi or figure.dpi, metadata=undated)
    return data.getvalue()


def write_report(
    report: Report, folder: Path, command: str, beside: Iterable[tuple[Output, bytes]] = ()
) -> ReportFiles:
    """Write `report.html`, which holds its figures, and the files `beside` it.

    Each figure is also saved as PNG and SVG, with its numbers as CSV. They replace only what
    `command`, such as "knowledge", wrote before.
    """
    import jinja2

    from sparring.report.figure_data import figure_rows
    from sparring.report.plots import narrow

    plots = [
        part for section in report.sections for part in section.parts if isinstance(part, Plot)
    ]
    figures, copies, images = [], list(beside), {}
    for plot in plots:
        figure, stem = plot.figure, folder / FIGURES / plot.name
        figures.append((Output(Path(f"{stem}.png"), command), wide := _drawn(figure, "png")))
        copies.append((Output(Path(f"{stem}.svg"), command), _drawn(figure, "svg")))
        copies.append((Output(Path(f"{stem}.csv")), as_csv(list(figure_rows(figure)))))
        narrow(figure)
        pngs = wide, _drawn(figure, "png", 180)
        images[plot.name] = [base64.b64encode(png).decode() for png in pngs]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    text = templates.get_template(REPORT).render(report=report, images=images, version=VERSION)
    page = Output(folder / REPORT, command), text.encode(errors="replace")
    write_with_page([*copies, *figures], *page)
    return ReportFiles(folder / REPORT, tuple(figure.path for figure, _ in figures))


def percent(score: float, interval: Sequence[float] | None = None) -> str:
    """`39.2% (38.3–40.1)`."""
    margins = f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else ""
    return f"{score:.1%}{margins}"
