"""Othello positions as text: 64 squares and the side to move, or a transcript of moves."""

import re
from dataclasses import dataclass, field

import numpy as np

from sparring.builtin.othello.board import BLACK, WHITE, make_position, start_position
from sparring.builtin.othello.rules import moves
from sparring.errors import InputError
from sparring.games.game import PASS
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
_CELL = r"(?:[-.xo*]|b(?![1-8]|lack)|w(?!hite))"
_NUMBER = r"(?:\d{1,9}[.):]?\s+)?"  # of a line, or the size that GGF puts before a board
_BOARD = re.compile(
    rf"{_NUMBER}((?:{_CELL}[\s/]*+){{64}})(black|white|[xo*bw])"
    rf"(?!\d|{_CELL}|\s++[xobw](?![^\s;]))(?: to (?:move|play))?"
)
_FAULTY_BOARD = re.compile(
    rf"{_NUMBER}(?={_CELL}{{9}}|(?:{_CELL}[\s/]*+){{16}})((?:{_CELL}[\s/]*+)++)(black|white)?(.?)"
)
_DISCS = r"[-+]?\d{1,2}(?:\.\d+)?(?![\d.])"
_SCORE = re.compile(rf"([a-h][1-8]|p[as]s{{0,2}}) ?: ?({_DISCS})")
_IN_NO_REMARK = re.compile(r"[a-z]\d|[-+]\d|pass|[-.xo*bw]{9}")
TOKEN = re.compile(
    r"(?P<square>[a-h][1-8])|(?P<pass>pass|pa|ps|--)"
    r"|\d{1,3}(?:\.+|[):])|(?<!\S)\d{1,3}(?=\s*[a-hp-])|[\s,;]+|-"
)


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def _discs(position: Position) -> tuple[int, int]:
    """The discs of the side to move, and those of the waiting side."""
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


def _why_no_board(cells: str, side: str | None, following: str) -> str:
    words, count = cells.split(), len(re.sub(r"[\s/]", "", cells))
    if not side and count < 64 and following not in ("", ";") and not cells[-1].isspace():
        return f"an Othello board is written with X, O and -, but this has {following!r}"
    if not side and len(words) > 1 and words[-1] in _SEATS and (len(words), count) != (64, 64):
        side, count = words[-1], count - 1
    if count == 64:
        return "the side to move is missing: write X or O after the 64 squares"
    return f"this Othello board has {count} squares, where 64 and then X or O are needed"


def split_board(text: str) -> tuple[Position, str] | None:
    """The board and side to move that a lower-case text begins with, if any, and the rest."""
    if not (board := _BOARD.match(text)):
        if faulty := _FAULTY_BOARD.match(text):
            raise InputError(_why_no_board(*faulty.groups()))
        return None
    if board[1][1].isspace() and not board[1][-1].isspace():
        raise InputError("the side to move goes after the 64 squares, not before them")
    cells, seat = re.sub(r"[\s/]", "", board[1]), _SEATS[board[2]]
    if set(cells) & set("bw") and set(cells) & set("xo*"):
        raise InputError("an Othello board is written with X and O, or with b and w, but not both")
    own, other = (
        sum(1 << square for square, mark in enumerate(cells) if _SEATS.get(mark) == owner)
        for owner in (seat, 1 - seat)
    )
    return make_position(own, other, seat), text[board.end() :]


@dataclass
class BoardNotes:
    """What follows a board, as in OBF's `; g8:+18; h1:+12;` or `; +38;`, or Edax's `;a2b1c1`."""

    moves: str = ""
    """All that is neither a score nor a remark."""
    scores: list[tuple[str | None, float]] = field(default_factory=list)
    """Disc differences for the side to move, each with its move, or None for the whole position."""
    remarks: list[str] = field(default_factory=list)


def split_notes(text: str) -> BoardNotes:
    notes, moves = BoardNotes(), []
    for number, part in enumerate(map(str.strip, re.sub(r"[#%].*", "", text).split(";"))):
        if number:  # the colon may be missing
            part = re.sub(r"^([a-h][1-8]) (?=[-+]\d)", r"\1:", part)
        if re.fullmatch(_DISCS, part):
            notes.scores.append((None, float(part)))
        elif not _SCORE.sub("", part).strip(" ,"):
            scores = _SCORE.findall(part)
            notes.scores += [(PASS if move[0] == "p" else move, float(n)) for move, n in scores]
        elif number and re.search(r"[^\W\d_]{3}", part) and not _IN_NO_REMARK.search(part):
            notes.remarks.append(part)
        else:
            moves.append(part)
    notes.moves = " ".join(moves)
    return notes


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


def _parse_transcript(position: Position, text: str) -> Position:
    played, place, has_plies = 0, 0, False
    while place < len(text):
        token = TOKEN.match(text, place)
        if token is None:
            raise InputError(
                f"cannot read {text[place : place + 12]!r} at move {played + 1}. An Othello "
                "position is moves such as f5d6c3, or 64 squares of X, O and - and the side to move"
            )
        if token.lastgroup:
            position = _play(position, token["square"] or PASS, played + 1)
            played, has_plies = played + (token.lastgroup == "square"), True
        place = token.end()
    if text and not has_plies:
        raise InputError(f"{text[:12]!r} is not an Othello position, such as f5d6c3")
    return position


def parse_position(text: str) -> Position:
    """A board, moves with or without their passes, or both. A line of an OBF file will do."""
    text = text.strip().lower()
    if board := split_board(text):
        return _parse_transcript(board[0], split_notes(board[1]).moves)
    return _parse_transcript(start_position(), text)


def draw(position: Position) -> str:
    """X is Black and O is White."""
    marks = _marks(position)
    rows = [f"{row + 1} {' '.join(marks[8 * row : 8 * row + 8])}" for row in range(8)]
    for seat, (mark, colour) in enumerate(zip(_MARKS, COLOURS, strict=True)):
        turn = ", to move" if seat == position[-1] else ""
        rows[seat] += f"   {mark} {colour}: {marks.count(mark)}{turn}"
    return "\n".join(["  a b c d e f g h", *rows])
