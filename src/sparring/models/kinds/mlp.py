"""A fully connected network with one linear output."""

import itertools
from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError, check_count, unknown_name
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.types import FloatRows, Floats, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import lane_sum, load, store
from sparring.models.activations import ACTIVATIONS, activate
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

MAX_LAYERS = 16
MAX_UNITS = 65_536


class NetworkScorer(Scorer):
    first: FirstLayer
    activation: int
    sizes: Ints
    """The number of inputs, then of units in each hidden layer."""
    layers: Floats
    """Each hidden layer as a padded row for each of its inputs, then one for its biases."""
    output: Floats
    """The padded output weights, then the output bias."""


@kernel
def _load(scorer: NetworkScorer, weights: Floats) -> None:
    sizes, source, target = scorer.sizes, 0, 0
    for layer in range(1, len(sizes)):
        for _ in range(sizes[layer - 1] + 1):
            row, padded_row = weights[source : source + sizes[layer]], scorer.layers[target:]
            for unit in range(len(row)):
                padded_row[unit] = row[unit]
            source += sizes[layer]
            target += padded(sizes[layer])
    for unit in range(sizes[-1]):
        scorer.output[unit] = weights[source + unit]
    scorer.output[-1] = weights[-1] if len(weights) > source + sizes[-1] else 0
    load_first_layer(scorer.first, scorer.layers, scorer.layers[sizes[0] * padded(sizes[1]) :])


@inline
def _dense(rows: Floats, n_inputs: int, inputs: FloatRows, sums: FloatRows) -> None:
    width = sums.shape[1]
    for index in range(len(inputs)):
        for lane in range(0, width, LANES):
            running = load(rows, n_inputs * width + lane, LANES)
            for unit in range(n_inputs):
                running += inputs[index, unit] * load(rows, unit * width + lane, LANES)
            store(sums, index * width + lane, running)


@kernel
def _score(
    scorer: NetworkScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    sizes, count = scorer.sizes, len(children)
    sums, scratch = carve(scratch, (count, padded(sizes[1])), np.float32)
    first_sums(scorer.first, children, sums, scratch)
    offset = 0
    for layer in range(2, len(sizes)):
        for lane in range(0, sums.size, LANES):
            store(sums, lane, activate(load(sums, lane, LANES), scorer.activation))
        offset += (sizes[layer - 2] + 1) * sums.shape[1]
        next_sums, scratch = carve(scratch, (count, padded(sizes[layer])), np.float32)
        _dense(scorer.layers[offset:], sizes[layer - 1], sums, next_sums)
        sums = next_sums
    width = sums.shape[1]
    values[:] = scorer.output[width]
    for lane in range(0, width, LANES):
        weights = load(scorer.output, lane, LANES)
        for index in range(count):
            units = activate(load(sums, index * width + lane, LANES), scorer.activation)
            values[index] += lane_sum(units * weights)


@dataclass(frozen=True, eq=False)
class Network(Evaluator):
    """The defaults are HC-Gammon's: 20 logistic units with biases, and no output bias."""

    kind = "mlp"
    hidden: tuple[int, ...] = (20,)
    activation: str = "logistic"
    output_bias: bool = False

    def __post_init__(self) -> None:
        check_count("the number of hidden layers", len(self.hidden), most=MAX_LAYERS)
        hidden = tuple(check_count("a layer's width", n, most=MAX_UNITS) for n in self.hidden)
        object.__setattr__(self, "hidden", hidden)
        if self.activation not in ACTIVATIONS:
            raise unknown_name("activation", self.activation, ACTIVATIONS)
        if not isinstance(self.output_bias, bool):
            raise InputError(f"output_bias must be true or false, not {self.output_bias!r}")

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.encoding.n_inputs, *self.hidden)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, units) in enumerate(itertools.pairwise(self.sizes)):
            shapes |= {f"hidden{layer}.weight": (inputs, units), f"hidden{layer}.bias": (units,)}
        shapes["output.weight"] = (self.hidden[-1],)
        return shapes | ({"output.bias": (1,)} if self.output_bias else {})

    def new_scorer(self) -> NetworkScorer:
        size = sum((inputs + 1) * padded(units) for inputs, units in itertools.pairwise(self.sizes))
        return NetworkScorer(
            viewpoint=self.encoding.viewpoint,
            score=_score,
            load=_load,
            first=empty_first_layer(cell_rows(self.encoding), self.hidden[0]),
            activation=ACTIVATIONS.index(self.activation),
            sizes=np.array(self.sizes, np.int64),
            layers=aligned_zeros((size,), np.float32),
            output=aligned_zeros((padded(self.hidden[-1]) + 1,), np.float32),
        )


ARCHITECTURE = Network
