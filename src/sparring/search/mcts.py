"""Monte Carlo tree search, with proven results backed up (Winands, Björnsson & Saito 2008).

Without a model it is UCT with random playouts (Kocsis & Szepesvári 2006). With one it is PUCT: an
expansion scores every move, each score is that move's first estimate, and their softmax is the
prior, unless the model has a policy.
A model that is only partly trusted shares the value of each new node with a playout.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from sparring.games.game import Game
from sparring.games.past import outcomes_after, without_circles
from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.callback import Callback
from sparring.kernel.compile import inline, kernel
from sparring.kernel.lent_memory import borrow, new_lender
from sparring.kernel.memory import carve
from sparring.kernel.random import below, draw
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Doubles, Ints, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import highest, load_scorer, rate_outcomes, value_draws
from sparring.search.alpha_beta import alpha_beta_agent
from sparring.search.budget import MAX_DEPTH
from sparring.search.by_depth import depth_agent
from sparring.search.endgame import try_to_solve
from sparring.search.playout import play_out, playout_style
from sparring.search.policy import has_policy, rate_with_policy
from sparring.search.ranks import BEYOND, is_proven
from sparring.search.searcher import RankedMoves, Searcher, choose_by_search, same_moves, take_best
from sparring.search.state import SearchState, enter, go_back, take_node, take_step
from sparring.search.tree import (
    BEFORE_ROLL,
    COUNT,
    EDGE,
    EXACT,
    FIRST,
    LOST,
    NONE,
    OPEN,
    ROLL,
    ROOT,
    STATE,
    Tree,
    add_edges,
    add_node,
    add_rolls,
    back_up,
    children_of,
    finish,
    is_full,
    new_tree,
    prove,
    result_of,
    side,
    state_of,
    take_result,
    worth,
)

UCT_EXPLORATION = 2.0
"""For results from -1 to 1. It is the usual setting of OpenSpiel's `MCTSBot`."""
_TEMPERATURE = 0.3
"""The temperature of the softmax that turns the moves' expected results into priors."""
_EVEN_PRIOR = 0.15
"""The share of the prior that all moves get alike, so that the model can rule none out."""
_PUCT_EXPLORATION, _PUCT_EXPLORATION_WITH_PLAYOUTS = 0.9, 1.5
SMALL_TREE_BYTES = 48 << 20
"""A tree of this size fits in scratch memory."""
_LISTED_BYTES = 4 << 20
"""The size of `Tree.listed` with a model. UCT needs none, since its playouts cost far more."""
_MOST_VISITS = 2**31 - 2
_STEP_DOWN = 1e-9


class Calibration(Struct):
    """What a search knows of its game and scorer. `calibration.calibrate` finds it out."""

    moves: float
    """The mean number of moves in a turn."""
    has_margins: bool = False
    """Whether some wins are worth more points than others."""
    trust: float = 0.0
    """The model's share in the value of a new node. The rest is a playout's, and at 0 it is UCT."""
    offset: float = 0.0
    scale: float = 1.0
    """A move's score s stands for an expected result of tanh(`scale` × (s - `offset`))."""
    sharpness: float = 0.0
    """Above 0 if scores only rank the moves of a turn: priors are then softmax(this × score)."""
    is_selective: bool = False
    """Whether a budget is better spent on selective alpha-beta than on the tree."""


class TreeSearcher(Searcher):
    calibration: Calibration
    exploration: float
    playout_style: int
    edges_a_node: float
    tree_bytes: int
    listed_bytes: int
    lender: Callback
    solver: Searcher
    """Without dice, searches a proven root again to find the quickest win or slowest loss."""
    solves_endgames: bool
    endgame_solver: Searcher
    grow: Callable[[Holder, SearchState, RankedMoves, Scratch], None]
    """`_grow`, as a field: a direct call would compile all of it again into the caller."""


