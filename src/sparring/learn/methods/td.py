"""TD(λ) by self-play, as in Tesauro's TD-Gammon."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from sparring.arena.game_loop import BoardLoop
from sparring.arena.workers import share_work
from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.kernel.compile import compile_now, kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Doubles, Floats
from sparring.learn.learner import Learner, State, Task
from sparring.learn.settings import Count, Counts, Settings
from sparring.learn.td.network import network_trainee, random_weights
from sparring.learn.td.schedule import Curve, Schedule
from sparring.learn.td.self_play import SelfPlay, Targets, learn_games, new_batch, play_games
from sparring.learn.td.student import Student, Trainee, adam_step
from sparring.learn.td.sums import linear_trainee, tuple_trainee
from sparring.models.architecture import Architecture
from sparring.models.kinds.mlp import Network
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Mover
from sparring.players.search.player import MAX_DEPTH, searching

_TRAINEES: dict[str, Callable[..., Trainee]] = {
    "linear": linear_trainee,
    "mlp": network_trainee,
    "ntuple": tuple_trainee,
}
_DEFAULT_GAMES = 200_000
_ADAM_RATE, _SGD_RATES = 0.003, {"linear": 0.05, "mlp": 0.01, "ntuple": 0.3}
_WORTH_SHARING_SECONDS = 0.002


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
        richest = max(game.encodings, key=lambda encoding: encoding.n_inputs)
        options: dict[str, Any] = {"encoding": richest.name}
        if kind == "ntuple" and (patterns := game.patterns):
            options["patterns"] = list(patterns.sets)[-1]
        if kind == "linear":
            options["bias"] = True
        if kind == "mlp":
            outcomes = game.results if self.predict in (None, "outcomes") else ()
            options |= {"hidden": (64,), "activation": "relu", "output_bias": True}
            options["outcomes"] = outcomes
        return options

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        has_dice, kind = _board_game(game).rules.max_rolls > 1, architecture.kind
        if kind not in _TRAINEES:
            raise InputError(f"td learns these models: {', '.join(_TRAINEES)}; not {kind}")
        has_outcomes = isinstance(architecture, Network) and bool(architecture.outcomes)
        predict = self.predict or ("outcomes" if has_outcomes else "wins")
        if has_outcomes and predict != "outcomes":
            raise InputError(f"the model to start from predicts outcomes, not {predict}")
        if predict == "outcomes" and not has_outcomes:
            raise InputError(
                "only an mlp with an output for each of the game's results predicts outcomes"
            )
        if self.margin and predict != "wins":
            raise InputError(f"a margin softens wins, but this run predicts {predict}")
        optimizer = self.optimizer or ("sgd" if kind == "ntuple" else "adam")
        rate = _ADAM_RATE if optimizer == "adam" else _SGD_RATES[kind]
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


@kernel
def _publish(student: Student) -> None:
    student.publish(student)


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
        self._uses_adam = settings.optimizer == "adam"
        self._trainee = trainee = _TRAINEES[task.architecture.kind](
            task.architecture, is_squashed=settings.predict == "wins", gathers=self._uses_adam
        )
        player = GreedyPlayer("td", _board_game(task.game), lambda: trainee.scorer)
        agent = searching(player, settings.depth).agent
        assert isinstance(task.ring, BoardLoop) and isinstance(agent, Mover)
        self._play = SelfPlay(
            loop=replace(task.ring, random_opening=settings.random_opening, burst=settings.burst),
            agent=agent,
            batch=new_batch(task.ring, settings.batch),
            key=task.key("games"),
        )
        self._targets = Targets(
            viewpoint=trainee.scorer.viewpoint,
            outcomes=np.array(getattr(task.architecture, "outcomes", ()), np.float32),
            margin=settings.margin,
        )
        self._rate = Curve(str(settings.learning_rate))
        self._trace_decay = Curve(settings.trace_decay)
        self._batch_seconds = 0.0
        compile_now(play_games, learn_games, adam_step, _publish)

    def start(self) -> State:
        task, weights = self.task, self.task.initial_weights()
        if isinstance(task.architecture, Network) and task.start is None:
            weights = random_weights(task.architecture, task.generator("weights"))
        return {
            # The weights and Adam's two averages are as the last whole batch left them.
            "weights": weights,
            "averages": np.zeros((2, len(weights) * self._uses_adam), np.float32),
            "games": np.zeros(1, np.int64),
            "sample_tally": np.zeros(3),
        }

    def advance(self, state: State, steps: range) -> int:
        size = self.settings.batch
        games = range(steps.start // size * size, steps.stop // size * size)
        if games:
            state["weights"], state["averages"] = self._learn(state, games, state["sample_tally"])
        state["games"][0] = steps.stop
        return len(steps)

    def champion(self, state: State) -> Floats:
        """Games past the last whole batch count here, and are played again if the run goes on."""
        games = int(state["games"][0])
        rest = range(games - games % self.settings.batch, games)
        return self._learn(state, rest, np.zeros(3))[0] if rest else state["weights"]

    def _learn(self, state: State, games: range, tally: Doubles) -> tuple[Floats, Floats]:
        """The weights and averages after `games`, the first of which begins a batch."""
        student, places, size = self._trainee.student, self._trainee.places, self.settings.batch
        student.parameters[places] = state["weights"]
        averages = np.zeros((2, len(student.parameters) * self._uses_adam), np.float32)
        if self._uses_adam:
            averages[:, places] = state["averages"]
        for first in games[::size]:
            count, rate = min(size, games.stop - first), self._rate.at(first)
            _publish(student)
            self._play_batch(first, count)
            with_scratch(
                learn_games,
                self._play,
                student,
                self._targets,
                count,
                1.0 if self._uses_adam else rate,
                self._trace_decay.at(first),
                tally,
            )
            if self._uses_adam:
                adam_step(student, averages[0], averages[1], rate, first // size + 1)
        weights = student.parameters[places].copy()
        if not np.isfinite(weights).all():
            raise InputError(
                f"the weights overflowed within {games.stop:,} games: "
                "start another run with a lower learning rate"
            )
        return weights, averages[:, places] if self._uses_adam else averages

    def _play_batch(self, first_game: int, count: int) -> None:
        play = partial(self._play_slots, first_game)
        # Starting threads costs more than a batch of quick games.
        if self.task.workers > 1 and self._batch_seconds > _WORTH_SHARING_SECONDS:
            self._batch_seconds = share_work(play, count, self.task.workers)
        else:
            started = time.thread_time()
            play(0, count)
            self._batch_seconds = time.thread_time() - started

    def _play_slots(self, first_game: int, first: int, last: int) -> None:
        with_scratch(play_games, self._play, first_game, first, last)

    def measure(self, state: State) -> dict[str, float | None]:
        games, plies, squared_error = state["sample_tally"].tolist()
        state["sample_tally"][:] = 0
        return {
            "td_error": (squared_error / plies) ** 0.5 if plies else None,
            "plies_per_game": plies / games if games else None,
            "learning_rate": self._rate.at(int(state["games"][0])),
        }


LEARNER = TD
