"""What an evaluator's numbers mean, so that they can be weighed against a game's results."""

import functools
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles
from sparring.players import random
from sparring.players.chances import one_ply
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE, WIN, Player
from sparring.search.mcts import TreeSearcher

_SAMPLED_GAMES, _LAST_PLIES = 64, 4
_DECIDED = 0.75
"""The quantile of late estimates, and of final points, that is taken for a clear win."""
_POINTS_WITHIN = 1.5
"""Estimates count as points if their size late in games is within this factor of the points."""


@dataclass(frozen=True)
class Scale:
    win: float
    """The estimate of a game that is clearly won."""
    point: float
    """What one point of a result is worth among the estimates."""
    has_dice: bool
    has_gammons: bool

    @property
    def in_points(self) -> bool:
        return self.point == 1

    @property
    def unit(self) -> str:
        """The unit of the estimates, in words."""
        return "points" if self.in_points else "the evaluator's units"

    def worth(self, values: Doubles, exact: np.ndarray | bool = False) -> Doubles:
        """`Judgement.values` with the proven and exact ones brought onto the estimates' scale."""
        is_proven = np.abs(values) > MAX_ESTIMATE
        if not (is_proven | exact).any():
            return values
        signs = np.sign(values)
        if self.has_dice or self.in_points:
            settled = np.round(values - is_proven * signs * WIN, 6) * self.point
        else:
            settled = signs * self.win  # such an estimate tells who wins, and seldom by how much
        return np.where(is_proven | exact, settled, values)


def _late_sizes(game: Game, model: GreedyPlayer | None) -> tuple[float, float]:
    """How large the model's estimates are late in random games, and how large the results."""
    agent, keys = random.create(game).agent, range(_SAMPLED_GAMES)
    games = list_games([stream_key(0, "scale", number) for number in keys])
    estimates, points = [0.0], []
    for played in watch_games(make_loop(game), agent, agent, games):
        points.append(abs(played.points))
        late = played.positions[-_LAST_PLIES - 2 : -1]
        if model:
            values = [model.values(before, after[None]) for before, after in pairwise(late)]
            estimates += [abs(value[0]) for value in values]
    decided = [size for size in points if size] or [1]
    typical = np.quantile(decided, _DECIDED, method="lower")
    return float(np.quantile(estimates, _DECIDED)), float(typical)


@functools.lru_cache(maxsize=16)
def measure_scale(game: Game, player: Player) -> Scale:
    """A model that predicts results gives points. Any other is measured on the same few games."""
    has_dice, model = game.rules.max_rolls > 1, one_ply(player)
    if isinstance(player.agent, TreeSearcher):
        model = None  # whatever guides a tree, its values are mean results between -1 and 1
    if model and game.results and tuple(model.agent.scorer.outcomes) == tuple(game.results):
        return Scale(1, 1, has_dice, game.has_gammons)
    estimate, points = _late_sizes(game, model)
    points = 1 if game.has_gammons else points
    estimate = estimate if model else 1
    if not estimate or abs(math.log(estimate / points)) < math.log(_POINTS_WITHIN):
        return Scale(points, 1, has_dice, game.has_gammons)
    return Scale(estimate, estimate / points, has_dice, game.has_gammons)
