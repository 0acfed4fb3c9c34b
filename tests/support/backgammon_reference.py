"""Backgammon the slow way. A side is 26 counts from its own end: off, points 1 to 24, bar."""

import random

import numpy as np

from sparring.builtin.backgammon.board import make_position
from sparring.errors import InputError


def sides(position):
    """The side to move, and the side that waits."""
    return tuple(position[:26].tolist()), tuple(position[32:58].tolist())


def board(mover, waiting):
    """A position from two {point: checkers} dicts, with 25 for the bar."""
    return make_position(*([side.get(p, 0) for p in range(1, 26)] for side in (mover, waiting)))


def step(mover, other, source, die):
    """Both sides after one checker has moved, or None if it may not."""
    target = source - die
    if not mover[source] or (mover[25] and source != 25):
        return None
    if target <= 0 and (any(mover[7:]) or (target < 0 and any(mover[source + 1 :]))):
        return None
    if target > 0 and other[25 - target] > 1:
        return None
    mover, other = list(mover), list(other)
    mover[source] -= 1
    mover[max(target, 0)] += 1
    if target > 0 and other[25 - target]:
        other[25 - target], other[25] = 0, other[25] + 1
    return tuple(mover), tuple(other)


def results(mover, other, high, low):
    """Every (mover, other) that a legal play leaves; empty if there is none."""
    by_dice_used = {}
    for dice in {(high, low), (low, high)} if high != low else [(high,) * 4]:
        boards = {(mover, other)}
        for used, die in enumerate(dice, 1):
            boards = {step(*b, source, die) for b in boards for source in range(1, 26)} - {None}
            rank = (used, die if used == 1 else 0)
            by_dice_used.setdefault(rank, set()).update(boards)
    playable = [rank for rank, boards in by_dice_used.items() if boards]
    return by_dice_used[max(playable)] if playable else set()


def is_race(mover, other):
    mine = [p for p in range(1, 26) if mover[p]]
    theirs = [25 - p for p in range(1, 26) if other[p]]
    return not any(p > q for p in mine for q in theirs)


def network_inputs(position):
    to_move, just_moved = sides(position)
    inputs = []
    for side in (just_moved, to_move):
        for n in side[1:25]:
            inputs += [n >= 1, n >= 2, n >= 3, (n - 3) / 2 if n > 3 else 0]
        inputs += [side[25] / 2, side[0] / 15]
    return np.array([*inputs, is_race(to_move, just_moved)], float)


def pubeval_inputs(position):
    other, mover = sides(position)
    inputs = []
    for point in range(24, 0, -1):
        n = mover[point]
        inputs += [other[25 - point] == 1, n == 1, n >= 2, n == 3, (n - 3) / 2 if n >= 4 else 0]
    return np.array([*inputs, other[25] / 2, mover[0] / 15], float)


def played_turns(game, rng):
    """Endless (position, roll) pairs from random games."""
    position = game.start()
    while True:
        roll = int(rng.integers(len(game.chances(position))))
        yield position, roll
        children = game.children(position, roll)
        position = children[rng.integers(len(children))]
        if game.outcome(position) is not None:
            position = game.start()


def scattered_turns(rng):
    """Endless (position, roll) pairs rich in primes, checkers on the bar and bear-offs."""
    choice = random.Random(int(rng.integers(2**32))).choice  # far quicker than NumPy's
    while True:
        mover, waiting = {}, {}
        for own, other in ((waiting, mover), (mover, waiting)):
            reach = choice([3, 6, 7, 12, 25])
            free = [p for p in range(1, reach + 1) if p == 25 or 25 - p not in other]
            free += [p for p in rng.integers(19, 26, rng.integers(3)) if 25 - p not in other]
            left = choice([1, 2, 3, 8, 15, 15, 15])
            while left and free:
                point, count = int(choice(free)), min(left, choice([1, 2, 2]))
                own[point], left = own.get(point, 0) + count, left - count
        try:
            if mover and waiting:
                yield board(mover, waiting), int(rng.integers(21))
        except InputError:
            continue
