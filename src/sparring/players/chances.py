"""The chances of each result, from a player whose model predicts them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparring.games.encoding import Viewpoint
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Position, Positions
from sparring.models.scorer import MAX_BATCH
from sparring.players.greedy import GreedyPlayer, ScreenedScorer
from sparring.players.player import Judgement, Player

Odds = NDArray[np.float64]
"""Shape (positions, results): the probability of each of a model's results, the worst first."""
_DIGITS = 6


@dataclass(frozen=True)
class Chances:
    """For the side that moves. Each includes the larger results: a gammon is also a win."""

    win: float
    gammon: float
    backgammon: float
    lose_gammon: float
    lose_backgammon: float


def one_ply(player: Player) -> GreedyPlayer | None:
    """The model of `player` without its search, if it has one."""
    if not isinstance(player, GreedyPlayer):
        return None
    if type(player) is GreedyPlayer:
        return player
    return GreedyPlayer(player.name, player.game, player.new_scorer)


class Forecaster:
    """Chances that agree with the rules, and with what a search has proven."""

    def __init__(self, model: GreedyPlayer, *, sees_replies: bool) -> None:
        self.model, self.game, self.sees_replies = model, model.game, sees_replies
        self.scorer = model.agent.scorer
        self.results = self.scorer.outcomes.astype(np.float64)

    @classmethod
    def of(cls, player: Player) -> "Forecaster | None":
        """None unless the model has chances. If the player searches, they look one reply ahead."""
        model = one_ply(player)
        if model is None or not len(model.agent.scorer.outcomes):
            return None
        return cls(model, sees_replies=model is not player)

    def _confined(self, odds: Odds, ranges: NDArray[np.floating]) -> Odds:
        """`odds`, with the chance of a result outside a row's range moved to the nearest inside."""
        allowed = np.clip(self.results, ranges[:, :1], ranges[:, 1:])
        nearest = np.abs(allowed[:, :, None] - self.results).argmin(axis=2)
        confined = np.zeros_like(odds)
        np.add.at(confined, (np.arange(len(odds))[:, None], nearest), odds)
        return confined

    def _estimates(self, position: Position, children: Positions) -> Odds:
        """For the side to move in `position`, by the model alone."""
        scorer, game = self.scorer, self.game
        logits = np.empty((len(children), scorer.n_outputs), np.float32)
        for first in range(0, len(children), MAX_BATCH):
            batch = slice(first, first + MAX_BATCH)
            with_scratch(scorer.outputs, scorer, position, children[batch], logits[batch])
        odds = logits[:, : len(self.results)].astype(np.float64)
        odds = np.exp(odds - odds.max(axis=1, keepdims=True))
        seats = children[:, -1:]
        favoured = 1 - seats if scorer.viewpoint == Viewpoint.WAITING else scorer.viewpoint
        odds = np.where(favoured == seats, odds, odds[:, ::-1]) / odds.sum(axis=1, keepdims=True)
        ranges, points = game.points_ranges(children), np.empty(len(children), np.float32)
        game.rules.outcomes(children, points)
        odds = self._confined(odds, np.where(np.isinf(points)[:, None], ranges, points[:, None]))
        return np.where(seats == position[-1], odds, odds[:, ::-1])

    def _screened(self, position: Position, children: Positions) -> Positions:
        """The children that pass the scorer's screen, or all if it has none."""
        scorer, rules = self.scorer, self.game.rules
        if not isinstance(scorer, ScreenedScorer):
            return children
        kept, places = np.empty_like(children), np.empty(len(children), np.int64)
        count = with_scratch(scorer.shortlist, scorer, rules, position, children, kept, places)
        return kept[:count]

    def _after_reply(self, position: Position, child: Position, may_pass: bool = True) -> Doubles:
        """For the side to move in `position`, once the model has played each roll in `child`."""
        game, odds = self.game, np.zeros(len(self.results))
        replies, passing = np.empty((game.rules.max_moves, len(child)), np.int8), 0.0
        passed, may_pass = child, may_pass and not isinstance(self.scorer, ScreenedScorer)
        for roll, chance in enumerate(game.chances(child).tolist()):
            count = game.rules.moves(child, roll, replies) if chance else -1
            if count == 0 and may_pass and game.outcome(replies[0]) is None:
                passing, passed = passing + chance, replies[0].copy()
            elif count >= 0:
                kept = self._screened(child, replies[: max(count, 1)])
                best = int(self.model.values(child, kept).argmax())
                odds += chance * self._estimates(child, kept[best : best + 1])[0]
        if passing:  # as in a search without a screen, a pass is not counted as the reply
            odds += passing * self._after_reply(child, passed, may_pass=False)
        return odds if child[-1] == position[-1] else odds[::-1]

    def odds(
        self, position: Position, children: Positions, judgement: Judgement, moves: list[int]
    ) -> Odds:
        """For the mover, after each of the `children` whose index is in `moves`."""
        position, children = self.model.checked(position, children[moves])
        odds = self._estimates(position, children)
        ranges = np.tile(self.results[[0, -1]], (len(moves), 1))
        has_dice, least_win = self.game.rules.max_rolls > 1, self.results[self.results > 0][0]
        for row, index in enumerate(moves):
            if self.sees_replies and self.game.outcome(children[row]) is None:
                odds[row] = self._after_reply(position, children[row])
            if proven := judgement.proven(index):
                ranges[row] = (least_win, np.inf) if proven == "win" else (-np.inf, -least_win)
            if judgement.exact[index] and not has_dice:
                ranges[row] = judgement.points(index)
        return self._confined(odds, ranges)

    def chances(self, odds: Doubles) -> Chances:
        """One row of `odds`, added up."""
        results = self.results
        kinds = (results > 0, results >= 2, results >= 3, results <= -2, results <= -3)
        return Chances(*(round(float(odds[kind].sum()), _DIGITS) for kind in kinds))


def move_chances(
    player: Player, position: Position, children: Positions, judgement: Judgement
) -> dict[int, Chances]:
    """By index, for the moves that `judgement` ranks. Empty unless the model has chances."""
    if (forecaster := Forecaster.of(player)) is None:
        return {}
    moves = [int(index) for index in judgement.ranking()]
    odds = forecaster.odds(position, children, judgement, moves)
    return {index: forecaster.chances(row) for index, row in zip(moves, odds, strict=True)}
