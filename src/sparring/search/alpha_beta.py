"""Alpha-beta for games without dice: fail-soft, with null windows after the first move (PVS).

The hash table gives a value only at the depth that it was searched to, or deeper if no estimate
went into it, and only where the line of play cannot change it. So a search to a fixed depth finds
just what minimax does.
"""

from collections.abc import Callable

import numpy as np

from sparring.games.past import mark_draws
from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import finished_value, highest, load_scorer
from sparring.search.deepening import DepthSearcher, deepen, depth_left, horizon_rank, root_rank
from sparring.search.hash_table import recall, remember, table_key
from sparring.search.last_ply import DECLINED, LastPlyScorer, always_decline
from sparring.search.ranks import BEYOND, delayed
from sparring.search.searcher import (
    IN_ORDER,
    RankedMoves,
    choose_by_search,
    expand,
    rate_children,
    take_best,
)
from sparring.search.state import SearchState, enter, go_back, has_nodes, take_node

# The note beside a value in the hash table: three flags, the depth, and the best move.
_AT_LEAST, _AT_MOST, _ESTIMATED = 1, 2, 4
_DEPTH_SHIFT, _MOVE_SHIFT = 8, 16


class AlphaBeta(DepthSearcher):
    rate_position: Callable[
        [Holder, SearchState, Position, int, bool, float, float, Scratch], float
    ]
    """The kernel `rate_position`, which calls itself through this field."""
    last_ply: Callable[[Position, float], float]
    """As in `LastPlyScorer`."""
    table_depth: int
    """Nodes with less depth than this are quicker to search again than to look up."""
    table_nodes: int
    """A position whose search took fewer nodes than this is not worth storing in the table."""


@inline
def just_above(value: float) -> float:
    return value + abs(value) * 2.0**-52 + 2.0**-200


