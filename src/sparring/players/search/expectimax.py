"""Expectimax for games with dice. Only the moves that score best at one ply are searched further.

Averaged with estimates, a value as large as `WIN` would let the slightest chance of ending the game
outweigh all else. So only a result that holds for every roll stays proven. In any other average a
win by 1 point counts as the stake, and each further point adds 1. The stake is the size of the
largest estimate at the search's horizon, or 1 if that is more.
"""

import math
from collections.abc import Callable

import numpy as np

from sparring.games.interface.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import highest, load_scorer, pick_best, rate_outcomes
from sparring.players.player import WIN
from sparring.players.search.tree import (
    BEYOND,
    Searcher,
    count_node,
    depth_left,
    expand,
    is_proven,
    take_best,
)

ROOT_CANDIDATES, CANDIDATES = 8, 4

# A search's tally: its nodes; how often it relied on an estimate, and the largest at the horizon;
# the stake, and how many averages used it.
_NODES, _ESTIMATES, _LARGEST, _STAKE, _STAKED = range(5)


class Expectimax(Searcher):
    average: Callable[[Holder, Rules, Position, int, bool, Doubles, Scratch], float]
    """`_average`, which calls itself through this field."""


@inline
def _rate_candidates(
    agent: Expectimax,
    rules: Rules,
    position: Position,
    children: Positions,
    candidates: int,
    depth: int,
    is_pass: bool,
    values: Doubles,
    estimated: Doubles,
    tally: Doubles,
    scratch: Scratch,
) -> None:
    """Write each child's value for the mover, or -`BEYOND` if it is pruned, and its estimates."""
    order, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    rate_outcomes(agent.scorer, rules, position, children, order, points, scratch)
    for index in range(len(children)):
        is_open = points[index] == UNFINISHED
        values[index] = -BEYOND if is_open and depth else order[index]
        estimated[index] = is_open
        if is_open and not depth:
            tally[_LARGEST] = max(tally[_LARGEST], abs(order[index]))
    earlier = tally[_ESTIMATES]
    for _ in range(min(candidates, len(children)) if depth else 0):
        index = take_best(order)
        if points[index] == UNFINISHED:
            child, tally[_ESTIMATES] = children[index], 0
            value = agent.average(agent, rules, child, depth, is_pass, tally, scratch)
            values[index] = value if seat_to_move(child) == seat_to_move(position) else -value
            estimated[index] = tally[_ESTIMATES]
    for count in estimated:
        earlier += count
    tally[_ESTIMATES] = earlier


@kernel
def _average(
    agent: Expectimax,
    rules: Rules,
    position: Position,
    depth: int,
    after_pass: bool,
    tally: Doubles,
    scratch: Scratch,
) -> float:
    """The value of an unfinished position for its side to move, before the roll."""
    chances, scratch = carve(scratch, (rules.max_rolls,), np.float64)
    total, lead, rolls, wins, losses = 0.0, 0.0, 0, 0, 0
    for roll in range(rules.chances(position, chances)):
        if chances[roll] == 0:
            continue
        tally[_NODES] = count_node(int(tally[_NODES]))
        children, is_pass, rest = expand(rules, position, roll, scratch)
        values, rest = carve(rest, (len(children),), np.float64)
        estimated, rest = carve(rest, (len(children),), np.float64)
        _rate_candidates(
            agent, rules, position, children, CANDIDATES, depth_left(depth, is_pass, after_pass),
            is_pass, values, estimated, tally, rest,
        )  # fmt: skip
        best = highest(values)
        rolls += 1
        if is_proven(best):
            wins, losses = wins + (best > 0), losses + (best < 0)
            lead += math.copysign(chances[roll], best)
            best -= math.copysign(WIN, best)
        total += chances[roll] * best
    if rolls in (wins, losses):
        return total + math.copysign(WIN, lead)
    tally[_STAKED] += wins + losses > 0
    return float(total + lead * (tally[_STAKE] - 1))


@kernel
def _rate_root(
    agent: Expectimax,
    rules: Rules,
    position: Position,
    children: Positions,
    candidates: int,
    is_pass: bool,
    values: Doubles,
    exact: Doubles,
    scratch: Scratch,
) -> None:
    tally, scratch = carve(scratch, (5,), np.float64)
    estimated, scratch = carve(scratch, (len(children),), np.float64)
    tally[:] = 0
    tally[_LARGEST] = 1
    # The stake is known only afterwards. It cannot change the tree, so a second search settles it.
    for _ in range(2):
        tally[_STAKE] = tally[_LARGEST]
        _rate_candidates(
            agent, rules, position, children, candidates, depth_left(agent.depth, is_pass, False),
            is_pass, values, estimated, tally, scratch,
        )  # fmt: skip
        if not tally[_STAKED] or tally[_STAKE] == tally[_LARGEST]:
            break
    for index in range(len(children)):
        in_points = tally[_STAKE] == 1 or is_proven(values[index])
        exact[index] = in_points and not estimated[index]


@kernel
def _choose(
    agent: Expectimax,
    rules: Rules,
    position: Position,
    roll: int,
    children: Positions,
    key: int,
    scratch: Scratch,
) -> int:
    values, scratch = carve(scratch, (len(children),), np.float64)
    exact, scratch = carve(scratch, (len(children),), np.float64)
    _rate_root(agent, rules, position, children, ROOT_CANDIDATES, False, values, exact, scratch)
    return pick_best(values, key)


@kernel
def _judge(
    agent: Expectimax,
    rules: Rules,
    position: Position,
    children: Positions,
    is_pass: bool,
    values: Doubles,
    exact: Doubles,
    scratch: Scratch,
) -> None:
    _rate_root(agent, rules, position, children, len(children), is_pass, values, exact, scratch)


def expectimax_agent(scorer: Scorer, depth: int) -> Expectimax:
    """`depth` is at least 2."""
    return Expectimax(
        load=load_scorer,
        fresh_luck=False,
        choose=_choose,
        scorer=scorer,
        depth=depth,
        judge=_judge,
        average=_average,
    )
