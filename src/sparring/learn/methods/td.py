"""TD(λ) by self-play, as in Tesauro's TD-Gammon."""

import math
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from sparring.arena.game_loop import BoardLoop
from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.kernel.types import Floats
from sparring.learn.learner import Learner, State, Task
from sparring.learn.settings import Count, Counts, Settings
from sparring.learn.td.batches import SelfPlay
from sparring.learn.td.schedule import Curve, Schedule
from sparring.learn.td.targets import Targets
from sparring.learn.trainer import new_trainer
from sparring.models.architecture import Architecture, Evaluator, evaluator_class
from sparring.players.greedy import GreedyPlayer
from sparring.players.search.player import MAX_DEPTH, searching

_DEFAULT_GAMES = 200_000
_ADAM_RATE = 0.003


class TDSettings(Settings):
    model: str | None = Field(
        None, description="linear, mlp or ntuple. Default: ntuple if the game has patterns, or mlp."
    )
    hidden: Counts | None = Field(
        None, description="The width of each hidden layer of an mlp, as in 128,32. Default: 64."
    )
    activation: str | None = Field(None, description="logistic, tanh or relu. Default: relu.")
    encoding: str | None = Field(None, description="The inputs. Default: the game's largest set.")
    patterns: str | None = Field(
        None, description="Of an ntuple: one of the game's sets. Default: the largest."
    )
    epsilon: float = Field(
        0.1, ge=0, le=1, description="How often a side starts to move at random; 0 if it has dice."
    )
    sample_every: Count = Field(2000, description="Games between the champions that are kept.")
    rate_every: Count = Field(10_000, description="Games between matches against the benchmark.")
    predict: Literal["outcomes", "wins", "points"] | None = Field(
        None,
        description="The chance of each result, such as a gammon; of a win; or the mean points. "
        "Default: outcomes for an mlp in a game that lists them, or wins.",
    )
    margin: float = Field(
        0.0, ge=0, le=1e9, description="With wins: count a result as tanh(points / margin)."
    )
    optimizer: Literal["adam", "sgd"] | None = Field(
        None, description="Step once a batch, or once a position. Default: sgd for ntuple, or adam."
    )
    learning_rate: Schedule | None = Field(
        None,
        description="A number, or GAMES:VALUE points such as 0:0.003,200000:0.0001. "
        "Default: one that suits the model, and falls to a twentieth over 200,000 games.",
    )
    trace_decay: Schedule = Field("0.7", description="λ: a number, or GAMES:VALUE points.")
    batch: int = Field(10, gt=0, le=10**5, description="Games that are played on the same weights.")
    random_opening: int = Field(
        0, ge=0, le=10**6, description="Open each game with up to so many random moves."
    )
    burst: int = Field(
        1, gt=0, le=10**6, description="A side that moves at random does so up to so many times."
    )
    depth: int = Field(1, gt=0, le=MAX_DEPTH, description="Plies that self-play searches.")

    def default_model(self, game: Domain) -> str:
        return "ntuple" if _board_game(game).patterns else "mlp"

    def model_defaults(self, game: Domain, kind: str) -> dict[str, Any]:
        game = _board_game(game)
        # Of a game file's encodings, only those that it has without a search for its structure.
        richest = Game.richest_encoding(game)
        outcomes = game.results if self.predict in (None, "outcomes") else ()
        return {"encoding": richest.name, **evaluator_class(kind).self_play_options(game, outcomes)}

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        has_dice = _board_game(game).rules.max_rolls > 1
        assert isinstance(architecture, Evaluator)
        has_outcomes = bool(architecture.result_points())
        predict = self.predict or ("outcomes" if has_outcomes else "wins")
        if has_outcomes and predict != "outcomes":
            raise InputError(f"the model to start from predicts outcomes, not {predict}")
        if predict == "outcomes" and not has_outcomes:
            raise InputError(
                "only an mlp with an output for each of the game's results predicts outcomes"
            )
        if self.margin and predict != "wins":
            raise InputError(f"a margin softens wins, but this run predicts {predict}")
        optimizer = self.optimizer or architecture.optimizer
        rate = _ADAM_RATE if optimizer == "adam" else architecture.sgd_rate
        falling = f"0:{rate},{_DEFAULT_GAMES}:{rate / 20:.3g}"
        update: dict[str, Any] = {"predict": predict, "optimizer": optimizer}
        update["learning_rate"] = self.learning_rate or falling
        if has_dice and "epsilon" not in self.model_fields_set:
            update["epsilon"] = 0.0
        return self.model_copy(update=update)