@inline
def _rate_move(
    agent: AlphaBeta, state: SearchState, mover: int, child: Position, points: float, depth: int,
    is_pass: bool, alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """The rank for `mover` of moving to `child`, whose outcome is `points`."""
    sign = 1.0 if seat_to_move(child) == mover else -1.0
    if points != UNFINISHED:
        return sign * horizon_rank(finished_value(points), depth)
    low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
    if depth == 1 and has_nodes(state, 1):
        value = agent.last_ply(child, high)
        if value != DECLINED:
            state.estimates += 1
            state.nodes += 1  # too quick to be worth a look at the clock
            return sign * value
    length = enter(state, child)
    rank = agent.rate_position(agent, state, child, depth, is_pass, low, high, scratch)
    go_back(state, length)
    return sign * rank


@inline
def _bearing_of_line(state: SearchState, depth: int) -> int:
    """A hash of the past that can affect a search to `depth`: repeatable positions, and the turns
    left if the limit is in reach. Passes can double the plies that the search covers."""
    left, bearing = state.rules.max_plies - len(state.line), 0
    for key in state.line[: len(state.line) if state.rules.repeats else 0]:
        bearing += key >> 20
    return bearing + (left + 1 if left <= 2 * depth else 0)


@inline
def _prefer_few_replies(
    rules: Rules, mover: int, children: Positions, points: Floats, order: Doubles, scratch: Scratch
) -> None:
    replies, _ = carve(scratch, (rules.max_moves, children.shape[1]), np.int8)
    for index in range(len(children)):
        order[index] = 1.0
        if points[index] == UNFINISHED and seat_to_move(children[index]) != mover:
            order[index] = -rules.moves(children[index], 0, replies)


@inline
def _known_rank(stored: float, note: int, depth: int, alpha: float, beta: float) -> float:
    """The rank that a table entry settles at `depth` within the window, or `BEYOND`."""
    deeper = depth - (note >> _DEPTH_SHIFT & 0xFF)
    if note < 0 or deeper < 0 or (deeper and note & _ESTIMATED):
        return BEYOND
    rank = delayed(stored, -deeper)
    is_enough = (note & _AT_LEAST or rank <= alpha) and (note & _AT_MOST or rank >= beta)
    return rank if is_enough else BEYOND


@kernel
def rate_position(
    agent: AlphaBeta, state: SearchState, position: Position, depth: int, after_pass: bool,
    alpha: float, beta: float, scratch: Scratch,
) -> float:  # fmt: skip
    """The rank of an unfinished position for its side to move; outside the window, a bound.

    It means nothing once the search is stopped.
    """
    key, note, floor, nodes, estimates = 0, -1, alpha, state.nodes, state.estimates
    if depth >= agent.table_depth:
        key = table_key(position, 2 * _bearing_of_line(state, depth) + after_pass)
        stored, note = recall(state.table, key)
        known = _known_rank(stored, note, depth, alpha, beta)
        if known != BEYOND:
            state.estimates += note & _ESTIMATED
            return known
    if not take_node(state):
        return 0.0
    rules = state.rules
    children, is_pass, scratch = expand(rules, position, 0, scratch)
    left, mover = depth_left(depth, is_pass, after_pass), seat_to_move(position)
    order, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    best, choice = -BEYOND, 0
    if left == 0 or estimates:
        finished = rate_children(agent.scorer, state, position, children, order, points, scratch)
        if left == 0:
            state.estimates += finished < len(children)
            if agent.must_be_exact and state.estimates:
                state.is_stopped = True
            best, floor, beta = horizon_rank(highest(order), 0), -BEYOND, BEYOND
            choice = take_best(order) if key else 0
    else:
        # Every line so far has reached the end, where a small tree matters more than a good guess.
        rules.outcomes(children, points)
        mark_draws(rules, state.line, children, points)
        _prefer_few_replies(rules, mover, children, points, order, scratch)
    if 0 <= note >> _MOVE_SHIFT < len(children):
        order[note >> _MOVE_SHIFT] = BEYOND
    for tried in range(len(children) if left else 0):
        index = take_best(order)
        high = beta if tried == 0 or left == 1 else min(beta, just_above(alpha))
        while True:
            rank = _rate_move(
                agent, state, mover, children[index], np.float64(points[index]),
                left, is_pass, alpha, high, scratch,
            )  # fmt: skip
            if state.is_stopped:
                return 0.0
            if not high <= rank < beta:
                break
            alpha, high = rank, beta
        choice = index if tried == 0 or rank > max(best, floor) else choice
        best, alpha = max(best, rank), max(alpha, rank)
        if best >= beta:
            break
    if key and state.nodes - nodes >= agent.table_nodes:
        flags = _AT_LEAST * (best > floor) | _AT_MOST * (best < beta)
        flags |= _ESTIMATED * (state.estimates > estimates)
        remember(state.table, key, best, flags | depth << _DEPTH_SHIFT | choice << _MOVE_SHIFT)
    return best


@inline
def _is_luckier(key: int, index: int, other: int) -> bool:
    """Whether move `index` wins a tie with move `other`: at random, unless `key` is `IN_ORDER`."""
    return index < other if key == IN_ORDER else draw(key, index) > draw(key, other)


@inline
def _worst_held(ranks: Doubles, key: int) -> int:
    worst = -1
    for index in range(len(ranks)):
        if ranks[index] > -BEYOND and (
            worst < 0
            or ranks[index] < ranks[worst]
            or (ranks[index] == ranks[worst] and _is_luckier(key, worst, index))
        ):
            worst = index
    return worst


@kernel
def rate_root(
    agent: AlphaBeta, state: SearchState, root: RankedMoves, depth: int, scratch: Scratch
) -> int:
    children, ranks, key = root.children, root.ranks, root.key
    ranks[:] = -BEYOND
    # Once `top` moves are held, each further one is only asked whether it beats the worst of them.
    mover, worst, estimates = seat_to_move(root.position), -1, 0
    for tried in range(len(children)):
        index = take_best(root.order)
        bar = ranks[worst] if worst >= 0 else -BEYOND
        wins_tie = worst >= 0 and _is_luckier(key, index, worst)
        low = -just_above(-bar) if wins_tie else bar
        high = BEYOND if worst < 0 else just_above(bar)
        state.estimates = before = min(estimates, 1) if worst >= 0 else 0
        while True:
            rank = _rate_move(
                agent, state, mover, children[index], np.float64(root.points[index]),
                depth, root.is_pass, low, high, scratch,
            )  # fmt: skip
            if state.is_stopped:
                return tried
            if rank < high:
                break
            low, high = rank, BEYOND
        rank = root_rank(state, children[index], rank)
        estimates += state.estimates - before
        root.exact[index] = state.estimates == before
        if rank > bar or (rank == bar and wins_tie):
            ranks[index] = rank
            if worst >= 0:
                ranks[worst] = -BEYOND
            if tried + 1 >= root.top:
                worst = _worst_held(ranks, key)
    state.estimates = estimates
    return len(children)


def alpha_beta_agent(
    scorer: Scorer, first_depth: int, depth: int, *, seeks_margin: bool = True
) -> AlphaBeta:
    """Both depths are at least 2."""
    is_quick = isinstance(scorer, LastPlyScorer)
    return AlphaBeta(
        load=load_scorer,
        fresh_luck=False,
        choose=choose_by_search,
        scorer=scorer,
        search=deepen,
        first_depth=first_depth,
        depth=depth,
        seeks_margin=seeks_margin,
        rate_root=rate_root,
        rate_position=rate_position,
        last_ply=scorer.last_ply if isinstance(scorer, LastPlyScorer) else always_decline,
        table_depth=3 if is_quick else 1,
        table_nodes=4 if is_quick else 1,
    )
