"""`PLAYER@N`: a scorer, searched N plies deep."""

from collections.abc import Callable

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.interface.game import Game
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Position, Positions
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Judgement, Player
from sparring.players.search.alpha_beta import alpha_beta_agent
from sparring.players.search.expectimax import expectimax_agent
from sparring.players.search.tree import Searcher

MAX_DEPTH = 128


class SearchPlayer(GreedyPlayer):
    """Alpha-beta, or expectimax in a game with dice. `searching` makes one."""

    agent: Searcher

    def __init__(self, name: str, game: Game, new_scorer: Callable[[], Scorer], depth: int) -> None:
        super().__init__(name, game, new_scorer)
        self.depth = check_count("the depth of a search", depth, least=2, most=MAX_DEPTH)

    def compile_agent(self) -> Searcher:
        build = alpha_beta_agent if self.game.rules.max_rolls == 1 else expectimax_agent
        return build(self.new_scorer(), self.depth)

    def values(self, position: Position, children: Positions) -> Doubles:
        return self.judge(position, children).values

    def judge(self, position: Position, children: Positions) -> Judgement:
        position, children = self.checked(position, children)
        values, exact = np.empty((2, len(children)))
        agent, is_pass = self.agent, self._is_pass(position, children)
        with_scratch(
            agent.judge, agent, self.game.rules, position, children, is_pass, values, exact
        )
        return Judgement(values, exact > 0)

    def _is_pass(self, position: Position, children: Positions) -> bool:
        rules = self.game.rules
        found = np.empty((rules.max_moves, len(position)), np.int8)
        return len(children) == 1 and any(
            rules.moves(position, roll, found) == 0 and np.array_equal(found[0], children[0])
            for roll in np.flatnonzero(self.game.chances(position)).tolist()
        )


def searching(player: Player, depth: int) -> Player:
    """`player`'s scorer at `depth` plies. Depth 1 picks the best-scored move."""
    check_count(f"the depth after {player.name}@", depth, most=MAX_DEPTH)
    if not isinstance(player, GreedyPlayer):
        if depth == 1:
            return player
        raise InputError(f"{player.name} does not score positions, so it cannot search @{depth}")
    name = f"{player.name}@{depth}"
    if depth == 1:
        return GreedyPlayer(name, player.game, player.new_scorer)
    return SearchPlayer(name, player.game, player.new_scorer, depth)
