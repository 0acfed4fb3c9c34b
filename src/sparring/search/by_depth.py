"""Picks the search by depth that suits a game."""

from sparring.games.game import Game
from sparring.models.scorer import Scorer
from sparring.search.alpha_beta import alpha_beta_agent
from sparring.search.deepening import DepthSearcher
from sparring.search.expectimax import expectimax_agent

_SHALLOW = 7


def depth_agent(
    game: Game, scorer: Scorer, first_depth: int, depth: int, *, seeks_margin: bool = True
) -> DepthSearcher:
    if game.rules.max_rolls > 1:
        return expectimax_agent(scorer, first_depth, depth, seeks_margin=seeks_margin)
    agent = alpha_beta_agent(scorer, first_depth, depth, seeks_margin=seeks_margin)
    # A shallow search sees the end too late to gain from the solver, so it is spared the compiling.
    return game.with_ending_solver(agent) if depth > _SHALLOW else agent
