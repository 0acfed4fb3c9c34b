"""The rules of cubeless backgammon.

Moves are made on a `board`: a vector that already holds the next position's layout, so the side
that is moving has the waiting side's bytes. Masks have bit p for the moving side's point p.
"""

from typing import Any

import numpy as np

from sparring.builtin.backgammon.board import (
    BAR,
    CHECKERS,
    COUNTS_ONLY,
    FIRST_ROLL,
    HOME_POINTS,
    IN_PLAY,
    MOVER,
    NON_DOUBLES,
    OFF,
    ROLLS,
    SEAT,
    WAITING,
    WIDTH,
    start_position,
)
from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.bits import highest_bit, lowest_bit, popcount, reverse_bits, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Doubles, Floats, Position, Positions
from sparring.kernel.vectors import (
    lanes_above,
    lanes_equal,
    lanes_unequal,
    load,
    store,
    swap_halves,
)

Board = Any

MAX_MOVES = 3060  # C(18, 4): four equal steps shared among 15 checkers
MAX_PLIES = 10_000  # a guard only: random play needs under 1,000
POINTS = IN_PLAY >> 1 & IN_PLAY
_OUTSIDE_HOME = IN_PLAY >> HOME_POINTS + 1 << HOME_POINTS + 1
_DICE = np.array(ROLLS)

# What a board gains when a checker is put on a point, or lands there with a hit (rows from 32).
_HIT_ROWS = 32
_CHECKER = np.eye(WIDTH, dtype=np.int8)[[WAITING + row % _HIT_ROWS for row in range(WIDTH)]]
for _point in range(1, BAR):
    _CHECKER[_HIT_ROWS + _point, [MOVER + BAR - _point, MOVER + BAR]] = -1, 1
_NEXT_SEAT = np.zeros((2, WIDTH), np.int8)
_NEXT_SEAT[0, SEAT] = 1


@inline
def facing(mask: int) -> int:
    """The other side's points 1 to 24, renumbered from the moving side's end."""
    return int(reverse_bits(mask & POINTS) >> 63 - BAR)


@inline
def _occupied(board: Board) -> int:
    return int(lanes_above(board, 0) >> WAITING & IN_PLAY)


@inline
def _sources(occupied: int, open_points: int, die: int) -> int:
    """The points, or the bar, from which a checker can move `die` pips."""
    movable = occupied & open_points << die
    if occupied >> BAR:
        return movable & 1 << BAR
    if occupied >> HOME_POINTS + 1 or not occupied:
        return movable
    # Bearing off takes the exact point, or the rearmost checker if that is nearer.
    return movable | occupied & 1 << min(die, int(highest_bit(occupied)))


@inline
def _step(board: Board, blots: int, source: int, die: int) -> tuple[Board, int]:
    """The board and the opposing blots after one checker has moved."""
    target = max(source - die, OFF)
    landing = target + (blots >> target & 1) * _HIT_ROWS
    change = load(_CHECKER, landing * WIDTH, WIDTH) - load(_CHECKER, source * WIDTH, WIDTH)
    return board + change, blots & ~(1 << target)


@inline
def _last_steps(
    board: Board, blots: int, sources: int, die: int, children: Positions, count: int
) -> int:
    """List a child for the step from each of `sources`, and return the new count."""
    while sources:
        store(children, count * WIDTH, _step(board, blots, lowest_bit(sources), die)[0])
        sources = without_lowest(sources)
        count += 1
    return count


@inline
def _next_sources(board: Board, open_points: int, die: int, previous: int) -> int:
    """Playing a double from the back to the front reaches each result exactly once."""
    return _sources(_occupied(board), open_points, die) & (2 << previous) - 1


@inline
def _double(board: Board, open_points: int, blots: int, die: int, children: Positions) -> int:
    # Every order of play allows the same number of steps, so trying one order counts them.
    firsts = _next_sources(board, open_points, die, BAR)
    steps, trial, sources = 0, board, firsts
    while steps < 4 and sources != 0:
        trial = _step(trial, blots, highest_bit(sources), die)[0]
        sources = _next_sources(trial, open_points, die, BAR)
        steps += 1
    if steps <= 1:
        return _last_steps(board, blots, firsts, die, children, 0)
    count = 0
    while firsts:
        first, firsts = lowest_bit(firsts), without_lowest(firsts)
        board1, blots1 = _step(board, blots, first, die)
        seconds = _next_sources(board1, open_points, die, first)
        if steps == 2:
            count = _last_steps(board1, blots1, seconds, die, children, count)
            continue
        while seconds:
            second, seconds = lowest_bit(seconds), without_lowest(seconds)
            board2, blots2 = _step(board1, blots1, second, die)
            thirds = _next_sources(board2, open_points, die, second)
            if steps == 3:
                count = _last_steps(board2, blots2, thirds, die, children, count)
                continue
            while thirds:
                third, thirds = lowest_bit(thirds), without_lowest(thirds)
                board3, blots3 = _step(board2, blots2, third, die)
                fourths = _next_sources(board3, open_points, die, third)
                count = _last_steps(board3, blots3, fourths, die, children, count)
    return count


