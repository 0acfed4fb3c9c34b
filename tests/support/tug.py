"""A tug of war whose rules sit in its first cell, so that one compiled game serves for three."""

import sparring
from support.game_files import write

WALK, MARCH, STALEMATE = range(3)
GOAL = 8

# In a walk each roll moves the rope, so player 1 wins from x with the chance (8 + x) / 16.
# In a march the first roll decides, and a stalemate is a march that ends in a draw.
TUG = f"""\
VALUES = range(-{GOAL}, {GOAL + 1})


def start():
    return [{WALK}, 0]


def dice(board, player):
    return [0.5, 0.5]


def moves(board, player, roll):
    return [0]


def play(board, player, roll, move):
    if board[0] == {WALK} or board[1] == 0:
        board[1] += 2 * roll - 1
    else:
        board[1] += 1 if board[1] > 0 else -1


def outcome(board, player):
    if abs(board[1]) < {GOAL}:
        return None
    return 0 if board[0] == {STALEMATE} else board[1] // {GOAL}


def phase(board, player):
    return "middle" if abs(board[1]) < 6 else "edge"
"""


def load_tug(folder, text=TUG):
    return sparring.load_game(write(folder, text))


def position(game, rules, rope=0, seat=0):
    found = game.start()
    found[0], found[1], found[-1] = rules, rope, seat
    return found
