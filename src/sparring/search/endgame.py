"""Solves a position outright where the end is near.

A tree search would be slower, and would settle for any win even where a wider one scores more.
"""

import math

import numpy as np

from sparring.games.rules import Rules, copy_position, roll_dice
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below
from sparring.kernel.types import Position, Scratch
from sparring.search.searcher import RankedMoves, Searcher
from sparring.search.state import UNLIMITED, SearchState, new_state, take_step

_PRUNED_POWER = 0.6
"""Of n lines of play, alpha-beta visits about n to this power. Perfect ordering would give 0.5."""


@inline
def _possible_rolls(rules: Rules, position: Position, scratch: Scratch) -> int:
    chances, _ = carve(scratch, (rules.max_rolls,), np.float64)
    possible = 0
    for roll in range(rules.chances(position, chances)):
        possible += chances[roll] > 0
    return possible


@inline
def _line_seems_near(
    state: SearchState, position: Position, nodes: int, time: int, key: int, scratch: Scratch
) -> bool:
    """Estimate the work as the product of the choices along one random line (Knuth 1975)."""
    rules, has_dice = state.rules, state.rules.max_rolls > 1
    current, scratch = carve(scratch, (1, len(position)), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    copy_position(position, current[0])
    lines, started = 1.0, nanoseconds()
    for ply in range(rules.max_plies):
        if has_dice and ply:  # the first roll is already on the table
            lines *= _possible_rolls(rules, current[0], scratch)
        roll = roll_dice(rules, current[0], key, -1 - ply, scratch)
        count = max(1, rules.moves(current[0], roll, children))
        lines *= count
        copy_position(children[below(key, ply, count)], current[0])
        work = lines if has_dice else math.pow(lines, _PRUNED_POWER)
        if work > nodes or work * (nanoseconds() - started) / (ply + 1) > time:
            return False
        if rules.outcomes(current, points) or not take_step(state):
            return not state.is_stopped
    return False


@inline
def _seems_near(
    solver: Searcher, state: SearchState, position: Position, nodes: int, time: int, key: int,
    scratch: Scratch,
) -> bool:  # fmt: skip
    """Whether `solver` is likely to reach the end within `nodes` nodes and `time` nanoseconds."""
    work, scratch = carve(scratch, (2,), np.float32)
    if solver.work_to_solve(position, work):
        return bool(work[0] <= nodes and work[1] <= time)
    return _line_seems_near(state, position, nodes, time, key, scratch)


@kernel
def lines_that_seem_near(
    solver: Searcher, rules: Rules, position: Position, nodes: int, lines: int, scratch: Scratch
) -> int:
    """How many of `lines` estimates say that `nodes` can solve `position`. It is repeatable."""
    state, scratch = new_state(rules, UNLIMITED, UNLIMITED, scratch)
    near = 0
    for key in range(lines):
        near += _seems_near(solver, state, position, nodes, UNLIMITED, key, scratch)
    return near


@kernel
def try_to_solve(solver: Searcher, state: SearchState, root: RankedMoves, scratch: Scratch) -> bool:
    """As `Searcher.search`, with at most half the budget. Returns whether it got to the end."""
    max_nodes, deadline = state.max_nodes, state.deadline
    nodes, time = (max_nodes - state.nodes) // 2, (deadline - nanoseconds()) // 2
    state.max_nodes, state.deadline = max_nodes - nodes, deadline - time
    is_solved = _seems_near(solver, state, root.position, nodes, time, 0, scratch)
    if is_solved:
        solver.search(solver, state, root, scratch)
        is_solved = not state.is_stopped and not state.estimates
    state.max_nodes, state.deadline = max_nodes, deadline
    state.is_stopped, state.countdown = False, 0
    return is_solved
