"""Spends a part of the time on short trials, and turns the rest into a count of games."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.match import play_pairs
from sparring.arena.round_robin import round_robin
from sparring.arena.survey import RandomPlay, survey
from sparring.games.game import Game
from sparring.learn.automatic.recipe import Recipe, first_recipes
from sparring.learn.loop import SLICES, clock_for, train_for
from sparring.learn.methods.td import TD
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.progress import Progress

_TRIAL_SHARE, _PROBE_SHARE = 0.025, 0.004
"""Of the whole time, for each trial and for each measurement of speed."""
_PROBE_SLICES = 3
"""Each slice copies the weights, which in many short ones would pass for slow learning."""
_LONGEST_TRIAL_SECONDS = 60
_LEAST_TRIAL_GAMES = 300
"""A trial of fewer would show nothing but luck."""
_MOST_PAIRS, _SHORT_RUN = 500, 1000
_CLEARLY_BETTER = 0.53


@dataclass(frozen=True, eq=False)
class TimedRun:
    recipe: Recipe
    model: Model
    games: int
    games_per_second: float
    """In its second half, since games get longer as play improves."""
    plies_per_game: float


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    games_per_second: float
    n_weights: int
    trials: list[dict[str, Any]]
    """For each: the settings in words, its games, and its score against the others in its round."""


class RecipeChooser:
    def __init__(
        self,
        game: Game,
        new_learner: Callable[[Mapping[str, Any]], TD],
        seconds: float,
        workers: int,
        progress: Progress,
    ) -> None:
        """`seconds` is the time for trials and training together."""
        self._game, self._new_learner, self._progress = game, new_learner, progress
        self._seconds, self._trials = seconds, list[dict[str, Any]]()
        self._trial_seconds = min(_TRIAL_SHARE * seconds, _LONGEST_TRIAL_SECONDS)
        self.random_play: RandomPlay = survey(game)
        self._workers, self._clock = workers, clock_for(workers)
        self._began = self._clock()

    @property
    def spent(self) -> float:
        """The seconds so far, less those for making learners, which is mostly compiling."""
        return self._clock() - self._began

    def _train(self, recipe: Recipe, seconds: float, games: int, slices: int = SLICES) -> TimedRun:
        """The learning rate falls with the time, and the batch suits a run of `games`."""
        started = self._clock()
        learner = self._new_learner(recipe.settings(games))
        state = learner.start()
        self._began += self._clock() - started
        games, pace = train_for(learner, state, seconds, rate_at=recipe.rate_at, slices=slices)
        model = Model(self._game, learner.task.architecture, learner.champion(state))
        plies = learner.measure(state)["plies_per_game"] or 1
        return TimedRun(recipe, model, games, pace, plies)

    def _probe(self, recipe: Recipe, games: int) -> TimedRun:
        seconds = _PROBE_SHARE / _TRIAL_SHARE * self._trial_seconds
        return self._train(recipe, seconds, games, _PROBE_SLICES)

    def _best(self, runs: Sequence[TimedRun]) -> TimedRun:
        """By a round robin. The first stays unless another is clearly better."""
        loop = make_loop(self._game, Variant(random_plies=self.random_play.opening_plies))
        agents = [model_player(run.model).agent for run in runs]
        pairs = range(max(10, min(_MOST_PAIRS, min(run.games for run in runs) // 20)))
        play = partial(play_pairs, loop, pairs=pairs, key=len(self._trials), workers=self._workers)
        table = round_robin(len(runs), lambda them: (play(agents[a], agents[b]) for a, b in them))
        self._trials += [
            {"settings": str(run.recipe), "games": run.games, "score": round(float(mean), 3)}
            for run, mean in zip(runs, table.mean_scores, strict=True)
        ]
        best = int(table.mean_scores.argmax())
        return runs[best if table.scores[best, 0] >= _CLEARLY_BETTER else 0]

    def _try(self, recipes: Sequence[Recipe]) -> list[TimedRun]:
        runs = []
        for recipe in recipes:
            self._progress(0, 1, f"trying out settings: {recipe}")
            games = 1 if self._game.is_interpreted else _SHORT_RUN
            runs.append(self._train(recipe, self._trial_seconds, games))
        return runs

    def choose(self) -> Choice:
        """First the family of model, then how it explores and what it aims at, then its size."""
        recipes = first_recipes(self._game, self.random_play)
        (best,) = self._try(recipes[:1])
        if best.games >= _LEAST_TRIAL_GAMES:
            if rivals := self._try(recipes[1:]):
                best = self._best([best, *rivals])
            if rivals := self._try(best.recipe.variations(self._game, self.random_play)):
                best = self._best([best, *rivals])
        games = math.ceil(best.games_per_second * self._seconds)
        grown = best.recipe.grown(self._game, games * best.plies_per_game)
        # Untrained models play shorter games, so two such runs give only the ratio of the speeds.
        small, large = self._probe(best.recipe, min(games, _SHORT_RUN)), self._probe(grown, games)
        plies_per_second = [run.games_per_second * run.plies_per_game for run in (small, large)]
        pace = best.games_per_second * plies_per_second[1] / plies_per_second[0]
        return Choice(grown, pace, large.model.architecture.n_weights, self._trials)
