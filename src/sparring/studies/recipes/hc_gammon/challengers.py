"""Tests the paper's explanation of why more challengers succeed as the champion improves.

It holds that a better champion is harder to beat from anywhere in weight space, but not from close
by, where a challenger makes mostly the same moves.
"""

from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import GameLoop, make_loop
from sparring.arena.match import play_pairs
from sparring.arena.play import list_games, watch_games
from sparring.games.game import Game
from sparring.kernel.random import add_noise, stream_key
from sparring.kernel.types import Floats
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player

_COMPARED = 10  # challengers whose moves are compared with the champion's, over a game each


@dataclass(frozen=True)
class Challengers:
    """How one kind of challenger fares against one champion."""

    win_rate: float
    success_rate: float
    """The share of challengers that win at least 3 of 4 paired games."""
    same_move_rate: float
    """How often it picks the champion's move, where there is a choice."""


def _same_moves(
    game: Game, loop: GameLoop, champion: Player, other: Player, key: int
) -> list[bool]:
    """For each choice in a game of the champion against itself, whether `other` agrees."""
    (played,) = watch_games(loop, champion.agent, champion.agent, list_games(key))
    same = []
    for ply, roll in enumerate(played.rolls.tolist()):
        position = played.positions[ply]
        children = game.children(position, roll)
        values = other.values(position, children)
        if len(children) > 1 and values is not None:
            same.append(bool(values.argmax() == played.choices[ply]))
    return same


def _challenge(
    game: Game, model: Model, centre: Floats, sigma: float, count: int, key: int
) -> Challengers:
    loop, champion, challenger = make_loop(game), model_player(model), model_player(model)
    weights, wins, same = np.empty_like(centre), np.empty(count), []
    for index in range(count):
        add_noise(centre, sigma, stream_key(key, "weights", index), weights)
        challenger.agent.load(challenger.agent, weights)
        dice = stream_key(key, "dice", index)
        played = play_pairs(loop, challenger.agent, champion.agent, range(2), key=dice, workers=1)
        wins[index] = played.scores.sum()
        if index < _COMPARED:
            same += _same_moves(game, loop, champion, challenger, dice)
    return Challengers(float(wins.mean() / 4), float(np.mean(wins >= 3)), float(np.mean(same)))


def challenge(
    game: Game, champion: Model, *, sigma: float, count: int, key: int
) -> dict[str, Challengers]:
    """`count` challengers from `sigma` around the champion, and as many from around zero.

    The paper's "uniform sampling" has no bounds, so challengers "at large" get the champion's
    scale.
    """
    scale = float(np.sqrt(np.mean(champion.weights**2)))
    origins = {"nearby": (champion.weights, sigma), "at large": (0 * champion.weights, scale)}
    return {
        kind: _challenge(game, champion, centre, spread, count, stream_key(key, kind))
        for kind, (centre, spread) in origins.items()
    }
