"""A backgammon board for the terminal."""

from sparring.builtin.backgammon.board import BAR, MOVER, OFF, WAITING
from sparring.kernel.types import Position

_STACK_HEIGHT = 5


def _stack(position: Position, point: int) -> list[str]:
    """One point from the edge inwards. A taller stack ends with its size."""
    own, other = int(position[MOVER + point]), int(position[WAITING + BAR - point])
    count, mark = (own, "X") if own else (other, "O")
    marks = [mark] * count or ["."]
    if count > _STACK_HEIGHT:
        marks[_STACK_HEIGHT - 1 :] = [str(count)]
    return marks + [""] * (_STACK_HEIGHT - len(marks))


def _row(marks: list[str], edge: str) -> str:
    halves = ("".join(f"{mark:>3}" for mark in half) for half in (marks[:6], marks[6:]))
    return edge + f" {edge}".join(halves) + f" {edge}"


def _summary(position: Position, side: int) -> str:
    pips = sum(point * int(position[side + point]) for point in range(BAR + 1))
    return f"bar {position[side + BAR]}, off {position[side + OFF]}, {pips} pips"


def draw(position: Position) -> str:
    """X is the side to move, and the points carry its numbers."""
    top, bottom = range(13, BAR), range(12, 0, -1)
    upper, lower = (
        [_row(list(marks), "|") for marks in zip(*(_stack(position, p) for p in half), strict=True)]
        for half in (top, bottom)
    )
    border = "+" + "-" * 19 + "+" + "-" * 19 + "+"
    lines = [
        _row([str(point) for point in top], " "),
        f"{border}  O: {_summary(position, WAITING)}",
        *upper,
        _row([""] * 12, "|"),
        *reversed(lower),
        f"{border}  X to move: {_summary(position, MOVER)}",
        _row([str(point) for point in bottom], " "),
    ]
    return "\n".join(line.rstrip() for line in lines)
