"""Where each cell of a game file lies. Lengths are in squares, with y downwards."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from sparring.boards.inferred.habits import Habits
from sparring.errors import InputError
from sparring.gamefile.game import FileGame
from sparring.kernel.types import Position

Point = tuple[float, float]
HEX_ROW = math.sqrt(3) / 2
_WIDEST_GAP, _LONGEST_ROW = 1.35, 12
_SQUARE_NAME = re.compile(r"([a-z])(\d\d?)", re.IGNORECASE)


@dataclass
class Geometry:
    centres: dict[int, Point]
    """Cells may share a centre, and one that has none is not shown."""
    is_grid: bool = False
    """Whether rows and columns are those of the file's own board."""
    joins_rows: int | None = None
    """On a board of hexagons, the seat that must join the top to the bottom."""
    tall: set[int] = field(default_factory=set)
    """Stores, which span two rows."""
    ornaments: dict[int, str] = field(default_factory=dict)
    """What the file draws on an empty cell, where that is unusual."""
    captions: dict[int, str] = field(default_factory=dict)


def _wins(game: FileGame, habits: Habits, seat: int, cells: list[tuple[int, int]]) -> bool:
    """Whether pieces on `cells` alone have won the game for `seat`."""
    layout = game.layout
    values = (v for v in (1, -1, 2) if layout.low <= v <= layout.high)
    board = np.zeros(layout.shape, int)
    board[tuple(np.transpose(cells))] = next((v for v in values if habits.owner(0, v) == seat), 0)
    try:
        return (game.outcome(layout.position(board, 2 * seat - 1)) or 0) < 0
    except InputError:
        return False  # the rules need not cope with a board that no game reaches


def _hexagons(game: FileGame, habits: Habits) -> Geometry | None:
    """On a rhombus of hexagons, one diagonal is a connected chain and the other is not."""
    if len(shape := habits.shape) != 2 or shape[0] != shape[1] or habits.counts.any():
        return None
    size = shape[0]
    line = range(size)
    down, across = [(n, size // 2) for n in line], [(size // 2, n) for n in line]
    diagonals = [(n, size - 1 - n) for n in line], [(n, n) for n in line]
    wins = [[_wins(game, habits, s, cells) for cells in (down, across, *diagonals)] for s in (0, 1)]
    if any(each[0] == each[1] or each[2] == each[3] for each in wins) or wins[0][0] == wins[1][0]:
        return None
    lean = 0.5 if wins[0][2] else -0.5
    centres = {r * size + c: (c + lean * r, HEX_ROW * r) for r in line for c in line}
    return Geometry(centres, is_grid=True, joins_rows=int(wins[1][0]))


def _pits(habits: Habits) -> Geometry | None:
    """Two rows in which seeds go round anticlockwise, each side's store on its right."""
    if not (pits := habits.pit_rows):
        return None
    own = [habits.keepers == seat for seat in (0, 1)]
    stores = [np.flatnonzero(cells & ~habits.is_source).tolist() for cells in own]
    width, placed = len(pits[0]), sum(map(len, pits + stores))
    if placed < habits.used.sum() or max(map(len, stores)) > 1:
        return None
    centres: dict[int, Point] = {cell: (x, 1.2) for x, cell in enumerate(pits[0])}
    centres |= {cell: (width - 1 - x, 0) for x, cell in enumerate(pits[1])}
    centres |= dict.fromkeys(stores[0], (width, 0.6)) | dict.fromkeys(stores[1], (-1, 0.6))
    return Geometry(centres, tall={*stores[0], *stores[1]})


def _drawn(game: FileGame, position: Position) -> list[str] | None:
    try:
        return game.draw(position).split("\n")
    except InputError:
        return None


def _spots(game: FileGame, habits: Habits, lines: list[str], cell: int) -> list[tuple[int, int]]:
    """The line and column of each first change in the file's drawing when one cell changes."""
    changed, layout = game.start(), game.layout
    value = int(changed[cell])
    if habits.counts[cell] and value:
        # A neighbour with as many digits keeps the columns in line.
        changed[cell] = value + 1 if abs(value) % 10 == 0 and value < layout.high else value - 1
    else:
        changed[cell] = 0 if value else layout.high or layout.low
    redrawn = _drawn(game, changed) or []
    return [
        (row, next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old)))
        for row, (old, new) in enumerate(zip(lines, redrawn, strict=False))
        if old != new
    ]


