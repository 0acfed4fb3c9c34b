"""Shut the box, as a race. Each player has tiles 1 to 9, and a 1 on the board is a tile still open.

Roll two dice, or one once your 7, 8 and 9 are shut. Either shut tiles of yours that add up to the roll,
or reopen the opponent's tile of that number. The first to shut every tile wins.
"""
import itertools
from collections import Counter

VALUES = [0, 1]
MAX_PLIES = 300


def start():
    return [[1] * 9, [1] * 9]


def row(player):
    return 0 if player == 1 else 1


def open_tiles(board, player):
    return [number for number, is_open in enumerate(board[row(player)], start=1) if is_open]


def dice(board, player):
    n_dice = 2 if max(open_tiles(board, player)) > 6 else 1
    totals = Counter(map(sum, itertools.product(range(1, 7), repeat=n_dice)))
    return {total: ways / 6 ** n_dice for total, ways in totals.items()}


def moves(board, player, roll):
    tiles = open_tiles(board, player)
    options = [("shut", chosen) for size in range(1, 5)
               for chosen in itertools.combinations(tiles, size) if sum(chosen) == roll]
    try:
        if not board[row(-player)][roll - 1]:
            options.append(("reopen", (roll,)))
    except IndexError:  # there is no tile 10, 11 or 12
        pass
    return options


def play(board, player, roll, move):
    action, tiles = move
    for tile in tiles:
        if action == "shut":
            board[row(player)][tile - 1] = 0
        else:
            board[row(-player)][tile - 1] = 1


def outcome(board, player):
    for side in (1, -1):
        if not open_tiles(board, side):
            return side


def move_name(board, player, roll, move):
    return f"{move[0]}:" + "+".join(map(str, move[1]))
