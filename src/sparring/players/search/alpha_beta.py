"""Alpha-beta for games without dice: fail-soft, with null windows after the first move (PVS)."""

from collections.abc import Callable

import numpy as np

from sparring.games.interface.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Floats, Ints, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import finished_value, highest, load_scorer, rate_outcomes
from sparring.players.search.shortcut import DECLINED, ShortcutScorer, no_shortcut
from sparring.players.search.tree import (
    BEYOND,
    Searcher,
    count_node,
    depth_left,
    expand,
    take_best,
)

# A search's tally: the nodes that it has visited, and whether any line has ended in an estimate.
_NODES, _ESTIMATED = 0, 1


class AlphaBeta(Searcher):
    search: Callable[[Holder, Rules, Position, int, bool, float, float, Ints, Scratch], float]
    """`_search`, which calls itself through this field."""
    last_ply: Callable[[Position, float], float]
    """As in `ShortcutScorer`."""


@inline
def _just_above(value: float) -> float:
    return value + abs(value) * 2.0**-52 + 2.0**-200


@inline
def _new_tally(scratch: Scratch) -> tuple[Ints, Scratch]:
    tally, scratch = carve(scratch, (2,), np.int64)
    tally[_NODES], tally[_ESTIMATED] = 0, 0
    return tally, scratch


@inline
def _move_value(
    agent: AlphaBeta,
    rules: Rules,
    mover: int,
    child: Position,
    points: float,
    depth: int,
    is_pass: bool,
    alpha: float,
    beta: float,
    tally: Ints,
    scratch: Scratch,
) -> float:
    """The value for `mover` of moving to `child`, whose outcome is `points`."""
    sign = 1.0 if seat_to_move(child) == mover else -1.0
    if points != UNFINISHED:
        return sign * finished_value(points)
    low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
    if depth == 1:
        value = agent.last_ply(child, high)
        if value != DECLINED:
            tally[_ESTIMATED] = 1
            return sign * value
    return sign * agent.search(agent, rules, child, depth, is_pass, low, high, tally, scratch)


@inline
def _prefer_few_replies(
    rules: Rules, mover: int, children: Positions, points: Floats, order: Doubles, scratch: Scratch
) -> None:
    replies, _ = carve(scratch, (rules.max_moves, children.shape[1]), np.int8)
    for index in range(len(children)):
        order[index] = 1.0
        if points[index] == UNFINISHED and seat_to_move(children[index]) != mover:
            order[index] = -rules.moves(children[index], 0, replies)


@kernel
def _search(
    agent: AlphaBeta,
    rules: Rules,
    position: Position,
    depth: int,
    after_pass: bool,
    alpha: float,
    beta: float,
    tally: Ints,
    scratch: Scratch,
) -> float:
    """The value of an unfinished position for its side to move; outside the window, a bound."""
    tally[_NODES] = count_node(tally[_NODES])
    children, is_pass, scratch = expand(rules, position, 0, scratch)
    depth, mover = depth_left(depth, is_pass, after_pass), seat_to_move(position)
    order, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    if depth == 0:
        finished = rate_outcomes(agent.scorer, rules, position, children, order, points, scratch)
        tally[_ESTIMATED] |= finished < len(children)
        return highest(order)
    if tally[_ESTIMATED]:
        rate_outcomes(agent.scorer, rules, position, children, order, points, scratch)
    else:
        # Every line so far has reached the end, where a small tree matters more than a good guess.
        rules.outcomes(children, points)
        _prefer_few_replies(rules, mover, children, points, order, scratch)
    best = -BEYOND
    for tried in range(len(children)):
        index = take_best(order)
        high = beta if tried == 0 or depth == 1 else min(beta, _just_above(alpha))
        while True:
            value = _move_value(
                agent, rules, mover, children[index], np.float64(points[index]),
                depth, is_pass, alpha, high, tally, scratch,
            )  # fmt: skip
            if not high <= value < beta:
                break
            alpha, high = value, beta
        best, alpha = max(best, value), max(alpha, value)
        if best >= beta:
            break
    return best


@kernel
def _choose(
    agent: AlphaBeta,
    rules: Rules,
    position: Position,
    roll: int,
    children: Positions,
    key: int,
    scratch: Scratch,
) -> int:
    tally, scratch = _new_tally(scratch)
    order, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    rate_outcomes(agent.scorer, rules, position, children, order, points, scratch)
    mover, depth, choice, best = seat_to_move(position), agent.depth - 1, -1, -BEYOND
    for _ in range(len(children)):
        index = take_best(order)
        # Each move draws a lot that settles ties, so only a luckier one is tested for equality.
        is_luckier = choice >= 0 and draw(key, index) > draw(key, choice)
        low = -_just_above(-best) if is_luckier else best
        high = BEYOND if choice < 0 else _just_above(best)
        while True:
            value = _move_value(
                agent, rules, mover, children[index], np.float64(points[index]),
                depth, False, low, high, tally, scratch,
            )  # fmt: skip
            if value < high:
                break
            low, high = value, BEYOND
        if value > best or (value == best and is_luckier):
            choice, best = index, value
    return choice


@kernel
def _judge(
    agent: AlphaBeta,
    rules: Rules,
    position: Position,
    children: Positions,
    is_pass: bool,
    values: Doubles,
    exact: Doubles,
    scratch: Scratch,
) -> None:
    tally, scratch = _new_tally(scratch)
    points, scratch = carve(scratch, (len(children),), np.float32)
    rules.outcomes(children, points)
    mover, depth = seat_to_move(position), depth_left(agent.depth, is_pass, False)
    for index in range(len(children)):
        tally[_ESTIMATED] = 0
        values[index] = _move_value(
            agent, rules, mover, children[index], np.float64(points[index]),
            depth, is_pass, -BEYOND, BEYOND, tally, scratch,
        )  # fmt: skip
        exact[index] = 1 - tally[_ESTIMATED]


def alpha_beta_agent(scorer: Scorer, depth: int) -> AlphaBeta:
    """`depth` is at least 2."""
    return AlphaBeta(
        load=load_scorer,
        fresh_luck=False,
        choose=_choose,
        scorer=scorer,
        depth=depth,
        judge=_judge,
        search=_search,
        last_ply=scorer.last_ply if isinstance(scorer, ShortcutScorer) else no_shortcut,
    )
