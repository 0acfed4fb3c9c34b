"""The two pieces of work that sweeps and studies are made of: a training run, and its rating."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from sparring.api.match import match
from sparring.arena.match import MatchResult
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import Files, locate
from sparring.catalog.tasks import learner_maker, plan_task
from sparring.games.domain import Domain
from sparring.learn.learner import Task
from sparring.learn.settings import Settings
from sparring.learn.timed import OwnSettings, train_for_minutes
from sparring.learn.training import TrainResult, run_training
from sparring.players.player import Player
from sparring.progress import Progress

Result_co = TypeVar("Result_co", covariant=True)


class Work(Protocol):
    """A dataclass that can be sent to another machine, with the `files` that it names."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def files(self) -> Files: ...


class Learning(Work, Protocol):
    def run(self, game: Domain, folder: Path, progress: Progress) -> TrainResult: ...


class Measuring(Work, Protocol[Result_co]):
    def run(self, game: Domain, progress: Progress) -> Result_co: ...


@dataclass(frozen=True)
class Training:
    """A run on one core, so that many go side by side."""

    method: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    files: Files = field(default_factory=dict)
    minutes: float | None = None
    """If given, this replaces `steps`."""

    def plan(self, game: Domain, folder: Path | None = None) -> tuple[Task, Settings, Player]:
        learner, located = find_learner(self.method), partial(locate, files=self.files)
        return plan_task(game, learner, self.settings, self.seed, 1, located, folder)

    def run(self, game: Domain, folder: Path, progress: Progress) -> TrainResult:
        learner, located = find_learner(self.method), partial(locate, files=self.files)
        if self.minutes:
            new_learner = learner_maker(game, learner, self.settings, self.seed, 1, located, folder)
            choose = OwnSettings(new_learner, self.settings)
            return train_for_minutes(game, folder, self.minutes, choose, new_learner, progress)
        task, settings, benchmark = self.plan(game, folder)
        return run_training(learner(task, settings), benchmark, folder, self.steps, progress)


@dataclass(frozen=True)
class Rating:
    """A match on one core between a saved player and an opponent."""

    player: str
    opponent: str
    seed: int
    options: Mapping[str, Any]
    """Keywords of `match`."""
    files: Files = field(default_factory=dict)

    def run(self, game: Domain, progress: Progress) -> MatchResult:
        a, b = locate(self.player, self.files), locate(self.opponent, self.files)
        options = dict(self.options)
        if options.get("openings") is not None:
            options["openings"] = locate(options["openings"], self.files)
        return match(game, a, b, seed=self.seed, workers=1, progress=progress, **options)


class Runner:
    """Does the work in this process. Several threads may call it at once."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        """How many pieces of work it should be given at once."""

    @property
    def cores(self) -> int:
        """How many pieces of work really run at once."""
        return self.slots

    def train(
        self, game: Domain, training: Learning, folder: Path, progress: Progress
    ) -> TrainResult:
        """Bring the run in `folder` to its last step. A finished run is left as it is."""
        return training.run(game, folder, progress)

    def rate(self, game: Domain, rating: Measuring[Result_co], progress: Progress) -> Result_co:
        return rating.run(game, progress)
