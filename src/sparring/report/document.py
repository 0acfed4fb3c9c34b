"""A report, and its one-file HTML form."""

import base64
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.io.outputs import Output, has_seal, write_all
from sparring.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT = "report.html"
FIGURES = "figures"
STUDY_TABLE = "table.json"
_UNSEALED_END = b"<footer>Written by Sparring 0.1.0.</footer>\n</body>\n</html>"
_UNSEALED_TITLES = {
    "sweep": rb"<title>Sweep: ",
    "knowledge": rb"<title>Knowledge against search<",
    "reversibility": rb"<title>Reversibility of ",
    "report": rb"<title>.+ by .+: ",
}
_STUDY = re.compile(rb'{\s*"format": "sparring-study",\s*"version": 1,\s*"study": "([\w-]+)"')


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


def _contents(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _unsealed_author(path: Path, folder: Path) -> str | None:
    """The command of the first release, which sealed nothing, that wrote this file of a report."""
    data, page = _contents(path), _contents(folder / REPORT)
    table = _STUDY.match(_contents(folder / STUDY_TABLE))
    study = f"reproduce {table[1].decode()}" if table else None
    if has_seal(data):
        return None
    if path.name == STUDY_TABLE:
        return study
    if not page.endswith(_UNSEALED_END) or (data != page and base64.b64encode(data) not in page):
        return None
    return next((name for name, title in _UNSEALED_TITLES.items() if re.search(title, page)), study)


def report_file(folder: Path, name: str, command: str) -> Output:
    """One file of the report that `command` keeps in `folder`."""
    return Output(
        folder / name, command, may_replace=lambda path: _unsealed_author(path, folder) == command
    )


def check_report_folder(folder: Path, command: str) -> None:
    """Refuse, before the work, a folder where `command` could not write its page."""
    report_file(folder, REPORT, command).check()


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
        figures.append((report_file(folder, f"{FIGURES}/{plot.name}.png", command), wide))
        images[plot.name] = [
            base64.b64encode(png).decode() for png in (wide, _png(plot.figure, 180))
        ]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    text = templates.get_template(REPORT).render(report=report, images=images, version=VERSION)
    page = report_file(folder, REPORT, command), text.encode(errors="replace")
    # The page comes last, since an unsealed figure is known only by the page that holds it.
    write_all([*beside, *figures, page])
    return ReportFiles(folder / REPORT, tuple(figure.path for figure, _ in figures))


def percent(score: float, interval: Sequence[float] | None = None) -> str:
    """`39.2% (38.3–40.1)`."""
    margins = f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else ""
    return f"{score:.1%}{margins}"
