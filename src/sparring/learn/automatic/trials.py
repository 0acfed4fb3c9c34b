"""Spends a part of the time on short trials, to choose the settings for the rest."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.match import play_pairs
from sparring.arena.round_robin import round_robin
from sparring.arena.survey import RandomPlay, survey
from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.types import Doubles
from sparring.learn.automatic.recipe import Recipe, first_recipes, recipe_for
from sparring.learn.loop import SLICES, clock_for, train_for
from sparring.learn.timed import NewLearner
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.greedy import Greedy
from sparring.players.player import CompiledPlayer, Player
from sparring.progress import Progress
from sparring.search.mcts import Calibration, tree_agent
from sparring.search.tactics import find_tactics

_TRIAL_SHARE = 0.02
"""Each trial's share of the whole time."""
_PROBE_SHARE = 0.004
"""The share for each measurement of speed."""
_MEETING_SHARE = 0.003
"""The share for each match between the trials' players."""
_PROBE_SLICES = 3
"""A measurement of speed has few slices, because each copies the weights and so adds time."""
_LONGEST_TRIAL_SECONDS = 60
_LEAST_TRIAL_GAMES = 300
"""A trial of fewer games would show nothing but luck."""
_MOST_PAIRS, _ENOUGH_PAIRS, _MOST_NODES, _SHORT_RUN = 500, 200, 30, 1000
_CLEARLY_BETTER = 0.53
_TUPLES_AHEAD = 0.65
"""The score that n-tuples need against a network's trial, as they learn fast and then level off."""
_TUPLES_AHEAD_WITH_CAPTURES = 0.87
"""A network catches up from further behind where pieces are taken, as in Breakthrough."""
_SEATS_MATTER = 0.58
"""The score that tables by seat need against shared ones, when each table has had as many games."""
_ATTACK_NOISE = 0.02
"""An attacker's share of random moves when it is judged. With none, two games may just repeat."""
_LEARNING_TO_PLAY = 0.6
"""The time to spend on learning from a replay buffer, as a share of the time spent on play."""
_MOST_EPOCHS = 8


@dataclass(frozen=True, eq=False)
class TimedRun:
    recipe: Recipe
    model: Model
    games: int
    games_per_second: float
    """Measured in the run's second half, since games get longer as play improves."""
    plies_per_game: float

    @property
    def seconds_a_ply(self) -> float:
        return 1 / (self.games_per_second * self.plies_per_game)


