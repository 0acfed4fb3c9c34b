"""Expectimax for games with dice. Only the moves that score best at one ply are searched further.

Averaged with estimates, a value as large as `WIN` would let the slightest chance of ending the game
outweigh all else. So only a result that holds for every roll stays proven. In any other average a
win by 1 point counts as the stake, and each further point adds 1. The stake is the size of the
largest estimate at the search's horizon, or 1 if that is more. It is also 1 for a model of the
chance of each result, whose estimates are points already.
"""

import math
from collections.abc import Callable

import numpy as np

from sparring.games.past import Line
from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, State, carver
from sparring.kernel.types import Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import (
    ScreenedScorer,
    highest,
    keep_best,
    load_scorer,
    rate_moves,
    shortlisted,
)
from sparring.players.player import WIN
from sparring.search.deepening import DepthSearcher, deepen, depth_left, horizon_rank
from sparring.search.ranks import BEYOND, is_proven, rank_of, value_and_plies
from sparring.search.searcher import (
    IN_ORDER,
    RankedMoves,
    choose_by_search,
    expand,
    new_moves,
    rate_children,
    take_best,
)
from sparring.search.state import SearchState, enter, go_back, take_node

ROOT_CANDIDATES, CANDIDATES = 8, 4
_CLOSE_POINTS = 0.06
"""A player with a screen searches only the moves that are within this many points of its best."""


class _Stake(State):
    size: float
    uses: int
    """The number of averages in which a win or a loss was valued by the stake."""
    largest_estimate: float
    """The size of the largest estimate at the horizon, or 1 if that is more."""


_carve_stake = carver(_Stake)


class Expectimax(DepthSearcher):
    average: Callable[[Holder, SearchState, Position, int, bool, _Stake, Scratch], float]
    """`_average`, which calls itself through this field."""
    is_screened: bool
    candidates: int = CANDIDATES
    """The number of each roll's moves that are searched further, below the root."""


@inline
def _weigh_gambles(moves: RankedMoves, stake: _Stake) -> None:
    """A move whose exact value depends on the dice may beat a proven win, or trail a proven loss.

    Such a win or loss gives up its proven rank, and is compared by its points.
    """
    ranks, best, worst = moves.ranks, -BEYOND, BEYOND
    for index in range(len(ranks)):
        if moves.exact[index] and not is_proven(ranks[index]):
            best, worst = max(best, ranks[index]), min(worst, ranks[index])
    for index in range(len(ranks)):
        if moves.exact[index] and is_proven(ranks[index]):
            value, _ = value_and_plies(ranks[index])
            worth = value - math.copysign(WIN - (stake.size - 1), value)
            if 0 < worth < best or worst < worth < 0:
                ranks[index] = worth


@inline
def _rate_candidates(
    agent: Expectimax, state: SearchState, moves: RankedMoves, candidates: int, depth: int,
    stake: _Stake, scratch: Scratch,
) -> int:  # fmt: skip
    """Search the first `candidates` by their `order`, and return how many there was time for.

    On entry the `ranks` are the values at one ply. A pruned move gets the rank -`BEYOND`.
    """
    children, points, ranks, exact = moves.children, moves.points, moves.ranks, moves.exact
    for index in range(len(children)):
        exact[index] = points[index] != UNFINISHED
        if exact[index]:
            ranks[index] = horizon_rank(ranks[index], depth)
        elif depth:
            ranks[index] = -BEYOND
        elif not len(agent.scorer.outcomes):
            stake.largest_estimate = max(stake.largest_estimate, abs(ranks[index]))
    searched = min(candidates, len(children)) if depth else 0
    for tried in range(searched):
        index = take_best(moves.order)
        if points[index] == UNFINISHED:
            child, before = children[index], state.estimates
            length = enter(state, child)
            rank = agent.average(agent, state, child, depth, moves.is_pass, stake, scratch)
            go_back(state, length)
            if state.is_stopped:
                return tried
            ranks[index] = rank if seat_to_move(child) == seat_to_move(moves.position) else -rank
            exact[index] = state.estimates == before
    if depth:
        _weigh_gambles(moves, stake)
    for is_exact in exact:
        state.estimates += 1 - is_exact
    return searched


