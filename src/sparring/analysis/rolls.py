"""A position before the dice are thrown, and the luck of each roll."""

from dataclasses import dataclass

import numpy as np

from sparring.analysis.scale import measure_scale
from sparring.games.game import Game
from sparring.games.past import Past
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Position
from sparring.players.chances import Chances, Forecaster
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.players.rolls import best_of_each_roll


@dataclass(frozen=True)
class Outlook:
    """For the side that is about to roll."""

    value: float
    """The mean, over the rolls, of the best move's value."""
    chances: Chances | None


def roll_values(game: Game, player: Player, position: Position) -> tuple[Doubles, Doubles]:
    """Each roll's probability, and what its best move is worth to the mover.

    The position must be unfinished, and checked or made by the rules.
    """
    odds, scale = np.empty(game.rules.max_rolls), measure_scale(game, player)
    odds = odds[: game.rules.chances(position, odds)]
    best = np.zeros(len(odds))
    if type(player) is GreedyPlayer:
        scorer = player.agent.scorer
        with_scratch(best_of_each_roll, scorer, game.rules, position, odds, best)
        return odds, scale.worth(best)
    for roll in np.flatnonzero(odds).tolist():
        judgement = player.judge(position, game.children(position, roll), top=1)
        assert judgement is not None
        best[roll] = scale.worth(judgement.values, judgement.exact)[judgement.ranking()[0]]
    return odds, best


def outlook(game: Game, player: Player, position: Position, past: Past = ()) -> Outlook:
    """The outlook of an unfinished position for the side to roll. `player` must value moves."""
    odds, forecaster = game.chances(position), Forecaster.of(player)
    value, results, scale = 0.0, [], measure_scale(game, player)
    for roll in np.flatnonzero(odds).tolist():
        children = game.children(position, roll)
        judgement = player.judge(position, children, 1, past)
        assert judgement is not None
        best = int(judgement.ranking()[0])
        value += odds[roll] * scale.worth(judgement.values, judgement.exact)[best]
        if forecaster:
            results.append(odds[roll] * forecaster.odds(position, children, judgement, [best])[0])
    chances = forecaster.chances(np.sum(results, axis=0)) if forecaster else None
    return Outlook(round(float(value), 7) + 0, chances)
