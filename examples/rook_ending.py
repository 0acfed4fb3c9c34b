"""King and rook against a bare king, on a small board. Player 1 has the rook, and must mate.

Any sensible move keeps the win in hand, so the hard part is to get on with it.
"""

PARAMETERS = ["SIZE"]
SIZE = 6
LONE_KING, KING, ROOK = -1, 1, 2
VALUES = range(-1, 3)
MAX_PLIES = 100

STEPS = [(up, right) for up in (-1, 0, 1) for right in (-1, 0, 1) if up or right]
LINES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def start():
    board = [[0] * SIZE for _ in range(SIZE)]
    board[0][0], board[0][SIZE - 1], board[SIZE // 2][SIZE // 2] = KING, ROOK, LONE_KING
    return board


def find(board, piece):
    for row in range(SIZE):
        for column in range(SIZE):
            if board[row, column] == piece:
                return row, column
    return -1, -1


def rook_attacks(board, row, column):
    """The lone king does not shield a square, since it may be about to move there."""
    rook_row, rook_column = find(board, ROOK)
    king_row, king_column = find(board, KING)
    if row == rook_row and column != rook_column:
        is_between = min(rook_column, column) < king_column < max(rook_column, column)
        return not (king_row == row and is_between)
    if column == rook_column and row != rook_row:
        is_between = min(rook_row, row) < king_row < max(rook_row, row)
        return not (king_column == column and is_between)
    return False


def moves(board, player):
    found = []
    row, column = find(board, player)
    other_row, other_column = find(board, -player)
    for up, right in STEPS:
        y, x = row + up, column + right
        if 0 <= y < SIZE and 0 <= x < SIZE and max(abs(y - other_row), abs(x - other_column)) > 1:
            is_free = board[y, x] == 0 if player == 1 else not rook_attacks(board, y, x)
            if is_free:
                found.append((row, column, y, x))
    if player == 1:
        row, column = find(board, ROOK)
        for up, right in LINES:
            y, x = row + up, column + right
            while 0 <= y < SIZE and 0 <= x < SIZE and board[y, x] == 0:
                found.append((row, column, y, x))
                y, x = y + up, x + right
    return found


def play(board, player, move):
    row, column, y, x = move
    board[y, x] = board[row, column]
    board[row, column] = 0


def outcome(board, player):
    if find(board, ROOK)[0] < 0:
        return 0
    if player == -1 and not moves(board, player):
        row, column = find(board, LONE_KING)
        return 1 if rook_attacks(board, row, column) else 0
    return None


def move_name(board, player, move):
    row, column, y, x = move
    return f"{'abcdefgh'[column]}{row + 1}{'abcdefgh'[x]}{y + 1}"
