"""What a training method must supply to get run folders, progress, resume and reports."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.arena.game_loop import GameLoop
from sparring.arena.pairings import FIXED, MAX_PAIRINGS, PairingRunner, all_against, repeated
from sparring.arena.trajectory import Packed
from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.kernel.types import Doubles, Floats
from sparring.learn.settings import Settings
from sparring.models.architecture import Architecture
from sparring.models.file import check_rules
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import CompiledPlayer, Player

State = dict[str, NDArray[Any]]
"""All that a learner carries from step to step, as numeric arrays. Checkpoints store it."""
Delivery = Iterator[tuple[range, Packed | None]]
"""Yields each part of the ordered games as it arrives. A part with None must be played locally."""


class RemotePlayers(Protocol):
    """Other machines that play a run's games of self-play."""

    cpu_seconds: float
    """The CPU time that those machines have used."""

    def order(self, games: range, weights: Floats) -> Delivery:
        """Have them start on some games of one round."""


@dataclass(frozen=True, eq=False)
class Task:
    """What a learner is asked to learn, with every name resolved."""

    game: Domain
    loop: GameLoop
    """The loop that plays the game under the run's variant."""
    architecture: Architecture
    seed: int
    workers: int
    opponent: Player | None
    """The fixed player to learn against, in place of self-play."""
    start: Model | None = None
    """The model to start from, which has this architecture."""
    helpers: Mapping[str, GreedyPlayer] = field(default_factory=dict)
    """The players whose scores the method uses, by the setting that names each."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """Digests of the files that the run reads throughout, by the setting that names each."""

    def key(self, purpose: str, *indices: int) -> int:
        """The key of a random stream that belongs to this run."""
        return stream_key(self.seed, f"train/{purpose}", *indices)

    def generator(self, purpose: str, *indices: int) -> np.random.Generator:
        """A NumPy generator for that stream. Make one each step, so that none need be stored."""
        return np.random.default_rng(self.key(purpose, *indices))

    def initial_weights(self) -> Floats:
        """The weights of the model to start from, or zeros."""
        if self.start is not None:
            return self.start.weights.copy()
        return np.zeros(self.architecture.n_weights, np.float32)

    def new_agent(self) -> CompiledPlayer:
        """An agent to play any weights: call `agent.load(agent, weights)`."""
        model = Model(self.game, self.architecture, self.initial_weights())
        return model_player(model).compile_agent()

    @cached_property
    def pairing_runner(self) -> PairingRunner:
        """Plays any list of pairings among weight vectors."""
        return PairingRunner(self.loop, self.new_agent, self.architecture.n_weights, self.workers)

    def play(
        self, players: ArrayLike, opponents: ArrayLike | Player, *, key: int, pairs: int = 1
    ) -> Doubles:
        """Each player's score against each opponent, from 0 to 1: shape (players, opponents).

        Both are weight vectors, of shape (count, n_weights); `opponents` may be one `Player`.
        Each entry is the mean of `pairs` pairs of games, with a draw as half. All players meet an
        opponent with the same dice, which come from the stream `key`.
        """
        vectors, fixed = self.pairing_runner.checked(players), None
        rows = np.arange(len(vectors))
        if isinstance(opponents, Player):
            check_rules(opponents.game.identity, self.game, "the opponent")
            fixed, columns = opponents.agent, np.array([FIXED])
        else:
            vectors = np.concatenate([vectors, self.pairing_runner.checked(opponents)])
            columns = np.arange(len(rows), len(vectors))
        shape = len(rows), len(columns), 2 * check_count("pairs", pairs)
        if len(rows) * len(columns) * pairs > MAX_PAIRINGS:
            raise InputError(f"one call plays at most {MAX_PAIRINGS:,} pairs of games")
        pairings = repeated(all_against(rows, columns), pairs)
        key = check_count("key", key, least=0, most=MAX_SEED)
        played = self.pairing_runner.play(vectors, pairings, key=key, fixed=fixed)
        scores: Doubles = played.scores.reshape(shape).mean(axis=2, dtype=np.float64)
        return scores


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
    remote: RemotePlayers | None = None

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings

    def revise(self, **changes: Any) -> None:
        """Change settings that the learner reads afresh as it goes, such as a schedule."""
        self.settings = self.settings.checked(self.settings.model_dump() | changes)

    def steps_at_once(self) -> int:
        """How many steps belong together. A run that has the choice stops at a multiple of it."""
        return 1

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
