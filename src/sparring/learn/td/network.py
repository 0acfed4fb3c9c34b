"""The student of a network: backpropagation, which skips the inputs that are 0."""

import dataclasses
import itertools
from typing import Any

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.types import Floats, Ints, Positions, Scratch
from sparring.kernel.vectors import lane_sum, load, minimum, store
from sparring.learn.td.student import Student, Trainee, first_terms, list_inputs, single_estimate
from sparring.models.activations import LOGISTIC, TANH, activate
from sparring.models.first_layer import LANES, load_first_layer, padded
from sparring.models.kinds.mlp import Network, NetworkScorer


class _NetworkStudent(Student):
    """The parameters are the scorer's `layers` and then its `output`."""

    scorer: NetworkScorer
    first_term: Ints
    starts: Ints
    """Where each hidden layer's rows begin, and then the output's."""
    widest: int
    has_output_bias: bool


@inline
def _slope(units: Any, activation: int) -> Any:
    """The activation's derivative, from its value."""
    if activation == LOGISTIC:
        return units * (1.0 - units)
    if activation == TANH:
        return 1.0 - units * units
    return minimum(units * 1e30, 1.0)


@inline
def _add_scaled(target: Floats, first: int, amount: float, source: Floats, width: int) -> None:
    for lane in range(0, width, LANES):
        moved = load(target, first + lane, LANES) + amount * load(source, lane, LANES)
        store(target, first + lane, moved)


@inline
def _dot(weights: Floats, first: int, vector: Floats, width: int) -> Any:
    products = load(weights, first, LANES) * load(vector, 0, LANES)
    for lane in range(LANES, width, LANES):
        products += load(weights, first + lane, LANES) * load(vector, lane, LANES)
    return lane_sum(products)


@inline
def _forward(student: _NetworkStudent, inputs: Ints, amounts: Floats, units: Any) -> None:
    """Fill row i of `units` with the activations of hidden layer i."""
    sizes, weights = student.scorer.sizes, student.parameters
    for layer in range(len(units)):
        first, width, below = student.starts[layer], padded(sizes[layer + 1]), sizes[layer]
        for lane in range(0, width, LANES):
            sums = load(weights, first + below * width + lane, LANES)
            if layer == 0:
                for term in range(len(inputs) - 1):
                    sums += amounts[term] * load(weights, inputs[term] * width + lane, LANES)
            else:
                for unit in range(below):
                    row = load(weights, first + unit * width + lane, LANES)
                    sums += units[layer - 1, unit] * row
            store(units[layer], lane, activate(sums, student.scorer.activation))
        # Idle units must stay silent, or their weights would learn.
        units[layer, sizes[layer + 1] : width] = 0


@inline
def _softmax(values: Floats) -> None:
    highest, total = values[0], np.float32(0)
    for value in values:
        highest = max(highest, value)
    for index in range(len(values)):
        values[index] = np.exp(values[index] - highest)
        total += values[index]
    for index in range(len(values)):
        values[index] /= total


@kernel
def _study(
    student: _NetworkStudent,
    position: Positions,
    target: Floats,
    rate: float,
    estimate: Floats,
    scratch: Scratch,
) -> None:
    scorer, weights, changes = student.scorer, student.parameters, student.changes
    sizes, depth = scorer.sizes, len(scorer.sizes) - 1
    inputs, amounts, scratch = list_inputs(
        scorer.first.rows, student.first_term, sizes[0], position, scratch
    )
    units, scratch = carve(scratch, (depth, student.widest), np.float32)
    errors, scratch = carve(scratch, (depth, student.widest), np.float32)
    _forward(student, inputs, amounts, units)
    first, width, top = student.starts[depth], padded(sizes[depth]), units[depth - 1]
    biases = first + len(estimate) * width
    for output in range(len(estimate)):
        estimate[output] = weights[biases + output] + _dot(
            weights, first + output * width, top, width
        )
    if len(estimate) > 1:
        _softmax(estimate)
    else:
        estimate[0] = single_estimate(student, np.float64(estimate[0]))
    if rate == 0:
        return
    errors[:] = 0
    for output in range(len(estimate)):
        error = rate * (target[output] - estimate[output])
        _add_scaled(errors[depth - 1], 0, error, weights[first + output * width :], width)
        _add_scaled(changes, first + output * width, error, top, width)
        changes[biases + output] += error * student.has_output_bias
    for layer in range(depth - 1, -1, -1):
        first, width, here = student.starts[layer], padded(sizes[layer + 1]), errors[layer]
        for lane in range(0, width, LANES):
            slope = _slope(load(units[layer], lane, LANES), scorer.activation)
            store(here, lane, load(here, lane, LANES) * slope)
        if layer == 0:
            for term in range(len(inputs)):
                _add_scaled(changes, inputs[term] * width, amounts[term], here, width)
        else:
            for unit in range(sizes[layer]):
                errors[layer - 1, unit] = _dot(weights, first + unit * width, here, width)
                _add_scaled(changes, first + unit * width, units[layer - 1, unit], here, width)
            _add_scaled(changes, first + sizes[layer] * width, 1.0, here, width)


@kernel
def _publish(student: _NetworkStudent) -> None:
    scorer = student.scorer
    biases = scorer.layers[scorer.sizes[0] * padded(scorer.sizes[1]) :]
    load_first_layer(scorer.first, scorer.layers, biases)


def _layout(network: Network) -> tuple[Ints, Ints]:
    """Where each layer begins among the parameters, and where each weight lies."""
    starts, places = [0], []
    for inputs, units in itertools.pairwise(network.sizes):
        places.append(starts[-1] + np.arange(inputs + 1)[:, None] * padded(units) + range(units))
        starts.append(starts[-1] + (inputs + 1) * padded(units))
    top, outputs = network.hidden[-1], np.arange(network.n_outputs)
    places.append(starts[-1] + np.arange(top)[:, None] + outputs * padded(top))
    if network.output_bias:
        places.append(starts[-1] + len(outputs) * padded(top) + outputs)
    return np.array(starts), np.concatenate([part.ravel() for part in places])


def network_trainee(architecture: Network, *, is_squashed: bool, gathers: bool) -> Trainee:
    plain, (starts, places) = architecture.new_scorer(), _layout(architecture)
    parameters = aligned_zeros((len(plain.layers) + len(plain.output),), np.float32)
    layers, output = np.split(parameters, [len(plain.layers)])
    scorer = dataclasses.replace(plain, layers=layers, output=output)
    student = _NetworkStudent(
        parameters=parameters,
        changes=aligned_zeros(parameters.shape, np.float32) if gathers else parameters,
        is_squashed=is_squashed,
        study=_study,
        publish=_publish,
        scorer=scorer,
        first_term=first_terms(scorer.first.rows),
        starts=starts,
        widest=padded(max(architecture.hidden)),
        has_output_bias=architecture.output_bias,
    )
    return Trainee(student, scorer, places)


def random_weights(network: Network, generator: np.random.Generator) -> Floats:
    """Hidden weights that tell the units apart, under outputs of 0."""
    weights = np.zeros(network.n_weights, np.float32)
    for layer, inputs in enumerate(network.sizes[:-1]):
        tensor = network.tensors(weights)[f"hidden{layer}.weight"]
        tensor[:] = generator.normal(0, inputs**-0.5, tensor.shape)
    return weights
