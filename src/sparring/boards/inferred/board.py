"""Draws a game file's board, from what the file declares and what its rules are seen to do."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from sparring.boards.board import NOBODY, ROLL, Board, Label, Place, Stacks, label
from sparring.boards.inferred.clicks import Clicks
from sparring.boards.inferred.geometry import HEX_ROW, Geometry, find_geometry
from sparring.boards.inferred.habits import Habits
from sparring.boards.inferred.naming import Naming, find_naming
from sparring.boards.inferred.panel import Panel, Tile
from sparring.boards.inferred.pieces import Pieces
from sparring.gamefile.faults import GameFault
from sparring.gamefile.game import FileGame
from sparring.gamefile.layout import SIDES, player_to_move
from sparring.kernel.types import Position, Positions
from sparring.wording import counted

_SQUARE, _MARGIN = 80, 34
_CLOTH, _WOOD = ("#2f5d8a", "#9db7cf", "#1c3b5a"), ("#b98d55", "#dcbb88", "#6b4a24")
"""Each is three colours: of a square, of a lighter square, and of the lines between them."""
_HOLE, _INK, _NO_RIM = "#16222e", "#d9c7aa", "#6f6455"


def _hexagon(x: float, y: float, across: float) -> str:
    angles = np.radians(range(30, 390, 60))
    corners = np.transpose(
        [x + across / 2 / HEX_ROW * np.cos(angles), y + across / 2 / HEX_ROW * np.sin(angles)]
    )
    return " ".join(f"{px:.1f},{py:.1f}" for px, py in corners)


class FileBoard(Board):
    """Each place is named by the number of the first cell that lies there."""

    kind = "squares"
    ground = "#33261d"

    def __init__(
        self, game: FileGame, habits: Habits, clicks: Clicks, geometry: Geometry, naming: Naming
    ) -> None:
        self._game, self._habits, self._clicks = game, habits, clicks
        self._geometry, self._naming = geometry, naming
        shown = {cell: at for cell, at in geometry.centres.items() if not habits.is_counter[cell]}
        first_at = {centre: cell for cell, centre in reversed(shown.items())}
        self._place_of = {cell: str(first_at[at]) for cell, at in shown.items()}
        """The name of each cell's place. Counters are left out."""
        self._renames = (
            geometry.is_grid
            and habits.area.shape[1] <= 26
            and not (naming.columns or naming.cells or "move_name" in game.file.names)
            and not any(c.isalpha() for cells, name in clicks.examples if cells for c in name)
        )
        """Whether the file's moves are bare numbers, which the board names by its squares."""
        start, paths = game.start(), [cells for cells, _ in clicks.examples if cells]
        self.slides = any(len(cells) > 1 and habits.is_source[cells[0]] for cells in paths)
        self._pieces = Pieces(game.looks, habits, _SQUARE, slides=self.slides)
        self.sides, self.colours = game.looks.sides or (SIDES[0], SIDES[1]), self._pieces.colours
        self.buttons = clicks.buttons
        self.needs_drawing = not (shown or game.looks.labels) and "draw" in game.file.names

        width, height = self._lay_out(sorted(first_at.values()))
        self._counters = self._captions()
        panel = Panel(list(self._panel_tiles()), width, height)
        self.size = (math.ceil(panel.width), math.ceil(height + panel.height))
        self.panel, self.panel_height = panel.drawing, self.size[1] - height
        self.backdrop = f"<defs>{self._pieces.definitions}</defs>{self._tiles()}"
        self.labels = tuple(self._labels(height))
        self.places |= panel.places
        self.bottom = self._bottom(start)
        self.how = self._how(paths)

    def _lay_out(self, cells: list[int]) -> tuple[int, int]:
        """Gives each cell its place, and returns the size that they take."""
        geometry, self.places = self._geometry, {}
        if not cells:
            return 0, 0
        is_hex = geometry.joins_rows is not None
        margin = np.add(_MARGIN, (26, 24)) if is_hex else _MARGIN
        centres = np.array([geometry.centres[cell] for cell in cells], float) * _SQUARE
        usual = (1, HEX_ROW if is_hex else 1)
        sizes = np.array([geometry.sizes.get(cell, usual) for cell in cells]) * _SQUARE
        self._origin = margin - (centres - sizes / 2).min(axis=0)
        centres += self._origin
        width, height = np.ceil((centres + sizes / 2).max(axis=0) + margin).astype(int).tolist()
        for cell, (x, y), (wide, tall) in zip(cells, centres.tolist(), sizes.tolist(), strict=True):
            box = (x - wide / 2, y - tall / 2, wide, tall)
            column = (box[0], 0, wide, height) if self._habits.drops else None
            self.places[str(cell)] = Place(box, y, reach=column)
        return width, height

    def _captions(self) -> dict[int, str]:
        """The caption of each counter that is shown: the declared ones first, in their order."""
        habits, declared = self._habits, self._game.looks.labels
        captions = dict(declared)
        clicked = np.isin(range(len(habits.used)), [c for e in self._clicks.examples for c in e[0]])
        for cell in np.flatnonzero(habits.is_counter & (habits.used | clicked)).tolist():
            index = ", ".join(map(str, np.unravel_index(cell, self._game.layout.shape)))
            captions.setdefault(cell, f"board[{index}]")
        return {cell: caption for cell, caption in captions.items() if caption}

    def _panel_tiles(self) -> Iterator[Tile]:
        for cell, caption in self._counters.items():
            yield Tile(str(cell), caption, self._rim(self._habits.keepers[cell]))
        if self._game.rules.max_rolls > 1:
            yield Tile(ROLL, "roll", "#f4ecdc")

    def _rim(self, seat: int) -> str:
        return _NO_RIM if seat == NOBODY else self.colours[seat][0]

    def _centre(self, cell: int) -> tuple[float, float]:
        x, y = np.multiply(self._geometry.centres[cell], _SQUARE) + self._origin
        return float(x), float(y)

    def _bottom(self, start: Position) -> int | None:
        """The seat whose pieces start lower, or else whose cells lie lower."""
        habits, heights = self._habits, [list[float]() for _ in range(3)]
        filled = [cell for cell in self._place_of if start[cell]]
        for cell in filled or self._place_of:
            seat = habits.owner(cell, int(start[cell])) if filled else habits.keepers[cell]
            heights[seat].append(self._centre(cell)[1])
        if not (heights[0] and heights[1]) or (not filled and len(heights[2]) > len(heights[0])):
            return None
        lead = np.mean(heights[1]) - np.mean(heights[0])
        return None if abs(lead) < _SQUARE / 2 else int(lead > 0)

    def _how(self, paths: list[list[int]]) -> str:
        if not paths:
            return "Pick a move with a button."
        if self._habits.drops:
            return "Click or tap a column."
        place = "pit" if self._habits.sows else "place"
        if not self.slides:
            return f"Click or tap a marked {place}."
        how = "Drag a marked piece, or click it and then where it goes."
        often_places = sum(len(cells) == 1 for cells in paths) > len(paths) / 4
        return f"{how} Or click a dot." if often_places else how

    def _tile(self, cell: int, is_light: bool) -> str:
        habits, (x, y) = self._habits, self._centre(cell)
        left, top, width, height = self.places[str(cell)].box
        square, light, lines = _WOOD if self._pieces.need_wood else _CLOTH
        if self._geometry.joins_rows is not None:
            return f'<polygon points="{_hexagon(x, y, _SQUARE)}" fill="{square}" stroke="{lines}"/>'
        if habits.counts[cell]:
            rim = self._rim(habits.keepers[cell])
            box = f'x="{left + 4:g}" y="{top + 4:g}" width="{width - 8:g}" height="{height - 8:g}"'
            return f'<rect {box} rx="36" fill="#1d140e" stroke="{rim}" stroke-opacity=".7"/>'
        fill = lines if min(width, height) < _SQUARE / 2 else light if is_light else square
        box = f'x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}"'
        if habits.drops:
            hole = f'<circle cx="{x:g}" cy="{y:g}" r="34" fill="{_HOLE}"/>'
            return f'<rect {box} fill="{fill}" stroke="{fill}"/>{hole}'
        ornament = self._geometry.ornaments.get(cell, "")
        sign = label("✿" if ornament == "*" else ornament, x, y, light, 56) if ornament else ""
        return f'<rect {box} fill="{fill}" stroke="{lines}"/>{sign}'

    def _goal_edges(self) -> Iterator[str]:
        """On a board of hexagons, a band of each side's colour along the edges that it joins."""
        area, rows_seat = self._habits.area, self._geometry.joins_rows
        if rows_seat is None:
            return
        corners = np.array([self._centre(cell) for cell in area[[0, 0, -1, -1], [0, -1, -1, 0]]])
        middle = corners.mean(axis=0)
        corners = middle + (corners - middle) * (len(area) + 0.75) / (len(area) - 1)
        for edge in range(4):
            points = " ".join(
                f"{x:.1f},{y:.1f}" for x, y in (middle, corners[edge], corners[edge - 3])
            )
            yield f'<polygon points="{points}" fill="{self.colours[rows_seat ^ edge % 2][1]}"/>'

    def _light_squares(self) -> set[int]:
        """A board is chequered if play keeps to one colour, or if it has many kinds of piece."""
        habits = self._habits
        if not self._geometry.is_grid or self._geometry.sizes:
            return set()
        is_odd = np.indices(habits.area.shape).sum(axis=0) % 2 == 1
        for light in (habits.area[~is_odd], habits.area[is_odd]):
            if not habits.used[light].any() or (self.slides and len(habits.holders) > 4):
                return set(light.tolist())
        return set()

    def _tiles(self) -> str:
        light = self._light_squares()
        tiles = "".join(self._tile(int(name), int(name) in light) for name in self.places)
        return f'{"".join(self._goal_edges())}<g stroke-width="2">{tiles}</g>'

    def _coordinates(self) -> tuple[dict[int, str], dict[int, str]]:
        """The names of the columns and of the rows."""
        if not self._renames:
            return self._naming.columns, self._naming.rows
        height, width = self._habits.area.shape
        columns = {column: chr(ord("a") + column) for column in range(width)}
        return columns, {row: str(height - row) for row in range(height)}

    def _labels(self, height: float) -> Iterator[Label]:
        (columns, rows), geometry, area = self._coordinates(), self._geometry, self._habits.area
        away = _SQUARE / 2 + (_MARGIN / 2 if geometry.joins_rows is None else 37)
        for column, text in columns.items() if geometry.is_grid else ():
            (x, y), (below, _) = (self._centre(area[row % len(area), column]) for row in (0, 1))
            yield Label(text, x - (below - x) * away / _SQUARE, max(y - away, 17), _INK, 21)
        for row, text in rows.items() if geometry.is_grid else ():
            x, y = self._centre(area[row, 0])
            yield Label(
                text, max(x - away - 8 * (geometry.joins_rows is not None), 17), y, _INK, 21
            )
        names = {} if geometry.is_grid and geometry.sizes else self._naming.cells
        for name, place in self.places.items():
            words = {names[c] for c, at in self._place_of.items() if at == name and c in names}
            if len(words) != 1:
                continue
            x, y = self._centre(int(name))
            if self._habits.counts[int(name)]:
                outwards = math.copysign(place.box[3] / 2 + 14, y - height / 2)
                yield Label(words.pop(), x, y + outwards, _INK, 19)
            else:
                yield Label(words.pop(), x - 28, y - 29, "#cfdded", 15)

    def _pieces_on(self, position: Position) -> Iterator[tuple[str, int, int]]:
        """The place, the cell and the value of each piece."""
        values = position.tolist()
        for cell, name in self._place_of.items() if not self._habits.sows else ():
            if values[cell]:
                yield name, cell, values[cell]

    def stacks(self, position: Position) -> Stacks:
        owner = self._habits.owner
        return {name: (owner(cell, value), 1) for name, cell, value in self._pieces_on(position)}

    def faces(self, position: Position) -> dict[str, str]:
        return {
            name: self._pieces.face(cell, value, *self.places[name].box[2:])
            for name, cell, value in self._pieces_on(position)
        }

    def numbers(self, position: Position) -> dict[str, str]:
        cells = [*(self._place_of if self._habits.sows else ()), *self._counters]
        return {self._place_of.get(cell, str(cell)): str(position[cell]) for cell in cells}

    def changes(self, position: Position, child: Position) -> list[str]:
        cells = np.flatnonzero((position != 0) != (child != 0)).tolist()
        return [self._place_of[c] for c in cells if c in self._place_of and not self._habits.sows]

    def tallies(self, position: Position) -> tuple[str, str]:
        """The seeds in each store; at the end, whichever count explains the result, if any does."""
        if len(stores := self._geometry.stores) != 2:
            return "", ""
        first, second = position[stores].tolist()
        if (points := self._game.outcome(position)) is None:
            return f"{first} in store", f"{second} in store"
        pits = self._habits.pit_rows or []
        for left in ([0, 0], [int(position[row].sum()) for row in pits]):
            if first + left[0] - second - left[1] == points * player_to_move(position):
                return counted(first + left[0], "seed"), counted(second + left[1], "seed")
        return "", ""

    def is_stuck(self, position: Position) -> bool:
        rules, points = self._game.interpreted, self._game.outcome(position)
        # A win that happens to fill the board has another reason.
        may_be = points == 0 or "moves" in rules.program.entries["outcome"].helpers
        with contextlib.suppress(GameFault):  # `moves` need not cope with a finished game
            return may_be and not rules.has_dice and not rules.listed_moves(position, 0)
        return False

    def clicks(self, position: Position, roll: int, children: Positions) -> list[list[str]]:
        by_child = self._clicks.by_child(position, roll)
        moves = (by_child.get(child.tobytes(), []) for child in children)
        paths = ([self._place_of.get(cell, str(cell)) for cell in cells] for cells in moves)
        return [path if all(place in self.places for place in path) else [] for path in paths]

    def move_names(self, names: list[str], clicks: list[list[str]]) -> list[str]:
        if not self._renames:
            return names
        (columns, rows), area = self._coordinates(), self._habits.area
        squares = {str(cell): columns[c] + rows[r] for (r, c), cell in np.ndenumerate(area)}
        own = ["-".join(squares[place] for place in path if place in squares) for path in clicks]
        alike = Counter(own)
        return [a if a and alike[a] == 1 else b for a, b in zip(own, names, strict=True)]


def infer_board(game: FileGame) -> FileBoard | None:
    """None if the file has a `draw` of its own that no board can stand in for."""
    habits = Habits(game)
    clicks = Clicks(game, habits)
    naming = find_naming(habits, clicks.examples)
    geometry = find_geometry(game, habits, naming.cells)
    return FileBoard(game, habits, clicks, geometry, naming) if geometry else None
