"""Smugglers. Boats race up the board to the harbour in row 0, and cutters hunt them.

Each turn begins with a die of three sides. One piece moves exactly so far in a straight line, over
any others: a boat ahead or diagonally ahead, and a cutter in any of the eight directions. A cutter
sinks a boat by landing on it. Boats that reach the harbour, or would pass it, are safe there.
"""

ROWS, COLUMNS = 7, 5
BOATS, CUTTERS = 4, 2
CARGO = 3  # so many boats must reach the harbour
PARAMETERS = ["ROWS", "BOATS", "CUTTERS", "CARGO"]
SIDES = ("Smugglers", "Coastguard")
AHEAD = [(-1, -1), (-1, 0), (-1, 1)]
AROUND = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
MIDDLE_FIRST = [2, 1, 3, 0, 4]


def start():
    board = [[0] * COLUMNS for _ in range(ROWS)]
    for column in MIDDLE_FIRST[:BOATS]:
        board[ROWS - 1][column] = 1
    for column in MIDDLE_FIRST[:CUTTERS]:
        board[1][column] = -1
    return board


def dice(board, player):
    return {1: 1 / 3, 2: 1 / 3, 3: 1 / 3}


def moves(board, player, die):
    found = []
    for row in range(1, ROWS):
        for column in range(COLUMNS):
            if board[row, column] != player:
                continue
            steps = min(die, row) if player == 1 else die
            for down, across in AHEAD if player == 1 else AROUND:
                r, c = row + steps * down, column + steps * across
                is_inside = (player == 1 or 0 < r < ROWS) and 0 <= c < COLUMNS
                if is_inside and board[r, c] in (0, 0 if player == 1 else 1):
                    found.append((row, column, r, c))
    return found


def play(board, player, die, move):
    row, column, r, c = move
    board[row, column], board[r, c] = 0, player


def outcome(board, player):
    if (board[0] == 1).sum() >= CARGO:
        return 1
    return -1 if (board == 1).sum() < CARGO else None


def move_name(board, player, die, move):
    row, column, r, c = move
    return f"{'abcde'[column]}{ROWS - row}{'abcde'[c]}{ROWS - r}"
