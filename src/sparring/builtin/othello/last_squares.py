"""The exact result of an Othello position with few empty squares, by null-window search.

A score is for the side to move: `POINT` times its points, moved away from 0 by the squares that
are left empty at the end. So among equal results a quicker win is better, and a slower loss.

Each search takes `(own, other, bar)`, and returns a score and the nodes that it visited. A score
over `bar` is a lower bound, and any other is an upper bound.
"""

from collections.abc import Callable

import numpy as np

from sparring.builtin.othello.board import (
    ONE,
    Squares,
    after_move,
    anchored_runs,
    flips,
    run_ends,
)
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.vectors import lane_union, load
from sparring.kernel.words import IntPair, Word

POINT = 64
LOWEST = -65 * POINT
FEW = 6
"""The most empty squares that `solve_few` takes."""
_QUADRANTS = np.array([0x0F0F0F0F << shift for shift in (0, 4, 32, 36)], np.uint64)
_STEPS = np.array([1, 8, 7, 9], np.uint64)
Search = Callable[[Squares, Squares, int], tuple[int, int]]


@inline
def final_score(own: Squares, other: Squares) -> int:
    """The score for `own` of a finished game, whose empty squares go to the winner."""
    lead, left = popcount(own) - popcount(other), popcount(~(own | other))
    return int(POINT * lead + (POINT + 1) * left * ((lead > 0) - (lead < 0)))


@inline
def odd_quadrants(empty: Squares) -> Squares:
    """The quadrants with an odd number of empty squares: who plays first there often plays last."""
    odd = np.uint64(0)
    for index in range(4):
        odd |= _QUADRANTS[index] * np.uint64(popcount(empty & _QUADRANTS[index]) & 1)
    return odd


@inline
def stable_discs(discs: Squares, filled: Squares) -> Squares:
    """Some of `discs` that can never be turned.

    On each of its four lines, such a disc is at an end, in a full line, or beside another of them.
    """
    above, below = anchored_runs(~filled, filled)
    exposed, step, stable = above | below, load(_STEPS, 0, 4), np.uint64(0)
    while True:
        sheltered = (stable << step) | (stable >> step)
        found = discs & ~np.uint64(lane_union(exposed ^ (exposed & sheltered)))
        if found == stable:
            return stable
        stable = found


@inline
def highest_possible(own: Squares, other: Squares, bar: int) -> int:
    """An upper bound from the other side's stable discs, where that may settle `bar`."""
    empties = popcount(~(own | other))
    if bar < POINT * max(64 - 2 * popcount(other), 2 * empties - 2):
        return -LOWEST
    points = 64 - 2 * popcount(stable_discs(other, own | other))
    return int(POINT * points + empties * (points > 0))


@inline
def _solve_one(own: Squares, other: Squares, bar: int) -> tuple[int, int]:
    square, lead = lowest_bit(~(own | other)), 2 * popcount(own) - 63
    turned = flips(own, other, square)
    if turned:
        return POINT * (lead + 1 + 2 * popcount(turned)), 1
    turned = flips(other, own, square)
    if turned:
        return POINT * (lead - 1 - 2 * popcount(turned)), 1
    return final_score(own, other), 1


def _with_one_more(search_fewer: Search, empties: int) -> Search:
    """Each number of empty squares gets code of its own, with no recursion and no memory."""

    @inline
    def search(own: Squares, other: Squares, bar: int) -> tuple[int, int]:
        ceiling = highest_possible(own, other, bar) if empties >= 4 else -LOWEST
        if ceiling <= bar:
            return ceiling, 1
        empty, sign = ~(own | other), 1
        above, below = anchored_runs(own, other)
        legal = run_ends(above, below) & empty
        if not legal:
            own, other, bar, sign = other, own, -bar - 1, -1
            above, below = anchored_runs(own, other)
            legal = run_ends(above, below) & empty
            if not legal:
                return final_score(other, own), 1
        first = legal & odd_quadrants(empty) if empties >= 3 else legal
        best, nodes = LOWEST, 1
        while legal and best <= bar:
            square = lowest_bit(first if first else legal)
            legal, first = legal ^ ONE << np.uint64(square), without_lowest(first)
            gained, left = after_move(own, other, above, below, square)
            reply, visited = search_fewer(left, gained, -bar - 1)
            best, nodes = max(best, -reply), nodes + visited
        return sign * best, nodes

    return search


_solve_two = _with_one_more(_solve_one, 2)
_solve_three = _with_one_more(_solve_two, 3)
_solve_four = _with_one_more(_solve_three, 4)
_solve_five = _with_one_more(_solve_four, 5)
_solve_six = _with_one_more(_solve_five, 6)


@kernel
def solve_few(own: Word, other: Word, bar: int) -> IntPair:
    """For a position with exactly `FEW` empty squares."""
    return _solve_six(own, other, bar)
