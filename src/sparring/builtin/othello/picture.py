"""An Othello board. Its places count row by row from 0."""

from collections import Counter

from sparring.boards.board import BLACK, WHITE, Board, Label, Place, Stacks, round_pieces
from sparring.builtin.othello.notation import COLOURS, format_position
from sparring.kernel.types import Position, Positions
from sparring.wording import counted

_SQUARE, _MARGIN = 80, 30
_FIELD = 8 * _SQUARE
_EDGES = range(_MARGIN, _MARGIN + _FIELD + 1, _SQUARE)
_CLOTH, _LINES, _INK = "#23805a", "#14503a", "#cdb99c"


def _backdrop() -> str:
    lines = "".join(f"M{_MARGIN} {edge}h{_FIELD}M{edge} {_MARGIN}v{_FIELD}" for edge in _EDGES)
    stars = _EDGES[2], _EDGES[6]
    return (
        f"<defs>{round_pieces(0.41 * _SQUARE, (BLACK, WHITE))}</defs>"
        '<rect width="100%" height="100%" rx="12" fill="#33261d"/>'
        f'<path d="M{_MARGIN} {_MARGIN}h{_FIELD}v{_FIELD}H{_MARGIN}z" fill="{_CLOTH}"/>'
        f'<path d="{lines}" stroke="{_LINES}" stroke-width="2"/>'
    ) + "".join(f'<circle cx="{x}" cy="{y}" r="5" fill="{_LINES}"/>' for x in stars for y in stars)


class OthelloBoard(Board):
    kind = "squares"
    sides = COLOURS
    colours = (BLACK, WHITE)
    size = (_FIELD + 2 * _MARGIN, _FIELD + 2 * _MARGIN)
    backdrop = _backdrop()
    how = "Click or tap a marked square."

    def __init__(self) -> None:
        corners = [(left, top) for top in _EDGES[:8] for left in _EDGES[:8]]
        self.places = {
            str(cell): Place((left, top, _SQUARE, _SQUARE), top + _SQUARE / 2)
            for cell, (left, top) in enumerate(corners)
        }
        middles, rim = [edge + _SQUARE / 2 for edge in _EDGES[:8]], _MARGIN / 2
        self.labels = (
            *(
                Label(letter, x, rim, _INK, 20)
                for letter, x in zip("abcdefgh", middles, strict=True)
            ),
            *(Label(digit, rim, y, _INK, 20) for digit, y in zip("12345678", middles, strict=True)),
        )

    def stacks(self, position: Position) -> Stacks:
        marks = format_position(position)[:64]
        return {str(n): (int(mark == "O"), 1) for n, mark in enumerate(marks) if mark != "-"}

    def clicks(self, position: Position, roll: int, children: Positions) -> list[list[str]]:
        taken = self.stacks(position).keys()
        return [list(self.stacks(child).keys() - taken) for child in children]

    def tallies(self, position: Position) -> tuple[str, str]:
        discs = Counter(seat for seat, _ in self.stacks(position).values())
        return counted(discs[0], "disc"), counted(discs[1], "disc")


create = OthelloBoard
