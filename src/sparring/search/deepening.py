"""Search by depth, fixed or deepened a ply at a time: what alpha-beta and expectimax share.

Depth counts moves, so an extra turn costs a ply. A pass costs none, unless it answers another
pass: in some games both sides could otherwise pass for ever.
"""

from collections.abc import Callable

import numpy as np

from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Ints, Position, Positions, Scratch
from sparring.players.greedy import highest, rate_outcomes
from sparring.players.player import MAX_ESTIMATE
from sparring.search.budget import MAX_DEPTH
from sparring.search.ranks import BEYOND, delayed, is_proven, rank_of
from sparring.search.searcher import Searcher, take_best
from sparring.search.state import ESTIMATES, STOPPED

_AHEAD = 2.0**32
"""A priority above that of any move at one ply."""


class DepthSearcher(Searcher):
    first_depth: int
    depth: int
    """It searches at each depth from `first_depth` to this, while its budget lasts."""
    seeks_margin: bool
    """Whether to go deeper after a win or a loss is proven, since its points may still change."""
    rate_root: Callable[
        [Holder, Rules, Position, Positions, bool, int, int, int, Doubles, Doubles, Ints, Ints,
         Scratch],
        int,
    ]  # fmt: skip
    """As `search`, with `depth` after `key` and then `order`, by which it takes the moves.

    `depth` is what is left for the children. Its ranks are those of `horizon_rank`. It returns how
    many moves it finished; the others have -`BEYOND`.
    """


@inline
def depth_left(depth: int, is_pass: bool, after_pass: bool) -> int:
    """The depth to which the children of a node at `depth` are searched."""
    return depth if is_pass and not after_pass else depth - 1


@inline
def horizon_rank(value: float, depth: int) -> float:
    """The rank of a value met with `depth` to spare, as if the root had `MAX_DEPTH`."""
    return rank_of(value, MAX_DEPTH - depth)


@inline
def _is_settled(agent: DepthSearcher, ranks: Doubles, context: Ints) -> bool:
    """Whether a deeper search would find the same."""
    if not context[ESTIMATES]:
        return True
    for rank in ranks:
        if not is_proven(rank):
            return False
    return not agent.seeks_margin


@kernel
def deepen(
    agent: DepthSearcher, rules: Rules, position: Position, children: Positions, is_pass: bool,
    top: int, key: int, ranks: Doubles, exact: Ints, context: Ints, scratch: Scratch,
) -> int:  # fmt: skip
    """`Searcher.search`, by iterative deepening."""
    count = len(children)
    scores, scratch = carve(scratch, (count,), np.float64)
    order, scratch = carve(scratch, (count,), np.float64)
    found, scratch = carve(scratch, (count,), np.float64)
    solved, scratch = carve(scratch, (count,), np.int64)
    points, scratch = carve(scratch, (count,), np.float32)
    rate_outcomes(agent.scorer, rules, position, children, scores, points, scratch)
    for index in range(count):
        order[index], ranks[index] = scores[index], rank_of(scores[index], 1.0)
        exact[index] = points[index] != UNFINISHED
    reached = 1
    for depth in range(agent.first_depth, agent.depth + 1):
        context[ESTIMATES] = 0
        finished = agent.rate_root(
            agent, rules, position, children, is_pass, top, key, depth_left(depth, is_pass, False),
            order, found, solved, context, scratch,
        )  # fmt: skip
        # A round that is cut short began with the best move so far, so it may still better that.
        # If it found only losses, the moves that it did not reach may lose even sooner.
        if context[STOPPED] and (top > 1 or not finished or highest(found) < -MAX_ESTIMATE):
            break
        for index in range(count):
            is_rated = found[index] > -BEYOND
            ranks[index] = delayed(found[index], depth - MAX_DEPTH) if is_rated else -BEYOND
            exact[index], order[index] = solved[index], scores[index]
        reached = depth
        if context[STOPPED] or _is_settled(agent, ranks, context):
            break
        for place in range(count):
            index = take_best(found)
            if ranks[index] == -BEYOND or order[index] >= _AHEAD:
                break
            order[index] = _AHEAD * (count - place)
    return reached
