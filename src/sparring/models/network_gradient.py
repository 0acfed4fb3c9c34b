"""Backpropagation through a fully connected network, which skips inputs and units at 0."""

import dataclasses
import itertools
from typing import Any

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.types import FloatRows, Floats, Indices, Ints, Positions, Scratch
from sparring.kernel.vectors import lane_sum, load, store
from sparring.models.activations import activate, derivative
from sparring.models.cell_rows import input_lists, list_inputs
from sparring.models.first_layer import LANES, WIDE, padded
from sparring.models.live_units import list_live
from sparring.models.network_scorer import NetworkScorer, load_table
from sparring.models.trainable import Trainable


class _TrainableNetwork(Trainable):
    """The parameters are the scorer's `layers` and then its `output`."""

    scorer: NetworkScorer
    starts: Ints
    """Where each hidden layer's rows begin, and then the output's."""
    widest: int
    has_output_bias: bool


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
def _notes(model: _TrainableNetwork, count: int, scratch: Scratch) -> tuple[Any, Any, Scratch]:
    """What `_forward` leaves for `_backward`: each position's inputs, and each layer's units."""
    lists, scratch = input_lists(model.scorer.first.rows, count, scratch)
    units, scratch = carve(scratch, (count, len(model.starts) - 1, model.widest), np.float32)
    return lists, units, scratch


@inline
def _add_rows(
    sums: Floats, lanes: int, rows: Floats, width: int, which: Indices, amounts: Floats
) -> None:
    """`sums` gets the rows that `which` lists, each times its amount. `lanes` is a constant."""
    for lane in range(0, width, lanes):
        total = load(sums, lane, lanes)
        for term in range(len(which)):
            total += amounts[term] * load(rows, which[term] * width + lane, lanes)
        store(sums, lane, total)


@kernel
def _forward(
    model: _TrainableNetwork,
    positions: Positions,
    outputs: FloatRows,
    sizes: Floats,
    scratch: Scratch,
) -> None:
    scorer, weights, widths = model.scorer, model.parameters, model.scorer.sizes
    lists, all_units, scratch = _notes(model, len(positions), scratch)
    live, scratch = carve(scratch, (model.widest,), np.int32)
    live_units, scratch = carve(scratch, (model.widest,), np.float32)
    list_inputs(scorer.first.rows, positions, lists, scratch)
    for index in range(len(positions)):
        inputs, amounts, units = lists[0][index], lists[1][index], all_units[index]
        for layer in range(len(units)):
            first, width, below = model.starts[layer], padded(widths[layer + 1]), widths[layer]
            sums, rows, count = units[layer], weights[first:], lists[2][index] - 1
            if layer:
                inputs, amounts = live, live_units
                count = list_live(units[layer - 1], (0,), below, scorer.activation, live)
                for place in range(count):
                    live_units[place] = units[layer - 1, np.uint32(live[place])]
            for lane in range(0, width, LANES):
                store(sums, lane, load(rows, below * width + lane, LANES))
            if width % WIDE:
                _add_rows(sums, LANES, rows, width, inputs[:count], amounts)
            else:
                _add_rows(sums, WIDE, rows, width, inputs[:count], amounts)
            for lane in range(0, width, LANES):
                store(sums, lane, activate(load(sums, lane, LANES), scorer.activation))
            # Padding units must stay at 0, or their weights would learn.
            units[layer, widths[layer + 1] : width] = 0
        first, width = model.starts[-1], padded(widths[-1])
        for output in range(scorer.n_outputs):
            bias = weights[first + scorer.n_outputs * width + output]
            outputs[index, output] = bias + _dot(weights, first + output * width, units[-1], width)


@kernel
def _backward(
    model: _TrainableNetwork,
    positions: Positions,
    slopes: FloatRows,
    gradient: Floats,
    scratch: Scratch,
) -> None:
    scorer, weights, widths = model.scorer, model.parameters, model.scorer.sizes
    lists, all_units, scratch = _notes(model, len(positions), scratch)
    errors, scratch = carve(scratch, all_units.shape[1:], np.float32)
    live, _ = carve(scratch, (model.widest,), np.int32)
    for index in range(len(positions)):
        inputs, amounts, units = lists[0][index], lists[1][index], all_units[index]
        first, width = model.starts[-1], padded(widths[-1])
        errors[:] = 0
        for output in range(scorer.n_outputs):
            slope = slopes[index, output]
            _add_scaled(errors[-1], 0, slope, weights[first + output * width :], width)
            _add_scaled(gradient, first + output * width, slope, units[-1], width)
            gradient[first + scorer.n_outputs * width + output] += slope * model.has_output_bias
        for layer in range(len(units) - 1, -1, -1):
            first, width, here = model.starts[layer], padded(widths[layer + 1]), errors[layer]
            for lane in range(0, width, LANES):
                steepness = derivative(load(units[layer], lane, LANES), scorer.activation)
                store(here, lane, load(here, lane, LANES) * steepness)
            for term in range(lists[2][index] if layer == 0 else 0):
                _add_scaled(gradient, inputs[term] * width, amounts[term], here, width)
            if layer:
                n_live = list_live(units[layer - 1], (0,), widths[layer], scorer.activation, live)
                for place in range(n_live):
                    unit = np.uint32(live[place])
                    row, below = first + unit * width, units[layer - 1, unit]
                    errors[layer - 1, unit] = _dot(weights, row, here, width)
                    _add_scaled(gradient, row, below, here, width)
                _add_scaled(gradient, first + widths[layer] * width, 1.0, here, width)


@kernel
def _publish(model: _TrainableNetwork, part: int, parts: int) -> None:
    load_table(model.scorer, part, parts)


def trainable_network(scorer: NetworkScorer, *, has_output_bias: bool) -> Trainable:
    starts, places, top = [0], [], scorer.sizes[-1]
    for inputs, units in itertools.pairwise(scorer.sizes):
        places.append(starts[-1] + np.arange(inputs + 1)[:, None] * padded(units) + range(units))
        starts.append(starts[-1] + (inputs + 1) * padded(units))
    outputs = np.arange(scorer.n_outputs)
    places.append(starts[-1] + np.arange(top)[:, None] + outputs * padded(top))
    if has_output_bias:
        places.append(starts[-1] + len(outputs) * padded(top) + outputs)
    parameters = aligned_zeros((len(scorer.layers) + len(scorer.output),), np.float32)
    layers, output = np.split(parameters, [len(scorer.layers)])
    return _TrainableNetwork(
        scorer=dataclasses.replace(scorer, layers=layers, output=output),
        parameters=parameters,
        places=np.concatenate([part.ravel() for part in places]),
        forward=_forward,
        backward=_backward,
        publish=_publish,
        starts=np.array(starts),
        widest=padded(scorer.sizes[1:].max()),
        has_output_bias=has_output_bias,
    )
