"""Draws a game file's board, and turns its moves into clicks."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from sparring.boards.board import (
    NOBODY,
    Board,
    Colours,
    Label,
    Place,
    Stacks,
    label,
    round_pieces,
)
from sparring.boards.inferred.geometry import HEX_ROW, Geometry, find_geometry
from sparring.boards.inferred.habits import Habits
from sparring.boards.inferred.naming import Naming, find_naming
from sparring.gamefile.game import FileGame
from sparring.gamefile.layout import SIDES
from sparring.kernel.types import Position, Positions

_SQUARE, _MARGIN = 80, 34
_FIRST: Colours = ("#ffe08a", "#e9a922", "#9c6a08")
_SECOND: Colours = ("#f58f82", "#d1402f", "#6d120d")
_NEUTRAL: Colours = ("#e3e6ea", "#9aa2ab", "#4c535b")
_CLOTH, _LINES, _UNUSED, _HOLE, _INK = "#2f5d8a", "#1c3b5a", "#9db7cf", "#16222e", "#d9c7aa"
_CROWN = "♛"
_CLICKABLE = 0.8
_SIGNS = ("M-11-11L11 11M11-11L-11 11", "M-13 0a13 13 0 1 0 26 0a13 13 0 1 0-26 0")
"""An X and an O."""


def _hexagon(x: float, y: float, across: float) -> str:
    angles = np.radians(range(30, 390, 60))
    corners = np.transpose(
        [x + across / 2 / HEX_ROW * np.cos(angles), y + across / 2 / HEX_ROW * np.sin(angles)]
    )
    return " ".join(f"{px:.1f},{py:.1f}" for px, py in corners)


class FileBoard(Board):
    """A place has the number of its first cell."""

    kind = "squares"
    sides = (SIDES[0], SIDES[1])
    colours = (_FIRST, _SECOND)

    def __init__(self, game: FileGame, habits: Habits, geometry: Geometry, naming: Naming) -> None:
        self._habits, self._geometry, self._naming = habits, geometry, naming
        self._width = habits.shape[-1]
        first_at = {centre: cell for cell, centre in reversed(geometry.centres.items())}
        self._place_of = {cell: str(first_at[at]) for cell, at in geometry.centres.items()}
        self._has_clicks = naming.clickable >= _CLICKABLE
        is_named = naming.columns or naming.cells or "move_name" in game.file.names
        self._renames = geometry.is_grid and self._has_clicks and not is_named and self._width <= 26
        """Whether the file's moves are bare numbers, which the board names by its squares."""
        self._lay_out(sorted(first_at.values()))
        self.bottom = self._bottom(game.start())
        turns = zip(habits.positions[:200], habits.positions[1:], strict=False)
        self.slides = bool(np.median([len(habits.touched(*turn)[0]) for turn in turns] or 0) > 1)
        self.backdrop = self._backdrop()
        self.labels = tuple(self._labels())
        self.how = self._how()

    def _lay_out(self, cells: list[int]) -> None:
        geometry = self._geometry
        is_hex = geometry.joins_rows is not None
        margin = np.add(_MARGIN, (26, 12)) if is_hex else _MARGIN
        centres = np.array([geometry.centres[cell] for cell in cells]) * _SQUARE
        centres += margin + _SQUARE / 2 - centres.min(axis=0)
        width, height = np.ceil(centres.max(axis=0) + margin + _SQUARE / 2).astype(int).tolist()
        self.size, self.places = (width, height), {}
        for cell, (x, y) in zip(cells, centres.tolist(), strict=True):
            tall = _SQUARE * (2.2 if cell in geometry.tall else HEX_ROW if is_hex else 1)
            box = (x - _SQUARE / 2, y - tall / 2, _SQUARE, tall)
            column = (box[0], 0, _SQUARE, height) if self._habits.drops else None
            self.places[str(cell)] = Place(box, y, reach=column)

    def _centre(self, cell: int) -> tuple[float, float]:
        place = self.places[self._place_of[cell]]
        return place.box[0] + _SQUARE / 2, place.y

    def _bottom(self, start: Position) -> int | None:
        heights: list[list[float]] = [[], [], []]
        for cell in self._place_of:
            if start[cell]:
                heights[self._habits.owner(cell, int(start[cell]))].append(self._centre(cell)[1])
        if not (heights[0] and heights[1]):
            return None
        lead = np.mean(heights[1]) - np.mean(heights[0])
        return None if abs(lead) < _SQUARE / 2 else int(lead > 0)

    def _how(self) -> str:
        if not self._has_clicks:
            return "Pick a move from the list."
        if self._habits.drops:
            return "Click or tap a column."
        if self.slides:
            return "Click or tap a marked piece, and then where it goes."
        return f"Click or tap a marked {'pit' if self._habits.sows else 'place'}."

    def _tile(self, cell: int, is_chequered: bool) -> str:
        habits, (x, y) = self._habits, self._centre(cell)
        left, top, width, height = self.places[str(cell)].box
        if self._geometry.joins_rows is not None:
            return (
                f'<polygon points="{_hexagon(x, y, _SQUARE)}" fill="{_CLOTH}" stroke="{_LINES}"/>'
            )
        if habits.counts[cell]:
            rim = (*self.colours, _NEUTRAL)[habits.keepers[cell]][1]
            box = f'x="{left + 4:g}" y="{top + 4:g}" width="{width - 8}" height="{height - 8:g}"'
            return f'<rect {box} rx="36" fill="#1d140e" stroke="{rim}" stroke-opacity=".7"/>'
        fill = _UNUSED if is_chequered and not habits.used[cell] else _CLOTH
        box = f'x="{left:g}" y="{top:g}" width="{width}" height="{height}"'
        if habits.drops:
            hole = f'<circle cx="{x:g}" cy="{y:g}" r="34" fill="{_HOLE}"/>'
            return f'<rect {box} fill="{fill}" stroke="{fill}"/>{hole}'
        ornament = self._geometry.ornaments.get(cell, "")
        sign = label("✿" if ornament == "*" else ornament, x, y, _UNUSED, 56) if ornament else ""
        return f'<rect {box} fill="{fill}" stroke="{_LINES}"/>{sign}'

    def _goal_edges(self) -> Iterator[str]:
        """On a board of hexagons, a band of each side's colour along the edges that it joins."""
        size, rows_seat = self._width, self._geometry.joins_rows
        corners = np.array(
            [self._centre(cell) for cell in (0, size - 1, size**2 - 1, size**2 - size)]
        )
        middle = corners.mean(axis=0)
        corners = middle + (corners - middle) * (size + 0.75) / (size - 1)
        for edge in range(4) if rows_seat is not None else ():
            points = " ".join(
                f"{x:.1f},{y:.1f}" for x, y in (middle, corners[edge], corners[edge - 3])
            )
            colour = self.colours[(rows_seat or 0) ^ edge % 2][1]
            yield f'<polygon points="{points}" fill="{colour}"/>'

    def _backdrop(self) -> str:
        pieces = round_pieces(0.41 * _SQUARE, (*self.colours, _NEUTRAL))
        if self._habits.largest == 1 and not self.slides:
            for seat, sign in enumerate(_SIGNS):
                rim = self.colours[seat][2]
                drawing = (
                    f'<path d="{sign}" fill="none" stroke="{rim}" stroke-width="5" opacity=".6"/>'
                )
                pieces += f'<g id="signed{seat}"><use href="#piece{seat}"/>{drawing}</g>'
            pieces += f'<use id="signed{NOBODY}" href="#piece{NOBODY}"/>'
            self.places = {
                n: Place(p.box, p.y, shape="signed", reach=p.reach) for n, p in self.places.items()
            }
        used = np.flatnonzero(self._habits.used)
        is_chequered = (
            self._geometry.is_grid and len(set((used // self._width + used % self._width) % 2)) == 1
        )
        tiles = "".join(self._tile(int(name), is_chequered) for name in self.places)
        edges = "".join(self._goal_edges()) if self._geometry.joins_rows is not None else ""
        return (
            f'<defs>{pieces}</defs><rect width="100%" height="100%" rx="12" fill="#33261d"/>'
            f'{edges}<g stroke-width="2">{tiles}</g>'
        )

    def _coordinates(self) -> tuple[dict[int, str], dict[int, str]]:
        """The names of the columns and of the rows."""
        if not self._renames:
            return self._naming.columns, self._naming.rows
        height = self._habits.shape[0]
        columns = {column: chr(ord("a") + column) for column in range(self._width)}
        return columns, {row: str(height - row) for row in range(height)}

    def _labels(self) -> Iterator[Label]:
        (columns, rows), geometry = self._coordinates(), self._geometry
        away = _SQUARE / 2 + (_MARGIN / 2 if geometry.joins_rows is None else 37)
        for column, text in columns.items() if geometry.is_grid else ():
            (x, y), (below, _) = self._centre(column), self._centre(column + self._width)
            yield Label(text, x - (below - x) * away / _SQUARE, y - away, _INK, 21)
        for row, text in rows.items() if geometry.is_grid else ():
            x, y = self._centre(row * self._width)
            yield Label(text, x - away - 8 * (geometry.joins_rows is not None), y, _INK, 21)
        names = self._naming.cells | geometry.captions
        for name, cells in self._cells_by_place().items():
            words = {names[cell] for cell in cells if cell in names}
            if len(words) != 1:
                continue
            (x, y), place = self._centre(cells[0]), self.places[name]
            if self._habits.counts[cells[0]]:
                outwards = math.copysign(place.box[3] / 2 + 14, y - self.size[1] / 2)
                yield Label(words.pop(), x, y + outwards, _INK, 19)
            else:
                yield Label(words.pop(), x - 28, y - 29, "#cfdded", 15)

    def _cells_by_place(self) -> dict[str, list[int]]:
        cells: dict[str, list[int]] = {name: [] for name in self.places}
        for cell, name in self._place_of.items():
            cells[name].append(cell)
        return cells

    def stacks(self, position: Position) -> Stacks:
        habits, values = self._habits, position.tolist()
        return {
            name: (habits.owner(cell, values[cell]), 1)
            for cell, name in self._place_of.items()
            if values[cell] and not habits.sows
        }

    def numbers(self, position: Position) -> dict[str, str]:
        habits, numbers = self._habits, {}
        for cell, name in self._place_of.items():
            rank = habits.rank(value := int(position[cell]))
            if habits.counts[cell]:
                numbers[name] = str(value if habits.sows else abs(value))
            elif rank > 1 and habits.owner(cell, value) != NOBODY:
                numbers[name] = _CROWN if habits.largest == 2 and self.slides else str(rank)
        return numbers

    def tallies(self, position: Position) -> tuple[str, str]:
        stores = {self._habits.keepers[cell]: int(position[cell]) for cell in self._geometry.tall}
        return (f"{stores[0]} in store", f"{stores[1]} in store") if len(stores) == 2 else ("", "")

    def gesture(self, position: Position, roll: int, child: Position) -> str | None:
        """The place where the move ends, if it has one."""
        cells = self._habits.touched(position, child)[0] if self._has_clicks else []
        return self._place_of.get(cells[-1]) if cells else None

    def clicks(self, position: Position, roll: int, children: Positions) -> list[list[str]]:
        if not self._has_clicks:
            return super().clicks(position, roll, children)
        picks, captures = zip(*(self._habits.touched(position, c) for c in children), strict=True)
        sources = {cells[0] if len(cells) > 1 else None for cells in picks}
        if len(children) > 1 and len(sources) == 1 and (source := sources.pop()) is not None:
            # Where every piece comes from one hand, there is no need to pick it up.
            picks = tuple(cells[1:] for cells in picks) if self._habits.counts[source] else picks
        alike, moves = Counter(map(tuple, picks)), []
        for cells, captured in zip(picks, captures, strict=True):
            rivals = (
                [other for same, other in zip(picks, captures, strict=True) if same == cells]
                if alike[tuple(cells)] > 1
                else []
            )
            telling = [cell for cell in captured if not all(cell in other for other in rivals)]
            whole = cells + telling if cells else []
            is_shown = all(cell in self._place_of for cell in whole)
            moves.append([self._place_of[cell] for cell in whole] if is_shown else [])
        return moves

    def move_names(self, names: list[str], clicks: list[list[str]]) -> list[str]:
        if not self._renames:
            return names
        columns, rows = self._coordinates()
        squares = ([divmod(int(place), self._width) for place in places] for places in clicks)
        own = ("-".join(columns[column] + rows[row] for row, column in move) for move in squares)
        return [ours or theirs for ours, theirs in zip(own, names, strict=True)]


def infer_board(game: FileGame) -> FileBoard | None:
    """None if the file has a `draw` of its own that no board can stand in for."""
    habits = Habits(game)
    naming = find_naming(game, habits)
    geometry = find_geometry(game, habits, naming.cells)
    return FileBoard(game, habits, geometry, naming) if geometry else None
