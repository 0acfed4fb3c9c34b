"""Lets a result become a data frame, and show as a table in a notebook."""

import csv
import dataclasses
import html
import io
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from sparring.errors import SparringError

Row = dict[str, Any]
_SHOWN_ROWS = 60


def _flatten(entry: Any, prefix: str = "") -> Row:
    """A column for each field of a record or key of a mapping, and two for an interval."""
    if not isinstance(entry, Mapping):
        entry = {field.name: getattr(entry, field.name) for field in dataclasses.fields(entry)}
    row: Row = {}
    for key, value in entry.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping) or dataclasses.is_dataclass(value):
            row |= _flatten(value, f"{name}_")
        elif name.endswith("interval") and (value is None or len(value) == 2):
            row[f"{name}_low"], row[f"{name}_high"] = value or (None, None)
        else:
            row[name] = value
    return row


def _as_text(value: Any) -> Any:
    """Keeps a spreadsheet from taking a user's text for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def as_csv(rows: list[Row]) -> bytes:
    """`rows` as a CSV file, with a column for every key that any of them has."""
    text, columns = io.StringIO(), list(dict.fromkeys(name for row in rows for name in row))
    table: list[list[Any]] = [columns, *([row.get(name) for name in columns] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, line) for line in table)
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return "<td></td>"
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return f'<td style="text-align: left">{html.escape(str(value))}</td>'
    if isinstance(value, numbers.Integral):
        return f"<td>{value}</td>"
    return f"<td>{float(value):{'.0f' if abs(float(value)) >= 1000 else '.4g'}}</td>"


def html_table(rows: list[Row]) -> str:
    """The rows as HTML, with all text escaped. A long table shows only its first and last rows."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    hidden, half = len(rows) - _SHOWN_ROWS, _SHOWN_ROWS // 2
    shown = rows[:half] + rows[-half:] if hidden > 0 else rows
    lines = ["".join(_cell(row.get(name)) for name in columns) for row in shown]
    if hidden > 0:
        lines.insert(half, f'<td colspan="{len(columns)}">… {hidden:,} more</td>')
    head = "".join(f"<th>{html.escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


class Tabular:
    """A base for result dataclasses. A result is one row, unless `ROWS` names a field of rows."""

    ROWS: ClassVar[str | None] = None

    def _entries(self) -> Iterable[Any]:
        """A record or a mapping for each row."""
        return [self] if self.ROWS is None else getattr(self, self.ROWS)

    def _heading(self) -> str:
        """The HTML above the table."""
        conclusion = getattr(self, "conclusion", "")
        return f"<p>{html.escape(conclusion)}</p>" if conclusion else ""

    def to_rows(self) -> list[Row]:
        """A flat dict for each row, as `csv.DictWriter` and `polars.DataFrame` take them."""
        return [_flatten(entry) for entry in self._entries()]

    def to_frame(self) -> Any:
        """`to_rows` as a pandas `DataFrame`."""
        try:
            import pandas
        except ModuleNotFoundError:
            raise SparringError(
                "to_frame() needs pandas: `pip install pandas`, or use to_rows()"
            ) from None
        return pandas.DataFrame(self.to_rows())

    def _repr_html_(self) -> str:
        # The classes keep a notebook from typesetting a name with dollar signs as mathematics.
        table = html_table(self.to_rows())
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._heading()}{table}</div>'
