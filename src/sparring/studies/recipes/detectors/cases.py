"""The runs of the study. They and the detectors' limits were chosen with the seeds 0 and 1."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sparring.diagnose.advice import typed

HEALTHY = "healthy"


@dataclass(frozen=True)
class FaultCase:
    built: str
    """The finding that it is built to have, or `HEALTHY`. A faulty run may have others too."""
    game: str
    method: str
    generations: int
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def command(self) -> str:
        """What follows `sparring train`."""
        options = typed({"generations": self.generations, **self.settings})
        return f"{self.game} {self.method} {options}"


@dataclass(frozen=True)
class Plan:
    cases: tuple[FaultCase, ...]
    seeds: int
    advised_seeds: int
    """The number of runs of each faulty case that are trained again as their diagnosis advises."""
    rating_games: int


_LINEAR = {"model": "linear"}
_NOISY = _LINEAR | {"epsilon": 0.1}
# Blair & Pollack's first hill-climber, in which one lucky contest replaces the champion.
_NAIVE = {"blend": 1, "gate": "majority", "paired": False, "schedule": "none"}
_STRICT = {"pairs": 16, "schedule": "none"}
_TWO_FEW = {"populations": 2, "population_size": 4}

_FIRST = (
    # On so coarse a grid, two bodies that both reach the cube are equally near it.
    FaultCase("draws", "cube:grid=2", "hill-climb", 3000),
    FaultCase("narrowing", "othello", "hill-climb", 20_000, _LINEAR),
    # The first seat's quick win is easier to learn than the second seat's defence.
    FaultCase("turn-taking", "tic-tac-toe", "cma", 60, _LINEAR),
    FaultCase("cycling", "numbers:dimensions=8", "coevolve", 200, {"population_size": 8}),
    FaultCase("drift", "cube", "hill-climb", 4000, _NAIVE | {"sigma": 0.3}),
    FaultCase("stall", "cube", "hill-climb", 4000, _STRICT),
    FaultCase("disengagement", "numbers:dimensions=1", "coevolve", 1000, _TWO_FEW),
    FaultCase(HEALTHY, "cube", "hill-climb", 4000, {"sigma": 0.3}),
    FaultCase(HEALTHY, "tic-tac-toe", "cma", 100, {"random_plies": 3, "hidden": 10}),
    FaultCase(HEALTHY, "numbers:dimensions=1", "coevolve", 200, {"populations": 2}),
)
_SECOND = (
    FaultCase("draws", "cube:grid=2", "cma", 100),
    FaultCase("narrowing", "tic-tac-toe", "hill-climb", 10_000),
    FaultCase("turn-taking", "tic-tac-toe", "coevolve", 40, _LINEAR),
    FaultCase("cycling", "numbers:dimensions=8", "hill-climb", 2000, {"blend": 1}),
    FaultCase("drift", "cube", "coevolve", 300, {"population_size": 4, "sigma": 0.3}),
    FaultCase("stall", "othello", "hill-climb", 5000, _NOISY | _STRICT),
    FaultCase("disengagement", "numbers", "coevolve", 2000, _TWO_FEW),
    FaultCase(HEALTHY, "othello", "hill-climb", 10_000, _NOISY),
    FaultCase(HEALTHY, "cube:grid=8", "cma", 40),
    FaultCase(HEALTHY, "numbers", "coevolve", 200),
)

FULL = Plan(_FIRST + _SECOND, seeds=20, advised_seeds=5, rating_games=2000)
QUICK = Plan(_FIRST, seeds=5, advised_seeds=5, rating_games=1000)
