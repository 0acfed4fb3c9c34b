"""A fully connected network with one linear output, or a softmax over a game's results."""

import itertools
from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError, check_count, unknown_name
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.types import FloatRows, Floats, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import lane_sum, load, maximum, store
from sparring.models.activations import ACTIVATIONS, activate, exponential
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
from sparring.models.scorer import MAX_BATCH, Scorer

MAX_LAYERS = 16
MAX_UNITS = 65_536
MAX_OUTCOMES = 256
_ZEROS = np.zeros(LANES, np.float32)


class NetworkScorer(Scorer):
    first: FirstLayer
    activation: int
    sizes: Ints
    """The number of inputs, then of units in each hidden layer."""
    layers: Floats
    """Each hidden layer as a padded row for each of its inputs, then one for its biases."""
    output: Floats
    """A padded row of weights for each output, then the outputs' biases."""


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
    outputs, width = scorer.n_outputs, padded(sizes[-1])
    biases = weights[source + sizes[-1] * outputs :]
    for output in range(outputs):
        for unit in range(sizes[-1]):
            scorer.output[output * width + unit] = weights[source + unit * outputs + output]
        scorer.output[outputs * width + output] = biases[output] if len(biases) else 0
    load_first_layer(scorer.first, scorer.layers, scorer.layers[sizes[0] * padded(sizes[1]) :])