def _as_drawn(game: FileGame, habits: Habits) -> Geometry | None:
    """The layout of the file's own `draw`, found by changing one cell at a time."""
    if (lines := _drawn(game, game.start())) is None:
        return None
    changes = {cell: _spots(game, habits, lines, cell) for cell in range(len(habits.used))}
    # A running total changes with many cells, and a cell's own spot with few.
    users = Counter(spot for spots in changes.values() for spot in spots)
    spots = {cell: min(found, key=users.__getitem__) for cell, found in changes.items() if found}
    spots = {cell: spot for cell, spot in spots.items() if users[spot] <= 2}
    if sum(habits.used[cell] for cell in spots) < 0.8 * habits.used.sum():
        return None
    ordered = sorted(set(spots.values()))
    gaps = Counter(b[1] - a[1] for a, b in pairwise(ordered) if a[0] == b[0])
    pitch = gaps.most_common(1)[0][0] if gaps else 1
    columns = sorted({column for _, column in ordered})
    steps = np.minimum(np.diff(columns, prepend=columns[0]) / pitch, _WIDEST_GAP)
    xs = dict(zip(columns, steps.cumsum().tolist(), strict=True))
    ys = {row: y for y, row in enumerate(sorted({row for row, _ in ordered}))}
    geometry = Geometry({cell: (xs[column], ys[row]) for cell, (row, column) in spots.items()})
    start = game.start()
    blanks = {
        cell: lines[row][column : column + 1]
        for cell, (row, column) in spots.items()
        if not start[cell] and not habits.counts[cell]
    }
    usual = Counter(blanks.values()).most_common(1)[0][0] if blanks else ""
    geometry.ornaments = {cell: mark for cell, mark in blanks.items() if mark.strip(usual + " ")}
    for cell, (row, column) in spots.items():
        word = re.match(r"\d+ ([^\W\d]{3,9})\b", lines[row][column:])
        if word and habits.counts[cell]:
            geometry.captions[cell] = word[1]
    width = habits.shape[-1]
    geometry.is_grid = len(habits.shape) == 2 and all(
        centre == (cell % width, cell // width) for cell, centre in geometry.centres.items()
    )
    return geometry


def _as_named(habits: Habits, names: dict[int, str]) -> Geometry | None:
    """A row of cells whose moves have names such as d7 lies where those names say."""
    squares = {cell: _SQUARE_NAME.fullmatch(name) for cell, name in names.items()}
    if len(habits.shape) > 1 or not all(squares.values()) or len(names) < 0.8 * len(habits.used):
        return None
    centres: dict[int, Point] = {
        cell: (ord(square[1].lower()), -int(square[2]))
        for cell, square in squares.items()
        if square
    }
    left, low = min(x for x, _ in centres.values()), max(y for _, y in centres.values())
    rest = (cell for cell in range(len(habits.used)) if cell not in centres)
    return Geometry(centres | {cell: (left + n, low + _WIDEST_GAP) for n, cell in enumerate(rest)})


def _as_stored(habits: Habits) -> Geometry:
    """Layers lie side by side. One long row is folded: into a square if it makes one."""
    cells, (*outer, width) = len(habits.used), habits.shape
    if not outer:
        is_square = math.isqrt(cells) ** 2 == cells and cells > 4 and not habits.counts.any()
        width = (
            math.isqrt(cells) if is_square else math.ceil(cells / math.ceil(cells / _LONGEST_ROW))
        )
    height = outer[-1] if outer else cells
    centres: dict[int, Point] = {
        cell: (cell % width + cell // (width * height) * (width + 0.5), cell // width % height)
        for cell in range(cells)
    }
    return Geometry(centres, is_grid=len(outer) == 1)


def find_geometry(game: FileGame, habits: Habits, names: dict[int, str]) -> Geometry | None:
    """`names` are those that moves give to cells. None if only the file's own text will do."""
    if found := _hexagons(game, habits) or _pits(habits):
        return found
    if "draw" in game.file.names:
        return _as_drawn(game, habits)
    return _as_named(habits, names) or _as_stored(habits)