@kernel
def _average(
    agent: Expectimax, state: SearchState, position: Position, depth: int, after_pass: bool,
    stake: _Stake, scratch: Scratch,
) -> float:  # fmt: skip
    """The rank of an unfinished position for its side to move, before the roll."""
    rules = state.rules
    chances, scratch = carve(scratch, (rules.max_rolls,), np.float64)
    total, length, lead, rolls, wins, losses = 0.0, 0.0, 0.0, 0, 0, 0
    for roll in range(rules.chances(position, chances)):
        if chances[roll] == 0:
            continue
        if not take_node(state):
            return 0.0
        children, is_pass, rest = expand(rules, position, roll, scratch)
        if agent.is_screened and len(children) > 1:
            kept, _, rest = shortlisted(agent.scorer, rules, position, children, rest)
            state.estimates += len(kept) < len(children)
            children = kept
        moves, rest = new_moves(position, children, is_pass, 1, IN_ORDER, rest)
        ranks, order = moves.ranks, moves.order
        rate_children(agent.scorer, state, position, children, ranks, moves.points, rest)
        for index in range(len(children)):
            order[index] = ranks[index]
        # With a screen a pass costs a ply: a free one makes its line 21 times slower in backgammon.
        left = depth - 1 if agent.is_screened else depth_left(depth, is_pass, after_pass)
        _rate_candidates(agent, state, moves, agent.candidates, left, stake, rest)
        if agent.must_be_exact and state.estimates:
            state.is_stopped = True
        if state.is_stopped:
            return 0.0
        best, plies = value_and_plies(highest(ranks))
        rolls += 1
        if is_proven(best):
            wins, losses = wins + (best > 0), losses + (best < 0)
            lead += math.copysign(chances[roll], best)
            best -= math.copysign(WIN, best)
        total, length = total + chances[roll] * best, length + chances[roll] * plies
    if rolls in (wins, losses):
        return rank_of(total + math.copysign(WIN, lead), length)
    stake.uses += wins + losses > 0
    return float(total + lead * (stake.size - 1))


@kernel
def _rate_root(
    agent: Expectimax, state: SearchState, root: RankedMoves, depth: int, scratch: Scratch
) -> int:
    position, children, ranks = root.position, root.children, root.ranks
    stake, scratch = _carve_stake(scratch)
    first_order, scratch = carve(scratch, (len(children),), np.float64)
    in_points, scratch = carve(scratch, (len(children),), np.float64)
    for index in range(len(children)):
        first_order[index] = root.order[index]
    stake.largest_estimate, finished, candidates = 1, 0, ROOT_CANDIDATES + root.top - 1
    # The stake is known only afterwards. It cannot change the tree, so a second search settles it.
    for _ in range(2):
        stake.size = stake.largest_estimate
        rate_children(agent.scorer, state, position, children, ranks, root.points, scratch)
        for index in range(len(children)):
            root.order[index] = first_order[index]
        finished = _rate_candidates(agent, state, root, candidates, depth, stake, scratch)
        for index in range(len(children)):
            if stake.size == 1:
                in_points[index] = ranks[index]
            root.exact[index] &= ranks[index] == in_points[index]
        if state.is_stopped or not stake.uses or stake.size == stake.largest_estimate:
            break
    return finished


@kernel
def _choose_among_close(
    agent: Expectimax, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    """`Mover.choose` for a screened scorer of points. A clear best move needs no search."""
    passed, places, scratch = shortlisted(agent.scorer, rules, position, children, scratch)
    values, scratch = carve(scratch, (len(passed),), np.float64)
    close, scratch = carve(scratch, passed.shape, np.int8)
    among, scratch = carve(scratch, (len(passed),), np.int64)
    rate_moves(agent.scorer, rules, position, passed, values, scratch)
    count, choice = keep_best(values, CANDIDATES, _CLOSE_POINTS, passed, close, among), 0
    if count > 1:
        choice = choose_by_search(agent, rules, line, position, roll, close[:count], key, scratch)
    return int(places[among[choice]])


def expectimax_agent(
    scorer: Scorer, first_depth: int, depth: int, *, seeks_margin: bool = True
) -> Expectimax:
    """Both depths are at least 2."""
    is_screened = isinstance(scorer, ScreenedScorer)
    return Expectimax(
        load=load_scorer,
        fresh_luck=False,
        choose=_choose_among_close if is_screened and len(scorer.outcomes) else choose_by_search,
        scorer=scorer,
        search=deepen,
        first_depth=first_depth,
        depth=depth,
        seeks_margin=seeks_margin,
        rate_root=_rate_root,
        average=_average,
        is_screened=is_screened,
    )
