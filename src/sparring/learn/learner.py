"""What a training method must supply to get run folders, progress, resume and reports."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sparring.arena.ring import Ring
from sparring.games.interface.domain import Domain
from sparring.kernel.random import stream_key
from sparring.kernel.types import Floats
from sparring.learn.settings import Settings
from sparring.models.architecture import Architecture
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Agent, Player

State = dict[str, NDArray[Any]]
"""All that a learner carries from step to step, as numeric arrays. Checkpoints store it."""


@dataclass(frozen=True, eq=False)
class Task:
    """What a learner is asked to learn, with every name resolved."""

    game: Domain
    ring: Ring
    """The game under the run's variant."""
    architecture: Architecture
    seed: int
    workers: int
    opponent: Player | None
    """The fixed player to learn against, in place of self-play."""

    def key(self, purpose: str, *indices: int) -> int:
        """The key of a random stream that belongs to this run."""
        return stream_key(self.seed, f"train/{purpose}", *indices)

    def initial_weights(self) -> Floats:
        return np.zeros(self.architecture.n_weights, np.float32)

    def new_agent(self) -> Agent:
        """An agent to play any weights: call `agent.load(agent, weights)`."""
        model = Model(self.game, self.architecture, self.initial_weights())
        return model_player(model).compile_agent()


class Learner(ABC):
    """A training method.

    A resumed run equals an unbroken one if each step depends only on the state, the step's number
    and streams from `Task.key`: never on the workers, nor on how steps are grouped into calls.
    """

    method: ClassVar[str]
    unit: ClassVar[str] = "generations"
    """What a step is: "generations" or "games"."""
    default_steps: ClassVar[int]
    settings_class: ClassVar[type[Settings]] = Settings

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings

    @abstractmethod
    def start(self) -> State:
        """The state before step 0."""

    @abstractmethod
    def advance(self, state: State, steps: range) -> int:
        """Update `state` through `steps`, and return the number of games played."""

    @abstractmethod
    def champion(self, state: State) -> Floats:
        """The weights that the run would hand over now."""

    def measure(self, state: State) -> dict[str, float | None]:
        """The learner's own columns of the metrics table, the same ones each time.

        It is called at step 0 and at each sampled champion. It may reset tallies in `state`, but
        only those that learning does not read.
        """
        return {}
