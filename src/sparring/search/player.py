"""The players that search: `PLAYER@N`, `PLAYER@5000n`, `@20ms`, `@mcts:600` and `mcts:1000`."""

import dataclasses
import math
import weakref
from collections.abc import Callable
from functools import cached_property

import numpy as np

from sparring.copying import Recompiling
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.games.past import Past
from sparring.kernel.lent_memory import new_lender
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Position, Positions
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Judgement, Player, check_top
from sparring.search.budget import MAX_DEPTH, MAX_SECONDS, MIN_SECONDS, Budget
from sparring.search.by_depth import depth_agent
from sparring.search.calibration import blank_scorer, calibrate
from sparring.search.mcts import (
    SMALL_TREE_BYTES,
    UCT_EXPLORATION,
    Calibration,
    TreeSearcher,
    tree_agent,
)
from sparring.search.searcher import Searcher, judge_by_search
from sparring.search.selective import selective_agent
from sparring.search.state import UNLIMITED
from sparring.search.tree import node_bytes

MAX_TREE_BYTES = 1 << 30
_TREE_BYTES_A_SECOND = 400e6
_CALIBRATION_SECONDS = 0.4
_UNGUIDED_EXPLORATION = 1.0


class SearchingPlayer(Player):
    """A player whose compiled half is a `Searcher`."""

    game: Game
    agent: Searcher

    def values(self, position: Position, children: Positions, past: Past = ()) -> Doubles:
        return self.judge(position, children, past=past).values

    def judge(
        self, position: Position, children: Positions, top: int | None = None, past: Past = ()
    ) -> Judgement:
        position, children = self.checked(position, children)
        count, agent = len(children), self.agent
        check_count("the number of moves", count, least=0, most=self.game.rules.max_moves)
        top, is_pass = min(check_top(top) or count, count), self._is_pass(position, children)
        values, plies = np.empty((2, count))
        exact, nodes, depth = np.empty(count, np.int64), 0, 0
        if count:
            nodes, depth = with_scratch(
                judge_by_search, agent, self.game.rules, self.line_to(position, past), position,
                children, is_pass, top, values, plies, exact,
            )  # fmt: skip
        return Judgement(values, exact > 0, plies=plies, top=top, nodes=nodes, depth=depth)

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        # As in play, expectimax is asked for one move, since it prunes by how many are wanted.
        # Alpha-beta is asked for all, or it would keep just one of the moves that tie.
        found = self.judge(position, children, 1 if self.game.rules.max_rolls > 1 else None)
        assert found.plies is not None
        best = found.ranking()[0]
        is_equal = (found.values == found.values[best]) & (found.plies == found.plies[best])
        equal: list[int] = np.flatnonzero(is_equal).tolist()
        return equal

    def _is_pass(self, position: Position, children: Positions) -> bool:
        rules = self.game.rules
        found = np.empty((rules.max_moves, len(position)), np.int8)
        return len(children) == 1 and any(
            rules.moves(position, roll, found) == 0 and np.array_equal(found[0], children[0])
            for roll in np.flatnonzero(self.game.chances(position)).tolist()
        )


def _limited(agent: Searcher, budget: Budget, width: int) -> Searcher:
    """`agent` with another budget, in a game whose positions have `width` bytes."""
    nodes, seconds = budget.nodes or UNLIMITED, budget.seconds or math.inf
    agent = dataclasses.replace(
        agent, max_nodes=nodes, max_nanoseconds=int(min(seconds * 1e9, UNLIMITED))
    )
    if not isinstance(agent, TreeSearcher):
        return agent
    each = node_bytes(width, agent.edges_a_node)
    if budget.tree and budget.seconds is None and nodes * each > MAX_TREE_BYTES:
        raise InputError(
            f"a tree of {nodes:,} nodes would take {nodes * each / 2**30:,.1f} GB of memory in "
            f"this game, over the 1 GB limit: use up to {int(MAX_TREE_BYTES / each):,}, or a time"
        )
    # With dice a simulation may add two nodes.
    size = min(2 * nodes * each, seconds * _TREE_BYTES_A_SECOND, MAX_TREE_BYTES)
    return dataclasses.replace(
        agent, tree_bytes=max(int(size) >> 20 << 20, SMALL_TREE_BYTES), lender=new_lender()
    )


