"""Solves a position outright where the end is near.

A tree search would be slow to, and would be content with any win where a wider one counts for more.
"""

import math

import numpy as np

from sparring.games.rules import copy_position
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below
from sparring.kernel.types import Position, Scratch
from sparring.search.searcher import RankedMoves, Searcher
from sparring.search.state import SearchState, take_step

_PRUNED_POWER = 0.6
"""Alpha-beta visits about this power of the number of lines; a half with perfect ordering."""


@inline
def _seems_near(
    state: SearchState, position: Position, nodes: int, time: int, scratch: Scratch
) -> bool:
    """By the product of the choices along one random line, which is Knuth's estimate (1975)."""
    rules = state.rules
    current, scratch = carve(scratch, (1, len(position)), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    copy_position(position, current[0])
    lines, started = 1.0, nanoseconds()
    for ply in range(rules.max_plies):
        count = max(1, rules.moves(current[0], 0, children))
        lines *= count
        copy_position(children[below(0, ply, count)], current[0])
        work = math.pow(lines, _PRUNED_POWER)
        if work > nodes or work * (nanoseconds() - started) / (ply + 1) > time:
            return False
        if rules.outcomes(current, points) or not take_step(state):
            return not state.is_stopped
    return False


@kernel
def try_to_solve(solver: Searcher, state: SearchState, root: RankedMoves, scratch: Scratch) -> bool:
    """As `Searcher.search`, with at most half the budget. Returns whether it got to the end."""
    max_nodes, deadline = state.max_nodes, state.deadline
    nodes, time = (max_nodes - state.nodes) // 2, (deadline - nanoseconds()) // 2
    state.max_nodes, state.deadline = max_nodes - nodes, deadline - time
    work, scratch = carve(scratch, (2,), np.float32)
    if solver.work_to_solve(root.position, work):
        is_solved: bool = work[0] <= nodes and work[1] <= time
    else:
        is_solved = _seems_near(state, root.position, nodes, time, scratch)
    if is_solved:
        solver.search(solver, state, root, scratch)
        is_solved = not state.is_stopped and not state.estimates
    state.max_nodes, state.deadline = max_nodes, deadline
    state.is_stopped, state.countdown = False, 0
    return is_solved
