"""Kalah of any size. Each row holds a side's pits in sowing order, and then its store."""

PARAMETERS = ["PITS", "SEEDS"]
PITS = 6
SEEDS = 4
VALUES = range(2 * PITS * SEEDS + 1)


def start():
    side = [SEEDS] * PITS + [0]
    return [side, side]  # Sparring copies the rows


def row_of(player):
    return 0 if player == 1 else 1


def moves(board, player):
    return [pit for pit in range(PITS) if board[row_of(player), pit] > 0]


def play(board, player, pit):
    own = row = row_of(player)
    seeds, board[own, pit] = board[own, pit], 0
    for _ in range(seeds):
        pit += 1
        if pit > PITS or (pit == PITS and row != own):  # the opponent's store is skipped
            row, pit = 1 - row, 0
        board[row, pit] += 1
    if pit == PITS:
        return player
    opposite = PITS - 1 - pit
    if row == own and board[own, pit] == 1 and board[1 - own, opposite] > 0:
        board[own, PITS] += 1 + board[1 - own, opposite]
        board[own, pit] = board[1 - own, opposite] = 0
    return -player


def outcome(board, player):
    if any(board[0, :PITS]) and any(board[1, :PITS]):
        return None
    return sum(board[0]) - sum(board[1])
