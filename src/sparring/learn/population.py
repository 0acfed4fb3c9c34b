"""What the population learners share: who meets whom, fitness, and what the games showed."""

from abc import abstractmethod
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sparring.arena.match import Pairs
from sparring.arena.pairings import FIXED, MAX_PAIRINGS, all_against, repeated
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.types import Doubles, FloatRows, Floats, IntRows
from sparring.learn.learner import Learner, State, Task
from sparring.learn.rosin_belew import enter_hall, sample_hall, shared_fitness, shared_sample
from sparring.learn.settings import Count, EvolutionSettings
from sparring.models.architecture import Architecture

HOSTS = 0
"""The side whose champion the run hands over. Any parasites are side 1."""
MAX_BYTES = 2 << 30
# While a checkpoint is written or a generation bred, each stored vector exists about four times.
_BYTES_A_WEIGHT = 16

Pairing = Literal["round-robin", "sample", "champion"]
PAIRING_HELP = "Whom each member meets: everyone, a sample of the last generation, or its champion."


class PopulationSettings(EvolutionSettings):
    sample_every: Count = Field(10, description="Generations between the champions that are kept.")
    rate_every: Count = Field(50, description="Generations between matches against the benchmark.")
    population_size: int = Field(32, ge=4, le=10**5, description="The members of a population.")
    sigma: float = Field(0.1, ge=1e-9, le=1e6, description="The noise added to each weight.")
    pairing: Pairing = Field("sample", description=PAIRING_HELP)
    sample_size: Count | None = Field(
        None, description="The opponents in a sample. Default: a quarter of the population."
    )
    pairs: Count = Field(1, description="Pairs of games against each opponent.")
    sharing: bool = Field(False, description="Competitive fitness sharing: rare wins count more.")
    shared_sampling: bool = Field(
        False, description="Sample opponents who beat different players, and not at random."
    )
    hall_of_fame: bool = Field(False, description="Meet champions of earlier generations too.")
    hall_sample: Count = Field(4, description="Hall of fame: the champions that a member meets.")
    hall_size: Count = Field(100, description="Hall of fame: the most champions that it holds.")

    @model_validator(mode="after")
    def _check_opponents(self) -> Self:
        if self.pairing != "sample" and (self.shared_sampling or self.sample_size):
            name = "shared_sampling" if self.shared_sampling else "sample_size"
            raise ValueError(f"{name} needs the pairing 'sample', not {self.pairing!r}")
        if (self.sample_size or 0) > self.population_size:
            raise ValueError(
                f"sample_size {self.sample_size} is over population_size {self.population_size}"
            )
        if self.opponent is not None and (self.shared_sampling or self.hall_of_fame):
            name = "shared_sampling" if self.shared_sampling else "hall_of_fame"
            raise ValueError(f"{name} picks opponents, so it cannot go with a fixed opponent")
        return self

    def without_effect(self, game: Domain, architecture: Architecture) -> dict[str, str]:
        idle = super().without_effect(game, architecture)
        if not self.hall_of_fame:
            idle |= dict.fromkeys(("hall_sample", "hall_size"), "without hall_of_fame")
        return idle


