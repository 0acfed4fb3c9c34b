"""How well a fitted model predicts results, early and late in the game."""

import math
from dataclasses import dataclass

import numpy as np

from sparring.kernel.types import Floats
from sparring.learn.fitting.examples import Examples
from sparring.models.model import Model

PHASES = 6


@dataclass(frozen=True)
class PhaseError:
    """Errors are root mean squares, in points."""

    first_move: int
    last_move: int
    positions: int
    error: float
    baseline_error: float
    """The error of always predicting a draw."""


def root_mean_square(values: Floats) -> float:
    return math.sqrt(np.mean(np.square(values), dtype=np.float64))


def errors_of(model: Model, examples: Examples) -> Floats:
    return model.predict(examples.positions) - examples.labels


def errors_by_phase(examples: Examples, errors: Floats) -> tuple[PhaseError, ...]:
    """The errors in up to `PHASES` equal spans of moves. The last also takes very long games."""
    span = math.ceil(np.quantile(examples.numbers, 0.98) / PHASES)
    phase_of = np.minimum((examples.numbers - 1) // span, PHASES - 1)
    return tuple(
        PhaseError(
            first_move=int(examples.numbers[rows].min()),
            last_move=int(examples.numbers[rows].max()),
            positions=int(rows.sum()),
            error=root_mean_square(errors[rows]),
            baseline_error=root_mean_square(examples.labels[rows]),
        )
        for rows in (phase_of == phase for phase in np.unique(phase_of))
    )
