"""What some random games show about a game, before anything is learnt."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.ladder import highest_rung
from sparring.arena.play import list_games, watch_games
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.players import random

_MOST_GAMES, _MOST_PLIES = 100, 2000
_RATING_GAMES = 40
_RATING_WORK = _RATING_GAMES * 100 * 45**2
"""That of a rating against `mcts:100` in games of 45 plies. Each move's playouts are as long as
the rest of the game, so the work grows with the square of its length."""


@dataclass(frozen=True)
class RandomPlay:
    """The same every time."""

    plies: float
    """The mean length of a game."""
    typical_margin: float
    """The mean size of a win in points, or 0 if all wins are alike."""

    @property
    def opening_plies(self) -> int:
        """So many random moves vary the games of two players, and seldom decide them."""
        return min(4, round(self.plies / 4))


def survey(game: Game) -> RandomPlay:
    agent, lengths, points = random.create(game).agent, [], []
    for played in watch_games(make_loop(game), agent, agent, list_games(range(_MOST_GAMES))):
        lengths.append(len(played.choices))
        points.append(abs(played.points))
        if sum(lengths) >= _MOST_PLIES / (10 if game.is_interpreted else 1):
            break
    wins = [each for each in points if each]
    return RandomPlay(float(np.mean(lengths)), float(np.mean(wins)) if len(set(wins)) > 1 else 0)


def rating_defaults(game: Domain, rate_every: int, begun_with: str | None = None) -> dict[str, Any]:
    """How a run is rated as it goes, unless it says otherwise. It must be the same every time.

    A game file meets MCTS, unless it is too slow, or the run was `begun_with` the usual benchmark.
    """
    if not isinstance(game, Game) or not game.source or begun_with == game.benchmark:
        return {}
    if game.is_interpreted and begun_with is None:
        return {}
    plies = survey(game).plies
    playouts, _ = highest_rung((10, 100), lambda n: _RATING_WORK / (n * plies**2), _RATING_GAMES)
    return {
        "benchmark": f"mcts:{playouts}",
        "rate_games": _RATING_GAMES,
        "rate_every": 5 * rate_every,
    }
