"""Scores positions with a fully connected network."""

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import FloatRows, Floats, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import REGISTER_FLOATS, lane_sum, load, maximum, store
from sparring.models.activations import activate, exponential
from sparring.models.first_layer import (
    LANES,
    WIDE,
    FirstLayer,
    first_sums,
    load_first_layer,
    padded,
    wide_sums,
)
from sparring.models.live_units import list_live
from sparring.models.scorer import MAX_BATCH, Scorer

_ZEROS = np.zeros(LANES, np.float32)
_RUN = 2 * REGISTER_FLOATS
"""Four running sums of this width stay in registers."""


class NetworkScorer(Scorer):
    first: FirstLayer
    activation: int
    sizes: Ints
    """The number of inputs, then of units in each hidden layer."""
    layers: Floats
    """Each hidden layer as a padded row for each of its inputs, then one for its biases."""
    output: Floats
    """A padded row of weights for each output, then the outputs' biases."""


@inline
def load_table(scorer: NetworkScorer, part: int, parts: int) -> None:
    biases = scorer.layers[scorer.sizes[0] * padded(scorer.sizes[1]) :]
    load_first_layer(scorer.first, scorer.layers, biases, part, parts)


@kernel
def load_network(scorer: NetworkScorer, weights: Floats) -> None:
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
    load_table(scorer, 0, 1)


@inline
def _dense(
    rows: Floats, n_inputs: int, activation: int, inputs: FloatRows, sums: FloatRows,
    scratch: Scratch,
) -> None:  # fmt: skip
    width, stride, last = sums.shape[1], inputs.shape[1], len(inputs) - 1
    live, _ = carve(scratch, (stride,), np.int32)
    # Four positions at a time, because each sum has to wait for its own last addition.
    for a in range(0, len(inputs), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        from_a, from_b, from_c, from_d = inputs[a], inputs[b], inputs[c], inputs[d]
        firsts = a * stride, b * stride, c * stride, d * stride
        n_live = list_live(inputs, firsts, n_inputs, activation, live)
        for lane in range(0, width, _RUN):
            sum_a = sum_b = sum_c = sum_d = load(rows, n_inputs * width + lane, _RUN)
            for index in range(n_live):
                unit = np.uint32(live[index])
                row = load(rows, unit * width + lane, _RUN)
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
    if sums.shape[1] % WIDE:
        first_sums(scorer.first, children, sums, scratch)
    else:
        wide_sums(scorer.first, children, sums, scratch)
    offset = 0
    for layer in range(2, len(sizes)):
        _activate_all(sums, scorer.activation)
        offset += (sizes[layer - 2] + 1) * sums.shape[1]
        next_sums, scratch = carve(scratch, (count, padded(sizes[layer])), np.float32)
        _dense(
            scorer.layers[offset:], sizes[layer - 1], scorer.activation, sums, next_sums, scratch
        )
        sums = next_sums
    return sums, scratch


@kernel
def network_outputs(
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
def score_network(
    scorer: NetworkScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    sums, scratch = _last_sums(scorer, children, scratch)
    if len(scorer.outcomes):
        _activate_all(sums, scorer.activation)
        _expected_points(scorer, sums, values, scratch)
        return
    width = sums.shape[1]
    values[:] = scorer.output[scorer.n_outputs * width]
    for lane in range(0, width, LANES):
        weights = load(scorer.output, lane, LANES)
        for index in range(len(children)):
            units = activate(load(sums, index * width + lane, LANES), scorer.activation)
            values[index] += lane_sum(units * weights)
