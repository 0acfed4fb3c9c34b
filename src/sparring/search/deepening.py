"""Search by depth, fixed or deepened a ply at a time: what alpha-beta and expectimax share.

Depth counts moves, so an extra turn costs a ply. A pass costs none, unless it answers another
pass: in some games both sides could otherwise pass for ever.
"""

from collections.abc import Callable

import numpy as np

from sparring.games.past import without_circles
from sparring.games.rules import UNFINISHED
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Position, Scratch
from sparring.players.greedy import highest
from sparring.players.player import MAX_ESTIMATE
from sparring.search.budget import MAX_DEPTH
from sparring.search.ranks import BEYOND, delayed, is_proven, rank_of, value_and_plies
from sparring.search.searcher import RankedMoves, Searcher, rate_children, same_moves, take_best
from sparring.search.state import SearchState

_AHEAD = 2.0**32
"""A priority above that of any move at one ply."""


class DepthSearcher(Searcher):
    first_depth: int
    depth: int
    """The last depth. Each from `first_depth` to this is searched, while the budget lasts."""
    seeks_margin: bool
    """Whether to go deeper after a win or a loss is proven, since its points may still change."""
    rate_root: Callable[[Holder, SearchState, RankedMoves, int, Scratch], int]
    """`(agent, state, root, depth, scratch)`: one iteration, given `root.points` and `root.order`.

    `depth` is what is left for the children. It writes ranks as `horizon_rank` gives them, and
    returns how many moves it finished; the others have -`BEYOND`.
    """
    must_be_exact: bool = False
    """Whether to stop at the first estimate, as on a line that goes round in circles."""


@inline
def depth_left(depth: int, is_pass: bool, after_pass: bool) -> int:
    """The depth to which the children of a node at `depth` are searched."""
    return depth if is_pass and not after_pass else depth - 1


@inline
def horizon_rank(value: float, depth: int) -> float:
    """The rank of a value found with `depth` plies left, as if the root's depth were `MAX_DEPTH`.

    The rank then does not depend on the iteration. `deepen` restores the true distance.
    """
    return rank_of(value, MAX_DEPTH - depth)


@inline
def root_rank(state: SearchState, child: Position, rank: float) -> float:
    """The mover's rank or value of a root move, with a lead shrunk if it repeats a position."""
    return rank if is_proven(rank) else without_circles(state.rules, state.line, child, rank)


@inline
def _is_settled(agent: DepthSearcher, state: SearchState, ranks: Doubles, depth: int) -> bool:
    """Whether a deeper search would find the same."""
    if not state.estimates:
        return True
    for rank in ranks:
        if not is_proven(rank):
            return False
    # A selective search may prove a long line before it has seen a short one.
    return not agent.seeks_margin and value_and_plies(highest(ranks))[1] <= depth


@kernel
def deepen(agent: DepthSearcher, state: SearchState, root: RankedMoves, scratch: Scratch) -> int:
    """`Searcher.search`, by iterative deepening."""
    ranks, exact, count = root.ranks, root.exact, len(root.children)
    latest, scratch = same_moves(root, scratch)
    found, order, points = latest.ranks, latest.order, latest.points
    scores, scratch = carve(scratch, (count,), np.float64)
    rate_children(agent.scorer, state, root.position, root.children, scores, points, scratch)
    for index in range(count):
        scores[index] = root_rank(state, root.children[index], scores[index])
        order[index], ranks[index] = scores[index], rank_of(scores[index], 1.0)
        exact[index] = points[index] != UNFINISHED
    reached = 1
    for depth in range(agent.first_depth, agent.depth + 1):
        state.estimates = 0
        left = depth_left(depth, root.is_pass, False)
        finished = agent.rate_root(agent, state, latest, left, scratch)
        # An iteration that is cut short is still of use, as it began with the best move so far.
        # But if it found only losses, the moves that it did not reach may lose even sooner.
        if state.is_stopped and (root.top > 1 or not finished or highest(found) < -MAX_ESTIMATE):
            break
        for index in range(count):
            is_rated = found[index] > -BEYOND
            ranks[index] = delayed(found[index], depth - MAX_DEPTH) if is_rated else -BEYOND
            exact[index], order[index] = latest.exact[index], scores[index]
        reached = depth
        if state.is_stopped or _is_settled(agent, state, ranks, depth):
            break
        for place in range(count):
            index = take_best(found)
            if ranks[index] == -BEYOND or order[index] >= _AHEAD:
                break
            order[index] = _AHEAD * (count - place)
    return reached
