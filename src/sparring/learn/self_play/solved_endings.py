"""Exact results of the last positions of a game, to learn in place of estimates."""

from collections.abc import Callable

import numpy as np

from sparring.games.game import Game
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Floats, Position, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import highest
from sparring.players.player import WIN
from sparring.search.budget import MAX_DEPTH
from sparring.search.by_depth import depth_agent
from sparring.search.endgame import try_to_solve
from sparring.search.ranks import value_and_plies
from sparring.search.searcher import IN_ORDER, Searcher, expand, new_moves
from sparring.search.state import UNLIMITED, new_state


class Endings(Struct):
    solve: Callable[[Holder, Rules, Position, Floats, Scratch], bool]
    """`(endings, rules, position, points, scratch)`: whether it can solve an unfinished position.

    If so, it writes the points of the side to move under best play.
    """


class _Searched(Endings):
    solver: Searcher
    nodes: int


@kernel
def _never(
    endings: Endings, rules: Rules, position: Position, points: Floats, scratch: Scratch
) -> bool:
    return False


@kernel
def _solve(
    endings: _Searched, rules: Rules, position: Position, points: Floats, scratch: Scratch
) -> bool:
    children, is_pass, scratch = expand(rules, position, 0, scratch)
    root, scratch = new_moves(position, children, is_pass, 1, IN_ORDER, scratch)
    # `try_to_solve` spends half of a budget.
    state, scratch = new_state(rules, 2 * endings.nodes, UNLIMITED, scratch)
    if not try_to_solve(endings.solver, state, root, scratch):
        return False
    value, _ = value_and_plies(highest(root.ranks))
    points[0] = value - WIN * np.sign(value)
    return True


def solved_endings(game: Game, scorer: Scorer, nodes: int) -> Endings:
    """A solver for a game without dice, with `nodes` for a position. `scorer` orders the moves."""
    if not nodes:
        return Endings(solve=_never)
    solver = depth_agent(game, scorer, MAX_DEPTH, MAX_DEPTH)
    return _Searched(solve=_solve, solver=solver, nodes=nodes)