@inline
def _two_dice_freely(
    board: Board, open_points: int, blots: int, high: int, low: int, children: Positions
) -> int:
    """Plays of both dice when nothing enters or bears off, so that their order hardly matters."""
    occupied, alone = _occupied(board), lanes_equal(board, 1) >> WAITING
    by_high, by_low = occupied & open_points << high, occupied & open_points << low
    count, firsts = 0, by_high
    while firsts:
        first, firsts = lowest_bit(firsts), without_lowest(firsts)
        bit = 1 << first
        # Where one step ends at the other's start, the result is that of one checker running on.
        seconds = by_low & ~(bit & alone | bit >> high | bit << low)
        moved, blots_left = _step(board, blots, first, high)
        count = _last_steps(moved, blots_left, seconds, low, children, count)
    runners = occupied & open_points << high + low
    hits_midway = blots << high | blots << low
    for die, sources in ((high, by_high), (low, by_low & (~by_high | hits_midway))):
        sources &= runners
        while sources:
            source, sources = lowest_bit(sources), without_lowest(sources)
            moved, blots_left = _step(board, blots, source, die)
            moved = _step(moved, blots_left, source - die, high + low - die)[0]
            store(children, count * WIDTH, moved)
            count += 1
    return count


@inline
def _two_dice_in_order(
    board: Board, open_points: int, blots: int, high: int, low: int, children: Positions
) -> int:
    """Plays of both dice in any position, by trying both orders and dropping repeats."""
    count = 0
    for die, other in ((high, low), (low, high)):
        firsts = _sources(_occupied(board), open_points, die)
        while firsts:
            moved, blots_left = _step(board, blots, lowest_bit(firsts), die)
            firsts = without_lowest(firsts)
            seconds = _sources(_occupied(moved), open_points, other)
            while seconds:
                child = _step(moved, blots_left, lowest_bit(seconds), other)[0]
                seconds = without_lowest(seconds)
                is_new = True
                for earlier in range(count):
                    is_new &= lanes_unequal(child, load(children, earlier * WIDTH, WIDTH)) != 0
                store(children, count * WIDTH, child)
                count += is_new
    return count


@inline
def _two_dice(
    board: Board, open_points: int, blots: int, high: int, low: int, children: Positions
) -> int:
    occupied, stacked = _occupied(board), lanes_above(board, 1) >> WAITING
    cannot_bear_off = popcount(occupied & _OUTSIDE_HOME) > 1 or stacked & _OUTSIDE_HOME != 0
    if cannot_bear_off and not occupied >> BAR:
        count = _two_dice_freely(board, open_points, blots, high, low, children)
    else:
        count = _two_dice_in_order(board, open_points, blots, high, low, children)
    if count:
        return count
    # Only one die can be played: the larger, if possible.
    die = high if _sources(occupied, open_points, high) else low
    return _last_steps(board, blots, _sources(occupied, open_points, die), die, children, 0)


@kernel
def moves(position: Position, roll: int, children: Positions) -> int:
    board = swap_halves(load(position, 0, WIDTH) & load(COUNTS_ONLY, 0, WIDTH))
    board += load(_NEXT_SEAT, position[SEAT] * WIDTH, WIDTH)
    open_points = POINTS & ~facing(lanes_above(board, 1))
    blots = facing(lanes_equal(board, 1))
    high, low = _DICE[roll, 0], _DICE[roll, 1]
    if high == low:
        count = _double(board, open_points, blots, high, children)
    else:
        count = _two_dice(board, open_points, blots, high, low, children)
    if count == 0:
        store(children, 0, board)
    return count


@inline
def _points_lost(position: Position, loser: int) -> int:
    """1, or 2 for a gammon, or 3 if a checker is also on the bar or in the winner's home."""
    if position[loser + OFF]:
        return 1
    for point in range(BAR - HOME_POINTS, BAR + 1):
        if position[loser + point]:
            return 3
    return 2


@kernel
def outcomes(positions: Positions, points: Floats) -> int:
    finished = 0
    for index in range(len(positions)):
        points[index] = UNFINISHED
        if positions[index, WAITING + OFF] == CHECKERS:
            points[index] = -_points_lost(positions[index], MOVER)
            finished += 1
        elif positions[index, MOVER + OFF] == CHECKERS:
            points[index] = _points_lost(positions[index], WAITING)
            finished += 1
    return finished


@kernel
def chances(position: Position, probabilities: Doubles) -> int:
    if position[FIRST_ROLL]:
        probabilities[:NON_DOUBLES] = 1 / NON_DOUBLES
        return NON_DOUBLES
    probabilities[:NON_DOUBLES] = 2 / 36
    probabilities[NON_DOUBLES : len(_DICE)] = 1 / 36
    return len(_DICE)


def compile_rules() -> Rules:
    return Rules(
        start=start_position(),
        max_moves=MAX_MOVES,
        max_rolls=len(ROLLS),
        max_plies=MAX_PLIES,
        chances=chances,
        moves=moves,
        outcomes=outcomes,
    )
