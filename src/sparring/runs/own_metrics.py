"""The log of a run that another program made: any CSV file of numbers under headings."""

import csv
import re
from pathlib import Path

import numpy as np

from sparring.errors import InputError
from sparring.io.decoding import explained, open_text
from sparring.kernel.types import Doubles

MAX_BYTES, MAX_COLUMNS = 50_000_000, 100
_STEP = re.compile(r"(.*[/_])?(step|timestep|iteration|episode|epoch|generation|game)s?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_FORMATTED = re.compile(r"[-+]?\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|[-+]?[\d.,]+\s?%")
"""A number as a spreadsheet shows it, which must not pass for text."""
_UNIT = re.compile(r"[\W\d_]*|[(\[].*[)\]]|1?/?[mµu]?s|[a-z]+/[mµu]?s")
"""A unit or filler, which is never a heading: a dash, a sign, anything in brackets, or seconds."""


def _number(cell: str, has_decimal_commas: bool) -> float | None:
    """The number in `cell`, or None. Beside decimal commas a point is ambiguous, and refused."""
    if has_decimal_commas and "." in cell:
        return None
    try:
        return float((cell.replace(",", ".") if has_decimal_commas else cell) or "nan")
    except ValueError:
        return None


def _delimiter(lines: list[str]) -> str:
    """The mark that splits the most numbers out of the lines, since a note may hold any other."""
    sample = [line[:10_000] for line in lines if re.search(r"\d", line)][:200]

    def numbers(mark: str) -> int:
        cells = (cell.strip(' "') for line in sample if mark in line for cell in line.split(mark))
        return sum(
            bool(cell and _number(cell.replace(",", "."), False) is not None)
            or bool(_FORMATTED.fullmatch(cell))
            for cell in cells
        )

    # Of equals the first is taken: `1,5;2,5` has decimal commas.
    return max((mark for mark in "\t;," if numbers(mark)), key=numbers, default=",")


def _headings(above: list[list[str]], numbers: list[float | None]) -> list[str]:
    """The last row `above` the first `numbers`, or the one before it if the last holds units."""

    def merit(cells: list[str]) -> tuple[int, bool]:
        pairs = zip(map(str.lower, cells), numbers, strict=False)
        names = {cell for cell, number in pairs if number is not None and not _UNIT.fullmatch(cell)}
        return len(names), "step" in names

    return max(reversed(above[-2:]), key=merit)


def _rows(path: Path) -> tuple[list[tuple[int, list[str]]], str]:
    """The rows that hold anything, each with its line number; and the delimiter."""
    if not path.is_file():
        raise InputError(f"the metrics file {path} does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit for metrics, {MAX_BYTES // 10**6} MB")
    with open_text(path) as file:
        lines = file.read().split("\n")
    delimiter = _delimiter(lines)
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), []
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]) and not cells[0].startswith(
                ("#", "```")
            ):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num:,}: {error}") from None
    return rows, delimiter


def read_own_metrics(path: Path) -> dict[str, Doubles]:
    """The file's columns of numbers, by their names in lower case. An empty cell is NaN.

    `step` is the first rising column with such a name as "step" or "episode", or the row's number.
    """
    rows, delimiter = _rows(path)
    every_cell = (cell for _, cells in rows for cell in cells)
    has_decimal_commas = delimiter != "," and any(map(_DECIMAL_COMMA.fullmatch, every_cell))
    numbers = [[_number(cell, has_decimal_commas) for cell in cells] for _, cells in rows]
    has_numbers = [any(n is not None and np.isfinite(n) for n in row) for row in numbers]
    first = has_numbers.index(True) if any(has_numbers) else 0
    if not first:
        error = InputError(f"{path} needs a row of headings, and rows of numbers below it")
        raise InputError(explained(error, "".join(cells[0] for _, cells in rows[:5])))
    headings = _headings([cells for _, cells in rows[:first]], numbers[first])
    names = [re.sub(r"[\s-]+", "_", name.lower()) for name in headings]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has {len(names):,} columns, and the limit is {MAX_COLUMNS}")
    for line, cells in rows[first:]:
        if any(cells[len(names) :]):
            raise InputError(f"{path}, line {line:,}: there are more cells than headings")
    columns: dict[str, Doubles] = {}
    for place, name in enumerate(names):
        column = [row[place] if place < len(row) else np.nan for row in numbers[first:]]
        texts = (cells[place] for _, cells in rows[first:] if place < len(cells))
        has_number = any(n is not None and np.isfinite(n) for n in column)
        if not name or not (has_number or any(map(_FORMATTED.fullmatch, texts))):
            continue  # text, or the unnamed index of a data frame
        if None in column:
            line, cells = rows[first + column.index(None)]
            raise InputError(
                f"{path}, line {line:,}: {cells[place][:40]!r} is not a number in plain form: "
                "use one kind of decimal mark, and no units or separators of thousands"
            )
        if name in columns:
            raise InputError(f"{path} has two columns called {name!r}")
        columns[name] = np.array(column, np.float64)
    counters = sorted(filter(_STEP.fullmatch, columns), key=lambda name: name != "step")
    if not counters:
        return {"step": np.arange(1.0, len(rows) - first + 1), **columns}
    # Some loggers count iterations anew in each call of their loop, beside a total that does rise.
    for counter in counters:
        if np.isfinite(columns[counter]).all() and (np.diff(columns[counter]) > 0).all():
            steps = columns.pop(counter)
            columns.pop("step", None)
            return {"step": steps, **columns}
    raise InputError(f"{path}: the column {counters[0]!r} must rise from each row to the next")
