"""The two pieces of work that sweeps and studies are made of: a training run, and its rating."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sparring import plugins
from sparring.api.match import match
from sparring.api.train import plan_task
from sparring.arena.match import MatchResult
from sparring.catalog.engines import names_engine
from sparring.catalog.learners import find_learner
from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.learn.learner import Task
from sparring.learn.settings import Settings
from sparring.learn.training import TrainResult, run_training
from sparring.players.player import Player
from sparring.progress import Progress

Files = Mapping[str, Path]
"""Where each file or run folder is, by the name that settings give it."""
_FILE_SETTINGS = ("benchmark", "openings", "opponent", "start")


def _stems(name: str) -> list[str]:
    """What may be a path in `name`, longest first: a player's may be followed by `@2`."""
    return [name[: end.start()] for end in re.finditer("[@:]|$", name) if end.start()][::-1]


def find_files(names: Iterable[Any], folder: Path) -> dict[str, Path]:
    """The files that `names` give, from `folder`. Players' names and numbers come first."""
    builtin, found = plugins.names_in("sparring.players.builtin"), {}
    for name in (str(name) for name in names if name is not None):
        for stem in _stems(name):
            if stem.strip().lower() in builtin or stem.strip().isdigit() or names_engine(stem):
                break
            path = folder / os.path.expanduser(stem)  # noqa: PTH111 (Path raises on an unknown user)
            if os.path.exists(path):  # noqa: PTH110 (Path's raises on an overlong name)
                found[stem] = path
                break
            if os.path.exists(stem):  # noqa: PTH110
                # It would load, but no digest would notice it change, and no worker would get it.
                raise InputError(
                    f"paths start at {folder}, so write {os.path.relpath(stem, folder)} for {stem}"
                )
    return found


def locate(name: str, files: Files) -> str:
    """`name`, with the real path in place of the file that it names."""
    stem = next((stem for stem in _stems(name) if stem in files), None)
    return name if stem is None else f"{files[stem]}{name[len(stem) :]}"


def files_of(settings: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    return find_files(map(settings.get, _FILE_SETTINGS), folder)


@dataclass(frozen=True)
class Training:
    """A run on one core, so that many go side by side."""

    method: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    files: Files = field(default_factory=dict)

    def plan(self, game: Domain) -> tuple[Task, Settings, Player]:
        learner, located = find_learner(self.method), partial(locate, files=self.files)
        return plan_task(game, learner, self.settings, self.seed, 1, located)

    def run(self, game: Domain, folder: Path, progress: Progress) -> TrainResult:
        task, settings, benchmark = self.plan(game)
        learner = find_learner(self.method)(task, settings)
        return run_training(learner, benchmark, folder, self.steps, progress)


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

    def train(
        self, game: Domain, training: Training, folder: Path, progress: Progress
    ) -> TrainResult:
        """Bring the run in `folder` to its last step. A finished run is left as it is."""
        return training.run(game, folder, progress)

    def rate(self, game: Domain, rating: Rating, progress: Progress) -> MatchResult:
        return rating.run(game, progress)