class PopulationLearner(Learner):
    """Each generation, a subclass proposes members, and then learns from their fitness.

    A population's rival is the other one, or itself if it is alone. The state holds the last
    generation as `members[side, member]`, and `scores[side, member, opponent]` from its games.
    """

    settings: PopulationSettings

    def __init__(self, task: Task, settings: PopulationSettings, sides: int = 1) -> None:
        super().__init__(task, settings)
        size, self.sides = settings.population_size, sides
        self._is_round_robin = settings.pairing == "round-robin" and task.opponent is None
        # A round robin's games count for both players, so a fixed opponent takes half the places.
        self._rivals = {
            "round-robin": size if self._is_round_robin else size // 2,
            "sample": settings.sample_size or size // 4,
            "champion": 1,
        }[settings.pairing]
        self._famous = settings.hall_sample if settings.hall_of_fame else 0
        self._check_size()
        self._round_robin = self._round_robin_pairings()

    @abstractmethod
    def propose(self, state: State, side: int, generation: int) -> FloatRows:
        """The next members of one population."""

    @abstractmethod
    def update(self, state: State, side: int, fitness: Doubles) -> None:
        """Take in the fitness of those members, which are now in `state`. More is better."""

    @abstractmethod
    def best(self, state: State, side: int) -> Floats:
        """The champion of one population."""

    def extra_bytes(self) -> int:
        """The memory that a subclass needs besides the populations and halls."""
        return 0

    def _check_size(self) -> None:
        settings, weights = self.settings, self.task.architecture.n_weights
        members = self.sides * settings.population_size
        if members * (self._rivals + self._famous) * settings.pairs > MAX_PAIRINGS:
            raise InputError(
                f"a generation would have over {MAX_PAIRINGS:,} pairs of games: "
                "lower population_size, the number of opponents or pairs"
            )
        hall = settings.hall_size + self._famous if settings.hall_of_fame else 0
        needed = (members + self.sides * hall) * weights * _BYTES_A_WEIGHT + self.extra_bytes()
        if needed > MAX_BYTES:
            raise InputError(
                f"with {weights:,} weights these settings need {needed / 2**30:,.1f} GB, and the "
                f"limit is {MAX_BYTES >> 30} GB: lower population_size, hall_size or the weights"
            )

    def _round_robin_pairings(self) -> IntRows:
        size = self.settings.population_size
        if not self._is_round_robin:
            return np.empty((0, 3), np.int64)
        if self.sides == 2:
            return all_against(np.arange(size), size + np.arange(size))
        first, second = np.triu_indices(size, 1)
        return np.column_stack([first, second, np.arange(len(first))])

    def start(self) -> State:
        weights, size = self.task.initial_weights(), self.settings.population_size
        state: State = {
            "members": np.tile(weights, (self.sides, size, 1)),
            "scores": np.full((self.sides, size, self._rivals + self._famous), 0.5),
            "tally": np.zeros(1 + len(self._columns())),
        }
        if self.settings.hall_of_fame:
            state["hall"] = np.tile(weights, (self.sides, self.settings.hall_size, 1))
        return state

    def advance(self, state: State, steps: range) -> int:
        return sum(self._generation(state, generation) for generation in steps)

    def champion(self, state: State) -> Floats:
        return self.best(state, HOSTS)

    def _generation(self, state: State, generation: int) -> int:
        rng, sides = self.task.generator("opponents", generation), range(self.sides)
        opponents = [self._opponents(state, self.sides - 1 - s, generation, rng) for s in sides]
        state["members"] = np.stack([self.propose(state, side, generation) for side in sides])
        state["scores"], played = self._play(state["members"], opponents, generation)
        for side, scores in enumerate(state["scores"]):
            fitness = shared_fitness(scores) if self.settings.sharing else scores.mean(axis=1)
            self.update(state, side, fitness)
            if self.settings.hall_of_fame:
                enter_hall(state["hall"][side], generation, self.best(state, side), rng)
        seen = self._observe(state["scores"], played)
        state["tally"] += [1, *(seen[column] for column in self._columns())]
        return played.points.size

    def _opponents(
        self, state: State, rival: int, generation: int, rng: np.random.Generator
    ) -> FloatRows:
        """The next generation's opponents from earlier generations of the population `rival`."""
        settings, members = self.settings, state["members"][rival]
        opponents: FloatRows
        if settings.pairing == "round-robin" or self.task.opponent:
            opponents = members[:0]
        elif settings.pairing == "champion":
            opponents = self.best(state, rival)[None]
        elif settings.shared_sampling:
            opponents = members[shared_sample(state["scores"][rival], self._rivals)]
        else:
            opponents = members[rng.permutation(len(members))[: self._rivals]]
        if settings.hall_of_fame:
            # Before the first champion enters, the hall shows the starting weights.
            famous = sample_hall(state["hall"][rival], max(1, generation), self._famous, rng)
            opponents = np.concatenate([opponents, famous])
        return opponents

    def _play(
        self, members: FloatRows, opponents: list[FloatRows], generation: int
    ) -> tuple[Doubles, Pairs]:
        """All of a generation's games, as `scores[side, member, opponent]` and in total."""
        size, pairs, fixed = self.settings.population_size, self.settings.pairs, self.task.opponent
        blocks = [self._round_robin]
        for side, vectors in enumerate(opponents):
            columns = self.sides * size + side * len(vectors) + np.arange(len(vectors))
            columns = np.full(self._rivals, FIXED) if fixed else columns
            blocks.append(
                all_against(side * size + np.arange(size), columns, sum(map(len, blocks)))
            )
        played = self.task.pairing_runner.play(
            np.concatenate([*members, *opponents]),
            repeated(np.concatenate(blocks), pairs),
            key=self.task.key("games", generation),
            fixed=fixed.agent if fixed else None,
        )
        means = played.scores.reshape(-1, 2 * pairs).mean(axis=1, dtype=np.float64)
        mutual, others = np.split(means, [len(self._round_robin)])
        scores = others.reshape(self.sides, size, len(others) // (self.sides * size))
        if self._is_round_robin:
            # A member that met itself would win one game of each pair, or draw both.
            table = np.full((self.sides, size, size), 0.5)
            first, second = self._round_robin[:, 0], self._round_robin[:, 1] % size
            table[HOSTS, first, second], table[-1, second, first] = mutual, 1 - mutual
            scores = np.concatenate([table, scores], axis=2)
        return scores, played

    def _columns(self) -> list[str]:
        return [
            *("host_score", "fitness_spread", "flat_rate", "draw_rate"),
            *(["distinct_share"] if isinstance(self.task.game, Game) else []),
            *(["parasite_spread"] if self.sides == 2 else []),
            *(["hall_score"] if self._famous else []),
        ]

    def _observe(self, scores: Doubles, played: Pairs) -> dict[str, float]:
        means, by_seat = scores.mean(axis=2), played.fingerprints.T.tolist()
        return {
            "host_score": scores[HOSTS, :, : self._rivals].mean(),
            "fitness_spread": means[HOSTS].std(),
            "flat_rate": np.ptp(means[HOSTS]) < 1e-12,
            "draw_rate": np.mean(played.points == 0),
            "distinct_share": sum(len(set(games)) for games in by_seat) / played.points.size,
            "parasite_spread": means[-1].std(),
            "hall_score": scores[HOSTS, :, self._rivals :].mean() if self._famous else 0,
        }

    def measure(self, state: State) -> dict[str, float | None]:
        generations, *totals = state["tally"].tolist()
        state["tally"][:] = 0
        means = [total / generations if generations else None for total in totals]
        variance = state["members"][HOSTS].var(axis=0, dtype=np.float64).mean()
        return {**dict(zip(self._columns(), means, strict=True)), "diversity": float(variance**0.5)}
