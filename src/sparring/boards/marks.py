"""A turn as a picture: the board with moves marked on it, above its dice and a key."""

import html
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sparring.boards.board import Board, as_image, label
from sparring.kernel.types import Position, Positions

Point = tuple[float, float]
PLAYED, BETTER = "#f0883e", "#6fdca4"
"""The colours of the move played and of a better one, as in the web player's `style.css`."""
_KEY_WIDTH = 600
"""The width at which the key is drawn, before it is scaled to the board."""
_ROW, _DIE = 40, 56
_PIP_PAIRS = ((1, -1), (1, 1), (1, 0))


class Mark(NamedTuple):
    move: int
    """Its index among the children."""
    words: str
    colour: str


def _centre(board: Board, name: str, height: int = 0) -> Point:
    place = board.places[name]
    return place.box[0] + place.box[2] / 2, place.y + place.rise * min(height, place.room - 1)


def _arrow(start: Point, end: Point, bend: float) -> str:
    """It bows sideways by `bend`, so that two moves' arrows do not hide each other."""
    (x, y), (end_x, end_y) = start, end
    across = math.atan2(end_y - y, end_x - x) + math.pi / 2
    via_x = (x + end_x) / 2 + bend * math.cos(across)
    via_y = (y + end_y) / 2 + bend * math.sin(across)
    heading = math.atan2(end_y - via_y, end_x - via_x)
    left, right = (
        f"{end_x - 22 * math.cos(heading + turn):.0f} {end_y - 22 * math.sin(heading + turn):.0f}"
        for turn in (0.55, -0.55)
    )
    tip = f"{end_x:.0f} {end_y:.0f}"
    return f'<path d="M{x:.0f} {y:.0f}Q{via_x:.0f} {via_y:.0f} {tip}M{left}L{tip}L{right}"/>'


def _shapes(
    board: Board, position: Position, roll: int, children: Positions, move: int, order: int
) -> Iterator[str]:
    """An arrow for each distinct step of a move, or else rings on its places."""
    heights = {name: count for name, (_, count) in board.stacks(position).items()}
    steps = board.gesture(position, roll, children[move]) or []
    for (start, end), step in {(step["from"], step["to"]): step for step in steps}.items():
        heights[start] = max(heights.get(start, 0) - 1, 0)
        heights[end] = 1 if step["hits"] else heights.get(end, 0) + 1
        ends = _centre(board, start, heights[start]), _centre(board, end, heights[end] - 1)
        yield _arrow(*ends, 60 - 120 * order)
    places = board.clicks(position, roll, children)[move]
    if len(places) > 1:
        for start, end in pairwise(places):
            yield _arrow(_centre(board, start), _centre(board, end), 16 - 32 * order)
    elif not steps:
        for name in places or board.changes(position, children[move]):
            (x, y), radius = _centre(board, name), 0.42 * min(board.places[name].box[2:])
            yield f'<circle cx="{x:g}" cy="{y:g}" r="{radius * (1 - 0.25 * order):g}"/>'


def _die(face: str, x: float, y: float, *, has_pips: bool) -> str:
    corner = f'x="{x - _DIE / 2:g}" y="{y - _DIE / 2:g}"'
    body = f'<rect class="die" {corner} width="{_DIE}" height="{_DIE}" rx="11" fill="#f7f3e8"/>'
    if not has_pips:
        return body + label(face, x, y, "#22262b", min(34, 80 // len(face)))
    pairs = _PIP_PAIRS[: int(face) // 2]
    pips = [*pairs, *((-a, -b) for a, b in pairs), *[(0, 0)] * (int(face) % 2)]
    return body + "".join(
        f'<circle cx="{x + 15 * a:g}" cy="{y + 15 * b:g}" r="5.5" fill="#22262b"/>' for a, b in pips
    )


def _key(board: Board, dice: str | None, marks: Sequence[Mark], height: float) -> Iterator[str]:
    faces = list(dice) if dice and board.digit_a_die else [dice] if dice else []
    for index, face in enumerate(faces):
        yield _die(face, 44 + index * (_DIE + 10), height / 2, has_pips=board.digit_a_die)
    for index, mark in enumerate(marks):
        y = height / 2 + (index - (len(marks) - 1) / 2) * _ROW
        yield (
            f'<text x="{24 + len(faces) * (_DIE + 10)}" y="{y:g}" dy=".35em" fill="{mark.colour}" '
            f'font-size="25" font-family="system-ui, sans-serif">{html.escape(mark.words)}</text>'
        )


def marked_image(
    board: Board, position: Position, roll: int, children: Positions, dice: str | None,
    marks: Sequence[Mark],
) -> str:  # fmt: skip
    """The `src` of an image. `children` are all the legal moves, and `dice` is `roll` in words."""
    (width, height), key_height = board.size, 2.4 * _ROW
    scale = width / _KEY_WIDTH
    drawn = "".join(
        f'<g stroke="{mark.colour}">'
        f"{''.join(_shapes(board, position, roll, children, mark.move, order))}</g>"
        for order, mark in enumerate(marks)
    )
    return as_image(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} '
        f'{height + scale * key_height:g}">'
        '<rect width="100%" height="100%" rx="12" fill="#1e242a"/>'
        f'<svg width="{width}" height="{height}">{board.svg(position, dice)}</svg>'
        f'<g fill="none" stroke-width="8" stroke-linecap="round" stroke-linejoin="round" '
        f'style="filter: drop-shadow(0 1px 2px #000)">{drawn}</g>'
        f'<g transform="translate(0 {height}) scale({scale:g})">'
        f"{''.join(_key(board, dice, marks, key_height))}</g></svg>"
    )
