"""Tables with a row a game and a column of moves, such as the public eOthello data.

    game_id,winner,moves
    1000001,1,e6d6c3f5…

Cells are set apart by commas, semicolons or tabs. The players, year and tournament are taken from
columns that are headed so. The board decides a game's result, so other columns are not used.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.records.move_lists import MoveListReader
from sparring.records.records import Records, Rejection
from sparring.records.single_game import Heading, Reading, RecordedGame, gather_batches
from sparring.records.text import numbered_lines, usual_format
from sparring.records.titles import looks_like_data, year_in

SUFFIXES = (".csv", ".tsv")

_MOVES = r"(?:(?:game|all)[ _-]?)?(?:moves|transcript|move[ _-]?(?:list|sequence|string))"
_CELL = rf'[ "\xa0]{{0,8}}{_MOVES}[ "\xa0]{{0,8}}'
_ABOVE = r"\A\s*+(?:[^\n]*+\n\s*+){0,20}?"
_BELOW = r"[^\n]*+(?:\s*+\Z|\n(?:[^\n]*+\n){0,5}?[^\n]*?(?:\1|\2))"
_HEADER = re.compile(
    rf"(?![#%\[({{]|;[ \[])(?:[^\n]{{0,2000}}?([,;\t]){_CELL}(?=\1|\n|\Z)|{_CELL}([,;\t]))", re.I
)
MARK = re.compile(rf"{_ABOVE}{_HEADER.pattern}{_BELOW}", re.I)
ONE_COLUMN = re.compile(rf"{_ABOVE}{_CELL}\n", re.IGNORECASE)

_COLUMNS = {
    "first": r"(?:black|first)(?:player)?(?:name)?|playerblack|player1",
    "second": r"(?:white|second)(?:player)?(?:name)?|playerwhite|player2",
    "tournament": r"(?:tournament|event)(?:name)?",
    "year": r"year|date",
    "start": r"start(?:ing)?(?:position|board)",
}

_Row = tuple[Heading, str, int, str | None]
"""A game's heading, its moves, its line, and why it cannot be read if it cannot."""


class _Table:
    """What the row of headings says of the rows below it."""

    def __init__(self, headings: list[str]) -> None:
        self.headings = headings
        self._moves = [n for n, name in enumerate(headings) if re.fullmatch(_CELL, name, re.I)]
        names = [re.sub(r"[\W_]", "", name.lower()) for name in headings]
        self._columns = {
            key: next((n for n, name in enumerate(names) if re.fullmatch(pattern, name)), None)
            for key, pattern in _COLUMNS.items()
        }

    def read(self, cells: list[str], line: int) -> _Row | None:
        """The row's game; None for a blank row, a note or a repeat of the headings."""
        filled = [cell for cell in cells if cell]
        if not filled or filled[0][0] == "#" or filled == list(filter(None, self.headings)):
            return None
        padded = cells + [""] * len(self.headings)
        # If several columns match, take the longest cell: a `moves` column may hold only a count.
        moves = max((padded[column] for column in self._moves), key=len, default="")
        is_note = not moves and len(filled) == 1 and re.search(r"[^\W\d_]{3}", filled[0])
        if is_note and not looks_like_data(filled[0]):
            return None
        known = {key: "" if n is None else padded[n] for key, n in self._columns.items()}
        players = known["first"], known["second"]
        heading, fault = Heading(players, known["tournament"], year_in(known["year"])), None
        if any(cells[len(self.headings) :]):
            fault = "its row has more cells than there are headings: put the moves in quotes"
        elif not moves:
            fault = "its row has no moves"
        elif known["start"]:
            fault = "it has a starting position in a column of its own, which cannot be read"
        return heading, moves, line, fault


def _rows(blocks: Iterable[str]) -> Iterator[_Row]:
    lines, first, text = numbered_lines(blocks), 0, ""
    for first, text in lines:
        if header := _HEADER.match(text.lstrip(" ")) or re.fullmatch(_CELL, text, re.IGNORECASE):
            break
        if text.lstrip()[:1] != "#" and looks_like_data(text):
            yield Heading(), "", first, "it stands above the row of headings"
    else:
        return
    # In a table of one column, commas are a part of the moves.
    delimiter = next(filter(None, header.groups()), "\x1f")
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    table = _Table([cell.strip() for cell in next(csv.reader([text[:10_000]], **options))])
    reader = csv.reader((f"{line}\n" for _, line in lines), **options)
    while True:
        line = first + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Heading(), "", line, f"its row is not CSV, perhaps for an open quote: {error}"
            continue
        if any("\n" in cell and cell.count(delimiter) >= len(table.headings) > 1 for cell in cells):
            last = first + reader.line_num
            yield Heading(), "", line, f"a quote is left open, and takes in the rows to line {last}"
        elif row := table.read(cells, line):
            yield row


def _readings(game: Game, rows: Iterable[_Row], source: str) -> Iterator[Reading]:
    reader = MoveListReader(game)
    for number, (heading, moves, line, fault) in enumerate(rows, 1):
        recorded, move = RecordedGame(game.start()), None
        try:
            if not fault:
                reader.read(moves, recorded)
        except InputError as error:
            fault, move = str(error), recorded.next_move
        if fault:
            yield Rejection(source, f"{fault} (line {line})", number, move)
        else:
            yield heading, recorded


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    if parse_cells := getattr(usual_format(game), "parse_cells", None):
        yield from parse_cells(game, _rows(blocks), source)
    else:
        yield from gather_batches(game, _readings(game, _rows(blocks), source))
