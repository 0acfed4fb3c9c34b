"""Push your luck. Each of two dice shows nothing, a point or a strike. Three strikes lose the turn."""

GOAL = 25
PARAMETERS = ["GOAL"]
VALUES = range(GOAL + 1)
POINTS, STRIKES = 2, 3  # the cells after the two scores
POINT, STRIKE = 1, 2  # faces


def start():
    return [0, 0, 0, 0]


def dice(board, player):
    return [1 / 9] * 9


def showing(roll, face):
    return (roll // 3 == face) + (roll % 3 == face)


def moves(board, player, roll):
    if board[STRIKES] + showing(roll, STRIKE) >= 3:
        return ["out"]
    own = board[0 if player == 1 else 1] + board[POINTS] + showing(roll, POINT)
    return ["bank"] if own >= GOAL else ["bank", "again"]


def play(board, player, roll, move):
    points = board[POINTS] + showing(roll, POINT)
    if move == "again":
        board[POINTS] = points
        board[STRIKES] += showing(roll, STRIKE)
        return player
    if move == "bank":
        own = 0 if player == 1 else 1
        board[own] = min(GOAL, board[own] + points)
    board[POINTS] = board[STRIKES] = 0
    return -player


def outcome(board, player):
    if board[0] >= GOAL:
        return 1
    return -1 if board[1] >= GOAL else None
