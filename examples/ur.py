"""The Royal Game of Ur, by the common modern rules: seven pieces, four two-sided dice.

The board has a row for each player, which follows that player's own track and counts its pieces:

    0 waiting | 1-4 own squares | 5-12 shared with the other row | 13-14 own squares | 15 home

A piece must reach home exactly. Landing on a rosette earns another turn, and a piece on the shared
rosette cannot be captured. A player who cannot move passes.
"""

PARAMETERS = ["PIECES"]
PIECES = 7
VALUES = range(PIECES + 1)
MAX_PLIES = 2000  # captures could go on for ever, so a game this long is a draw

WAITING, HOME = 0, 15
ROSETTES = (4, 8, 14)


def start():
    return [[PIECES] + [0] * HOME, [PIECES] + [0] * HOME]


def rows(player):
    """The row of `player`, then that of the opponent."""
    return (0, 1) if player == 1 else (1, 0)


def dice(board, player):
    """The chance of moving 0, 1, 2, 3 and 4 squares."""
    return [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16]


def moves(board, player, roll):
    """A move is the square that a piece leaves."""
    own, other = rows(player)
    if roll == 0:
        return
    for square in range(HOME + 1 - roll):
        target = square + roll
        blocked = target != HOME and board[own, target] > 0
        protected = target == 8 and board[other, target] > 0
        if board[own, square] > 0 and not blocked and not protected:
            yield square


def play(board, player, roll, square):
    own, other = rows(player)
    target = square + roll
    board[own, square] -= 1
    board[own, target] += 1
    if 5 <= target <= 12 and board[other, target] > 0:
        board[other, target] = 0
        board[other, WAITING] += 1
    return player if target in ROSETTES else -player


def outcome(board, player):
    if board[0, HOME] == PIECES:
        return 1
    if board[1, HOME] == PIECES:
        return -1
    return None


def move_name(board, player, roll, square):
    target = square + roll
    return f"{square or 'in'}-{'home' if target == HOME else target}"


def draw(board, player):
    def cell(square, *owners):
        for row in owners:
            if board[row, square]:
                return "XO"[row]
        return "*" if square in ROSETTES else "."

    def side(row):
        cells = [cell(square, row) if square else " " for square in (4, 3, 2, 1, 0, 0, 14, 13)]
        counts = f"{board[row, WAITING]} waiting, {board[row, HOME]} home"
        return f"{' '.join(cells)}   {'XO'[row]}: {counts}"

    shared = " ".join(cell(square, 0, 1) for square in range(5, 13))
    return f"{side(0)}\n{shared}   {'XO'[rows(player)[0]]} to move\n{side(1)}"


LABELS = {(0, WAITING): "X waiting", (0, HOME): "X home"}
LABELS |= {(1, WAITING): "O waiting", (1, HOME): "O home"}
