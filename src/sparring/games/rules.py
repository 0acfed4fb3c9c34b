"""The compiled half of a board game.

A position is a row of bytes, a multiple of eight long. Its last byte is the seat to move, 0 or 1,
and the rest is the game's own. A move is the position that it leads to. A move that leaves the seat
unchanged is an extra turn.
"""

import math
from collections.abc import Callable

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import uniform
from sparring.kernel.structs import Struct
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.kernel.vectors import word_at

UNFINISHED = math.inf
PASSED = -1
"""In place of a move's index, at a ply with no legal move."""


class Rules(Struct):
    """Three kernels, and the sizes of the buffers that they write."""

    start: Position
    max_moves: int
    max_rolls: int
    """1 in a game without dice."""
    max_plies: int
    """A game that lasts this long, passes included, is a draw."""
    repeats: int = 0
    """The game is drawn when a position, with its seat to move, occurs this often. 0 is never."""
    chances: Callable[[Position, Doubles], int]
    """`(position, probabilities)`: writes the probability of roll 0, 1, …; returns how many."""
    moves: Callable[[Position, int, Positions], int]
    """`(position, roll, children)`: writes each distinct result of a move; returns how many.

    With no legal move it writes the position after a pass, and returns 0.
    The game must be unfinished.
    """
    outcomes: Callable[[Positions, Floats], int]
    """`(positions, points)`: writes the points of the side to move in each, or `UNFINISHED`.

    Points are positive for a win and 0 for a draw. Returns how many of the games are finished.
    """
    counts_tell_games_apart: bool = False
    """Whether the number of set bits in each word, at every ply, almost always identifies a game.

    A match then hashes these counts, and so takes a game and its mirror image as the same game.
    """


@kernel
def no_dice(position: Position, probabilities: Doubles) -> int:
    """`Rules.chances` for a game without dice."""
    probabilities[0] = 1.0
    return 1


@inline
def seat_to_move(position: Position) -> int:
    return int(position[len(position) - 1])


@inline
def copy_position(source: Position, target: Position) -> None:
    source_words, target_words = source.view(np.int64), target.view(np.int64)
    for word in range(len(source_words)):
        target_words[word] = source_words[word]


@inline
def same_position(first: Position, second: Position) -> bool:
    difference = np.uint64(0)
    for word in range(len(first) >> 3):
        difference |= word_at(first, word) ^ word_at(second, word)
    return bool(difference == 0)


@inline
def roll_dice(rules: Rules, position: Position, key: int, index: int, scratch: Scratch) -> int:
    """The roll that draw `index` of stream `key` gives in `position`."""
    if rules.max_rolls == 1:
        return 0
    probabilities, _ = carve(scratch, (rules.max_rolls,), np.float64)
    count = rules.chances(position, probabilities)
    left, roll = uniform(key, index), 0
    # Counting to the end is quicker than a branch that the processor cannot predict.
    for outcome in range(count - 1):
        left -= probabilities[outcome]
        roll += left >= 0
    return roll
