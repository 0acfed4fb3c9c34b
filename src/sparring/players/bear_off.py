"""Backgammon's last phase, worked out instead of estimated.

For each of the 54,264 ways to hold up to 15 checkers at home, a table gives the exact chance of
needing each number of rolls, when every roll is played to make their mean least. Two rows then give
the chance of winning. That play ignores the other side, which very rarely matters.
"""

import functools
import itertools
import math

import numpy as np

from sparring.games.backgammon.board import (
    CHECKERS,
    HOME_POINTS,
    MOVER,
    OFF,
    ROLLS,
    WAITING,
    WIDTH,
)
from sparring.games.backgammon.rules import MAX_MOVES, chances, moves
from sparring.games.interface.encoding import Viewpoint
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve, with_scratch
from sparring.kernel.types import Doubles, FloatRows, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights

MOST_ROLLS = 30  # 90 pips, at 3 a roll
_PLACES = np.array(
    [[math.comb(n + k, k + 1) for n in range(CHECKERS + 1)] for k in range(HOME_POINTS)]
)
_HASTE = 1e-4
"""The worth of a roll saved, so that a game that is already decided is still played sensibly."""


class BearOffScorer(Scorer):
    otherwise: Scorer
    needs: FloatRows
    means: Doubles


@inline
def home_index(position: Position, side: int) -> int:
    """The row of a side's checkers, which every move lowers; -1 unless they are all home."""
    index, checkers = 0, 0
    for place in range(HOME_POINTS):
        checkers += position[side + HOME_POINTS - place]
        index += _PLACES[place, checkers]
    return index if checkers + position[side + OFF] == CHECKERS else -1


@kernel
def _solve(homes: Positions, needs: FloatRows, means: Doubles, scratch: Scratch) -> None:
    children, scratch = carve(scratch, (MAX_MOVES, WIDTH), np.int8)
    odds, scratch = carve(scratch, (len(ROLLS),), np.float64)
    needs[0, 0] = 1
    for row in range(1, len(homes)):
        for roll in range(chances(homes[row], odds)):
            best = -1
            for child in range(moves(homes[row], roll, children)):
                index = home_index(children[child], WAITING)
                best = index if best < 0 or means[index] < means[best] else best
            means[row] += odds[roll] * (1 + means[best])
            for rolls in range(MOST_ROLLS):
                needs[row, rolls + 1] += odds[roll] * needs[best, rolls]


@functools.cache
def bear_off_table() -> tuple[FloatRows, Doubles]:
    """By `home_index`: the chance of needing 0 to `MOST_ROLLS` rolls, and the mean number."""
    running = itertools.combinations_with_replacement(range(CHECKERS + 1), HOME_POINTS)
    totals = np.array(list(running))
    totals = totals[np.argsort(_PLACES[range(HOME_POINTS), totals].sum(axis=1))]
    homes = np.zeros((len(totals), WIDTH), np.int8)
    homes[:, MOVER + HOME_POINTS : MOVER : -1] = np.diff(totals, prepend=0)
    homes[:, MOVER + OFF], homes[:, WAITING + 1] = CHECKERS - totals[:, -1], CHECKERS
    needs, means = aligned_zeros((len(homes), MOST_ROLLS + 2), np.float32), np.zeros(len(homes))
    with_scratch(_solve, homes, needs, means)
    return needs, means


@kernel
def _score(
    scorer: BearOffScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    scorer.otherwise.score(scorer.otherwise, parent, children, values, scratch)
    for index in range(len(children)):
        child = children[index]
        if not child[MOVER + OFF] or not child[WAITING + OFF]:
            continue  # a gammon is still possible
        mover, waiting = home_index(child, MOVER), home_index(child, WAITING)
        if min(mover, waiting) < 0:
            continue
        # The waiting side wins only if it needs fewer rolls.
        wins, finished = 0.0, 0.0
        for rolls in range(MOST_ROLLS + 1):
            wins += finished * scorer.needs[mover, rolls]
            finished += scorer.needs[waiting, rolls]
        values[index] = 2 * wins - 1 + _HASTE * (scorer.means[mover] - scorer.means[waiting])


def with_bear_off(scorer: Scorer) -> Scorer:
    """`scorer`, which gives the waiting side's equity, but for the positions that the table has."""
    needs, means = bear_off_table()
    return BearOffScorer(
        viewpoint=Viewpoint.WAITING,
        score=_score,
        load=fixed_weights,
        otherwise=scorer,
        needs=needs,
        means=means,
    )
