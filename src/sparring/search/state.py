"""What one search keeps for itself: its nodes, its clock, its hash table and its line of play.

Each search starts a new `SearchState` in scratch memory. So nothing passes from one move to the
next, or between threads, and a node budget repeats exactly.
"""

import numpy as np

from sparring.games.past import Line, position_key
from sparring.games.rules import Rules
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.interrupt import allow_interrupt
from sparring.kernel.memory import carve
from sparring.kernel.structs import State, carver
from sparring.kernel.types import Position, Scratch
from sparring.search.hash_table import HashTable, new_table
from sparring.search.ordering import Ordering

UNLIMITED = 2**62
_LOOK_NANOSECONDS, _LONGEST_STRIDE = 20_000, 256
_INTERRUPT_BITS = 24  # Ctrl-C gets in whenever the clock passes a multiple of 17 ms


class SearchState(State):
    rules: Rules
    table: HashTable
    keys: Line
    line: Line
    """The part of `keys` in use: the game's past, then the search's path to the current node."""
    ordering: Ordering
    """Only a selective search uses this, `horizon` and `returns`."""
    horizon: int
    """The line's length at the deepest node that is still within the search's depth."""
    returns: int
    """How often a line has repeated a position or met the limit on turns."""
    nodes: int
    estimates: int
    """How often a value has relied on an estimate."""
    is_stopped: bool
    """Whether the budget is spent."""
    max_nodes: int
    deadline: int
    last_look: int
    """When the clock was last read. Like the deadline, it is in nanoseconds."""
    stride: int
    """The number of steps between two readings of the clock."""
    countdown: int


_carve_state = carver(SearchState)


@inline
def new_state(
    rules: Rules, max_nodes: int, max_nanoseconds: int, scratch: Scratch
) -> tuple[SearchState, Scratch]:
    state, scratch = _carve_state(scratch)
    state.table, scratch = new_table(scratch)
    state.keys, scratch = carve(scratch, (rules.max_plies + 1,), np.int64)
    state.keys[0], state.line = 0, state.keys[:1]
    state.rules, state.last_look, state.stride = rules, nanoseconds(), 1
    state.max_nodes, state.deadline = max_nodes, state.last_look + max_nanoseconds
    return state, scratch


@inline
def go_back(state: SearchState, length: int) -> None:
    """Cut the line back to `length`, as `enter` returned it."""
    state.line = state.keys[:length]


@inline
def follow(state: SearchState, line: Line) -> None:
    """Search on from the end of `line`."""
    for index in range(len(line)):
        state.keys[index] = line[index]
    state.line = state.keys[: max(len(line), 1)]


@inline
def enter(state: SearchState, child: Position) -> int:
    """Go on to a position where the game is not over, and give the length to `go_back` to.

    The position's key is computed only if the game has a rule on repetition.
    """
    length = len(state.line)
    state.keys[length] = position_key(child) if state.rules.repeats else 0
    state.line = state.keys[: length + 1]
    return length


@kernel
def _look_at_clock(state: SearchState) -> None:
    now, last = nanoseconds(), state.last_look
    # Steps take nanoseconds in one game and milliseconds in another, so the stride adapts.
    if now - last < _LOOK_NANOSECONDS:
        state.stride = min(2 * state.stride, _LONGEST_STRIDE)
    else:
        state.stride = max(1, state.stride * _LOOK_NANOSECONDS // (now - last))
    state.countdown, state.last_look = state.stride, now
    if now >= state.deadline:
        state.is_stopped = True
    if now >> _INTERRUPT_BITS != last >> _INTERRUPT_BITS:
        allow_interrupt()


@inline
def take_step(state: SearchState) -> bool:
    """Whether there is time for another step. Every so often this lets Ctrl-C in."""
    state.countdown -= 1
    if state.countdown <= 0:
        _look_at_clock(state)
    return not state.is_stopped


@inline
def has_nodes(state: SearchState, count: int) -> bool:
    return state.nodes + count <= state.max_nodes


@inline
def take_node(state: SearchState) -> bool:
    """Whether the budget has room for another node, which is then counted."""
    if not has_nodes(state, 1):
        state.is_stopped = True
    if not take_step(state):
        return False
    state.nodes += 1
    return True
