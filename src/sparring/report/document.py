"""A report, and its one-file HTML form."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.io.outputs import Output, check_folder, write_all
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
    """Whether it belongs to the section before it."""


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


def _png(figure: "Figure", dpi: float | None = None) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=dpi or figure.dpi)
    return png.getvalue()


def write_report(
    report: Report, folder: Path, command: str, beside: Iterable[tuple[Output, bytes]] = ()
) -> ReportFiles:
    """Write `report.html`, which holds its figures, each figure as a PNG, and the files `beside`.

    They replace only what `command`, such as "knowledge", wrote before.
    """
    import jinja2

    from sparring.report.plots import narrow

    plots = [
        part for section in report.sections for part in section.parts if isinstance(part, Plot)
    ]
    figures, images = [], {}
    for plot in plots:
        wide = _png(plot.figure)
        narrow(plot.figure)
        figures.append((Output(folder / FIGURES / f"{plot.name}.png", command), wide))
        images[plot.name] = [
            base64.b64encode(png).decode() for png in (wide, _png(plot.figure, 180))
        ]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    text = templates.get_template(REPORT).render(report=report, images=images, version=VERSION)
    page = Output(folder / REPORT, command), text.encode(errors="replace")
    write_all([*beside, *figures, page])
    return ReportFiles(folder / REPORT, tuple(figure.path for figure, _ in figures))


def percent(score: float, interval: Sequence[float] | None = None) -> str:
    """`39.2% (38.3–40.1)`."""
    margins = f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else ""
    return f"{score:.1%}{margins}"
