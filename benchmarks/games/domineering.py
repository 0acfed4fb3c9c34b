"""Domineering. Player 1 lays dominoes upright, the other flat, and whoever cannot loses."""

SIZE = 4
VALUES = range(2)


def start():
    return [[0] * SIZE for _ in range(SIZE)]


def moves(board, player):
    down, right = (1, 0) if player == 1 else (0, 1)
    return [
        (row, column)
        for row in range(SIZE - down)
        for column in range(SIZE - right)
        if not board[row, column] and not board[row + down, column + right]
    ]


def play(board, player, move):
    row, column = move
    board[row, column] = board[row + (player == 1), column + (player != 1)] = 1


def outcome(board, player):
    return None if moves(board, player) else -player
