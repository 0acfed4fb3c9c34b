"""A genetic algorithm whose fitness comes from games within one population, or between two."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sparring.kernel.compile import kernel
from sparring.kernel.random import draw, normal
from sparring.kernel.types import Doubles, FloatRows, Floats, IntRows
from sparring.learn.learner import State, Task
from sparring.learn.population import PopulationLearner, PopulationSettings


class CoevolveSettings(PopulationSettings):
    populations: int = Field(
        1, ge=1, le=2, description="1, or 2 for hosts and parasites that meet only each other."
    )
    selection: float = Field(0.25, gt=0, le=1, description="The fittest share, which breeds.")
    elite: int = Field(1, ge=0, description="This many of the fittest go on unchanged.")
    crossover: bool = Field(True, description="Take each weight from either of two parents.")

    @model_validator(mode="after")
    def _check_breeding(self) -> Self:
        if self.elite >= self.population_size:
            raise ValueError(f"elite {self.elite} leaves no room among {self.population_size}")
        if self.opponent is not None and self.populations == 2:
            raise ValueError("a fixed opponent takes the parasites' place: use 1 population")
        return self


@kernel
def _breed(
    members: FloatRows, couples: IntRows, sigma: float, key: int, children: FloatRows
) -> None:
    """A child of each couple, by uniform crossover and Gaussian noise on every weight."""
    for child in range(len(couples)):
        coins, noise = draw(key, 2 * child), draw(key, 2 * child + 1)
        for index in range(members.shape[1]):
            parent = couples[child, draw(coins, index) & 1]
            children[child, index] = members[parent, index] + sigma * normal(noise, index)


class Coevolve(PopulationLearner):
    """Co-evolution in one population, or of hosts and parasites (Hillis 1992)."""

    method = "coevolve"
    default_steps = 1000
    settings_class = CoevolveSettings
    settings: CoevolveSettings

    def __init__(self, task: Task, settings: CoevolveSettings) -> None:
        super().__init__(task, settings, settings.populations)

    def start(self) -> State:
        return {**super().start(), "fitness": np.zeros((self.sides, self.settings.population_size))}

    def propose(self, state: State, side: int, generation: int) -> FloatRows:
        settings, members = self.settings, state["members"][side]
        rng, elite = self.task.generator("selection", side, generation), settings.elite
        # Ties fall at random, so a population with flat fitness drifts.
        ranking = np.lexsort((rng.random(len(members)), -state["fitness"][side]))
        parents = ranking[: max(1, round(settings.selection * len(members)))]
        couples = parents[rng.integers(len(parents), size=(len(members) - elite, 2))]
        if not settings.crossover:
            couples[:, 1] = couples[:, 0]
        children: FloatRows = members[ranking]
        key = self.task.key("mutation", side, generation)
        _breed(members, couples, settings.sigma, key, children[elite:])
        return children

    def update(self, state: State, side: int, fitness: Doubles) -> None:
        state["fitness"][side] = fitness

    def best(self, state: State, side: int) -> Floats:
        # By plain score: shared fitness can be highest for a member with one rare win.
        champion: Floats = state["members"][side, state["scores"][side].sum(axis=1).argmax()]
        return champion


LEARNER = Coevolve
