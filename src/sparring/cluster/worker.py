"""A Dask worker's side of self-play: it sets a run's player up once, and then plays on request."""

import tempfile
import threading
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sparring.arena.trajectory import Packed
from sparring.catalog.named_files import files_of, locate
from sparring.catalog.tasks import plan_task
from sparring.cluster.connection import check_version
from sparring.cluster.transfer import Shipment, as_messages
from sparring.kernel.types import Floats
from sparring.learn.self_play.learner import SelfPlayLearner
from sparring.models.file import pack_model, read_model
from sparring.models.model import Model
from sparring.version import VERSION

_MOST_RUNS = 4
"""The number of runs whose players a worker keeps."""


@dataclass(frozen=True)
class Briefing:
    """All that a worker needs to play a run's games, but for the weights."""

    learner: type[SelfPlayLearner]
    settings: Mapping[str, Any]
    seed: int
    shipment: Shipment
    model: bytes
    """A model file of the run's architecture."""
    version: str = VERSION
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, learner: SelfPlayLearner) -> "Briefing":
        task, unused = learner.task, {"start": None, "benchmark": "random", "rate_plies": 0}
        settings = learner.settings.model_dump() | unused
        model = pack_model(Model(task.game, task.architecture, task.initial_weights()))
        shipment = Shipment.of(task.game, files_of(settings, Path()))
        return cls(type(learner), settings, task.seed, shipment, model)


class _Players:
    """A learner for each thread, which only plays."""

    def __init__(self, briefing: Briefing) -> None:
        self._briefing, self._own = briefing, threading.local()
        self._kept = tempfile.TemporaryDirectory(prefix="sparring-")
        self._folder = Path(self._kept.name)
        with as_messages(self._folder):
            self._game, self._files = briefing.shipment.unpack(self._folder)
            (path := self._folder / "model.safetensors").write_bytes(briefing.model)
            self.model = read_model(path, self._game)

    def play(self, games: range, weights: Floats) -> tuple[Packed, float]:
        told, located = self._briefing, partial(locate, files=self._files)
        with as_messages(self._folder):
            if not hasattr(self._own, "learner"):
                task, settings, _ = plan_task(
                    self._game, told.learner, told.settings, told.seed, 1, located, start=self.model
                )
                self._own.learner = told.learner(task, settings)  # type: ignore[arg-type]
                self._own.learner.self_play.play(games[:1], weights)  # compiling is not timed
            started = time.thread_time()
            return self._own.learner.self_play.play(games, weights), time.thread_time() - started


_runs: dict[str, _Players] = {}


def prepare(briefing: Briefing) -> float:
    """Set up a run's players on this worker, and give the CPU seconds of one game."""
    check_version(briefing.version)
    players = _runs[briefing.token] = _runs.get(briefing.token) or _Players(briefing)
    for token in list(_runs)[:-_MOST_RUNS]:
        _runs.pop(token, None)
    return players.play(range(1), players.model.weights)[1]


def play(token: str, games: range, weights: Floats) -> tuple[Packed, float]:
    """Some games of a run that has been prepared here, and their CPU seconds."""
    return _runs[token].play(games, weights)