@inline
def _select_uct(agent: TreeSearcher, tree: Tree, node: int, luck: int) -> int:
    first, count = tree.nodes[node, FIRST], tree.nodes[node, COUNT]
    untried, total = 0, 0
    for edge in range(first, first + count):
        untried, total = untried + (tree.targets[edge] == NONE), total + tree.visits[edge]
    if untried:
        skip = below(luck, node, untried)
        for edge in range(first, first + count):
            skip -= tree.targets[edge] == NONE
            if skip < 0:
                return int(edge)
    reach = np.float32(agent.exploration * math.sqrt(math.log(total + 1)))
    best, choice = np.float32(-np.inf), first
    for edge in range(first, first + count):
        # UCT keeps 1 / √visits in `priors`, since that would be slow to work out here.
        bound = tree.values[edge] + reach * tree.priors[edge]
        choice, best = edge if bound > best else choice, max(best, bound)
    return int(choice)


@inline
def _select_puct(agent: TreeSearcher, tree: Tree, node: int) -> int:
    first = tree.nodes[node, FIRST]
    reach = np.float32(agent.exploration * math.sqrt(tree.visits[tree.nodes[node, EDGE]] + 1))
    best, choice = np.float32(-np.inf), first
    for edge in range(first, first + tree.nodes[node, COUNT]):
        bound = tree.values[edge] + reach * tree.priors[edge] / np.float32(tree.visits[edge] + 1)
        choice, best = edge if bound > best else choice, max(best, bound)
    return int(choice)


@inline
def _select_move(agent: TreeSearcher, tree: Tree, node: int, luck: int) -> int:
    if agent.calibration.trust:
        return _select_puct(agent, tree, node)
    edge = _select_uct(agent, tree, node, luck)
    tree.priors[edge] = 1 / math.sqrt(tree.visits[edge] + 1)
    return edge


@inline
def _select_roll(tree: Tree, node: int, luck: int) -> int:
    """The roll that is furthest behind its share of the visits; among equals, a random one."""
    first, count = tree.nodes[node, FIRST], tree.nodes[node, COUNT]
    best, choice, start = 0.0, first, below(luck, node, count)
    for offset in range(count):
        edge = first + (start + offset) % count
        claim = tree.priors[edge] / (tree.visits[edge] + 0.5)
        if claim > best:
            best, choice = claim, edge
    return int(choice)


@inline
def _add_child(tree: Tree, rules: Rules, node: int, edge: int, child: Position) -> int:
    return add_node(tree, node, edge, child, BEFORE_ROLL if rules.max_rolls > 1 else 0)


@inline
def _score_moves(
    agent: TreeSearcher, state: SearchState, tree: Tree, node: int, children: Positions,
    scratch: Scratch,
) -> float:  # fmt: skip
    """Give the edges of a choice node their estimates and priors; return the best estimate."""
    scores, scratch = carve(scratch, (len(children),), np.float64)
    points, scratch = carve(scratch, (len(children),), np.float32)
    rules, position, first = state.rules, tree.positions[node], tree.nodes[node, FIRST]
    scorer, (logits, scratch) = agent.scorer, carve(scratch, (len(children),), np.float64)
    if has_policy(scorer):
        finished = rate_with_policy(
            scorer, rules, position, children, scores, logits, points, scratch
        )
    else:
        finished = rate_outcomes(scorer, rules, position, children, scores, points, scratch)
    finished += value_draws(rules, state.line, children, scores, points)
    best, total, known = -1.0, 0.0, agent.calibration
    for index in range(len(children)):
        score = scores[index]
        twice = min(max(2 * known.scale * (score - known.offset), -30.0), 30.0)
        scores[index] = 1 - 2 / (1 + math.exp(twice))  # tanh, but quicker
        tree.values[first + index] = known.trust * scores[index]
        best = max(best, scores[index])
        if has_policy(scorer):
            logits[index] *= known.trust
        elif known.sharpness:
            logits[index] = known.sharpness * score
        else:
            logits[index] = known.trust * scores[index] / _TEMPERATURE
    top = highest(logits)
    for index in range(len(children)):
        scores[index] = math.exp(logits[index] - top)
        total += scores[index]
    for index in range(len(children)):
        share = scores[index] / total
        tree.priors[first + index] = share + _EVEN_PRIOR * (1 / len(children) - share)
        if points[index] != UNFINISHED:
            child = _add_child(tree, rules, node, first + index, children[index])
            finish(tree, child, np.float64(points[index]))
            take_result(tree, child)
    if finished:
        prove(tree, node)
    return best


