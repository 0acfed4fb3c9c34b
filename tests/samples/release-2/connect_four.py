"""Connect Four. Try `sparring check examples/connect_four.py:columns=8`.

Row 0 is the top. A cell holds 1 for the first player's disc, -1 for the second's, or 0.
"""

PARAMETERS = ["ROWS", "COLUMNS"]
ROWS = 6
COLUMNS = 7


def start():
    return [[0] * COLUMNS for _ in range(ROWS)]


def moves(board, player):
    return [column for column in range(COLUMNS) if board[0, column] == 0]


def play(board, player, column):
    empty = sum(board[row, column] == 0 for row in range(ROWS))
    board[empty - 1, column] = player


def has_four(board, player, down, across):
    """Whether `player` has four discs in a line that runs in this direction."""
    found = False
    for row in range(ROWS - 3 * down):
        for column in range(max(0, -3 * across), min(COLUMNS, COLUMNS - 3 * across)):
            total = sum(board[row + step * down, column + step * across] for step in range(4))
            found |= total == 4 * player
    return found


def outcome(board, player):
    last = -player  # only the player who has just moved can have won
    if has_four(board, last, 0, 1) or has_four(board, last, 1, 0):
        return last
    if has_four(board, last, 1, 1) or has_four(board, last, 1, -1):
        return last
    return 0 if board[0].all() else None


def move_name(board, player, column):
    return str(column + 1)
