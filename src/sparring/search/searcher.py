"""The compiled half of every player that searches, and the two ways to ask it."""

from collections.abc import Callable

import numpy as np

from sparring.games.past import Line
from sparring.games.rules import Rules
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, State, carver
from sparring.kernel.types import Doubles, Floats, Ints, Position, Positions, Scratch
from sparring.kernel.words import IntPair
from sparring.models.scorer import Scorer
from sparring.players.greedy import Greedy, pick_best, rate_outcomes, value_draws
from sparring.search.ranks import BEYOND, value_and_plies
from sparring.search.state import UNLIMITED, SearchState, follow, new_state

IN_ORDER = -1
"""In place of a stream's key: among equal moves, the first is the best."""


class RankedMoves(State):
    """The moves that a search is asked about, and what it finds. Each array has a row a move."""

    position: Position
    children: Positions
    is_pass: bool
    top: int
    """How many of the best moves are wanted. Any other may get a rank of -`BEYOND`."""
    key: int
    """The key of the random stream that breaks ties, or `IN_ORDER`."""
    ranks: Doubles
    """For the side to move in `position`."""
    exact: Ints
    """1 for a rank that owes nothing to an estimate."""
    points: Floats
    """Each child's `Rules.outcomes`, for the child's side to move. Only the search reads it."""
    order: Doubles
    """Each child's priority for `take_best`. Only the search reads it."""


_carve_moves = carver(RankedMoves)


@inline
def new_moves(
    position: Position, children: Positions, is_pass: bool, top: int, key: int, scratch: Scratch
) -> tuple[RankedMoves, Scratch]:
    moves, scratch = _carve_moves(scratch)
    moves.position, moves.children, moves.is_pass = position, children, is_pass
    moves.top, moves.key = top, key
    moves.ranks, scratch = carve(scratch, (len(children),), np.float64)
    moves.exact, scratch = carve(scratch, (len(children),), np.int64)
    moves.points, scratch = carve(scratch, (len(children),), np.float32)
    moves.order, scratch = carve(scratch, (len(children),), np.float64)
    return moves, scratch


@inline
def same_moves(moves: RankedMoves, scratch: Scratch) -> tuple[RankedMoves, Scratch]:
    """The same moves, with new arrays for another search's results."""
    return new_moves(moves.position, moves.children, moves.is_pass, moves.top, moves.key, scratch)


@kernel
def _unknown_work(position: Position, work: Floats) -> bool:
    return False


class Searcher(Greedy):
    search: Callable[[Holder, SearchState, RankedMoves, Scratch], int]
    """Writes the moves' `ranks` and `exact`, and returns the depth that it reached."""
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


@inline
def rate_children(
    scorer: Scorer, state: SearchState, position: Position, children: Positions, values: Doubles,
    points: Floats, scratch: Scratch,
) -> int:  # fmt: skip
    """`rate_outcomes`, with the draws by repetition or by the turn limit after `state.line`."""
    finished = rate_outcomes(scorer, state.rules, position, children, values, points, scratch)
    return finished + value_draws(state.rules, state.line, children, values, points)


@inline
def _search(
    agent: Searcher, rules: Rules, line: Line, root: RankedMoves, scratch: Scratch
) -> IntPair:
    state, scratch = new_state(rules, agent.max_nodes, agent.max_nanoseconds, scratch)
    follow(state, line)
    state.nodes = 1
    depth = agent.search(agent, state, root, scratch)
    return state.nodes, depth


@kernel
def choose_by_search(
    agent: Searcher, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    """`Mover.choose` for a `Searcher`."""
    root, scratch = new_moves(position, children, False, 1, key, scratch)
    _search(agent, rules, line, root, scratch)
    return pick_best(root.ranks, key)


@kernel
def judge_by_search(
    agent: Searcher, rules: Rules, line: Line, position: Position, children: Positions,
    is_pass: bool, top: int, values: Doubles, plies: Doubles, exact: Ints, scratch: Scratch,
) -> IntPair:  # fmt: skip
    """Write the arrays of a `Judgement`, and return its nodes and depth."""
    root, scratch = new_moves(position, children, is_pass, top, IN_ORDER, scratch)
    root.ranks, root.exact = values, exact
    effort = _search(agent, rules, line, root, scratch)
    for index in range(len(children)):
        if values[index] == -BEYOND:
            values[index], plies[index], exact[index] = -np.inf, 0, 0
        else:
            values[index], plies[index] = value_and_plies(values[index])
    return effort
