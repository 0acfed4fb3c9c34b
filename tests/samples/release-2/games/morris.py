"""Nine men's morris. Cells 0-23 are the points; 24 and 25 count the men still in hand."""
from collections import defaultdict
from typing import NamedTuple, Optional

VALUES = range(-1, 10)
MAX_PLIES = 200
MAX_MOVES = 600

NAMES = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1".split()
MILLS = [(i, i + 1, i + 2) for i in range(0, 24, 3)] + [
    (0, 9, 21), (3, 10, 18), (6, 11, 15), (1, 4, 7), (16, 19, 22), (8, 12, 17), (5, 13, 20), (2, 14, 23)]
ADJACENT = defaultdict(set)
for a, b, c in MILLS:
    ADJACENT[a].add(b)
    ADJACENT[b].update((a, c))
    ADJACENT[c].add(b)
HAND = {1: 24, -1: 25}


class Move(NamedTuple):
    source: Optional[int]
    target: int
    capture: Optional[int] = None


def start():
    return [0] * 24 + [9, 9]


def men(board, player):
    return {p for p in range(24) if board[p] == player}


def in_mill(point, owned):
    return any(point in mill and owned.issuperset(mill) for mill in MILLS)


def moves(board, player):
    mine, theirs, empty = men(board, player), men(board, -player), men(board, 0)
    if board[HAND[player]]:
        steps = [(None, target) for target in sorted(empty)]
    elif len(mine) == 3:
        steps = [(source, target) for source in sorted(mine) for target in sorted(empty)]
    else:
        steps = [(source, target) for source in sorted(mine) for target in sorted(ADJACENT[source] & empty)]
    result = []
    for source, target in steps:
        if in_mill(target, mine - {source} | {target}):
            victims = [p for p in theirs if not in_mill(p, theirs)] or theirs
            result.extend(Move(source, target, p) for p in sorted(victims))
        else:
            result.append(Move(source, target))
    return result


def play(board, player, move):
    if move.source is None:
        board[HAND[player]] -= 1
    else:
        board[move.source] = 0
    board[move.target] = player
    if move.capture is not None:
        board[move.capture] = 0


def outcome(board, player):
    if len(men(board, player)) + board[HAND[player]] < 3 or not moves(board, player):
        return -player
    return None


def move_name(board, player, move):
    text = NAMES[move.target] if move.source is None else f"{NAMES[move.source]}-{NAMES[move.target]}"
    return text if move.capture is None else f"{text}x{NAMES[move.capture]}"
