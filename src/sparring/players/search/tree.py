"""What alpha-beta and expectimax share.

Depth counts moves, so an extra turn costs a ply. A pass costs none, unless it answers another
pass: in some games both sides could otherwise pass for ever.
"""

from collections.abc import Callable

import numpy as np

from sparring.games.interface.rules import Rules
from sparring.kernel.compile import inline
from sparring.kernel.interrupt import allow_interrupt
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Position, Positions, Scratch
from sparring.players.greedy import Greedy
from sparring.players.player import MAX_ESTIMATE, WIN

BEYOND = 4 * WIN
"""Above every value."""
_NODES_BETWEEN_CHECKS = 4096


class Searcher(Greedy):
    depth: int
    judge: Callable[[Holder, Rules, Position, Positions, bool, Doubles, Doubles, Scratch], None]
    """`(agent, rules, position, children, is_pass, values, exact, scratch)`: searches every child.

    Writes its value for the side to move in `position`, and 1 in `exact` if it is solved, else 0.
    """


@inline
def count_node(nodes: int) -> int:
    """`nodes` plus one. Every so often this lets Ctrl-C in."""
    if nodes % _NODES_BETWEEN_CHECKS == _NODES_BETWEEN_CHECKS - 1:
        allow_interrupt()
    return nodes + 1


@inline
def expand(
    rules: Rules, position: Position, roll: int, scratch: Scratch
) -> tuple[Positions, bool, Scratch]:
    """The children, whether the only one is a pass, and the scratch that is left."""
    room, _ = carve(scratch, (rules.max_moves, len(position)), np.int8)
    count = rules.moves(position, roll, room)
    # Giving back the unused room keeps a whole line of play within the fastest cache.
    children, scratch = carve(scratch, (max(count, 1), len(position)), np.int8)
    return children, count == 0, scratch


@inline
def depth_left(depth: int, is_pass: bool, after_pass: bool) -> int:
    """The depth to which the children of a node at `depth` are searched."""
    return depth if is_pass and not after_pass else depth - 1


@inline
def is_proven(value: float) -> bool:
    """Whether `value` is a certain win or loss."""
    return abs(value) > MAX_ESTIMATE


@inline
def take_best(priorities: Doubles) -> int:
    """The index of the highest priority, which is then struck out."""
    best, top = 0, priorities[0]
    for index in range(1, len(priorities)):
        best = index if priorities[index] > top else best
        top = max(top, priorities[index])
    priorities[best] = -BEYOND
    return best
