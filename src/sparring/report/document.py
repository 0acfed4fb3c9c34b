"""A report, and its one-file HTML form."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.files import write_whole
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
class Section:
    heading: str
    parts: Sequence[str | Table | Plot]
    """A string is a paragraph of plain text."""


@dataclass(frozen=True)
class Report:
    title: str
    conclusion: str
    sections: Sequence[Section]


@dataclass(frozen=True)
class ReportFiles:
    report: Path
    figures: tuple[Path, ...]


def write_report(report: Report, folder: Path) -> ReportFiles:
    """Write `report.html`, which holds its figures, and each figure as a PNG beside it."""
    import jinja2

    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    plots = [
        part for section in report.sections for part in section.parts if isinstance(part, Plot)
    ]
    paths = tuple(folder / FIGURES / f"{plot.name}.png" for plot in plots)
    images = {}
    for plot, path in zip(plots, paths, strict=True):
        png = io.BytesIO()
        plot.figure.savefig(png, format="png")
        write_whole(path, png.getvalue())
        images[plot.name] = base64.b64encode(png.getvalue()).decode()
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template(REPORT).render(report=report, images=images, version=VERSION)
    write_whole(folder / REPORT, page.encode(errors="replace"))
    return ReportFiles(folder / REPORT, paths)


def percent(score: float, interval: Sequence[float] | None = None) -> str:
    """`39.2% (38.3–40.1)`."""
    margins = f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else ""
    return f"{score:.1%}{margins}"
