"""Dots and boxes on 3 x 3 boxes. Whoever completes a box scores it and draws again.

The board is the drawing itself: dots where row and column are both even, boxes where both are odd,
and lines in between.
"""
from collections import Counter
from dataclasses import dataclass

BOXES = 3
SIZE = 2 * BOXES + 1


@dataclass(frozen=True)
class Line:
    row: int
    col: int

    @property
    def horizontal(self):
        return self.row % 2 == 0

    def boxes(self):
        if self.horizontal:
            beside = [(self.row - 1, self.col), (self.row + 1, self.col)]
        else:
            beside = [(self.row, self.col - 1), (self.row, self.col + 1)]
        return [(r, c) for r, c in beside if 0 < r < SIZE and 0 < c < SIZE]

    def __str__(self):
        return f"{'h' if self.horizontal else 'v'}{self.row // 2}{self.col // 2}"


LINES = [Line(r, c) for r in range(SIZE) for c in range(SIZE) if (r + c) % 2]


def start():
    return [[0] * SIZE for _ in range(SIZE)]


def moves(board, player):
    return [line for line in LINES if not board[line.row][line.col]]


def play(board, player, line):
    board[line.row][line.col] = 1
    again = False
    for r, c in line.boxes():
        if all(board[r + dr][c + dc] for dr, dc in [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            board[r][c] = player
            again = True
    return player if again else -player


def outcome(board, player):
    owners = Counter(board[1::2, 1::2].flatten().tolist())
    if owners[0]:
        return None
    return owners[1] - owners[-1]
