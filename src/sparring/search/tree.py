"""The tree of a tree search: how it grows, and how results are backed up. It selects nothing.

A node is a position. A *choice* node has a roll, and an edge for each move. With dice, each
move leads to a *chance* node, which has an edge for each roll. An edge gets its own node when it is
first taken; until then it costs 16 bytes, and its position is found among its parent's children.

An edge's value lies between -1 and 1, and a node's result is a rank (see `ranks`). Both are seen
from the side to move in the node that holds them.
"""

import math
from typing import NamedTuple

import numpy as np

from sparring.games.rules import Rules, copy_position, seat_to_move
from sparring.kernel.compile import inline
from sparring.kernel.memory import CACHE_LINE, carve
from sparring.kernel.types import (
    Doubles,
    Floats,
    IndexRows,
    Indices,
    Ints,
    Position,
    Positions,
    Scratch,
)
from sparring.players.greedy import finished_value
from sparring.players.player import WIN
from sparring.search.ranks import BEYOND, is_proven, rank_of, value_and_plies

ROOT, NONE = 0, -1
PARENT, EDGE, FIRST, COUNT, ROLL, STATE, IS_PASS, _LISTED_AT, _NODE_FIELDS = range(9)
"""The columns of `Tree.nodes`. `EDGE` leads to the node from its `PARENT`. Its own edges start at
`FIRST`, and their `COUNT` is 0 until it is expanded."""
BEFORE_ROLL = -1
"""The `ROLL` of a chance node."""
OPEN, PROVEN, EXACT = range(3)
"""The `STATE`: a `PROVEN` node is won or lost, and an `EXACT` one also has its final points."""
LOST = -1e9
"""The value of a move that is proven to lose, which no rule of selection should take again."""
_NODES, _EDGES, _LISTED = range(3)
_LISTED_SHARE = 0.125
_EDGE_BYTES = 16


class Tree(NamedTuple):
    nodes: IndexRows
    positions: Positions
    results: Doubles
    """The rank of each node that is not `OPEN`, for its side to move."""
    targets: Indices
    """Each edge's node, or `NONE`. Edge 0 leads to the root."""
    visits: Indices
    values: Floats
    """The mean of what was backed up through each edge; before that, a first estimate."""
    priors: Floats
    """How promising a move is at first sight, or the chance of a roll."""
    sizes: Ints
    root_children: Positions
    listed: Positions
    """A ring buffer of the children listed most recently, which saves listing them for each node.

    `sizes[_LISTED]` counts the rows ever written. A node's `_LISTED_AT` is that count as it stood
    before the node's children were written.
    """


@inline
def node_bytes(width: int, edges: float) -> float:
    """The memory for one node with a position of `width` bytes and `edges` edges."""
    return width + 4 * _NODE_FIELDS + 8 + _EDGE_BYTES * edges


@inline
def side(tree: Tree, node: int) -> float:
    """1 if seat 0 is to move in `node`, else -1."""
    return 1.0 - 2.0 * seat_to_move(tree.positions[node])


@inline
def add_edges(tree: Tree, node: int, count: int, value: float) -> None:
    """Give `node` `count` edges with equal priors, each with `value` as its first estimate."""
    first = tree.sizes[_EDGES]
    tree.nodes[node, FIRST], tree.nodes[node, COUNT] = first, count
    tree.sizes[_EDGES] = first + count
    for edge in range(first, first + count):
        tree.targets[edge], tree.visits[edge] = NONE, 0
        tree.values[edge], tree.priors[edge] = value, 1 / count


@inline
def add_node(tree: Tree, parent: int, edge: int, position: Position, roll: int) -> int:
    node = int(tree.sizes[_NODES])
    tree.sizes[_NODES], tree.targets[edge] = node + 1, node
    row = tree.nodes[node]
    row[PARENT], row[EDGE], row[FIRST], row[COUNT] = parent, edge, 0, 0
    row[ROLL], row[STATE], row[IS_PASS] = roll, OPEN, 0
    copy_position(position, tree.positions[node])
    return node


