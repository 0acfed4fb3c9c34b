"""An Othello board."""

from sparring.games.othello.notation import COLOURS, format_position
from sparring.kernel.types import Position
from sparring.report.boards.board import BLACK, WHITE, Stacks
from sparring.report.boards.grid import SQUARE, Grid


class OthelloBoard(Grid):
    sides = COLOURS
    colours = (BLACK, WHITE)
    margin = 30
    cloth, lines = "#23805a", "#14503a"

    def __init__(self) -> None:
        super().__init__(8, 8)
        stars = [self.margin + line * SQUARE for line in (2, 6)]
        self.backdrop += self.coordinates() + "".join(
            f'<circle cx="{x}" cy="{y}" r="5" fill="{self.lines}"/>' for x in stars for y in stars
        )

    def stacks(self, position: Position) -> Stacks:
        marks = format_position(position)[:64]
        return {str(n): (int(mark == "O"), 1) for n, mark in enumerate(marks) if mark != "-"}

    def tallies(self, position: Position) -> tuple[str, str]:
        discs = self.discs(position)
        black, white = (f"{discs[seat]} disc{'s' * (discs[seat] != 1)}" for seat in (0, 1))
        return black, white


create = OthelloBoard
