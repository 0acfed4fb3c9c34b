"""`PLAYER@N`, `PLAYER@5000n` and `PLAYER@20ms`: a scorer searched to a depth or within a budget."""

import dataclasses
from collections.abc import Callable

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.interface.game import Game
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Position, Positions
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Judgement, Player, check_top
from sparring.players.search.alpha_beta import alpha_beta_agent
from sparring.players.search.budget import MAX_DEPTH, Budget
from sparring.players.search.context import UNLIMITED
from sparring.players.search.depth import DepthSearcher
from sparring.players.search.expectimax import expectimax_agent
from sparring.players.search.searcher import Searcher, judge_by_search

__all__ = ["MAX_DEPTH", "BudgetPlayer", "SearchPlayer", "SearchingPlayer", "searching"]


class SearchingPlayer(Player):
    """A player whose compiled half is a `Searcher`."""

    game: Game
    agent: Searcher

    def values(self, position: Position, children: Positions) -> Doubles:
        return self.judge(position, children).values

    def judge(self, position: Position, children: Positions, top: int | None = None) -> Judgement:
        position, children = self.checked(position, children)
        count, agent = len(children), self.agent
        check_count("the number of moves", count, least=0, most=self.game.rules.max_moves)
        top, is_pass = min(check_top(top) or count, count), self._is_pass(position, children)
        values, plies = np.empty((2, count))
        exact, effort = np.empty(count, np.int64), np.zeros(2, np.int64)
        if count:
            with_scratch(
                judge_by_search, agent, self.game.rules, position, children, is_pass, top,
                values, plies, exact, effort,
            )  # fmt: skip
        nodes, depth = effort.tolist()
        return Judgement(values, exact > 0, plies=plies, top=top, nodes=nodes, depth=depth)

    def _is_pass(self, position: Position, children: Positions) -> bool:
        rules = self.game.rules
        found = np.empty((rules.max_moves, len(position)), np.int8)
        return len(children) == 1 and any(
            rules.moves(position, roll, found) == 0 and np.array_equal(found[0], children[0])
            for roll in np.flatnonzero(self.game.chances(position)).tolist()
        )


def _depth_agent(
    game: Game, scorer: Scorer, first_depth: int, depth: int, *, seeks_margin: bool = True
) -> DepthSearcher:
    build = alpha_beta_agent if game.rules.max_rolls == 1 else expectimax_agent
    return build(scorer, first_depth, depth, seeks_margin=seeks_margin)


def _limited(agent: Searcher, budget: Budget) -> Searcher:
    nanoseconds = round(budget.seconds * 1e9) if budget.seconds else UNLIMITED
    return dataclasses.replace(
        agent, max_nodes=budget.nodes or UNLIMITED, max_nanoseconds=nanoseconds
    )


class SearchPlayer(SearchingPlayer, GreedyPlayer):
    """Alpha-beta to a fixed depth, or expectimax in a game with dice."""

    agent: Searcher

    def __init__(self, name: str, game: Game, new_scorer: Callable[[], Scorer], depth: int) -> None:
        super().__init__(name, game, new_scorer)
        self.depth = check_count("the depth of a search", depth, least=2, most=MAX_DEPTH)

    def compile_agent(self) -> Searcher:
        return _depth_agent(self.game, self.new_scorer(), self.depth, self.depth)


class BudgetPlayer(SearchingPlayer, GreedyPlayer):
    """The search that suits the game and the scorer, within a budget for each move."""

    agent: Searcher

    def __init__(self, name: str, source: GreedyPlayer, budget: Budget) -> None:
        super().__init__(name, source.game, source.new_scorer)
        self.budget = budget

    def compile_agent(self) -> Searcher:
        agent = _depth_agent(self.game, self.new_scorer(), 2, self.budget.depth or MAX_DEPTH)
        return _limited(agent, self.budget)


def searching(player: Player, limit: int | Budget) -> Player:
    """`player`'s scorer to a depth in plies, or within a budget. Depth 1 looks no further."""
    if not isinstance(limit, Budget):
        check_count(f"the depth after {player.name}@", limit, most=MAX_DEPTH)
    if not isinstance(player, GreedyPlayer):
        if limit == 1:
            return player
        raise InputError(f"{player.name} does not score positions, so it cannot search @{limit}")
    name = f"{player.name}@{limit}"
    if isinstance(limit, Budget):
        return BudgetPlayer(name, player, limit)
    if limit == 1:
        return GreedyPlayer(name, player.game, player.new_scorer)
    return SearchPlayer(name, player.game, player.new_scorer, limit)