@inline
def new_tree(
    rules: Rules, position: Position, children: Positions, is_pass: bool, edges_a_node: float,
    most_listed: int, scratch: Scratch,
) -> Tree:  # fmt: skip
    """A root with an edge for each of `children`, and as much room as `scratch` has.

    It keeps up to `most_listed` bytes of children.
    """
    width, rows = len(position), rules.max_moves
    while 2 * rows * width <= min(most_listed, _LISTED_SHARE * len(scratch)):
        rows *= 2
    listed, scratch = carve(scratch, (rows, width), np.int8)
    reserved = (rules.max_moves + 1) * node_bytes(2 * width, 1) + 16 * CACHE_LINE
    room = int((len(scratch) - reserved) / node_bytes(width, edges_a_node))
    edges = int(room * edges_a_node) + rules.max_moves + 1
    nodes, scratch = carve(scratch, (room + rules.max_moves + 1, _NODE_FIELDS), np.int32)
    positions, scratch = carve(scratch, (len(nodes), width), np.int8)
    results, scratch = carve(scratch, (len(nodes),), np.float64)
    targets, scratch = carve(scratch, (edges,), np.int32)
    visits, scratch = carve(scratch, (edges,), np.int32)
    values, scratch = carve(scratch, (edges,), np.float32)
    priors, scratch = carve(scratch, (edges,), np.float32)
    sizes, scratch = carve(scratch, (3,), np.int64)
    tree = Tree(nodes, positions, results, targets, visits, values, priors, sizes, children, listed)
    sizes[_NODES], sizes[_EDGES], sizes[_LISTED] = 0, 1, 0
    visits[0], values[0] = 0, 0
    add_node(tree, NONE, 0, position, 0)
    add_edges(tree, ROOT, len(children), 0.0)
    nodes[ROOT, IS_PASS] = is_pass
    return tree


@inline
def is_full(tree: Tree, rules: Rules) -> bool:
    """Whether there may be no room for a chance node and a choice node, with all their children."""
    return bool(
        tree.sizes[_NODES] + rules.max_moves + 2 > len(tree.nodes)
        or tree.sizes[_EDGES] + rules.max_moves + rules.max_rolls > len(tree.targets)
    )


@inline
def children_of(tree: Tree, rules: Rules, node: int) -> tuple[Positions, int]:
    """A choice node's children and their number. They last until the next call."""
    if node == ROOT:
        return tree.root_children, len(tree.root_children)
    count, rows, ever = tree.nodes[node, COUNT], len(tree.listed), tree.sizes[_LISTED]
    since = int(ever - tree.nodes[node, _LISTED_AT] & 0xFFFFFFFF)
    if not count or since > max(count, rows - rules.max_moves):
        # The rules may write `max_moves` rows, so wrap round if fewer are left in the ring.
        ever += rows - ever % rows if ever % rows + rules.max_moves > rows else 0
        room = tree.listed[ever % rows :]
        count = rules.moves(tree.positions[node], tree.nodes[node, ROLL], room[: rules.max_moves])
        tree.nodes[node, IS_PASS], tree.nodes[node, _LISTED_AT] = count == 0, ever
        count = since = max(count, 1)
        tree.sizes[_LISTED] = ever = ever + count
    first = (ever - since) % rows
    return tree.listed[first : first + count], count


@inline
def add_rolls(tree: Tree, rules: Rules, node: int, scratch: Scratch) -> None:
    """Expand a chance node. Each roll starts from the estimate that the move to it had."""
    chances, _ = carve(scratch, (rules.max_rolls,), np.float64)
    count = rules.chances(tree.positions[node], chances)
    sign = side(tree, node) * side(tree, tree.nodes[node, PARENT])
    add_edges(tree, node, count, sign * tree.values[tree.nodes[node, EDGE]])
    for roll in range(count):
        tree.priors[tree.nodes[node, FIRST] + roll] = chances[roll]


@inline
def _settle(tree: Tree, node: int, rank: float, state: int) -> None:
    tree.results[node], tree.nodes[node, STATE] = rank, state


@inline
def finish(tree: Tree, node: int, points: float) -> None:
    """Mark a node in which the game is over, with `points` for its side to move."""
    _settle(tree, node, rank_of(finished_value(points), 0.0), EXACT)


@inline
def state_of(tree: Tree, edge: int) -> int:
    target = tree.targets[edge]
    return OPEN if target == NONE else int(tree.nodes[target, STATE])


