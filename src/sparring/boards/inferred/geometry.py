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
_GROOVE = 0.45
_SQUARE_NAME = re.compile(r"([a-z])(\d\d?)", re.IGNORECASE)


@dataclass
class Geometry:
    centres: dict[int, Point]
    """Cells may share a centre. Counters have none."""
    is_grid: bool = False
    """Whether rows and columns are those of `Habits.area`."""
    joins_rows: int | None = None
    """On a board of hexagons, the seat that must join the top to the bottom."""
    stores: list[int] = field(default_factory=list)
    """The cell of each seat's store, in a game of sowing."""
    sizes: dict[int, Point] = field(default_factory=dict)
    """The width and height of each cell that is not one square."""
    ornaments: dict[int, str] = field(default_factory=dict)
    """What the file draws on an empty cell, where that is unusual."""


def _on_board(habits: Habits) -> list[int]:
    return np.flatnonzero(~habits.is_counter).tolist()


def _wins(game: FileGame, habits: Habits, seat: int, cells: list[tuple[int, int]]) -> bool:
    """Whether pieces on `cells` alone have won the game for `seat`."""
    layout, filled = game.layout, habits.area[tuple(np.transpose(cells))]
    values = sorted(habits.holders, key=abs)
    board = game.start()[: layout.n_cells] * habits.is_counter
    board[filled] = next((v for v in values if habits.owner(filled[0], v) == seat), 0)
    try:
        return (game.outcome(layout.position(board, 2 * seat - 1)) or 0) < 0
    except InputError:
        return False  # the rules need not cope with a board that no game reaches


