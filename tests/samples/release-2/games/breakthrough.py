"""Breakthrough. A pawn steps forward, and takes only diagonally. Reaching the far row wins."""

SIZE = 6


def start():
    empty = [[0] * SIZE for _ in range(SIZE - 4)]
    return [[-1] * SIZE, [-1] * SIZE, *empty, [1] * SIZE, [1] * SIZE]


def moves(board, player):
    for row in range(SIZE):
        for column in range(SIZE):
            if board[row, column] != player:
                continue
            for target in range(max(column - 1, 0), min(column + 2, SIZE)):
                ahead = board[row - player, target]
                if ahead == 0 or (ahead == -player and target != column):
                    yield row, column, target


def play(board, player, move):
    row, column, target = move
    board[row, column], board[row - player, target] = 0, player


def outcome(board, player):
    home = SIZE - 1 if player == 1 else 0
    if (board[home] == -player).any() or not (board == player).any():
        return -player
    return None


def move_name(board, player, move):
    row, column, target = move
    return f"{'abcdefgh'[column]}{SIZE - row}{'abcdefgh'[target]}{SIZE - row + player}"
