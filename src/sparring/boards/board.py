"""A board is a backdrop, with places on which pieces stack."""

import base64
import html
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from sparring.kernel.types import Position, Positions

Stacks = dict[str, tuple[int, int]]
"""For each occupied place, the seat that owns it, or `NOBODY`, and the number of pieces."""
NOBODY = 2
ROLL = "roll"
"""The place, on a board that has it, where the roll is written."""
Box = tuple[float, float, float, float]
"""Left, top, width and height."""
Colours = tuple[str, str, str]
"""A piece's highlight, body and rim."""

WHITE: Colours = ("#ffffff", "#e6e0d2", "#a9a08c")
BLACK: Colours = ("#565c66", "#15171b", "#000000")
_NOTEBOOK_WIDTH = 380


@dataclass(frozen=True)
class Place:
    box: Box
    y: float
    """The centre of the first piece. Pieces are centred across the box."""
    rise: float = 0
    """The change in y from one piece of a stack to the next."""
    room: int = 1
    """The most pieces that are drawn. A taller stack also shows its size as a number."""
    shape: str = "piece"
    """The id of a piece's drawing in the backdrop, without the seat's number that ends it."""
    reach: Box | None = None
    """Where a click means this place, if that is more than its box."""
    type_size: float = 34
    """The font size of a number that is written on the place."""


@dataclass(frozen=True)
class Label:
    """Text that stays upright when the board is turned."""

    text: str
    x: float
    y: float
    colour: str
    size: float = 17
    seat: int | None = None
    """If given, it is shown only while this seat is to move."""


def round_pieces(radius: float, colours: tuple[Colours, ...], *, grooved: bool = False) -> str:
    """The SVG definitions of `piece0`, `piece1` and so on, centred on the origin."""
    drawings = []
    for seat, (highlight, body, rim) in enumerate(colours):
        groove = f'<circle r="{0.66 * radius:g}" fill="none" stroke="{rim}" opacity=".45"/>'
        drawings.append(
            f'<radialGradient id="sheen{seat}" cx=".36" cy=".3" r=".8">'
            f'<stop stop-color="{highlight}"/><stop offset="1" stop-color="{body}"/>'
            f'</radialGradient><g id="piece{seat}" stroke-width="1.5">'
            f'<circle r="{radius + 0.5:g}" cx="1" cy="2.5" opacity=".3"/>'
            f'<circle r="{radius:g}" fill="url(#sheen{seat})" stroke="{rim}"/>'
            f"{groove if grooved else ''}</g>"
        )
    return "".join(drawings)


def label(text: object, x: float, y: float, colour: str, size: float = 17) -> str:
    """SVG text, centred on a point."""
    return (
        f'<text x="{x:g}" y="{y:g}" dy=".35em" fill="{colour}" font-size="{size:g}" '
        f'font-family="system-ui, sans-serif" text-anchor="middle">{html.escape(str(text))}</text>'
    )


def as_image(svg: str) -> str:
    """The `src` of an image, which keeps its ids apart from those of other boards."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


class Board(ABC):
    kind: str
    """How the browser lets a person move on it: "squares" or "checkers"."""
    sides: tuple[str, str]
    """What each seat is called."""
    colours: tuple[Colours, Colours]
    size: tuple[int, int]
    places: dict[str, Place]
    backdrop: str
    """SVG elements: the empty board, and the definitions of the pieces."""
    ground: str = "none"
    """The colour behind the backdrop."""
    panel: str = ""
    panel_height: float = 0
    """SVG elements at the foot of the picture, which stay there when the board is turned."""
    labels: tuple[Label, ...] = ()
    buttons: tuple[str, ...] = ()
    """The names of moves that have no place, and so have a button that is always there."""
    needs_drawing: bool = False
    """Whether the game's own text says more than the picture does."""
    bottom: int | None = None
    """The seat whose side of the board is at the bottom, if the board has sides."""
    slides: bool = False
    """Whether pieces go from place to place, and are not just put down."""
    digit_a_die: bool = False
    """Whether a roll such as 62 is a 6 and a 2."""
    how: str = ""
    """Tells a person how to move on it."""

    @abstractmethod
    def stacks(self, position: Position) -> Stacks: ...

    def faces(self, position: Position) -> dict[str, str]:
        """SVG elements, centred on the origin, for each piece that is not its place's shape."""
        return {}

    def gesture(self, position: Position, roll: int, child: Position) -> Any:
        """On a board of "checkers": the steps that make up a legal move, as JSON values."""
        return None

    def clicks(self, position: Position, roll: int, children: Positions) -> list[list[str]]:
        """On a board of "squares": for each move, the places to click in turn, if it has any."""
        return [[] for _ in children]

    def move_names(self, names: list[str], clicks: list[list[str]]) -> list[str]:
        """What the board calls the moves that the game calls `names`."""
        return names

    def numbers(self, position: Position) -> dict[str, str]:
        """What is written on the places that show a count."""
        return {}

    def written(self, position: Position, dice: str | None) -> dict[str, str]:
        """`numbers`, and the roll."""
        return self.numbers(position) | ({ROLL: dice} if dice and ROLL in self.places else {})

    def changes(self, position: Position, child: Position) -> list[str]:
        """The places that a move fills or empties, where its clicks may not tell."""
        return []

    def tallies(self, position: Position) -> tuple[str, str]:
        """A running count for each seat, such as its discs. At the end it is the score."""
        return "", ""

    def is_stuck(self, position: Position) -> bool:
        """Whether the game is over because the side to move has no move."""
        return False

    def step_graph(self, position: Position, roll: int, children: Any) -> list[dict[str, Any]]:
        """The ways to make a move in several steps, on a board that has any."""
        return []

    def svg(self, position: Position, dice: str | None = None) -> str:
        shown = (each for each in self.labels if each.seat in (None, position[-1]))
        parts = [f'<rect width="100%" height="100%" rx="12" fill="{self.ground}"/>']
        parts += [self.backdrop, self.panel]
        parts += [label(s.text, s.x, s.y, s.colour, s.size) for s in shown]
        faces = self.faces(position)
        for name, (seat, count) in self.stacks(position).items():
            place = self.places[name]
            x = place.box[0] + place.box[2] / 2
            heights = [place.y + level * place.rise for level in range(min(count, place.room))]
            face = faces.get(name, f'<use href="#{place.shape}{seat}"/>')
            parts += [f'<g transform="translate({x:g} {y:g})">{face}</g>' for y in heights]
            if count > place.room:
                parts.append(label(count, x, heights[-1], self.colours[1 - seat][1], 26))
        for name, text in self.written(position, dice).items():
            place = self.places[name]
            x = place.box[0] + place.box[2] / 2
            parts.append(label(text, x, place.y, "#f4ecdc", place.type_size))
        box = "0 0 {} {}".format(*self.size)
        return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{"".join(parts)}</svg>'

    def image(self, position: Position, dice: str | None = None) -> str:
        return as_image(self.svg(position, dice))

    def html(self, position: Position) -> str:
        return f'<img src="{self.image(position)}" width="{_NOTEBOOK_WIDTH}" alt="The board">'