@inline
def simulate(
    agent: TreeSearcher, state: SearchState, tree: Tree, edge: int, luck: int, scratch: Scratch
) -> None:
    """Go down from the root by `edge` to a new or a settled node, and back its value up."""
    rules, trust = state.rules, agent.calibration.trust
    points, scratch = carve(scratch, (1,), np.float32)
    node, estimate, has_room, length = ROOT, 0.0, not is_full(tree, rules), len(state.line)
    while True:
        parent, node = node, tree.targets[edge]
        is_new = node == NONE
        if is_new and not has_room:
            node = parent
            break
        if is_new and tree.nodes[parent, ROLL] == BEFORE_ROLL:
            roll = edge - tree.nodes[parent, FIRST]
            node, is_new = add_node(tree, parent, edge, tree.positions[parent], roll), False
        elif is_new:
            children, _ = children_of(tree, rules, parent)
            node = _add_child(tree, rules, parent, edge, children[edge - tree.nodes[parent, FIRST]])
            reached = tree.positions[node : node + 1]
            if not trust and outcomes_after(rules, state.line, reached, points):
                finish(tree, node, np.float64(points[0]))
        if tree.nodes[parent, ROLL] != BEFORE_ROLL and tree.nodes[node, STATE] == OPEN:
            enter(state, tree.positions[node])
        is_leaf = not tree.nodes[node, COUNT]
        # UCT lists a node's moves only at its second visit, which most nodes never get.
        if tree.nodes[node, STATE] != OPEN or (is_new and not trust):
            break
        if not take_step(state) or (is_leaf and not has_room):
            break
        if tree.nodes[node, ROLL] == BEFORE_ROLL:
            if is_leaf:
                add_rolls(tree, rules, node, scratch)
            edge = _select_roll(tree, node, luck)
            continue
        if is_leaf:
            children, count = children_of(tree, rules, node)
            add_edges(tree, node, count, 0.0)
            if trust:
                best = _score_moves(agent, state, tree, node, children, scratch)
                estimate = side(tree, node) * best
                break
        edge = _select_move(agent, tree, node, luck)
    model_share = trust if has_room else 0.0
    if model_share < 1 and tree.nodes[node, STATE] == OPEN:
        position = tree.positions[node]
        result = play_out(state, agent.playout_style, position, draw(luck, -1), scratch)
        estimate = model_share * estimate + (1 - model_share) * result
    go_back(state, length)
    if not state.is_stopped:
        back_up(tree, node, estimate, trust)


@inline
def open_root(agent: TreeSearcher, state: SearchState, tree: Tree, scratch: Scratch) -> None:
    rules, children = state.rules, tree.root_children
    if agent.calibration.trust:
        _score_moves(agent, state, tree, ROOT, children, scratch)
        return
    points, scratch = carve(scratch, (len(children),), np.float32)
    outcomes_after(rules, state.line, children, points)
    for index in range(len(children)):
        if points[index] != UNFINISHED:
            child = _add_child(tree, rules, ROOT, 1 + index, children[index])
            finish(tree, child, np.float64(points[index]))
            take_result(tree, child)


@inline
def _is_decided(tree: Tree, top: int) -> bool:
    """Whether `top` moves are proven wins, or all are settled. It marks settled moves `LOST`, so
    that they are not selected again."""
    wins, unsettled = 0, 0
    for edge in range(1, 1 + len(tree.root_children)):
        if state_of(tree, edge) == OPEN:
            unsettled += 1
        else:
            wins, tree.values[edge] = wins + (worth(result_of(tree, ROOT, edge)) > 0), LOST
    return wins >= top or not unsettled


@inline
def _rank_root(tree: Tree, ranks: Doubles, exact: Ints, order: Doubles) -> None:
    """The most visited move is the best, so no other open move is given a higher value."""
    for index in range(len(ranks)):
        order[index] = tree.visits[1 + index] + min(max(tree.values[1 + index], -1), 1) / 4
    ceiling, previous = 1.0, BEYOND
    for _ in range(len(ranks)):
        standing = highest(order)
        index = take_best(order)
        exact[index] = state_of(tree, 1 + index) == EXACT
        if state_of(tree, 1 + index) == OPEN:
            ceiling = min(ceiling - _STEP_DOWN * (standing < previous), tree.values[1 + index])
            ranks[index], previous = ceiling, standing
        else:
            ranks[index] = result_of(tree, ROOT, 1 + index)


