"""What some random games show about a game, before anything is learnt."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.match import Pairs, play_pairs
from sparring.arena.play import list_games, watch_games
from sparring.games.game import Game
from sparring.players import random

_MOST_GAMES, _MOST_PLIES = 100, 2000
_SHORT_GAME = 45


@dataclass(frozen=True)
class RandomPlay:
    """The same every time."""

    plies: float
    """The mean length of a game."""
    typical_margin: float
    """The mean size of a win in points, or 0 if all wins are alike."""


def survey(game: Game) -> RandomPlay:
    agent, lengths, points = random.create(game).agent, [], []
    for played in watch_games(make_loop(game), agent, agent, list_games(range(_MOST_GAMES))):
        lengths.append(len(played.choices))
        points.append(abs(played.points))
        if sum(lengths) >= _MOST_PLIES / (10 if game.is_interpreted else 1):
            break
    wins = [each for each in points if each]
    return RandomPlay(float(np.mean(lengths)), float(np.mean(wins)) if len(set(wins)) > 1 else 0)


def ladder_defaults(game: Game, rate_every: int) -> dict[str, Any]:
    """How a run on a game file is rated as it goes, unless it says otherwise.

    A move of `mcts:N` costs N half games, so a game against it grows with the square of its length.
    """
    playouts = 100 if survey(game).plies <= _SHORT_GAME else 10
    return {"benchmark": f"mcts:{playouts}", "rate_games": 40, "rate_every": 5 * rate_every}


def seconds_a_random_game(game: Game) -> float:
    agent, pairs = random.create(game).agent, 1
    while True:
        played: Pairs = play_pairs(make_loop(game), agent, agent, range(pairs), key=0, workers=1)
        if played.cpu_seconds > 0.01:
            return played.cpu_seconds / (2 * pairs)
        pairs *= 4
