"""The compiled half of every player that searches, and the two ways to ask it."""

from collections.abc import Callable

import numpy as np

from sparring.games.rules import Rules
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder
from sparring.kernel.types import Doubles, Floats, Ints, Position, Positions, Scratch
from sparring.players.greedy import Greedy, pick_best
from sparring.search.ranks import BEYOND, value_and_plies
from sparring.search.state import NODES, UNLIMITED, new_context

IN_ORDER = -1
"""In place of a stream's key: among equal moves, the first is the best."""


@kernel
def _unknown_work(position: Position, work: Floats) -> bool:
    return False


class Searcher(Greedy):
    search: Callable[
        [Holder, Rules, Position, Positions, bool, int, int, Doubles, Ints, Ints, Scratch], int
    ]
    """`(agent, rules, position, children, is_pass, top, key, ranks, exact, context, scratch)`.

    Writes each child's rank for the side to move in `position`, and 1 in `exact` if that owes
    nothing to an estimate. A move that is not among the `top` best may get -`BEYOND` instead.
    Returns the depth that it reached.
    """
    work_to_solve: Callable[[Position, Floats], bool] = _unknown_work
    """Writes the nodes and the nanoseconds that reaching the end may take, if it can tell."""
    max_nodes: int = UNLIMITED
    max_nanoseconds: int = UNLIMITED


@inline
def take_best(priorities: Doubles) -> int:
    """The index of the highest priority, which is then struck out."""
    best, top = 0, priorities[0]
    for index in range(1, len(priorities)):
        best = index if priorities[index] > top else best
        top = max(top, priorities[index])
    priorities[best] = -BEYOND
    return best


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


@kernel
def choose_by_search(
    agent: Searcher, rules: Rules, position: Position, roll: int, children: Positions, key: int,
    scratch: Scratch,
) -> int:  # fmt: skip
    """`Mover.choose` for a `Searcher`."""
    ranks, scratch = carve(scratch, (len(children),), np.float64)
    exact, scratch = carve(scratch, (len(children),), np.int64)
    context, scratch = new_context(agent.max_nodes, agent.max_nanoseconds, scratch)
    context[NODES] = 1
    agent.search(agent, rules, position, children, False, 1, key, ranks, exact, context, scratch)
    return pick_best(ranks, key)


@kernel
def judge_by_search(
    agent: Searcher, rules: Rules, position: Position, children: Positions, is_pass: bool, top: int,
    values: Doubles, plies: Doubles, exact: Ints, effort: Ints, scratch: Scratch,
) -> None:  # fmt: skip
    """Write the arrays of a `Judgement`, and in `effort` the nodes and the depth."""
    context, scratch = new_context(agent.max_nodes, agent.max_nanoseconds, scratch)
    context[NODES] = 1
    effort[1] = agent.search(
        agent, rules, position, children, is_pass, top, IN_ORDER, values, exact, context, scratch
    )
    effort[0] = context[NODES]
    for index in range(len(children)):
        if values[index] == -BEYOND:
            values[index], plies[index], exact[index] = -np.inf, 0, 0
        else:
            values[index], plies[index] = value_and_plies(values[index])
