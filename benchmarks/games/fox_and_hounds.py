"""Four hounds, which only go forwards, try to trap a fox. The fox starts, and wins by getting past."""

N = 8
FOX, HOUND = 1, -1


def start():
    board = [[0] * N for _ in range(N)]
    for column in range(1, N, 2):
        board[0][column] = HOUND
    board[N - 1][0] = FOX
    return board


def moves(board, player):
    found = []
    for row in range(N):
        for column in range(N):
            if board[row, column] == player:
                for down in [1, -1] if player == FOX else [1]:
                    for right in (-1, 1):
                        y, x = row + down, column + right
                        if 0 <= y < N and 0 <= x < N and board[y, x] == 0:
                            found.append((row, column, y, x))
    return found


def play(board, player, move):
    row, column, y, x = move
    board[row, column], board[y, x] = 0, player


def outcome(board, player):
    if FOX in board[0]:
        return FOX
    return None if moves(board, player) else -player
