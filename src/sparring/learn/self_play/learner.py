"""What the learners that follow a gradient through batches of self-play have in common."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from sparring.arena.game_loop import BoardLoop
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.types import Floats
from sparring.learn.learner import Learner, State, Task
from sparring.learn.self_play.batches import Copy, Opponent, SelfPlay, game_bytes
from sparring.learn.self_play.schedule import Curve, Schedule
from sparring.learn.self_play.targets import Targets
from sparring.learn.settings import Settings
from sparring.learn.trainer import Trainer, new_trainer
from sparring.models.architecture import Architecture, Evaluator
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable
from sparring.players.player import CompiledPlayer
from sparring.wording import counted

LAG = 250
SHORT_LAG = 64
"""The lag where a longer one would cost strength.

That is where nothing varies the opening, so that frozen weights repeat it, or where the targets
come from a search, and go stale.
"""
VARIED_PLIES = 4
_ROUND_BYTES = 192 << 20
_COPIES = ("even_weights", "odd_weights")


class SelfPlaySettings(Settings):
    kept = Settings.kept | {"lag": 0}
    needs_findings: ClassVar[bool] = False

    learning_rate: Schedule | None = None
    trace_decay: Schedule = Field("0.7", description="λ: a number, or GAMES:VALUE points.")
    batch: int = Field(10, gt=0, le=10**5, description="Games that are learnt together.")
    lag: int | None = Field(
        None, ge=0, le=10**6,
        description="Play this many games ahead of learning, so that no worker waits. With 0 each "
        f"batch is played by the latest weights. "
        f"Default: {SHORT_LAG}, or {LAG} for td with dice or random openings.",
    )  # fmt: skip
    random_opening: int = Field(
        0, ge=0, le=10**6, description="Open each game with up to this many random moves."
    )

    def default_model(self, game: Domain) -> str:
        board_game(game)
        return "mlp"

    def longest_lag(self, game: Game, room: int) -> int:
        """The number of games that fit in `room` bytes."""
        explores = bool(self.epsilon or self.random_plies or self.random_opening)
        return room // game_bytes(game.rules, explores=explores, needs_findings=self.needs_findings)

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        if self.lag is not None:
            return self
        game = board_game(game)
        is_varied = game.rules.max_rolls > 1 and self.frozen_dice is None
        is_varied |= max(self.random_plies, self.random_opening) >= VARIED_PLIES
        usual = LAG if is_varied and not self.needs_findings else SHORT_LAG
        fits = self.longest_lag(game, _ROUND_BYTES)
        return self.model_copy(update={"lag": min(usual, fits) * (fits >= self.batch)})


def board_game(game: Domain) -> Game:
    if not isinstance(game, Game):
        raise InputError(f"this method learns the values of positions, and {game.name} has none")
    return game


def _overflow(games: int) -> InputError:
    return InputError(
        f"the weights overflowed within {counted(games, 'game')}: "
        "start another run with a lower learning rate"
    )


class SelfPlayLearner(Learner):
    """A subclass says only who plays, and where the targets come from."""

    unit = "games"
    settings: SelfPlaySettings

    def __init__(self, task: Task, settings: SelfPlaySettings) -> None:
        settings = settings.completed(task.game, task.architecture)
        super().__init__(task, settings)
        assert isinstance(task.loop, BoardLoop) and isinstance(task.architecture, Evaluator)
        self._architecture, model = task.architecture, task.architecture.new_trainable()
        self._trainer = self.new_trainer(model)
        targets = self.new_targets(self._trainer.model)
        self._copies = {name: task.architecture.new_trainable() for name in _COPIES if settings.lag}
        copies = [*self._copies.values()] or [model]
        loop = replace(task.loop, **settings.model_dump(include={"random_opening", "burst"}))
        # Threads would only fight over Python's lock.
        workers = 1 if board_game(task.game).is_interpreted else task.workers
        self.self_play = SelfPlay(
            loop,
            [Copy(model=each, player=self.new_player(each.scorer)) for each in copies],
            self._trainer,
            targets,
            size=settings.batch,
            key=task.key("games"),
            lag=settings.lag or 0,
            workers=workers,
            opponent=self.new_opponent(loop),
        )
        self._memory = targets.memory()

    @abstractmethod
    def new_player(self, scorer: Scorer) -> CompiledPlayer:
        """The player of the games, given a scorer of the weights."""

    @abstractmethod
    def new_targets(self, model: Trainable) -> Targets: ...

    def new_opponent(self, loop: BoardLoop) -> Opponent | None:
        """`loop` is that of self-play. Its random moves do not apply to the opponent."""
        if (fixed := self.task.opponent) is None:
            return None
        return Opponent(player=fixed.agent, loop=replace(loop, spares_b=True))

    def new_trainer(self, model: Trainable) -> Trainer:
        return new_trainer(model, "adam", games=self.settings.batch)

    def steps_at_once(self) -> int:
        return self.settings.batch

    def start(self) -> State:
        weights = self.task.initial_weights()
        if self.task.start is None:
            weights = self._architecture.random_weights(self.task.generator("weights"))
        memory = {name: np.zeros_like(array) for name, array in self._memory.items()}
        memory |= {name: weights.copy() for name in self._copies}
        return memory | {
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
            state |= self._memory | {name: copy.weights() for name, copy in self._copies.items()}
        state["games"][0] = steps.stop
        return len(steps)

    def champion(self, state: State) -> Floats:
        """Games past the last whole batch count here, and are played again if the run goes on."""
        games, weights = int(state["games"][0]), state["weights"]
        if rest := range(games - games % self.settings.batch, games):
            # Copied, because the state may hold the very arrays that learning changes.
            state |= {name: state[name].copy() for name in ("weights", *self._memory)}
            self._learn(state, rest)
            weights = self._trainer.model.weights()
        if not np.isfinite(weights).all():
            raise _overflow(games)
        return weights

    def _rate_at(self, games: Any) -> Any:
        return Curve(str(self.settings.learning_rate)).at(games)

    def _learn(self, state: State, games: range) -> tuple[float, float]:
        """Train on `games`, the first of which begins a batch; give plies and squared error."""
        self._trainer.restore(state["weights"], state["averages"])
        for name, array in self._memory.items():
            if state[name] is not array:
                array[:] = state[name]
        for name, copy in self._copies.items():
            copy.restore(state[name])
        firsts = np.arange(games.start, games.stop, self.settings.batch)
        schedules = self._rate_at(firsts), Curve(self.settings.trace_decay).at(firsts)
        plies, squared_error = self.self_play.learn(games, *schedules, self.remote)
        if not math.isfinite(squared_error):
            raise _overflow(games.stop)
        return plies, squared_error

    def measure(self, state: State) -> dict[str, float | None]:
        games, plies, squared_error = state["sample_tally"].tolist()
        state["sample_tally"][:] = 0
        return {
            "td_error": (squared_error / plies) ** 0.5 if plies else None,
            "plies_per_game": plies / games if games else None,
            "learning_rate": float(self._rate_at(state["games"][0])),
        }
