"""Othello positions for tests, and perft."""

import numpy as np

from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Scratch

PERFT = (4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284, 212258800)


def random_game(game, seed):
    """Every position of one game of random moves, the last included."""
    generator, positions = np.random.default_rng(seed), [game.start()]
    while len(children := game.children(positions[-1])):
        positions.append(generator.choice(children))
    return positions


@kernel
def _leaves(rules: Rules, depth: int, scratch: Scratch) -> int:
    lists, scratch = carve(scratch, (depth + 1, rules.max_moves, len(rules.start)), np.int8)
    left, scratch = carve(scratch, (depth + 1,), np.int64)
    points, scratch = carve(scratch, (1,), np.float32)
    for byte in range(len(rules.start)):
        lists[0, 0, byte] = rules.start[byte]
    left[0], ply, leaves = 1, 0, 0
    while ply >= 0:
        if left[ply] == 0:
            ply -= 1
            continue
        left[ply] -= 1
        current = lists[ply][left[ply] : left[ply] + 1]
        if rules.outcomes(current, points):
            leaves += 1
        elif ply == depth - 1:
            leaves += max(1, rules.moves(current[0], 0, lists[depth]))
        else:
            ply += 1
            left[ply] = max(1, rules.moves(current[0], 0, lists[ply]))
    return leaves


def perft(game, depth):
    """The lines of `depth` plies, with a pass as a ply and a finished game as a leaf."""
    return with_scratch(_leaves, game.rules, depth)
