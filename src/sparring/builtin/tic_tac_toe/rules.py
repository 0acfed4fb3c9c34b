"""The rules of tic-tac-toe. Row 0 is the top, and its squares are called a3, b3 and c3."""

from typing import Any

MAX_MOVES = 9
MAX_PLIES = 9


def start() -> list[list[int]]:
    return [[0, 0, 0], [0, 0, 0], [0, 0, 0]]


def moves(board: Any, player: int) -> list[tuple[int, int]]:
    return [(row, column) for row in range(3) for column in range(3) if board[row, column] == 0]


def play(board: Any, player: int, move: tuple[int, int]) -> None:
    row, column = move
    board[row, column] = player


def outcome(board: Any, player: int) -> int | None:
    for side in (1, -1):
        for line in range(3):
            if board[line, 0] + board[line, 1] + board[line, 2] == 3 * side:
                return side
            if board[0, line] + board[1, line] + board[2, line] == 3 * side:
                return side
        if board[0, 0] + board[1, 1] + board[2, 2] == 3 * side:
            return side
        if board[0, 2] + board[1, 1] + board[2, 0] == 3 * side:
            return side
    return 0 if board.all() else None


def move_name(board: Any, player: int, move: tuple[int, int]) -> str:
    return f"{'abc'[move[1]]}{3 - move[0]}"
