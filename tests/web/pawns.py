"""Hexapawn, whose moves are bare numbers: pawns step ahead or take aslant, and the far row wins."""


def start():
    return [[-1, -1, -1], [0, 0, 0], [1, 1, 1]]


def moves(board, player):
    return [
        9 * row + 3 * column + to
        for row in range(3)
        for column in range(3)
        for to in range(max(column - 1, 0), min(column + 2, 3))
        if board[row, column] == player
        and board[row - player, to] == (0 if to == column else -player)
    ]


def play(board, player, move):
    row, column, to = move // 9, move // 3 % 3, move % 3
    board[row, column], board[row - player, to] = 0, player


def outcome(board, player):
    for column in range(3):
        if board[0, column] == 1 or board[2, column] == -1:
            return -player
    return None if len(moves(board, player)) else -player