def _hexagons(game: FileGame, habits: Habits) -> Geometry | None:
    """On a rhombus of hexagons, one diagonal is a connected chain and the other is not."""
    if len(shape := habits.area.shape) != 2 or shape[0] != shape[1] or habits.counts.any():
        return None
    size = shape[0]
    line = range(size)
    down, across = [(n, size // 2) for n in line], [(size // 2, n) for n in line]
    diagonals = [(n, size - 1 - n) for n in line], [(n, n) for n in line]
    wins = [[_wins(game, habits, s, cells) for cells in (down, across, *diagonals)] for s in (0, 1)]
    if any(each[0] == each[1] or each[2] == each[3] for each in wins) or wins[0][0] == wins[1][0]:
        return None
    lean = 0.5 if wins[0][2] else -0.5
    centres = {int(n): (c + lean * r, HEX_ROW * r) for (r, c), n in np.ndenumerate(habits.area)}
    return Geometry(centres, is_grid=True, joins_rows=int(wins[1][0]))


def _pits(habits: Habits) -> Geometry | None:
    """Two rows in which seeds go round anticlockwise, each side's store on its right."""
    if not (pits := habits.pit_rows):
        return None
    own = [(habits.keepers == seat) & habits.counts for seat in (0, 1)]
    stores = [np.flatnonzero(cells & ~habits.is_source).tolist() for cells in own]
    width, placed = len(pits[0]), sum(map(len, pits + stores))
    if placed < (habits.used & habits.counts).sum() or max(map(len, stores)) > 1:
        return None
    centres: dict[int, Point] = {cell: (x, 1.2) for x, cell in enumerate(pits[0])}
    centres |= {cell: (width - 1 - x, 0) for x, cell in enumerate(pits[1])}
    centres |= dict.fromkeys(stores[0], (width, 0.6)) | dict.fromkeys(stores[1], (-1, 0.6))
    both = stores[0] + stores[1]
    return Geometry(centres, stores=both, sizes=dict.fromkeys(both, (1, 2.2)))


def _grooves(habits: Habits) -> Geometry | None:
    """Squares in every other row and column, with slots between them for walls or lines."""
    area = habits.area
    if area.ndim != 2 or min(area.shape) < 5 or not all(size % 2 for size in area.shape):
        return None
    for first in (0, 1):
        squares = area[first::2, first::2]
        slots = np.setdiff1d(area, squares)
        in_slots = [value for value, cells in habits.holders.items() if cells[slots].any()]
        if len(in_slots) == 1 < len(habits.holders) and habits.used[slots].mean() > 0.5:
            tall, wide = (np.where(np.arange(n) % 2 == first, 1, _GROOVE) for n in area.shape)
            ys, xs = (sizes.cumsum() - sizes / 2 for sizes in (tall, wide))
            cells = [(int(cell), r, c) for (r, c), cell in np.ndenumerate(area)]
            sizes = {cell: (float(wide[c]), float(tall[r])) for cell, r, c in cells}
            return Geometry({cell: (xs[c], ys[r]) for cell, r, c in cells}, True, sizes=sizes)
    return None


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
        # An adjacent value with as many digits keeps the columns in line.
        changed[cell] = value + 1 if abs(value) % 10 == 0 and value < layout.high else value - 1
    else:
        changed[cell] = 0 if value else habits.usual[cell] or layout.high or layout.low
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
    changes = {cell: _spots(game, habits, lines, cell) for cell in _on_board(habits)}
    # A running total changes with many cells, and a cell's own spot with few.
    users = Counter(spot for spots in changes.values() for spot in spots)
    spots = {cell: min(found, key=users.__getitem__) for cell, found in changes.items() if found}
    spots = {cell: spot for cell, spot in spots.items() if users[spot] <= 2}
    if sum(habits.used[cell] for cell in spots) < 0.8 * habits.used[_on_board(habits)].sum():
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
    geometry.is_grid = habits.area.ndim == 2 and all(
        geometry.centres.get(int(cell)) == at[::-1] for at, cell in np.ndenumerate(habits.area)
    )
    return geometry


def _as_named(habits: Habits, names: dict[int, str]) -> Geometry | None:
    """Lays out a one-dimensional board by the names of its cells, if they are such as d7."""
    squares = {cell: _SQUARE_NAME.fullmatch(name) for cell, name in names.items()}
    cells = _on_board(habits)
    if habits.area.ndim > 1 or not all(squares.values()) or len(names) < 0.8 * len(cells):
        return None
    centres: dict[int, Point] = {
        cell: (ord(square[1].lower()), -int(square[2]))
        for cell, square in squares.items()
        if square
    }
    left, low = min(x for x, _ in centres.values()), max(y for _, y in centres.values())
    rest = (cell for cell in cells if cell not in centres)
    return Geometry(centres | {cell: (left + n, low + _WIDEST_GAP) for n, cell in enumerate(rest)})


def _as_stored(habits: Habits) -> Geometry:
    """Layers lie side by side. One long row is folded: into a square if it makes one."""
    cells, (*outer, width) = habits.area.size, habits.area.shape
    if not outer:
        is_square = math.isqrt(cells) ** 2 == cells and cells > 4 and not habits.counts.any()
        width = (
            math.isqrt(cells) if is_square else math.ceil(cells / math.ceil(cells / _LONGEST_ROW))
        )
    height = outer[-1] if outer else cells
    centres: dict[int, Point] = {
        cell: (n % width + n // (width * height) * (width + 0.5), n // width % height)
        for n, cell in enumerate(habits.area.ravel().tolist())
    }
    return Geometry(centres, is_grid=len(outer) == 1)


def find_geometry(game: FileGame, habits: Habits, names: dict[int, str]) -> Geometry | None:
    """`names` are those that moves give to cells. None if only the file's own text will do."""
    if habits.is_counter.all():
        return Geometry({})
    found = _hexagons(game, habits) or _pits(habits) or _grooves(habits)
    if not found and "draw" in game.file.names:
        found = _as_drawn(game, habits)
        if not (found or habits.area.ndim == 2 or game.looks.is_declared):
            return None
    return found or _as_named(habits, names) or _as_stored(habits)
