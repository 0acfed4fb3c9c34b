"""Fits trials, training and its ratings into a number of minutes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import make_loop
from sparring.arena.ladder import highest_rung
from sparring.arena.match import seconds_a_pair
from sparring.errors import InputError, check_positive
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.learn.automatic.trials import RecipeChooser
from sparring.learn.methods.td import TD
from sparring.learn.training import LADDER_SHARE
from sparring.players import random
from sparring.progress import Progress
from sparring.runs.folder import DESCRIPTION, read_description
from sparring.runs.writer import check_room

DEFAULT_MINUTES, MAX_MINUTES = 2.0, 100_000
_RATING_SHARE, _SAVING_SHARE = 0.03, 0.03
"""Of the time: for matches against the benchmark, and for saving."""
_RATINGS, _MOST_RATING_GAMES, _LEAST_RATING_GAMES = 10, 400, 20
_MOST_CHAMPIONS, _CHAMPION_BYTES = 40, 400_000_000
_RUNGS = (10, 100, 1000)


def _rating(game: Game, plies: float, seconds: float) -> dict[str, Any]:
    """The highest rung against which there is time for enough games in each rating."""
    if game.benchmark != "random":
        return {}
    # A game against MCTS costs about one random game for each playout of each of its moves.
    a_random_game = seconds_a_pair(make_loop(game), random.create(game).agent) / 2
    playout_games = seconds / (_RATINGS + 1) / (a_random_game * plies / 2)
    playouts, games = highest_rung(_RUNGS, lambda n: playout_games / n, _LEAST_RATING_GAMES)
    if games < _LEAST_RATING_GAMES:
        return {"benchmark": "random", "rate_games": max(2, int(playout_games))}
    return {"benchmark": f"mcts:{playouts}", "rate_games": min(int(games), _MOST_RATING_GAMES)}


def _rounded(count: float) -> int:
    return max(1, int(float(f"{count:.2g}")))


def _stored_plan(out: Path, minutes: float | None) -> dict[str, Any]:
    stored = read_description(out)
    if not (plan := stored["automatic"]):
        raise InputError(
            f"{out} holds a run of {stored['method']}: name that method and repeat its options to "
            "go on with it, or choose another folder"
        )
    if minutes not in (None, plan["minutes"]):
        raise InputError(
            f"{out} holds a run that was planned for {plan['minutes']:g} minutes, and its learning "
            f"rate falls to suit that. Choose another folder for {minutes:g}"
        )
    return dict(plan)


def plan_training(
    game: Domain,
    out: Path,
    minutes: float | None,
    new_learner: Callable[[Mapping[str, Any]], TD],
    workers: int,
    progress: Progress,
) -> dict[str, Any]:
    """What a run stores as `automatic`: the `games` and `settings` of `td`, and the `trials`.

    A run that has begun in `out` keeps to the plan that it stored.
    """
    if minutes is not None:
        check_positive("minutes", minutes, MAX_MINUTES)
    if not isinstance(game, Game):
        raise InputError(
            f"{game.name} is a direct contest, so name a method: hill-climb, coevolve or cma"
        )
    check_room(out)
    if (out / DESCRIPTION).exists():
        return _stored_plan(out, minutes)
    minutes = float(minutes or DEFAULT_MINUTES)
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
