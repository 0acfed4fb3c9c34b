"""Backgammon's last phase, worked out instead of estimated.

For each of the 54,264 ways to hold up to 15 checkers at home, a table gives the exact chance of
needing each number of rolls, when every roll is played to make their mean least. Two rows then give
the chance of winning. That play ignores the other side, which very rarely matters.

Elsewhere a network judges, and the chance that it gives to a result that can no longer happen goes
to the nearest one that can.
"""

import functools
import itertools
import math

import numpy as np

from sparring.builtin.backgammon.board import (
    BAR,
    CHECKERS,
    HOME_POINTS,
    MOVER,
    OFF,
    ROLLS,
    WAITING,
    WIDTH,
)
from sparring.builtin.backgammon.bounds import MOST_POINTS, points_range
from sparring.builtin.backgammon.rules import MAX_MOVES, chances, moves
from sparring.games.encoding import Viewpoint
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve, with_scratch
from sparring.kernel.types import Doubles, FloatRows, Floats, IntRows, Position, Positions, Scratch
from sparring.kernel.vectors import load, maximum, minimum, store
from sparring.models.activations import exponential
from sparring.models.first_layer import LANES
from sparring.models.scorer import MAX_BATCH, Scorer, fixed_weights

MOST_ROLLS = 30  # 90 pips, at 3 a roll
_PLACES = np.array(
    [[math.comb(n + k, k + 1) for n in range(CHECKERS + 1)] for k in range(HOME_POINTS)]
)
_HASTE = 4e-4
"""The share of a value that rewards speed, so that a decided game is still played sensibly."""
_PIPS_A_ROLL = 8
_NEVER = -100.0
"""The log-odds of a result that cannot happen."""


class BearOffScorer(Scorer):
    otherwise: Scorer
    needs: FloatRows
    means: Doubles


@inline
def home_index(position: Position, side: int) -> int:
    """The table's row for a side, or -1 unless its checkers are all home. Every move lowers it."""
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


@inline
def _table_wins(scorer: BearOffScorer, mover: int, waiting: int) -> float:
    """The waiting side's chance of winning, for which it must need fewer rolls than the mover."""
    wins, finished = 0.0, 0.0
    for rolls in range(MOST_ROLLS + 1):
        wins += finished * scorer.needs[mover, rolls]
        finished += scorer.needs[waiting, rolls]
    return min(wins, 1.0)


@inline
def _hastened(scorer: BearOffScorer, child: Position, points: float) -> float:
    """The waiting side's `points`, slightly shrunk, plus a small bonus for finishing sooner."""
    row, rolls = home_index(child, WAITING), 0.0
    if row >= 0:
        rolls = scorer.means[row]
    else:
        for point in range(1, BAR + 1):
            rolls += child[WAITING + point] * (point + HOME_POINTS) / _PIPS_A_ROLL
    return points * (1 - _HASTE) + _HASTE * (_PIPS_A_ROLL - rolls) / (_PIPS_A_ROLL + rolls)


# What is known of a child: the waiting side's least and most points, and both rows of the table.
_LEAST, _MOST, _MOVER_ROW, _WAITING_ROW = range(4)


@inline
def _survey(children: Positions, known: IntRows) -> tuple[int, int]:
    """Fill `known`. Count the children that may have any result, and those that need no network."""
    unbounded, settled = 0, 0
    for index in range(len(children)):
        least, most = points_range(children[index])
        mover, waiting = -1, -1
        if least == -1 and most == 1:
            mover = home_index(children[index], MOVER)
            waiting = home_index(children[index], WAITING) if mover >= 0 else -1
        known[index, _LEAST], known[index, _MOST] = -most, -least
        known[index, _MOVER_ROW], known[index, _WAITING_ROW] = mover, waiting
        unbounded += most - least == 2 * MOST_POINTS
        settled += least == most or waiting >= 0
    return unbounded, settled


@inline
def _bounded_means(
    outcomes: Floats, logits: FloatRows, known: IntRows, values: Floats, scratch: Scratch
) -> None:
    """The mean of each child's points, with every result moved into its range."""
    count, outputs = logits.shape
    rows, _ = carve(scratch, (outputs + 2, MAX_BATCH), np.float32)
    rows[:] = 0
    least, most = rows[outputs], rows[outputs + 1]
    for index in range(count):
        highest = logits[index, 0]
        for output in range(1, outputs):
            highest = max(highest, logits[index, output])
        for output in range(outputs):
            rows[output, index] = logits[index, output] - highest
        least[index], most[index] = known[index, _LEAST], known[index, _MOST]
    for lane in range(0, count, LANES):
        low, high = load(least, lane, LANES), load(most, lane, LANES)
        total = points = low - low
        for output in range(outputs):
            odds = exponential(load(rows[output], lane, LANES))
            total += odds
            points += odds * minimum(maximum(low, outcomes[output]), high)
        store(least, lane, minimum(maximum(points / total, low), high))
    for index in range(count):
        values[index] = least[index]


@kernel
def _score(
    scorer: BearOffScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    network, count = scorer.otherwise, len(children)
    known, scratch = carve(scratch, (count, 4), np.int64)
    unbounded, settled = _survey(children, known)
    if unbounded == count:
        network.score(network, parent, children, values, scratch)
        return
    if settled < count:
        logits, scratch = carve(scratch, (count, scorer.n_outputs), np.float32)
        network.outputs(network, parent, children, logits, scratch)
        _bounded_means(scorer.outcomes, logits, known, values, scratch)
    for index in range(count):
        if known[index, _LEAST] == known[index, _MOST]:
            values[index] = _hastened(scorer, children[index], float(known[index, _LEAST]))
        elif known[index, _WAITING_ROW] >= 0:
            wins = _table_wins(scorer, known[index, _MOVER_ROW], known[index, _WAITING_ROW])
            values[index] = _hastened(scorer, children[index], 2 * wins - 1)


@kernel
def _outputs(
    scorer: BearOffScorer,
    parent: Position,
    children: Positions,
    outputs: FloatRows,
    scratch: Scratch,
) -> None:
    scorer.otherwise.outputs(scorer.otherwise, parent, children, outputs, scratch)
    known, _ = carve(scratch, (len(children), 4), np.int64)
    _survey(children, known)
    for index in range(len(children)):
        if known[index, _WAITING_ROW] >= 0:
            wins = _table_wins(scorer, known[index, _MOVER_ROW], known[index, _WAITING_ROW])
            for output in range(scorer.n_outputs):
                points = scorer.outcomes[output]
                chance = wins * (points == 1) + (1 - wins) * (points == -1)
                outputs[index, output] = math.log(chance) if chance > 0 else _NEVER


def with_bear_off(network: Scorer) -> Scorer:
    """`network`, corrected by the bear-off table and by the results that are still possible.

    Its outputs must be the waiting side's log-odds of each result.
    """
    needs, means = bear_off_table()
    return BearOffScorer(
        viewpoint=Viewpoint.WAITING,
        score=_score,
        load=fixed_weights,
        n_outputs=len(network.outcomes),
        outputs=_outputs,
        outcomes=network.outcomes,
        otherwise=network,
        needs=needs,
        means=means,
    )
