"""A sum of Gaussian bumps, as a support vector machine with a radial kernel has."""

from dataclasses import dataclass

import numpy as np

from sparring.errors import check_count, check_positive, unknown_name
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch
from sparring.kernel.vectors import lane_sum, load
from sparring.models.activations import exponential
from sparring.models.architecture import Evaluator
from sparring.models.cell_rows import cell_rows
from sparring.models.first_layer import (
    LANES,
    FirstLayer,
    empty_first_layer,
    first_sums,
    load_first_layer,
    padded,
)
from sparring.models.scorer import Scorer

MAX_CENTRES = 100_000
MAX_GAMMA = 1000.0
SOLVERS = ("exact", "nystroem")


class RadialScorer(Scorer):
    first: FirstLayer
    """Its sums are −γ‖inputs − centre‖², which has one term for each cell."""
    gamma: float
    centres: int
    slopes: Floats
    """2γ × the centres, with a padded row for each input."""
    levels: Floats
    """−γ‖centre‖²."""
    output: Floats
    """The padded coefficients, then the bias."""


@kernel
def _load(scorer: RadialScorer, weights: Floats) -> None:
    layer, centres, width = scorer.first, scorer.centres, len(scorer.levels)
    n_inputs, rows = len(scorer.slopes) // width, layer.rows
    for centre in range(centres):
        square = 0.0
        for index in range(n_inputs):
            coordinate = weights[centre * n_inputs + index]
            scorer.slopes[index * width + centre] = 2 * scorer.gamma * coordinate
            square += coordinate * coordinate
        scorer.levels[centre] = -scorer.gamma * square
        scorer.output[centre] = weights[centres * n_inputs + centre]
    scorer.output[width] = weights[len(weights) - 1]
    load_first_layer(layer, scorer.slopes, scorer.levels, 0, 1)
    for row in range(rows.n_rows):
        for term in range(rows.first_term[row], rows.first_term[row + 1]):
            square = scorer.gamma * rows.amounts[term] ** 2
            _lower(layer.table[row], square)
            for first_row in rows.first_row:
                if first_row == row:
                    _lower(layer.origin, square)


@inline
def _lower(sums: Floats, amount: float) -> None:
    for unit in range(len(sums)):
        sums[unit] -= amount


@inline
def _weighted_bumps(sums: FloatRows, index: int, output: Floats) -> float:
    width = sums.shape[1]
    total = exponential(load(sums, index * width, LANES)) * load(output, 0, LANES)
    for lane in range(LANES, width, LANES):
        total += exponential(load(sums, index * width + lane, LANES)) * load(output, lane, LANES)
    return float(lane_sum(total) + output[width])


@kernel
def _score(
    scorer: RadialScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    sums, scratch = carve(scratch, (len(children), len(scorer.levels)), np.float32)
    first_sums(scorer.first, children, sums, scratch)
    for index in range(len(children)):
        values[index] = _weighted_bumps(sums, index, scorer.output)


@dataclass(frozen=True, eq=False)
class Radial(Evaluator):
    """value = Σ coefficient × exp(−γ‖inputs − centre‖²) + bias."""

    kind = "rbf"
    centres: int = 32
    gamma: float = 0.03
    solver: str | None = None
    """How it was fitted: "exact" has support vectors as centres, and "nystroem" has landmarks."""

    def __post_init__(self) -> None:
        check_count("centres", self.centres, most=MAX_CENTRES)
        check_positive("gamma", self.gamma, MAX_GAMMA, f"{MAX_GAMMA:g}")
        if self.solver not in (None, *SOLVERS):
            raise unknown_name("solver", str(self.solver), SOLVERS)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        inputs = self.encoding.n_inputs
        return {"centres": (self.centres, inputs), "coefficients": (self.centres,), "bias": (1,)}

    def new_scorer(self) -> RadialScorer:
        width = padded(self.centres)
        return RadialScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=_score,
            load=_load,
            first=empty_first_layer(cell_rows(self.encoding), self.centres),
            gamma=self.gamma,
            centres=self.centres,
            slopes=aligned_zeros((self.encoding.n_inputs * width,), np.float32),
            levels=aligned_zeros((width,), np.float32),
            output=aligned_zeros((width + 1,), np.float32),
        )
