"""What the searches can prove of a turn cheaply, from the rules alone.

Every limit is a count of nodes, so the answer depends on the game so far and on nothing else.
"""

import dataclasses
import functools

import numpy as np

from sparring.games.game import Game
from sparring.games.past import Past
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Position, Positions
from sparring.players.player import Judgement
from sparring.search.alpha_beta import alpha_beta_agent
from sparring.search.budget import MAX_DEPTH
from sparring.search.by_depth import depth_agent
from sparring.search.calibration import blank_scorer
from sparring.search.endgame import lines_that_seem_near
from sparring.search.expectimax import Expectimax
from sparring.search.player import SearchingPlayer
from sparring.search.searcher import Searcher

_ENDING_NODES = 20_000
_TACTICS_NODES = 300
"""The budget of the search for forced wins and losses."""
_INTERPRETED_COST = 20
"""`_ENDING_NODES` is divided by this for rules that run as plain Python."""
_LINES, _NEAR_LINES = 8, 6
"""An ending is tried if at least `_NEAR_LINES` of `_LINES` random lines suggest it is in reach."""
_OWN_SOLVER_NODES = 150_000
"""A game's own, far quicker solver is tried if it expects this many nodes to find the best move."""
_OWN_SOLVER_OVERRUN = 200
"""To solve all the moves, that solver may use this many times `_OWN_SOLVER_NODES`."""


class _Search(SearchingPlayer):
    def __init__(self, game: Game, agent: Searcher, nodes: int) -> None:
        super().__init__("the solver", game)
        self._agent = dataclasses.replace(agent, max_nodes=nodes)

    def compile_agent(self) -> Searcher:
        return self._agent


class Prover:
    def __init__(self, game: Game) -> None:
        self._game, scorer, work = game, blank_scorer(), np.empty(2, np.float32)
        solver = depth_agent(game, scorer, MAX_DEPTH, MAX_DEPTH)
        solver = dataclasses.replace(solver, must_be_exact=True)
        if isinstance(solver, Expectimax):
            solver = dataclasses.replace(solver, candidates=game.rules.max_moves)
            self._tactics = None  # with dice, a result is seldom forced until the very end
        else:
            deepening = alpha_beta_agent(scorer, 2, MAX_DEPTH, seeks_margin=False)
            self._tactics = _Search(game, deepening, _TACTICS_NODES)
        if solver.work_to_solve(game.start(), work):
            self._expected, most = _OWN_SOLVER_NODES, _OWN_SOLVER_NODES * _OWN_SOLVER_OVERRUN
        else:
            self._expected = most = _ENDING_NODES // _INTERPRETED_COST**game.is_interpreted
        self._ending = _Search(game, solver, most)

    def judge(self, position: Position, children: Positions, past: Past = ()) -> Judgement | None:
        """Only the values that are exact, or proven wins and losses, mean anything."""
        solver, rules = self._ending.agent, self._game.rules
        near = with_scratch(lines_that_seem_near, solver, rules, position, self._expected, _LINES)
        solved = self._ending.judge(position, children, past=past) if near >= _NEAR_LINES else None
        if solved and solved.exact.all():
            return solved
        return self._tactics.judge(position, children, past=past) if self._tactics else None


@functools.lru_cache(maxsize=16)
def prover_for(game: Game) -> Prover:
    return Prover(game)