def _board_game(game: Domain) -> Game:
    if not isinstance(game, Game):
        raise InputError(f"td learns the values of positions, and {game.name} has none")
    return game


def _overflow(games: int) -> InputError:
    return InputError(
        f"the weights overflowed within {games:,} games: "
        "start another run with a lower learning rate"
    )


class TD(Learner):
    """Temporal-difference learning by self-play, TD(λ), as in TD-Gammon."""

    method = "td"
    unit = "games"
    default_steps = _DEFAULT_GAMES
    settings_class = TDSettings
    settings: TDSettings

    def __init__(self, task: Task, settings: TDSettings) -> None:
        settings = settings.completed(task.game, task.architecture)
        super().__init__(task, settings)
        assert isinstance(task.ring, BoardLoop) and isinstance(task.architecture, Evaluator)
        self._architecture, model = task.architecture, task.architecture.new_trainable()
        self._trainer = new_trainer(model, str(settings.optimizer), shares=settings.batch)
        player = GreedyPlayer("td", _board_game(task.game), lambda: model.scorer)
        is_squashed, rules = settings.predict == "wins", task.ring.rules
        self._self_play = SelfPlay(
            replace(task.ring, random_opening=settings.random_opening, burst=settings.burst),
            searching(player, settings.depth).agent,
            self._trainer,
            Targets(model=model, rules=rules, is_squashed=is_squashed, margin=settings.margin),
            size=settings.batch,
            key=task.key("games"),
            workers=task.workers,
        )
        self._rate = Curve(str(settings.learning_rate))
        self._trace_decay = Curve(settings.trace_decay)

    def start(self) -> State:
        weights = self.task.initial_weights()
        if self.task.start is None:
            weights = self._architecture.random_weights(self.task.generator("weights"))
        return {
            # The weights and Adam's two averages are as the last whole batch left them.
            "weights": weights,
            "averages": np.zeros((2, len(weights) * self._trainer.uses_adam), np.float32),
            "games": np.zeros(1, np.int64),
            "sample_tally": np.zeros(3),  # games, plies and squared error
        }

    def advance(self, state: State, steps: range) -> int:
        size = self.settings.batch
        if games := range(steps.start // size * size, steps.stop // size * size):
            state["sample_tally"] += len(games), *self._learn(state, games)
            state["weights"] = self._trainer.model.weights()
            state["averages"] = self._trainer.saved_averages()
        state["games"][0] = steps.stop
        return len(steps)

    def champion(self, state: State) -> Floats:
        """Games past the last whole batch count here, and are played again if the run goes on."""
        games, weights = int(state["games"][0]), state["weights"]
        if rest := range(games - games % self.settings.batch, games):
            state["weights"] = weights.copy()  # they may be the trainer's own array
            self._learn(state, rest)
            weights = self._trainer.model.weights()
        if not np.isfinite(weights).all():
            raise _overflow(games)
        return weights

    def _learn(self, state: State, games: range) -> tuple[float, float]:
        """Train on `games`, the first of which begins a batch; give plies and squared error."""
        self._trainer.restore(state["weights"], state["averages"])
        firsts = np.arange(games.start, games.stop, self.settings.batch)
        schedules = self._rate.at(firsts), self._trace_decay.at(firsts)
        plies, squared_error = self._self_play.learn(games, *schedules)
        if not math.isfinite(squared_error):
            raise _overflow(games.stop)
        return plies, squared_error

    def measure(self, state: State) -> dict[str, float | None]:
        games, plies, squared_error = state["sample_tally"].tolist()
        state["sample_tally"][:] = 0
        return {
            "td_error": (squared_error / plies) ** 0.5 if plies else None,
            "plies_per_game": plies / games if games else None,
            "learning_rate": float(self._rate.at(state["games"][0])),
        }


LEARNER = TD
