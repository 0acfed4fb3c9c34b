"""CMA-ES, from the `cmaes` library, with fitness from games among its own samples."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from cmaes import CMA, SepCMA
from pydantic import Field
from threadpoolctl import ThreadpoolController

from sparring.errors import InputError
from sparring.kernel.types import Doubles, FloatRows, Floats
from sparring.learn.learner import State, Task
from sparring.learn.population import PAIRING_HELP, Pairing, PopulationLearner, PopulationSettings

# The library multiplies two n × n matrices for each sample, which soon costs more than the games.
FULL_BY_DEFAULT, MOST_FULL = 100, 1000
_DRIFT_LIMIT = 1e3
# The limit on BLAS threads belongs to the process, and a study trains runs side by side.
_BLAS_LOCK = threading.Lock()
# All that the library's `tell` changes and its next generation reads. It offers only pickling.
_ATTRIBUTES = {
    "mean": "_mean",
    "sigma": "_sigma",
    "covariance": "_C",
    "sigma_path": "_p_sigma",
    "covariance_path": "_pc",
    "age": "_g",
}


class CmaSettings(PopulationSettings):
    sigma: float = Field(0.1, ge=1e-9, le=1e6, description="The step size at the start.")
    pairing: Pairing = Field("round-robin", description=PAIRING_HELP)
    covariance: Literal["auto", "full", "diagonal"] = Field(
        "auto", description=f"The matrix that adapts; auto is full up to {FULL_BY_DEFAULT} weights."
    )


def save_optimiser(optimiser: Any) -> State:
    """The optimiser's state, without its generator, which each generation seeds anew."""
    return {name: np.array(getattr(optimiser, at), ndmin=1) for name, at in _ATTRIBUTES.items()}


def restore_optimiser(optimiser: Any, state: State) -> None:
    """The reverse of `save_optimiser`."""
    for name, attribute in _ATTRIBUTES.items():
        value = state[name].item() if name in ("sigma", "age") else state[name].copy()
        setattr(optimiser, attribute, value)


class Cma(PopulationLearner):
    """Co-evolutionary CMA-ES. The champion is the mean of its distribution."""

    method = "cma"
    default_steps = 500
    settings_class = CmaSettings
    settings: CmaSettings

    def __init__(self, task: Task, settings: CmaSettings) -> None:
        weights, asked = task.architecture.n_weights, settings.covariance
        self._is_full = weights <= FULL_BY_DEFAULT if asked == "auto" else asked == "full"
        self._is_full |= weights == 1  # the same thing, and `SepCMA` refuses it
        if self._is_full and weights > MOST_FULL:
            raise InputError(
                f"a full covariance is for at most {MOST_FULL:,} weights, and this model has "
                f"{weights:,}: use 'diagonal'"
            )
        super().__init__(task, settings)
        self._optimiser = (CMA if self._is_full else SepCMA)(
            task.initial_weights().astype(np.float64),
            settings.sigma,
            population_size=settings.population_size,
        )
        self._fresh = save_optimiser(self._optimiser)
        self._samples: list[Doubles] = []
        self._libraries = ThreadpoolController()

    def extra_bytes(self) -> int:
        weights = self.task.architecture.n_weights
        return 8 * self.settings.population_size * weights * (4 + 2 * weights * self._is_full)

    def start(self) -> State:
        fresh = {name: array.copy() for name, array in self._fresh.items()}
        return {**super().start(), **fresh, "restarts": np.zeros(1, np.int64)}

    @contextlib.contextmanager
    def _one_blas_thread(self) -> Iterator[None]:
        """BLAS rounds differently with each number of threads."""
        with _BLAS_LOCK, self._libraries.limit(limits=1, user_api="blas"):
            yield

    def propose(self, state: State, side: int, generation: int) -> FloatRows:
        restore_optimiser(self._optimiser, state)
        self._optimiser.reseed_rng(divmod(self.task.key("samples", generation), 2**32))
        with self._one_blas_thread():
            self._samples = [self._optimiser.ask() for _ in range(self.settings.population_size)]
        return np.array(self._samples, np.float32)

    def update(self, state: State, side: int, fitness: Doubles) -> None:
        with self._one_blas_thread():
            self._optimiser.tell(list(zip(self._samples, (-fitness).tolist(), strict=True)))
            state |= save_optimiser(self._optimiser)
            has_drifted = self._has_drifted(state)
        if has_drifted:
            state |= {name: array.copy() for name, array in self._fresh.items() if name != "mean"}
            state["restarts"] += 1

    def _has_drifted(self, state: State) -> bool:
        """Relative fitness has no optimum to settle on, so the scales can wander without bound."""
        covariance, step = state["covariance"], state["sigma"].item() / self.settings.sigma
        variances = step**2 * (np.linalg.eigvalsh(covariance) if self._is_full else covariance)
        limit = _DRIFT_LIMIT**2
        extremes = variances.min(), variances.max(), step
        return not all(1 / limit < extreme < limit for extreme in extremes)

    def best(self, state: State, side: int) -> Floats:
        return state["mean"].astype(np.float32)

    def measure(self, state: State) -> dict[str, float | None]:
        own = {"step_size": state["sigma"].item(), "restarts": state["restarts"].item()}
        return super().measure(state) | own


LEARNER = Cma
