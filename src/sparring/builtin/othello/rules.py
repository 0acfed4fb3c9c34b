"""Othello's moves and results."""

import numpy as np

from sparring.builtin.othello.board import (
    MOVER,
    SEAT,
    WAITING,
    Squares,
    after_move,
    anchored_runs,
    discs_of,
    final_difference,
    is_finished,
    run_ends,
    start_position,
)
from sparring.games.one_move import OneMoveRules
from sparring.games.rules import UNFINISHED, Rules, no_dice
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Floats, Position, Positions
from sparring.kernel.vectors import set_word, word_at

_OTHER_SEAT = np.uint64(1 << 56)


@inline
def _write(children: Positions, index: int, own: Squares, other: Squares, seat: Squares) -> None:
    set_word(children, 3 * index + MOVER, own)
    set_word(children, 3 * index + WAITING, other)
    set_word(children, 3 * index + SEAT, seat)


@kernel
def moves(position: Position, roll: int, children: Positions) -> int:
    own, other = word_at(position, MOVER), word_at(position, WAITING)
    seat = word_at(position, SEAT) ^ _OTHER_SEAT
    above, below = anchored_runs(own, other)
    legal, count = run_ends(above, below) & ~(own | other), 0
    if not legal:
        _write(children, 0, other, own, seat)
    while legal:
        gained, left = after_move(own, other, above, below, lowest_bit(legal))
        _write(children, count, left, gained, seat)
        legal, count = without_lowest(legal), count + 1
    return count


@kernel
def one_move(position: Position, roll: int, share: float, children: Positions) -> None:
    own, other = word_at(position, MOVER), word_at(position, WAITING)
    above, below = anchored_runs(own, other)
    legal = run_ends(above, below) & ~(own | other)
    if legal:
        for _ in range(int(share * popcount(legal))):
            legal = without_lowest(legal)
        own, other = after_move(own, other, above, below, lowest_bit(legal))
    _write(children, 0, other, own, word_at(position, SEAT) ^ _OTHER_SEAT)


@kernel
def outcomes(positions: Positions, points: Floats) -> int:
    finished = 0
    for index in range(len(positions)):
        own, other = discs_of(positions, index)
        points[index] = UNFINISHED
        if is_finished(own, other):
            points[index] = final_difference(own, other)
            finished += 1
    return finished


def compile_rules() -> Rules:
    # The limits hold for any board that can be typed, whether or not play can reach it.
    return OneMoveRules(
        start=start_position(),
        max_moves=64,
        max_rolls=1,
        max_plies=128,
        chances=no_dice,
        moves=moves,
        outcomes=outcomes,
        one_move=one_move,
        counts_tell_games_apart=True,
    )
