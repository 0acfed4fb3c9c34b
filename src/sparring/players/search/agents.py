"""Picks the search by depth that suits a game."""

from sparring.games.interface.rules import Rules
from sparring.games.othello.rules import OthelloRules
from sparring.models.scorer import Scorer
from sparring.players.search.alpha_beta import alpha_beta_agent
from sparring.players.search.depth import DepthSearcher
from sparring.players.search.expectimax import expectimax_agent

_SHALLOW = 7


def depth_agent(
    rules: Rules, scorer: Scorer, first_depth: int, depth: int, *, seeks_margin: bool = True
) -> DepthSearcher:
    if rules.max_rolls > 1:
        return expectimax_agent(scorer, first_depth, depth, seeks_margin=seeks_margin)
    agent = alpha_beta_agent(scorer, first_depth, depth, seeks_margin=seeks_margin)
    # A shallow search is too near the end by then to gain, and need not wait for a compile.
    if isinstance(rules, OthelloRules) and depth > _SHALLOW:
        from sparring.players.search.othello_endings import with_endings

        return with_endings(agent)
    return agent