@inline
def _dense(rows: Floats, n_inputs: int, inputs: FloatRows, sums: FloatRows) -> None:
    width, last = sums.shape[1], len(inputs) - 1
    # Four positions at a time, because each sum has to wait for its own last addition.
    for a in range(0, len(inputs), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        from_a, from_b, from_c, from_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for lane in range(0, width, LANES):
            sum_a = sum_b = sum_c = sum_d = load(rows, n_inputs * width + lane, LANES)
            for unit in range(n_inputs):
                row = load(rows, unit * width + lane, LANES)
                sum_a, sum_b = sum_a + from_a[unit] * row, sum_b + from_b[unit] * row
                sum_c, sum_d = sum_c + from_c[unit] * row, sum_d + from_d[unit] * row
            store(sums, a * width + lane, sum_a)
            store(sums, b * width + lane, sum_b)
            store(sums, c * width + lane, sum_c)
            store(sums, d * width + lane, sum_d)


@inline
def _activate_all(sums: FloatRows, activation: int) -> None:
    for lane in range(0, sums.size, LANES):
        store(sums, lane, activate(load(sums, lane, LANES), activation))


@inline
def _output(scorer: NetworkScorer, units: FloatRows, index: int, output: int) -> float:
    width, weights = units.shape[1], scorer.output
    products = load(weights, output * width, LANES) * load(units, index * width, LANES)
    for lane in range(LANES, width, LANES):
        row = load(weights, output * width + lane, LANES)
        products += row * load(units, index * width + lane, LANES)
    return weights[scorer.n_outputs * width + output] + lane_sum(products)  # type: ignore[no-any-return]


@inline
def _expected_points(
    scorer: NetworkScorer, units: FloatRows, values: Floats, scratch: Scratch
) -> None:
    count, outputs = len(units), len(scorer.outcomes)
    logits, scratch = carve(scratch, (outputs + 1, MAX_BATCH), np.float32)
    for output in range(outputs):
        for lane in range(0, count, LANES):
            store(logits[output], lane, load(_ZEROS, 0, LANES))
        for index in range(count):
            logits[output, index] = _output(scorer, units, index, output)
    # From here on, a lane is a position.
    for lane in range(0, count, LANES):
        highest, total = load(logits[0], lane, LANES), load(_ZEROS, 0, LANES)
        points = total
        for output in range(1, outputs):
            highest = maximum(highest, load(logits[output], lane, LANES))
        for output in range(outputs):
            odds = exponential(load(logits[output], lane, LANES) - highest)
            total, points = total + odds, points + scorer.outcomes[output] * odds
        store(logits[outputs], lane, points / total)
    for index in range(count):
        values[index] = logits[outputs, index]


@inline
def _last_sums(
    scorer: NetworkScorer, children: Positions, scratch: Scratch
) -> tuple[FloatRows, Scratch]:
    sizes, count = scorer.sizes, len(children)
    sums, scratch = carve(scratch, (count, padded(sizes[1])), np.float32)
    first_sums(scorer.first, children, sums, scratch)
    offset = 0
    for layer in range(2, len(sizes)):
        _activate_all(sums, scorer.activation)
        offset += (sizes[layer - 2] + 1) * sums.shape[1]
        next_sums, scratch = carve(scratch, (count, padded(sizes[layer])), np.float32)
        _dense(scorer.layers[offset:], sizes[layer - 1], sums, next_sums)
        sums = next_sums
    return sums, scratch


@kernel
def _outputs(
    scorer: NetworkScorer,
    parent: Position,
    children: Positions,
    outputs: FloatRows,
    scratch: Scratch,
) -> None:
    units, _ = _last_sums(scorer, children, scratch)
    _activate_all(units, scorer.activation)
    for index in range(len(children)):
        for output in range(scorer.n_outputs):
            outputs[index, output] = _output(scorer, units, index, output)


@kernel
def _score(
    scorer: NetworkScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    sums, scratch = _last_sums(scorer, children, scratch)
    if len(scorer.outcomes):
        _activate_all(sums, scorer.activation)
        _expected_points(scorer, sums, values, scratch)
        return
    width = sums.shape[1]
    values[:] = scorer.output[width]
    for lane in range(0, width, LANES):
        weights = load(scorer.output, lane, LANES)
        for index in range(len(children)):
            units = activate(load(sums, index * width + lane, LANES), scorer.activation)
            values[index] += lane_sum(units * weights)


@dataclass(frozen=True, eq=False)
class Network(Evaluator):
    """The defaults are HC-Gammon's: 20 logistic units with biases, and no output bias."""

    kind = "mlp"
    hidden: tuple[int, ...] = (20,)
    activation: str = "logistic"
    output_bias: bool = False
    outcomes: tuple[float, ...] = ()
    """If given, a softmax has an output for each of these points, and the value is their mean."""

    def __post_init__(self) -> None:
        check_count("the number of hidden layers", len(self.hidden), most=MAX_LAYERS)
        hidden = tuple(check_count("a layer's width", n, most=MAX_UNITS) for n in self.hidden)
        object.__setattr__(self, "hidden", hidden)
        if self.activation not in ACTIVATIONS:
            raise unknown_name("activation", self.activation, ACTIVATIONS)
        if not isinstance(self.output_bias, bool):
            raise InputError(f"output_bias must be true or false, not {self.output_bias!r}")
        object.__setattr__(self, "outcomes", _checked_outcomes(self.outcomes))

    @property
    def n_outputs(self) -> int:
        return len(self.outcomes) or 1

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.encoding.n_inputs, *self.hidden)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, units) in enumerate(itertools.pairwise(self.sizes)):
            shapes |= {f"hidden{layer}.weight": (inputs, units), f"hidden{layer}.bias": (units,)}
        top = self.hidden[-1]
        shapes["output.weight"] = (top, self.n_outputs) if self.outcomes else (top,)
        return shapes | ({"output.bias": (self.n_outputs,)} if self.output_bias else {})

    def new_scorer(self) -> NetworkScorer:
        size = sum((inputs + 1) * padded(units) for inputs, units in itertools.pairwise(self.sizes))
        return NetworkScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=_score,
            load=_load,
            n_outputs=self.n_outputs,
            outputs=_outputs,
            first=empty_first_layer(cell_rows(self.encoding), self.hidden[0]),
            activation=ACTIVATIONS.index(self.activation),
            sizes=np.array(self.sizes, np.int64),
            layers=aligned_zeros((size,), np.float32),
            output=aligned_zeros(((padded(self.hidden[-1]) + 1) * self.n_outputs,), np.float32),
            outcomes=np.array(self.outcomes, np.float32),
        )


def _checked_outcomes(outcomes: object) -> tuple[float, ...]:
    """Reversing the outputs must give the other side's view."""
    if isinstance(outcomes, list | tuple) and len(outcomes) in (0, *range(2, MAX_OUTCOMES + 1)):
        points = [p for p in outcomes if isinstance(p, int | float) and abs(p) < 1e9]
        if list(outcomes) == sorted({-p for p in points}):
            return tuple(outcomes)
    raise InputError(f"outcomes must be rising points, alike for both sides, not {outcomes!r}")


ARCHITECTURE = Network
