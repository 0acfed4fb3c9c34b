"""Distillation (Hinton, Vinyals & Dean 2015): a small model learns a larger one's choices."""

from typing import Any, Self

from pydantic import Field

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.learn.self_play.learner import SelfPlayLearner, SelfPlaySettings, board_game
from sparring.learn.self_play.schedule import Schedule
from sparring.learn.self_play.targets import Targets
from sparring.learn.self_play.teacher import as_teacher
from sparring.learn.self_play.teacher_targets import teacher_targets
from sparring.learn.settings import Count, Counts, Name
from sparring.models.architecture import Architecture, Evaluator
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable
from sparring.players.player import CompiledPlayer

_DEFAULT_GAMES = 20_000


class DistilSettings(SelfPlaySettings):
    teacher: Name | None = Field(
        None, description="The player to copy: any that scores positions, with or without search."
    )
    temperature: float = Field(
        0.02, ge=1e-9, le=1e9, description="The gap in the teacher's scores that is one logit."
    )
    hidden: Counts | None = Field(
        None, description="The width of each hidden layer of an mlp, as in 64,32. Default: 32."
    )
    activation: str | None = Field(None, description="logistic, tanh or relu. Default: relu.")
    learning_rate: Schedule | None = Field(
        f"0:0.01,{_DEFAULT_GAMES}:0.0001", description="A number, or GAMES:VALUE points."
    )
    sample_every: Count = Field(1000, description="Games between the champions that are kept.")
    rate_every: Count = Field(5000, description="Games between matches against the benchmark.")

    def model_defaults(self, game: Domain, kind: str) -> dict[str, Any]:
        return {"hidden": (32,), "activation": "relu"} if kind == "mlp" else {}

    def without_effect(self, game: Domain, architecture: Architecture) -> dict[str, str]:
        return {"trace_decay": "when a teacher gives the targets"}

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        if self.teacher is None:
            raise InputError("distil needs a teacher, as in --teacher RUN")
        assert isinstance(architecture, Evaluator)
        if architecture.result_points() or architecture.has_policy():
            raise InputError(
                "distil needs a model with one output, and the one to start from has more"
            )
        return super().completed(game, architecture)


class Distil(SelfPlayLearner):
    """A small, quick model that ranks moves as a teacher does, from the teacher's self-play."""

    method = "distil"
    default_steps = _DEFAULT_GAMES
    settings_class = DistilSettings
    settings: DistilSettings

    def new_player(self, scorer: Scorer) -> CompiledPlayer:
        return self.task.helpers["teacher"].agent

    def new_targets(self, model: Trainable) -> Targets:
        teacher = as_teacher(self.task.helpers["teacher"].agent)
        return teacher_targets(board_game(self.task.game).rules, teacher, self.settings.temperature)


LEARNER = Distil
