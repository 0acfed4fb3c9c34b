"""A run's metrics table: a CSV file of numbers, with a row for each sampled champion."""

import csv
import io
import itertools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sparring.io.stored import checksum, damaged
from sparring.kernel.types import Doubles
from sparring.wording import counted

RATING_COLUMNS = ("score", "score_low", "score_high", "score_games", "points_per_game")
COMMON_COLUMNS = ("step", "games", "cpu_seconds", *RATING_COLUMNS)


def _numbers(cells: list[str]) -> list[float]:
    return [float(cell or "nan") + 0.0 for cell in cells]  # the sum makes -0.0 into 0.0


@dataclass
class Metrics:
    """The table's cells, as text. The first row fixes the columns."""

    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    checksum: int = 0
    """A checksum of the names and numbers, not the text, so a spreadsheet may reformat them."""

    def add(self, row: Mapping[str, float | str | None]) -> None:
        if not self.rows:
            self.columns, self.checksum = list(row), checksum(list(row))
        cells = ["" if row.get(name) is None else str(row[name]) for name in self.columns]
        self.checksum = zlib.crc32(np.array(_numbers(cells), "<f8").tobytes(), self.checksum)
        self.rows.append(cells)

    def as_csv(self, first_row: int = 0) -> bytes:
        """The rows from `first_row` on, under the header if that is all of them."""
        text = io.StringIO()
        header = [] if first_row else [self.columns]
        csv.writer(text, lineterminator="\n").writerows(header + self.rows[first_row:])
        return text.getvalue().encode()

    def as_arrays(self) -> dict[str, Doubles]:
        """An empty cell is NaN."""
        columns = np.array([_numbers(cells) for cells in self.rows]).T.copy()
        return dict(zip(self.columns, columns, strict=True))


def _check_steps(metrics: Metrics, path: Path) -> None:
    columns = metrics.as_arrays()
    for name in COMMON_COLUMNS:
        if name not in columns:
            raise damaged(path, f"it has no column {name!r}")
    steps = columns["step"]
    if not np.isfinite(steps).all() or steps[0] != 0 or (np.diff(steps) < 1).any():
        raise damaged(path, "its steps do not rise from 0")
    if not np.isfinite([columns[name][0] for name in COMMON_COLUMNS]).all():
        raise damaged(path, "its first row has no score")


def read_metrics(path: Path, count: int | None, expected: int | None = None) -> Metrics:
    """The first `count` rows, whose checksum is `expected`; or with no count, all whole rows."""
    if not path.is_file():
        raise damaged(path.parent, f"it has no {path.name}")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if expected is None:
        # With no checksum, only the end of its line shows that the last number is whole.
        text = text[: text.rfind("\n") + 1]
    metrics, lines = Metrics(), csv.reader(io.StringIO(text))
    try:
        columns = next(lines, [])
        for cells in itertools.islice(filter(any, lines), count):
            metrics.add(dict(zip(columns, cells, strict=True)))
    except (csv.Error, ValueError):
        raise damaged(path, f"line {lines.line_num:,} is not one number for each column") from None
    if len(metrics.rows) < (count or 1):
        found = counted(len(metrics.rows), "whole row")
        raise damaged(path, f"it was cut short, and has {found} of {count or 1:,}")
    if expected not in (None, metrics.checksum):
        raise damaged(path, "it was edited or cut, and no longer matches the checkpoint's checksum")
    _check_steps(metrics, path)
    return metrics