@inline
def result_of(tree: Tree, node: int, edge: int) -> float:
    """The rank of an edge of `node` whose target is not `OPEN`."""
    target = tree.targets[edge]
    value, plies = value_and_plies(tree.results[target])
    is_move = tree.nodes[node, ROLL] != BEFORE_ROLL and not tree.nodes[node, IS_PASS]
    return side(tree, node) * side(tree, target) * rank_of(value, plies + is_move)


@inline
def worth(rank: float) -> float:
    """A result as an edge's value: 1 for a win, 0 for a draw and -1 for a loss."""
    return math.copysign(1.0, rank) if is_proven(rank) else 0.0


@inline
def _prove_choice(tree: Tree, node: int) -> None:
    """One won move proves a win; any other result needs them all."""
    first, best, least = tree.nodes[node, FIRST], -BEYOND, EXACT
    for edge in range(first, first + tree.nodes[node, COUNT]):
        state = state_of(tree, edge)
        least = min(least, state)
        if state != OPEN:
            best = max(best, result_of(tree, node, edge))
    if least != OPEN or worth(best) > 0:
        _settle(tree, node, best, max(least, PROVEN) if is_proven(best) else EXACT)


@inline
def _prove_chance(tree: Tree, node: int) -> None:
    """Only a result that holds for every roll is proven. Its points and plies are means."""
    first, least = tree.nodes[node, FIRST], EXACT
    points, length, total, result = 0.0, 0.0, 0.0, 0.0
    for edge in range(first, first + tree.nodes[node, COUNT]):
        chance = np.float64(tree.priors[edge])
        if chance == 0:
            continue
        least = min(least, state_of(tree, edge))
        if least == OPEN:
            return
        value, plies = value_and_plies(result_of(tree, node, edge))
        if total and worth(value) != result:
            return
        result, total = worth(value), total + chance
        points, length = points + chance * (value - result * WIN), length + chance * plies
    _settle(tree, node, rank_of(points / total + result * WIN, length / total), least)


@inline
def prove(tree: Tree, node: int) -> None:
    """Settle `node` if its children allow it. The root stays open, for its search to judge."""
    if tree.nodes[node, ROLL] == BEFORE_ROLL:
        _prove_chance(tree, node)
    elif node != ROOT:
        _prove_choice(tree, node)


@inline
def take_result(tree: Tree, node: int) -> None:
    """Write a settled node's result on the edge to it."""
    parent, edge = tree.nodes[node, PARENT], tree.nodes[node, EDGE]
    value = worth(result_of(tree, parent, edge))
    is_move = tree.nodes[parent, ROLL] != BEFORE_ROLL
    tree.values[edge] = LOST if is_move and value < 0 else value


@inline
def _mean_of_rolls(tree: Tree, node: int, untried_weight: float) -> float:
    first, total, weights = tree.nodes[node, FIRST], 0.0, 0.0
    for edge in range(first, first + tree.nodes[node, COUNT]):
        weight = tree.priors[edge] * (1.0 if tree.visits[edge] else untried_weight)
        total, weights = total + weight * tree.values[edge], weights + weight
    return total / weights


@inline
def back_up(tree: Tree, node: int, value: float, first_weight: float) -> None:
    """Add a simulation that ended in `node`, with `value` for seat 0, and pass proofs upwards.

    A first estimate counts as `first_weight` visits, from 0 to 1. A chance node is worth the mean
    of its rolls by their chances, however often each was tried. That takes out the dice's luck.
    """
    while node != ROOT:
        parent, edge = tree.nodes[node, PARENT], tree.nodes[node, EDGE]
        sign, before = side(tree, parent), tree.values[edge]
        tree.visits[edge] += 1
        weight = tree.visits[edge] + first_weight
        if tree.nodes[node, STATE] != OPEN:
            take_result(tree, node)
            prove(tree, parent)
            value = side(tree, node) * worth(tree.results[node])
        elif tree.nodes[node, ROLL] == BEFORE_ROLL and tree.nodes[node, COUNT]:
            mean = sign * side(tree, node) * _mean_of_rolls(tree, node, first_weight)
            # Pass up the single result that would have moved the edge's mean by the same amount.
            tree.values[edge], value = mean, sign * (before + weight * (mean - before))
        else:
            # A roll's first estimate was made before the roll, so it is dropped.
            is_roll = tree.nodes[parent, ROLL] == BEFORE_ROLL
            tree.values[edge] += (sign * value - before) / (weight - is_roll * first_weight)
        node = parent
    tree.visits[0] += 1
