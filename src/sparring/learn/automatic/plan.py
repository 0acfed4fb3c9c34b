"""Fits trials, training and its ratings into a number of minutes."""

from collections.abc import Callable, Mapping
from typing import Any

from sparring.games.game import Game
from sparring.learn.automatic.survey import seconds_a_random_game
from sparring.learn.automatic.trials import RecipeChooser
from sparring.learn.methods.td import TD
from sparring.progress import Progress

_RATING_SHARE, LADDER_SHARE, _SAVING_SHARE = 0.03, 0.06, 0.03
"""Of the time: for matches against the benchmark, for the last measurement, and for saving."""
_RATINGS, _MOST_RATING_GAMES, _LEAST_RATING_GAMES = 10, 400, 20
_MOST_CHAMPIONS, _CHAMPION_BYTES = 40, 400_000_000
_LADDER = (1000, 100, 10)


def _rating(game: Game, plies: float, seconds: float) -> dict[str, Any]:
    """The highest rung against which there is time for enough games in each rating."""
    if game.benchmark != "random":
        return {}
    a_playout_a_move = seconds_a_random_game(game) * plies / 2
    for playouts in _LADDER:
        games = int(seconds / (_RATINGS + 1) / (playouts * a_playout_a_move))
        if games >= _LEAST_RATING_GAMES:
            return {"benchmark": f"mcts:{playouts}", "rate_games": min(games, _MOST_RATING_GAMES)}
    return {"benchmark": "random", "rate_games": max(2, min(games * playouts, _MOST_RATING_GAMES))}


def _rounded(count: float) -> int:
    return max(1, int(float(f"{count:.2g}")))


def plan_training(
    game: Game,
    minutes: float,
    new_learner: Callable[[Mapping[str, Any]], TD],
    workers: int,
    progress: Progress,
) -> dict[str, Any]:
    """What a run stores as `automatic`: the `games` and `settings` of `td`, and the `trials`."""
    seconds = 60 * minutes
    chooser = RecipeChooser(game, new_learner, seconds, workers, progress)
    choice = chooser.choose()
    rating = _rating(game, chooser.random_play.plies, _RATING_SHARE * seconds * workers)
    left = max(
        seconds * (1 - _RATING_SHARE - LADDER_SHARE - _SAVING_SHARE) - chooser.spent, seconds / 4
    )
    games = _rounded(left * choice.games_per_second)
    champions = max(_RATINGS, min(_MOST_CHAMPIONS, _CHAMPION_BYTES // (4 * choice.n_weights)))
    settings = choice.recipe.settings(games) | rating
    settings |= {"sample_every": -(-games // champions), "rate_every": -(-games // _RATINGS)}
    return {"minutes": minutes, "games": games, "settings": settings, "trials": choice.trials}
