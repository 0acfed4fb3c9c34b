"""Alpha-beta for tactical games, which looks far along a few lines as chess engines do.

Past its depth it goes on with captures and with moves that swing the value. It searches late quiet
moves less deeply, and skips a move whose own score is too low to matter, without asking whether it
ends the game. A skipped move still counts at its score, so whatever is proven is true.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.games.past import occurrences, position_key
from sparring.games.rules import copy_position, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import estimate_moves, finished_value, load_scorer
from sparring.search.alpha_beta import AlphaBeta, just_above, rate_root
from sparring.search.budget import MAX_DEPTH
from sparring.search.deepening import deepen, horizon_rank
from sparring.search.hash_table import recall, remember
from sparring.search.last_ply import always_decline
from sparring.search.ordering import credit, is_killer, move_number, new_ordering, occupied
from sparring.search.ranks import BEYOND, is_proven
from sparring.search.searcher import RankedMoves, choose_by_search, expand, take_best
from sparring.search.state import SearchState, go_back, take_node

_AT_LEAST, _AT_MOST, _DEPTH_SHIFT, _MOVE_SHIFT = 1, 2, 8, 16
"""The note beside a value in the hash table: two flags, the depth, and the best move."""
_QUIET, _LOUD = 0.0, 1.0
_SWING = 0.6
"""A move is loud if it captures, or if its score is this much above that of the position before."""
_FUTILITY = 0.15
"""The futility margin: how far a move's score is assumed able to rise with each further ply."""
_CAPTURE_BONUS, _KILLER_BONUS, _HISTORY_BONUS = 0.1, 0.2, 0.2
"""Added to a move's score to give its place in the order."""
_MOST_LOUD_PLIES = 6
_FULLY_SEARCHED = 3
_REDUCTION = 0.5
"""A quiet move after the first `_FULLY_SEARCHED` loses this × ln(depth) × ln(its place) plies."""


class Selective(AlphaBeta):
    rate_line: Callable[[Holder, SearchState, Position, float, int, float, float, Scratch], float]
    """The kernel `rate_line`, which calls itself through this field."""
    deepen: Callable[[Holder, SearchState, RankedMoves, Scratch], int]
    unit: float
    """The score whose expected result is tanh(1). The margins and bonuses are in such units."""


@inline
def _order_moves(
    agent: Selective, state: SearchState, position: Position, children: Positions, estimate: float,
    depth: int, table: Any,
) -> int:  # fmt: skip
    """Write each move's priority and whether it is loud, and give the number that are."""
    scores, order, loud = table[0], table[1], table[2]
    full, swing, ply = occupied(position), estimate + _SWING * agent.unit, len(state.line)
    count = 0
    for index in range(len(children)):
        child, bonus = children[index], _CAPTURE_BONUS
        is_loud = (occupied(child) < full) | (scores[index] > swing)
        if depth > 0 and not is_loud:
            move, ordering = move_number(position, child), state.ordering
            bonus = _HISTORY_BONUS * ordering.history[move]
            bonus += _KILLER_BONUS * is_killer(ordering, ply, move)
        loud[index], count = _LOUD if is_loud else _QUIET, count + is_loud
        order[index] = scores[index] + agent.unit * bonus if is_loud or depth > 0 else -BEYOND
    return count


@inline
def _rate_end(state: SearchState, mover: int, child: Positions, scratch: Scratch) -> float:
    """The rank for `mover` of a move that ends the game or the line; otherwise `BEYOND`.

    It leaves the child's key just past the line. A line ends where it comes back to a position.
    """
    points, _ = carve(scratch, (1,), np.float32)
    rules, line = state.rules, state.line
    if rules.outcomes(child, points):
        sign = 1.0 if seat_to_move(child[0]) == mover else -1.0
        return sign * horizon_rank(finished_value(np.float64(points[0])), state.horizon - len(line))
    key = position_key(child[0])
    if len(line) >= rules.max_plies or occurrences(line, key):
        state.returns, state.estimates = state.returns + 1, state.estimates + 1
        return 0.0
    state.keys[len(line)] = key
    return BEYOND


