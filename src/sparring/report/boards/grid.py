"""A rectangle of squares, each empty or holding one disc."""

from collections import Counter

from sparring.kernel.types import Position
from sparring.report.boards.board import Board, Colours, Place, Stacks, label, round_pieces

SQUARE = 80
_FIRST: Colours = ("#ffe08a", "#e9a922", "#9c6a08")
_SECOND: Colours = ("#f0796a", "#b5281f", "#6d120d")


class Grid(Board):
    """As it stands, for a game file whose cells hold 1, -1 or 0. Places count row by row from 0."""

    kind = "squares"
    sides = ("Yellow", "Red")
    colours = (_FIRST, _SECOND)
    margin = 14
    cloth, lines = "#2f5d8a", "#1c3b5a"

    def __init__(self, rows: int, columns: int) -> None:
        self.rows, self.columns, margin = rows, columns, self.margin
        width, height = columns * SQUARE, rows * SQUARE
        self.size = (width + 2 * margin, height + 2 * margin)
        self.places = {}
        for cell in range(rows * columns):
            left, top = margin + cell % columns * SQUARE, margin + cell // columns * SQUARE
            self.places[str(cell)] = Place((left, top, SQUARE, SQUARE), top + SQUARE / 2)
        across = (f"M{margin} {margin + row * SQUARE}h{width}" for row in range(rows + 1))
        down = (f"M{margin + column * SQUARE} {margin}v{height}" for column in range(columns + 1))
        self.backdrop = (
            f"<defs>{round_pieces(0.41 * SQUARE, self.colours)}</defs>"
            f'<rect width="{self.size[0]}" height="{self.size[1]}" rx="12" fill="#33261d"/>'
            f'<path d="M{margin} {margin}h{width}v{height}H{margin}z" fill="{self.cloth}"/>'
            f'<path d="{"".join([*across, *down])}" stroke="{self.lines}" stroke-width="2"/>'
        )

    def coordinates(self) -> str:
        """Letters above the columns and numbers beside the rows, from the top left."""
        first, edge, ink = self.margin + SQUARE / 2, self.margin / 2, "#cdb99c"
        letters = (label(chr(97 + n), first + n * SQUARE, edge, ink) for n in range(self.columns))
        digits = (label(n + 1, edge, first + n * SQUARE, ink) for n in range(self.rows))
        return "".join([*letters, *digits])

    def stacks(self, position: Position) -> Stacks:
        cells = position[: len(self.places)].tolist()
        return {str(cell): (int(value < 0), 1) for cell, value in enumerate(cells) if value}

    def gesture(self, position: Position, roll: int, child: Position) -> str | None:
        """The square that the move fills, if it fills just one."""
        filled = self.stacks(child).keys() - self.stacks(position).keys()
        return filled.pop() if len(filled) == 1 else None

    def discs(self, position: Position) -> Counter[int]:
        """How many each seat has."""
        return Counter(seat for seat, _ in self.stacks(position).values())