@inline
def _cap(tree: Tree, edge: int, ceiling: float) -> None:
    if ceiling < 1 and state_of(tree, edge) == OPEN:
        tree.values[edge] = min(tree.values[edge], ceiling)


@kernel
def _grow(agent: TreeSearcher, state: SearchState, root: RankedMoves, scratch: Scratch) -> None:
    rules, top = state.rules, root.top
    memory, scratch = borrow(agent.tree_bytes, agent.lender, scratch)
    room = agent.edges_a_node, agent.listed_bytes
    tree = new_tree(rules, root.position, root.children, root.is_pass, *room, memory)
    open_root(agent, state, tree, scratch)
    ceilings = root.order
    for index in range(len(ceilings)):
        ceilings[index] = without_circles(rules, state.line, root.children[index], 1.0)
        _cap(tree, 1 + index, ceilings[index])
    is_decided = _is_decided(tree, top)
    while not is_decided and tree.visits[0] < _MOST_VISITS and take_node(state):
        if agent.calibration.trust == 1 and is_full(tree, rules):
            break
        luck = draw(root.key, tree.visits[0])
        edge = _select_move(agent, tree, ROOT, luck)
        simulate(agent, state, tree, edge, luck, scratch)
        _cap(tree, edge, ceilings[edge - 1])
        is_decided = state_of(tree, edge) != OPEN and _is_decided(tree, top)
    _rank_root(tree, root.ranks, root.exact, root.order)


@kernel
def search_tree(
    agent: TreeSearcher, state: SearchState, root: RankedMoves, scratch: Scratch
) -> int:
    """`Searcher.search`. An open move's rank is its expected result, from -1 to 1."""
    if agent.solves_endgames and try_to_solve(agent.endgame_solver, state, root, scratch):
        return MAX_DEPTH
    agent.grow(agent, state, root, scratch)
    ranks, best = root.ranks, highest(root.ranks)
    if state.is_stopped or state.rules.max_rolls > 1 or not is_proven(best):
        return 1
    # A tree's first proof need not be the shortest, nor have the widest margin.
    solved, scratch = same_moves(root, scratch)
    depth, found = agent.solver.search(agent.solver, state, solved, scratch), solved.ranks
    if is_proven(highest(found)) and (highest(found) >= best or best < 0):
        for index in range(len(ranks)):
            if is_proven(found[index]) and (found[index] > -BEYOND or is_proven(ranks[index])):
                ranks[index], root.exact[index] = found[index], solved.exact[index]
    return depth


def tree_agent(
    game: Game, scorer: Scorer, calibration: Calibration, uct_exploration: float = UCT_EXPLORATION
) -> TreeSearcher:
    rules, trust = game.rules, calibration.trust
    puct_exploration = _PUCT_EXPLORATION if trust == 1 else _PUCT_EXPLORATION_WITH_PLAYOUTS
    # The edges to allow for each node, with some to spare. UCT expands at most every other node.
    edges = max(2.0, calibration.moves * (1.25 if trust else 0.6), min(rules.max_rolls, 21) / 2)
    solves_endgames = calibration.has_margins and rules.max_rolls == 1
    build: Callable[..., Searcher] = (
        partial(depth_agent, game) if solves_endgames else alpha_beta_agent
    )
    return TreeSearcher(
        load=load_scorer,
        fresh_luck=trust < 1,
        choose=choose_by_search,
        scorer=scorer,
        search=search_tree,
        grow=_grow,
        calibration=calibration,
        exploration=puct_exploration if trust else uct_exploration,
        playout_style=playout_style(rules),
        edges_a_node=edges,
        tree_bytes=SMALL_TREE_BYTES,
        listed_bytes=_LISTED_BYTES if trust else 0,
        lender=new_lender(),
        solver=build(scorer, 2, MAX_DEPTH, seeks_margin=calibration.has_margins),
        solves_endgames=solves_endgames,
        endgame_solver=build(scorer, MAX_DEPTH, MAX_DEPTH),
    )
