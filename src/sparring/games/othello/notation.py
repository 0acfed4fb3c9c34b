"""Othello positions as text: 64 squares and the side to move, or a transcript of moves."""

import re

import numpy as np

from sparring.errors import InputError
from sparring.games.interface.game import PASS
from sparring.games.othello.board import BLACK, WHITE, make_position, start_position
from sparring.games.othello.rules import moves
from sparring.kernel.types import Position, Positions

COLOURS = ("Black", "White")
_MARKS = "XO"
_SEATS = {
    "x": BLACK,
    "*": BLACK,
    "b": BLACK,
    "black": BLACK,
    "o": WHITE,
    "w": WHITE,
    "white": WHITE,
}
_BOARD = re.compile(r"([-.xo*]{9,})(b|w|black|white)?")
TOKEN = re.compile(
    r"(?P<square>[a-h][1-8])|(?P<pass>pass|pa|ps|--)"
    r"|\d{1,3}(?:\.+|[):])|(?<!\S)\d{1,3}(?=\s*[a-hp-])|[\s,;]+|-"
)


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def _discs(position: Position) -> tuple[int, int]:
    """Those of the side to move, and those of the waiting side."""
    own, other, _ = position.view(np.uint64).tolist()
    return own, other


def _marks(position: Position) -> str:
    own, other = _discs(position)
    mover, waiting = _MARKS[position[-1]], _MARKS[1 - position[-1]]
    return "".join(mover if own >> n & 1 else waiting if other >> n & 1 else "-" for n in range(64))


def format_position(position: Position) -> str:
    return f"{_marks(position)} {_MARKS[position[-1]]}"


def name_moves(position: Position, roll: int, children: Positions) -> list[str]:
    before = sum(_discs(position))
    after = children.view(np.uint64).tolist()
    return [square_name((own + other - before).bit_length() - 1) for own, other, _ in after]


def _parse_board(symbols: str, side: str | None) -> Position:
    if side is None:
        if len(symbols) == 64:
            raise InputError("this Othello board has 63 squares, or lacks the side to move, X or O")
        symbols, side = symbols[:-1], symbols[-1]
    if len(symbols) != 64 or side not in _SEATS:
        found = len(symbols) + (side not in _SEATS)
        raise InputError(
            f"an Othello board is 64 squares and then X or O; this has {found} squares"
        )
    seat = _SEATS[side]
    own, other = (
        sum(1 << square for square, mark in enumerate(symbols) if _SEATS.get(mark) == owner)
        for owner in (seat, 1 - seat)
    )
    return make_position(own, other, seat)


def _successors(position: Position) -> dict[str, Position]:
    """Where each move leads, by its name; a pass is listed even when the game is over."""
    children = np.empty((64, len(position)), np.int8)
    count = moves(position, 0, children)
    names = name_moves(position, 0, children[:count]) or [PASS]
    return dict(zip(names, children, strict=False))


def _play(position: Position, move: str, number: int) -> Position:
    options = _successors(position)
    if PASS in options and move != PASS:
        position = options[PASS]
        options = _successors(position)
        if PASS in options:
            raise InputError(f"move {number}, {move}, comes after the end of the game")
    if move not in options:
        colour, legal = COLOURS[position[-1]], ", ".join(options)
        raise InputError(f"move {number}, {move}, is illegal: {colour} can play {legal}")
    return options[move].copy()


def _parse_transcript(text: str) -> Position:
    position, played, place = start_position(), 0, 0
    while place < len(text):
        token = TOKEN.match(text, place)
        if token is None:
            raise InputError(
                f"cannot read {text[place : place + 12]!r} at move {played + 1}. An Othello "
                "position is moves such as f5d6c3, or 64 squares of X, O and - and the side to move"
            )
        if token.lastgroup:
            position = _play(position, token["square"] or PASS, played + 1)
            played += token.lastgroup == "square"
        place = token.end()
    if text and not played:
        raise InputError(f"{text[:12]!r} is not an Othello position, such as f5d6c3")
    return position


def parse_position(text: str) -> Position:
    """A board, which may be a line of an OBF file, or a transcript with or without its passes."""
    text = text.strip().lower()
    if board := _BOARD.fullmatch(re.sub(r"[\s/]", "", text.partition(";")[0])):
        return _parse_board(*board.groups())
    if re.match(r"[-xo]{9}", text):
        stray = re.sub(r"[-.xo*\s/]", "", text)[:1]
        raise InputError(f"an Othello board is written with X, O and -, but this has {stray!r}")
    return _parse_transcript(text)


def draw(position: Position) -> str:
    """X is Black and O is White."""
    marks = _marks(position)
    rows = [f"{row + 1} {' '.join(marks[8 * row : 8 * row + 8])}" for row in range(8)]
    for seat, (mark, colour) in enumerate(zip(_MARKS, COLOURS, strict=True)):
        turn = ", to move" if seat == position[-1] else ""
        rows[seat] += f"   {mark} {colour}: {marks.count(mark)}{turn}"
    return "\n".join(["  a b c d e f g h", *rows])