class RecipeChooser:
    def __init__(
        self, game: Game, new_learner: NewLearner, seconds: float, workers: int, progress: Progress,
        opponent: Player | None,
    ) -> None:  # fmt: skip
        """`seconds` is the time for trials and training together."""
        self._game, self._new_learner, self._progress = game, new_learner, progress
        self._seconds, self._workers, self._opponent = seconds, workers, opponent
        self._clock = clock_for(workers, opponent)
        self._trial_seconds = min(_TRIAL_SHARE * seconds, _LONGEST_TRIAL_SECONDS)
        self.trials = list[dict[str, Any]]()
        """For each trial: its settings in words, its games, and its score in the comparison."""
        self.random_play: RandomPlay = survey(game)
        self._began = self._clock()

    @property
    def spent(self) -> float:
        """The seconds used, without the time for making learners, which is mostly compiling."""
        return self._clock() - self._began

    def _train(
        self, recipe: Recipe, seconds: float, games: int, start: Model | None, slices: int = SLICES
    ) -> TimedRun:
        """The learning rate falls with the time, and the batch suits a run of `games`."""
        started = self._clock()
        recipe = recipe.as_attacker() if self._opponent else recipe
        settings = recipe.shared(self._game, self._workers, games).at_first(games)
        learner, _ = self._new_learner(settings, start)
        state = learner.start()
        self._began += self._clock() - started
        games, pace = train_for(learner, state, seconds, rate_at=recipe.rate_at, slices=slices)
        model = Model(self._game, learner.task.architecture, learner.champion(state))
        plies = learner.measure(state)["plies_per_game"] or 1
        return TimedRun(recipe, model, games, pace, plies)

    def _probe(self, recipe: Recipe, games: int, start: Model | None) -> TimedRun:
        seconds = _PROBE_SHARE / _TRIAL_SHARE * self._trial_seconds
        return self._train(recipe, seconds, games, start, _PROBE_SLICES)

    def _agent(self, run: TimedRun, nodes: int) -> CompiledPlayer:
        agent = model_player(run.model).agent
        if nodes < 2:
            return agent
        assert isinstance(agent, Greedy)
        tree = tree_agent(self._game, agent.scorer, Calibration(moves=2, trust=1.0))
        return dataclasses.replace(tree, max_nodes=nodes)

    def _attack(self, runs: Sequence[TimedRun], opponent: Player, affordable: float) -> Doubles:
        """`_meet`'s table: 0.5, plus the row's score against `opponent`, less the column's."""
        loop = make_loop(self._game, Variant(epsilon=_ATTACK_NOISE, spares_b=True))
        pairs = range(max(10, min(_MOST_PAIRS, int(affordable))))
        play = partial(play_pairs, loop, b=opponent.agent, pairs=pairs, workers=self._workers)
        own = [play(self._agent(run, 1), key=len(self.trials)).result().score for run in runs]
        self._record(runs, own)
        return 0.5 + np.subtract.outer(own, own)

    def _record(self, runs: Sequence[TimedRun], scores: Iterable[float]) -> None:
        self.trials += [
            {"settings": str(run.recipe), "games": run.games, "score": round(float(score), 3)}
            for run, score in zip(runs, scores, strict=True)
        ]

    def _meet(self, runs: Sequence[TimedRun]) -> Doubles:
        """Each row's score against each column, with as much search as there is time for."""
        affordable = _MEETING_SHARE / _TRIAL_SHARE * min(run.games for run in runs) / 2
        if self._opponent:
            return self._attack(runs, self._opponent, affordable)
        loop = make_loop(self._game, Variant(random_plies=self.random_play.opening_plies))
        nodes = (
            1
            if self._game.rules.max_rolls > 1
            else min(_MOST_NODES, int(affordable / _ENOUGH_PAIRS))
        )
        agents = [self._agent(run, nodes) for run in runs]
        pairs = range(max(10, min(_MOST_PAIRS, int(affordable / max(nodes, 1)))))
        play = partial(play_pairs, loop, pairs=pairs, key=len(self.trials), workers=self._workers)
        table = round_robin(len(runs), lambda them: (play(agents[a], agents[b]) for a, b in them))
        self._record(runs, table.mean_scores)
        return table.scores

    def _best(self, runs: Sequence[TimedRun], enough: float) -> TimedRun:
        """The first of `runs`, unless the best of the others scores `enough` against it."""
        if len(runs) == 1:
            return runs[0]
        scores = self._meet(runs)
        best = 1 + int(np.nanmean(scores, axis=1)[1:].argmax())
        return runs[best if scores[best, 0] >= enough else 0]

    def _try(self, recipes: Sequence[Recipe]) -> list[TimedRun]:
        runs = []
        for recipe in recipes:
            kind = "a network" if recipe.model["model"] == "mlp" else "tables of patterns"
            self._progress(0, 1, f"trying {kind}, with {recipe.epsilon:.0%} of moves at random")
            games = 1 if self._game.is_interpreted else _SHORT_RUN
            runs.append(self._train(recipe, self._trial_seconds, games, None))
        return runs

    def _shared_or_by_seat(self, shared: TimedRun, by_seat: TimedRun) -> TimedRun:
        """Tables by seat learn half as fast, so they get a second trial that is twice as long."""
        longer = self._train(by_seat.recipe, 2 * self._trial_seconds, _SHORT_RUN, None)
        return by_seat if self._best([shared, longer], _SEATS_MATTER) is longer else shared

    def _first_choice(self) -> TimedRun:
        """Choose the family of model first, and then its epsilon and margin."""
        *tuples, network = first_recipes(self._game, self.random_play)
        (best,) = self._try([tuples[0] if self._game.patterns else network])
        if best.games >= _LEAST_TRIAL_GAMES:
            if not self._game.patterns:
                has_captures = find_tactics(self._game).has_captures
                enough = _TUPLES_AHEAD_WITH_CAPTURES if has_captures else _TUPLES_AHEAD
                tried = self._try(tuples)
                best = self._best([best, *tried], enough)
                if len(tried) > 1 and best is tried[0] and tried[1].recipe.is_by_seat:
                    best = self._shared_or_by_seat(best, tried[1])
            variations = best.recipe.variations(self._game, self.random_play)
            best = self._best([best, *self._try(variations)], _CLEARLY_BETTER)
        return best

    def _with_epochs(self, recipe: Recipe, games: int, start: Model | None) -> Recipe:
        """Set the epochs. The slower the play, the more often each position is worth learning."""
        once, often = (
            self._probe(dataclasses.replace(recipe, epochs=epochs), games, start).seconds_a_ply
            for epochs in (1, _MOST_EPOCHS)
        )
        learning = max(often - once, once / _MOST_EPOCHS) / (_MOST_EPOCHS - 1)
        epochs = round(_LEARNING_TO_PLAY * (once - learning) / learning)
        return dataclasses.replace(recipe, epochs=max(1, min(epochs, _MOST_EPOCHS)))

    def choose(self, start: Model | None, earlier_seconds: float) -> tuple[Recipe, int]:
        """The recipe, and roughly how many games fit. With a `start`, no trials are run."""
        if start is None:
            best = self._first_choice()
        else:
            best = self._probe(recipe_for(start, self.random_play), _SHORT_RUN, start)
        games = math.ceil(best.games_per_second * self._seconds)
        positions = (earlier_seconds + self._seconds) / best.seconds_a_ply
        recipe = best.recipe.grown(self._game, self.random_play, positions, start)
        try:
            self._new_learner(recipe.at_first(games), start)
        except InputError:  # `start` is as large already, or cannot grow that way
            recipe = dataclasses.replace(recipe, model=best.recipe.model)
        if recipe.model != best.recipe.model and recipe.model["model"] == "mlp":
            # A larger network plays fewer games, which would leave it too few batches.
            slower = self._probe(recipe, games, start).seconds_a_ply / best.seconds_a_ply
            games = math.ceil(games / max(1, slower))
        return self._with_epochs(recipe, games, start) if recipe.epochs else recipe, games
