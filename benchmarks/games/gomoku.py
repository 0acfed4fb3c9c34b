"""Five in a row on 15 × 15, written plainly: `outcome` looks at the whole board every time."""

SIZE = 15
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


def start():
    return [[0] * SIZE for _ in range(SIZE)]


def moves(board, player):
    return [(row, column) for row in range(SIZE) for column in range(SIZE) if not board[row, column]]


def play(board, player, move):
    board[move] = player


def has_five(board, row, column, player):
    for down, right in DIRECTIONS:
        if row + 4 * down < SIZE and 0 <= column + 4 * right < SIZE:
            if all(board[row + n * down, column + n * right] == player for n in range(1, 5)):
                return True
    return False


def outcome(board, player):
    for row in range(SIZE):
        for column in range(SIZE):
            if board[row, column] == -player and has_five(board, row, column, -player):
                return -player
    return 0 if board.all() else None
