"""Pentago. Place a marble, then give one of the four quadrants a quarter turn. Five in a row wins."""
from itertools import product

import numpy as np

MAX_MOVES = 36 * 8


def start():
    return np.zeros((6, 6), dtype=int)


def moves(board, player):
    empty = [tuple(cell) for cell in np.argwhere(board == 0)]
    return list(product(empty, range(4), (1, -1)))


def play(board, player, move):
    cell, quadrant, turn = move
    board[cell] = player
    r, c = divmod(quadrant, 2)
    block = board[3 * r:3 * r + 3, 3 * c:3 * c + 3]
    block[:] = np.rot90(block, turn).copy()


def has_five(stones):
    for r, c in product(range(2), repeat=2):
        window = stones[r:r + 5, c:c + 5]
        if window.all(axis=0).any() or window.all(axis=1).any():
            return True
        if np.diag(window).all() or np.diag(np.fliplr(window)).all():
            return True
    return False


def outcome(board, player):
    winners = [side for side in (1, -1) if has_five(board == side)]
    if winners:
        return sum(winners)
    return 0 if np.count_nonzero(board) == board.size else None


def move_name(board, player, move):
    (r, c), quadrant, turn = move
    return f"{'abcdef'[c]}{6 - r}/{['NW', 'NE', 'SW', 'SE'][quadrant]}{'L' if turn == 1 else 'R'}"
