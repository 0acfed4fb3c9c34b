"""Take from one of two heaps. Whoever takes the last stone wins."""

VALUES = range(5)


def start():
    return [[3, 4]]


def moves(board, player):
    return [(heap, take) for heap in range(2) for take in range(1, board[0, heap] + 1)]


def play(board, player, move):
    heap, take = move
    board[0, heap] -= take


def outcome(board, player):
    return -player if board[0, 0] == 0 and board[0, 1] == 0 else None
