"""Chooses the settings of a stage of automatic training, and how it is rated."""

from dataclasses import dataclass
from typing import Any

from sparring.arena.game_loop import make_loop
from sparring.arena.ladder import highest_rung
from sparring.arena.match import seconds_a_pair
from sparring.games.game import Game
from sparring.learn.automatic.trials import RecipeChooser
from sparring.learn.pacing import RATINGS
from sparring.learn.timed import Chosen, NewLearner
from sparring.learn.training import RATING_SHARE
from sparring.models.model import Model
from sparring.outside.engines.player import engines_running
from sparring.players import random
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.runs.stages import Stage

DEFAULT_MINUTES = 2.0
_MOST_RATING_GAMES, _LEAST_RATING_GAMES = 400, 20
_RATING = ("benchmark", "rate_games", "rate_plies")
_REMOTE_SECONDS = 0.2
_LEAST_SPLIT_SECONDS = 90
"""A run of n-tuples has two stages if its seconds, summed over the workers, reach this."""
_BEFORE_SPLIT = 0.35
"""The first stage's share of the time. The second splits the tables into phases."""
_RUNGS = (10, 100, 1000)


def _rating(game: Game, plies: float, seconds: float) -> dict[str, Any]:
    """The highest rung against which there is time for enough games in each rating."""
    if game.benchmark != "random":
        return {}
    # A game against MCTS costs about one random game for each playout of each of its moves.
    a_random_game = seconds_a_pair(make_loop(game), random.create(game).agent) / 2
    playout_games = seconds / (RATINGS + 1) / (a_random_game * plies / 2)
    playouts, games = highest_rung(_RUNGS, lambda n: playout_games / n, _LEAST_RATING_GAMES)
    if games < _LEAST_RATING_GAMES:
        return {"benchmark": "random", "rate_games": max(2, int(playout_games))}
    return {"benchmark": f"mcts:{playouts}", "rate_games": min(int(games), _MOST_RATING_GAMES)}


@dataclass(frozen=True)
class AutomaticSettings:
    """The `Chooser` of settings for `td`. A first stage may `start` from a named model."""

    game: Game
    new_learner: NewLearner
    workers: int
    progress: Progress
    start: tuple[str, Model] | None = None
    opponent: Player | None = None
    """A fixed player to learn against, which is also the benchmark."""
    cluster_threads: int = 0

    def __call__(self, seconds: float, earlier: Stage | None, model: Model | None) -> Chosen:
        chooser = RecipeChooser(
            self.game, self.new_learner, seconds, self.workers, self.progress, self.opponent
        )
        model = self.start[1] if self.start else model
        with engines_running(self.opponent):
            recipe, games = chooser.choose(model, 60 * earlier.minutes if earlier else 0)
        # A round must keep each thread of a cluster busy for much longer than a message takes.
        lag = _REMOTE_SECONDS * self.cluster_threads * games / (seconds * self.workers)
        recipe = recipe.shared(self.game, self.workers, games, lag)
        if earlier:  # so that the run's scores stay comparable
            rating = {name: value for name, value in earlier.settings.items() if name in _RATING}
        elif self.opponent:
            each = int(RATING_SHARE * games / (RATINGS + 1))
            rating = {"rate_games": max(2, min(each, _MOST_RATING_GAMES)), "rate_plies": 0}
        else:
            budget = 0.75 * RATING_SHARE * seconds * self.workers
            rating = _rating(self.game, chooser.random_play.plies, budget)
        settings = recipe.at_first(games) | rating | {"sample_every": games, "rate_every": games}
        settings |= {"start": self.start[0]} if self.start else {}
        is_long = seconds * self.workers >= _LEAST_SPLIT_SECONDS and not (model or self.opponent)
        splits = is_long and recipe.awaits_phases(self.game, chooser.random_play)
        share = _BEFORE_SPLIT if splits else 1
        return Chosen(settings, recipe.falling(), True, chooser.spent, chooser.trials, share)
