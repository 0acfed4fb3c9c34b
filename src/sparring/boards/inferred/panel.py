"""The counters of a game file, as numbers with captions under its board."""

import math
from typing import NamedTuple

from sparring.boards.board import Place, label

_USUAL_WIDTH, _MOST_IN_A_ROW = 600, 5
_GAP, _TILE_HEIGHT, _WIDEST_TILE = 12, 84, 190
_TILE, _INK = "#1d140e", "#d9c7aa"


class Tile(NamedTuple):
    place: str
    caption: str
    rim: str


class Panel:
    """It grows with the board's width, and so has the same size on every screen."""

    def __init__(self, tiles: list[Tile], width: float, top: float) -> None:
        self.width = width or _USUAL_WIDTH
        self.places: dict[str, Place] = {}
        self.drawing = ""
        scale, rows = self.width / _USUAL_WIDTH, math.ceil(len(tiles) / _MOST_IN_A_ROW)
        gap, tall = _GAP * scale, _TILE_HEIGHT * scale
        self.height = rows * (tall + gap) + gap * (not top)
        for index, tile in enumerate(tiles):
            in_a_row = math.ceil(len(tiles) / rows)
            pitch = min((self.width - gap) / in_a_row, _WIDEST_TILE * scale)
            row, column = divmod(index, in_a_row)
            x = self.width / 2 + (column - (in_a_row - 1) / 2) * pitch
            y, wide = (top or gap) + row * (tall + gap), pitch - gap
            box = (x - wide / 2, y, wide, tall)
            self.places[tile.place] = Place(box, y + 0.36 * tall, type_size=36 * scale)
            size = min(20 * scale, 1.75 * wide / len(tile.caption))
            self.drawing += (
                '<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" '.format(*box)
                + f'rx="{gap:g}" fill="{_TILE}" stroke="{tile.rim}" stroke-width="{2 * scale:g}"/>'
                + label(tile.caption, x, y + 0.77 * tall, _INK, size)
            )