class _Searches(Recompiling):
    """The agents of one scorer, or of none, which all its budgets share: they are slow to make."""

    def __init__(self, game: Game, new_scorer: Callable[[], Scorer] | None) -> None:
        self.game, self.new_scorer = game, new_scorer

    @cached_property
    def scorer(self) -> Scorer:
        return self.new_scorer() if self.new_scorer else blank_scorer()

    @cached_property
    def _calibrations(self) -> dict[bool, Calibration]:
        return {}

    def calibration(self, is_timed: bool) -> Calibration:
        """A timed search is not repeatable anyway, so its calibration has a time limit too."""
        if is_timed not in self._calibrations:
            scorer = self.scorer if self.new_scorer else None
            seconds = _CALIBRATION_SECONDS if is_timed else math.inf
            self._calibrations[is_timed] = calibrate(self.game, scorer, seconds)
        return self._calibrations[is_timed]

    def agent(self, budget: Budget, scorer: Scorer) -> Searcher:
        game = self.game
        agent: Searcher
        if budget.depth:
            agent = depth_agent(game, scorer, 2, budget.depth)
        else:
            calibration = self.calibration(budget.seconds is not None)
            # A tree has to try each roll several times before its mean is as good as expectimax's.
            if not budget.tree and calibration.trust == 1 and game.rules.max_rolls > 1:
                agent = depth_agent(
                    game, scorer, 2, MAX_DEPTH, seeks_margin=calibration.has_margins
                )
            elif not budget.tree and calibration.is_selective:
                unit, margins = 1 / calibration.scale, calibration.has_margins
                agent = selective_agent(scorer, unit, seeks_margin=margins)
            else:
                exploration = _UNGUIDED_EXPLORATION if self.new_scorer else UCT_EXPLORATION
                agent = tree_agent(game, scorer, calibration, exploration)
        return _limited(agent, budget, len(game.rules.start))


_SEARCHES: weakref.WeakKeyDictionary[Player, _Searches] = weakref.WeakKeyDictionary()


class SearchPlayer(SearchingPlayer, GreedyPlayer):
    """Alpha-beta to a fixed depth, or expectimax in a game with dice."""

    agent: Searcher
    depth: int

    def __init__(self, name: str, game: Game, new_scorer: Callable[[], Scorer], depth: int) -> None:
        super().__init__(name, game, new_scorer)
        self.depth = check_count("the depth of a search", depth, least=2, most=MAX_DEPTH)

    def compile_agent(self) -> Searcher:
        return depth_agent(self.game, self.new_scorer(), self.depth, self.depth)


class BudgetedPlayer(SearchingPlayer):
    """A player that has a budget for each move."""

    budget: Budget
    searches: _Searches

    def compile_agent(self) -> Searcher:
        searches = self.searches
        return searches.agent(self.budget, (searches.new_scorer or blank_scorer)())

    @cached_property
    def agent(self) -> Searcher:  # type: ignore[override]
        return self.searches.agent(self.budget, self.searches.scorer)

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        if self.budget.seconds is not None:
            raise self.no_exact_result("searches for a time, and its moves depend on the clock")
        if isinstance(self.agent, TreeSearcher):
            raise self.no_exact_result("is a tree search, which makes random choices")
        return super().likely_moves(position, roll, children)


class GuidedPlayer(BudgetedPlayer, GreedyPlayer):
    """A scorer with the search that suits it and its game, within a budget for each move."""

    agent: Searcher

    def __init__(self, name: str, source: GreedyPlayer, budget: Budget) -> None:
        super().__init__(name, source.game, source.new_scorer)
        self.budget = budget
        if isinstance(source, GuidedPlayer):
            self.searches = source.searches
        else:
            self.searches = _SEARCHES.setdefault(source, _Searches(self.game, self.new_scorer))
        if budget.tree:
            _ = self.agent  # refuses a tree that is too large


class PlayoutPlayer(BudgetedPlayer):
    """`mcts:N`: UCT with N random playouts a move. It needs only the rules of a game."""

    def __init__(
        self, game: Game, budget: Budget | int, like: "PlayoutPlayer | None" = None
    ) -> None:
        budget = budget if isinstance(budget, Budget) else Budget(nodes=budget)
        self.budget = dataclasses.replace(budget, tree=True, depth=None)
        super().__init__(str(self.budget), game)
        self.searches = like.searches if like else _Searches(game, None)
        if (budget.nodes or 0) > 10_000:
            _ = self.agent


def searching(player: Player, limit: int | Budget) -> Player:
    """`player`'s scorer to a depth in plies, or within a budget. Depth 1 looks no further."""
    if not isinstance(limit, Budget):
        check_count(f"the depth after {player.name}@", limit, most=MAX_DEPTH)
    elif isinstance(player, PlayoutPlayer):
        return PlayoutPlayer(player.game, limit, like=player)
    if not isinstance(player, GreedyPlayer):
        if limit == 1:
            return player
        raise InputError(f"{player.name} does not score positions, so it cannot search @{limit}")
    name = f"{player.name}@{limit}"
    if isinstance(limit, Budget):
        return GuidedPlayer(name, player, limit)
    if limit == 1:
        return GreedyPlayer(name, player.game, player.new_scorer, depth=1)
    return SearchPlayer(name, player.game, player.new_scorer, limit)


def within(player: Player, seconds: float) -> Player:
    """`player` on a clock that allows `seconds` for this move.

    Its own depth or budget still holds. A scorer that was given neither uses all the time, and a
    player that cannot search is left as it is.
    """
    seconds = min(max(seconds, MIN_SECONDS), MAX_SECONDS)
    if isinstance(player, BudgetedPlayer):
        seconds = min(seconds, player.budget.seconds or seconds)
        return searching(player, dataclasses.replace(player.budget, seconds=seconds))
    if isinstance(player, SearchPlayer):
        return searching(player, Budget(depth=player.depth, seconds=seconds))
    if isinstance(player, GreedyPlayer) and player.depth is None:
        return searching(player, Budget(seconds=seconds))
    return player
