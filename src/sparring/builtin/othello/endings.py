"""Solves Othello endings on the bitboards, for any search that is deep enough to reach the end.

Each search asks only whether the score is over some bar, and a few searches find the score itself.
Scores and bounds are as in `last_squares`.
"""

import dataclasses
from collections.abc import Callable

import numpy as np

from sparring.builtin.othello.board import (
    CORNERS,
    MOVER,
    SEAT,
    WAITING,
    WIDTH,
    after_move,
    anchored_runs,
    discs_of,
    legal_moves,
    run_ends,
)
from sparring.builtin.othello.last_squares import (
    FEW,
    LOWEST,
    POINT,
    final_score,
    highest_possible,
    odd_quadrants,
    solve_few,
)
from sparring.kernel.bits import lowest_bit, popcount, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.kernel.vectors import set_word, word_at
from sparring.kernel.words import Word
from sparring.players.greedy import finished_value, rate_outcomes
from sparring.search.alpha_beta import AlphaBeta, rate_position, rate_root
from sparring.search.deepening import horizon_rank
from sparring.search.hash_table import recall, remember
from sparring.search.ranks import BEYOND
from sparring.search.searcher import RankedMoves, take_best
from sparring.search.state import SearchState, has_nodes, take_node

_TABLE_EMPTIES = 9
"""Positions with at least this many empty squares go in the hash table."""
_SCORED_EMPTIES = 12
"""With at least this many empty squares, the scorer helps to order the moves."""
_SEARCHED_EMPTIES = 16
"""With at least this many empty squares, a short search helps to order the moves."""
_SCORER_WEIGHT = 10.0
"""In the move order, the gap from the scorer's best move to its worst equals this many replies."""
_MOST_FEW_NODES = 2000
"""More than `solve_few` can visit, so that it never overruns a budget."""
_OTHER_SEAT = np.uint64(1 << 56)
_FIELD = 16
"""The bits in each field of a note in the table: the two bounds, and the best move."""
_SALT = 0x0E11
_GROWTH = 2.3
"""Each empty square multiplies the nodes that solving takes by about this."""
_NANOSECONDS_A_NODE = 60


class OthelloSearch(AlphaBeta):
    exceeds: Callable[[Holder, SearchState, Word, Word, Word, int, Scratch], int]
    """`_exceeds`, which calls itself through this field."""
    trusts_scorer: bool
    """Whether the scorer was learnt. Counting discs or squares orders an ending badly."""