@inline
def _descend(
    agent: Selective, state: SearchState, mover: int, child: Position, score: float, depth: int,
    alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """The rank for `mover` of an unfinished `child`, whose score is for `mover` too."""
    sign, length = 1.0 if seat_to_move(child) == mover else -1.0, len(state.line)
    low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
    state.line = state.keys[: length + 1]
    rank = agent.rate_line(agent, state, child, sign * score, depth, low, high, scratch)
    go_back(state, length)
    return sign * rank


@inline
def _known_rank(stored: float, note: int, depth: int, alpha: float, beta: float) -> float:
    """The rank that a table entry settles, or `BEYOND`. A proof may not hold on another line."""
    if note < 0 or note >> _DEPTH_SHIFT & 0xFF < depth or is_proven(stored):
        return BEYOND
    is_enough = (note & _AT_LEAST or stored <= alpha) and (note & _AT_MOST or stored >= beta)
    return stored if is_enough else BEYOND


@inline
def _credit_quiet(
    state: SearchState, position: Position, children: Positions, table: Any, last: int, depth: int
) -> None:
    """Credit the move `last` with a cut-off, and debit the quiet moves that were tried first."""
    for index in range(len(children)):
        if table[1, index] == -BEYOND and table[2, index] == _QUIET:
            move = move_number(position, children[index])
            credit(state.ordering, len(state.line), move, depth, index == last)


@kernel
def rate_line(
    agent: Selective, state: SearchState, position: Position, estimate: float, depth: int,
    alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """As `alpha_beta.rate_position`. `estimate` is the position's score for its side to move."""
    if depth <= 0 and (estimate >= beta or depth <= -_MOST_LOUD_PLIES):
        state.estimates += 1
        return estimate
    key, floor, returns = state.line[len(state.line) - 1] | 1 << 62, alpha, state.returns
    stored, note = recall(state.table, key)
    known = _known_rank(stored, note, max(depth, 0), alpha, beta)
    if known != BEYOND:
        state.estimates += 1
        return known
    if not take_node(state):
        return 0.0
    children, _, scratch = expand(state.rules, position, 0, scratch)
    table, scratch = carve(scratch, (3, len(children)), np.float64)
    scores, order, loud, mover = table[0], table[1], table[2], seat_to_move(position)
    estimate_moves(agent.scorer, position, children, scores, scratch)
    n_loud = _order_moves(agent, state, position, children, estimate, depth, table)
    best, choice, searched = -BEYOND, note >> _MOVE_SHIFT, 0
    if depth <= 0 and n_loud < len(children):
        # A side need not capture, unless that is all it can do.
        best, alpha, state.estimates = estimate, max(alpha, estimate), state.estimates + 1
    if 0 <= choice < len(children) and order[choice] > -BEYOND:
        order[choice] = BEYOND
    margin = max(depth - 1, 0) * _FUTILITY * agent.unit
    for _ in range(len(children) if depth > 0 else n_loud):
        if best >= beta:
            break
        index = take_best(order)
        child, score = children[index], scores[index]
        may_skip = (searched or depth <= 1) and not (depth > 0 and is_proven(alpha))
        if may_skip and score + margin <= alpha:
            best, state.estimates = max(best, score + margin), state.estimates + 1
            loud[index] = _LOUD  # so that `_credit_quiet` does not debit it
            continue
        rank = _rate_end(state, mover, children[index : index + 1], scratch)
        if rank == BEYOND:
            left, high = depth - 1, min(beta, just_above(alpha)) if searched and depth > 1 else beta
            if left > 1 and searched >= _FULLY_SEARCHED and loud[index] == _QUIET:
                less = int(0.5 + _REDUCTION * math.log(depth) * math.log(searched + 1))
                left = max(1, left - less)
            while True:
                rank = _descend(agent, state, mover, child, score, left, alpha, high, scratch)
                if state.is_stopped:
                    return 0.0
                if rank > alpha and left < depth - 1:
                    left = depth - 1
                elif high <= rank < beta:
                    high = beta
                else:
                    break
        choice = index if rank > alpha else choice
        best, alpha, searched = max(best, rank), max(alpha, rank), searched + 1
        if best >= beta and depth > 0 and loud[index] == _QUIET:
            _credit_quiet(state, position, children, table, index, depth)
    # A rank that depends on a repetition or the turn limit holds for this line alone.
    flags = (_AT_LEAST * (best > floor) | _AT_MOST * (best < beta)) * (state.returns == returns)
    if depth > 0 or note < 0:
        note = flags | max(depth, 0) << _DEPTH_SHIFT | (choice & 0xFFFFFF) << _MOVE_SHIFT
        remember(state.table, key, best, note)
    return best


@kernel
def _rate_first(
    agent: Selective, state: SearchState, position: Position, depth: int, after_pass: bool,
    alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """`AlphaBeta.rate_position`, for a child of the root."""
    child, scratch = carve(scratch, (1, len(position)), np.int8)
    score, scratch = carve(scratch, (1,), np.float64)
    copy_position(position, child[0])
    estimate_moves(agent.scorer, position, child, score, scratch)
    last = len(state.line) - 1
    state.keys[last], state.horizon = position_key(position), last + depth
    return agent.rate_line(agent, state, position, score[0], depth, alpha, beta, scratch)


@kernel
def _search(agent: Selective, state: SearchState, root: RankedMoves, scratch: Scratch) -> int:
    if agent.depth > 1:
        state.ordering, scratch = new_ordering(scratch)
    return agent.deepen(agent, state, root, scratch)


def selective_agent(
    scorer: Scorer, unit: float = 1.0, depth: int = MAX_DEPTH, *, seeks_margin: bool = True
) -> Selective:
    """At a depth of 1 it plays one ply, and then the captures."""
    return Selective(
        load=load_scorer,
        fresh_luck=False,
        choose=choose_by_search,
        scorer=scorer,
        search=_search,
        deepen=deepen,
        first_depth=1,
        depth=depth,
        seeks_margin=seeks_margin,
        rate_root=rate_root,
        rate_position=_rate_first,
        rate_line=rate_line,
        last_ply=always_decline,
        table_depth=0,
        table_nodes=0,
        unit=unit,
    )