@inline
def _add_opinions(
    agent: OthelloSearch, state: SearchState, position: Position, children: Positions,
    empties: int, order: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    """Raise in `order` the moves that the scorer likes. Scores are scaled by their range."""
    values, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    if rate_outcomes(agent.scorer, state.rules, position, children, values, points, scratch):
        return
    estimates, depth = state.estimates, (empties - _SEARCHED_EMPTIES) // 2 + 1
    state.estimates = 1
    for index in range(len(children) if empties >= _SEARCHED_EMPTIES else 0):
        child = children[index]
        rank = rate_position(agent, state, child, depth, False, -BEYOND, BEYOND, scratch)
        values[index] = values[index] if abs(rank) > 1e6 else -rank
    state.estimates = estimates
    lowest, highest = values[0], values[0]
    for value in values:
        lowest, highest = min(lowest, value), max(highest, value)
    weight = _SCORER_WEIGHT * (1 + (empties >= _SEARCHED_EMPTIES)) / (highest - lowest + 1e-30)
    for index in range(len(children)):
        order[index] += weight * (values[index] - lowest)


@kernel
def _exceeds(
    agent: OthelloSearch, state: SearchState, own: Word, other: Word, seat: Word, bar: int,
    scratch: Scratch,
) -> int:  # fmt: skip
    """A bound on the score, on whichever side of `bar` it lies. It is void if the search stops."""
    empty = ~(own | other)
    empties, key, lower, upper, hint = popcount(empty), 0, LOWEST, -LOWEST, -1
    if not take_node(state):
        return 0
    ceiling = highest_possible(own, other, bar)
    if ceiling <= bar:
        return ceiling
    above, below = anchored_runs(own, other)
    legal = run_ends(above, below) & empty
    if not legal:
        if not legal_moves(other, own):
            return final_score(own, other)
        return -agent.exceeds(agent, state, other, own, seat ^ _OTHER_SEAT, -bar - 1, scratch)
    if empties >= _TABLE_EMPTIES:
        key = max(1, draw(draw(int(np.int64(own)), _SALT) ^ int(np.int64(other)), _SALT))
        _, note = recall(state.table, key)
        if note >= 0:
            lower, upper = (note & 0xFFFF) + LOWEST, (note >> _FIELD & 0xFFFF) + LOWEST
            if lower > bar or upper <= bar:
                return lower if lower > bar else upper
            hint = (note >> 2 * _FIELD) - 1
    count, odd = popcount(legal), odd_quadrants(empty)
    children, scratch = carve(scratch, (count + 1, WIDTH), np.int8)
    order, scratch = carve(scratch, (count,), np.float64)
    for index in range(count):
        square, legal = lowest_bit(legal), without_lowest(legal)
        gained, left = after_move(own, other, above, below, square)
        set_word(children, 3 * index + MOVER, left)
        set_word(children, 3 * index + WAITING, gained)
        set_word(children, 3 * index + SEAT, seat ^ _OTHER_SEAT)
        # Few replies make a small tree, and most often a good move too.
        replies, bit = legal_moves(left, gained), np.uint64(1) << np.uint64(square)
        bonus = 0.9 * (bit & CORNERS != 0) + 0.4 * (bit & odd != 0)
        order[index] = bonus - popcount(replies) - popcount(replies & CORNERS)
    wants_opinions = agent.trusts_scorer and empties >= _SCORED_EMPTIES and count > 1
    if hint >= 0:
        order[hint] = BEYOND
    best, choice = LOWEST, 0
    for tried in range(count):
        if wants_opinions and tried == (hint >= 0):
            set_word(children, 3 * count + MOVER, own)
            set_word(children, 3 * count + WAITING, other)
            set_word(children, 3 * count + SEAT, seat)
            _add_opinions(agent, state, children[count], children[:count], empties, order, scratch)
        index = take_best(order)
        left, gained = discs_of(children, index)
        if empties == FEW + 1 and has_nodes(state, _MOST_FEW_NODES):
            reply, visited = solve_few(left, gained, -bar - 1)
            state.nodes += visited
        else:
            reply = agent.exceeds(agent, state, left, gained, seat ^ _OTHER_SEAT, -bar - 1, scratch)
        if state.is_stopped:
            return 0
        if -reply > best:
            best, choice = -reply, index
            if best > bar:
                break
    if key:
        lower, upper = (best, upper) if best > bar else (lower, best)
        hint = choice if best > bar else hint
        note = lower - LOWEST | upper - LOWEST << _FIELD | hint + 1 << 2 * _FIELD
        remember(state.table, key, 0.0, note)
    return best


@inline
def _rank(score: int, spare_depth: int) -> float:
    """`spare_depth` is what the search would have left if the board were filled."""
    points, left = abs(score) // POINT, abs(score) % POINT
    return horizon_rank(finished_value(float(points if score > 0 else -points)), spare_depth + left)


@inline
def _highest_score_within(rank: float, spare_depth: int, is_strict: bool) -> int:
    low, high = LOWEST, -LOWEST
    while high - low > 1:
        middle = (low + high) // 2
        found = _rank(middle, spare_depth)
        low, high = (
            (middle, high) if found < rank or (found == rank and not is_strict) else (low, middle)
        )
    return low


@inline
def _next_bar(lower: int, upper: int) -> int:
    """A bar between the bounds, on even points if possible: nearly all games fill the board."""
    step = 2 * POINT
    if upper - lower <= step:
        return lower if lower % step == 0 or upper % step else upper - 1
    return max(lower, (lower + upper - 1) // 2 // step * step)


@kernel
def _solve_or_search(
    agent: OthelloSearch, state: SearchState, position: Position, depth: int, after_pass: bool,
    alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """`AlphaBeta.rate_position`."""
    own, other = word_at(position, MOVER), word_at(position, WAITING)
    spare = depth - popcount(~(own | other))
    if spare < 0:
        return rate_position(agent, state, position, depth, after_pass, alpha, beta, scratch)
    least = _highest_score_within(alpha, spare, False)
    most = _highest_score_within(beta, spare, True)
    lower, upper, seat = LOWEST, -LOWEST, word_at(position, SEAT)
    # A window that is closed on one side comes from a score that is known to be near.
    is_open = alpha == -BEYOND and beta == BEYOND
    while lower < upper and upper > least and lower <= most:
        if is_open:
            bar = _next_bar(lower, upper)
        else:
            bar = max(lower, least) if alpha > -BEYOND else min(upper - 1, most)
        score = _exceeds(agent, state, own, other, seat, bar, scratch)
        if state.is_stopped:
            return 0.0
        lower, upper = (score, upper) if score > bar else (lower, score)
    return _rank(upper if upper <= least else lower, spare)


@kernel
def _order_and_rate_root(
    agent: OthelloSearch, state: SearchState, root: RankedMoves, depth: int, scratch: Scratch
) -> int:
    """`DepthSearcher.rate_root`. Starting with the best move halves the work of solving."""
    position, children = root.position, root.children
    empties = popcount(~(word_at(position, MOVER) | word_at(position, WAITING)))
    if agent.trusts_scorer and _SEARCHED_EMPTIES <= empties <= depth + 1 and len(children) > 1:
        root.order[:] = 0
        _add_opinions(agent, state, position, children, empties + 6, root.order, scratch)
    return rate_root(agent, state, root, depth, scratch)


@kernel
def _work_to_solve(position: Position, work: Floats) -> bool:
    work[0] = _GROWTH ** popcount(~(word_at(position, MOVER) | word_at(position, WAITING)))
    work[1] = work[0] * _NANOSECONDS_A_NODE
    return True


def with_endings(agent: AlphaBeta) -> OthelloSearch:
    """`agent`, which must be for Othello, with the same results and a quicker way to the end."""
    own = {field.name: getattr(agent, field.name) for field in dataclasses.fields(agent)}
    own |= {"rate_position": _solve_or_search, "rate_root": _order_and_rate_root}
    own |= {"work_to_solve": _work_to_solve}
    return OthelloSearch(**own, exceeds=_exceeds, trusts_scorer=agent.scorer.n_weights > 0)
