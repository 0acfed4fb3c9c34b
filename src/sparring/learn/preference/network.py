"""Preference training for linear models and networks, by Adam.

The first layer is most of the work. As in play, a move's sums start from its sibling's and swap the
rows of the cells that differ; the gradient runs back along the same list of changes.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.kernel.compile import kernel
from sparring.kernel.memory import aligned_zeros, carve, with_scratch
from sparring.kernel.types import FloatRows, Floats, IntRows, Positions, Scratch
from sparring.kernel.vectors import load, store
from sparring.learn.preference.choices import CHOSEN, END, FIRST, Choices, likelihood_slopes
from sparring.models.cell_rows import (
    ADDED,
    POSITION,
    REMOVED,
    CellRows,
    cell_rows,
    change_capacity,
    list_changes,
)
from sparring.models.first_layer import (
    LANES,
    FirstLayer,
    empty_first_layer,
    first_sums,
    load_first_layer,
    padded,
)
from sparring.models.kinds.linear import Linear
from sparring.models.kinds.mlp import Network
from sparring.models.scorer import MAX_BATCH

_RATE = 0.02
_DECAY = 3.0
"""The precision of a Gaussian prior on each weight, which matters only when turns are few."""
_MOMENTUM, _SMOOTHING = 0.9, 0.99
_Array = NDArray[np.float32]


@kernel
def _forward(
    layer: FirstLayer, weights: Floats, positions: Positions, sums: FloatRows, scratch: Scratch
) -> None:
    """`weights` has a padded row for each input, and then one for the biases."""
    load_first_layer(layer, weights, weights[len(weights) - len(layer.origin) :])
    for first in range(0, len(positions), MAX_BATCH):
        first_sums(layer, positions[first : first + MAX_BATCH], sums[first:], scratch)


@kernel
def _backward(
    rows: CellRows, positions: Positions, slopes: FloatRows, gradient: Floats, scratch: Scratch
) -> None:
    """Add to `gradient`, which is laid out as the weights are, what the sums' `slopes` give."""
    width = slopes.shape[1]
    changes, scratch = carve(scratch, (change_capacity(rows, MAX_BATCH), 3), np.uint32)
    by_row, scratch = carve(scratch, (rows.n_rows + 1, width), np.float32)
    by_row[:] = 0
    origin = rows.n_rows * width
    for first in range(0, len(positions), MAX_BATCH):
        count = list_changes(rows, positions[first : first + MAX_BATCH], changes, scratch)
        for lane in range(0, width, LANES):
            # A change stays in the sums of every later position of the batch.
            later, reached = load(by_row, lane, LANES) * 0.0, MAX_BATCH
            for change in range(count - 1, -1, -1):
                position = int(np.int64(changes[change, POSITION]))
                is_new = np.float32(position != reached)
                later += is_new * load(slopes, (first + position) * width + lane, LANES)
                reached = position
                added = changes[change, ADDED] * width + lane
                store(by_row, added, load(by_row, added, LANES) + later)
                removed = changes[change, REMOVED] * width + lane
                store(by_row, removed, load(by_row, removed, LANES) - later)
            store(by_row, origin + lane, load(by_row, origin + lane, LANES) + later)
    for lane in range(0, width, LANES):
        total, bias = load(by_row, origin + lane, LANES), len(gradient) - width + lane
        store(gradient, bias, load(gradient, bias, LANES) + total)
        for row in rows.first_row:
            store(by_row, row * width + lane, load(by_row, row * width + lane, LANES) + total)
        for term in range(len(rows.terms)):
            slope = rows.amounts[term] * load(by_row, rows.terms[term, 0] * width + lane, LANES)
            target = rows.terms[term, 1] * width + lane
            store(gradient, target, load(gradient, target, LANES) + slope)


@kernel
def _output_slopes(values: Floats, signs: Floats, spans: IntRows) -> None:
    for turn in range(len(spans)):
        first, end = spans[turn, FIRST], spans[turn, END]
        likelihood_slopes(values[first:end], signs[first:end], spans[turn, CHOSEN] - first)


def _activate(sums: _Array, activation: str) -> Any:
    if activation == "relu":
        return np.maximum(sums, 0)
    return np.tanh(sums) if activation == "tanh" else 0.5 * np.tanh(0.5 * sums) + 0.5


def _steepness(units: _Array, activation: str) -> Any:
    if activation == "relu":
        return units > 0
    return 1 - units * units if activation == "tanh" else units * (1 - units)


class NetworkStudent:
    """A linear model is the network with no hidden layer.

    Each layer is a matrix with its biases as the last row. The output's bias changes no choice, so
    the model gets none of it.
    """

    batch_size = 128

    def __init__(self, architecture: Linear | Network, generator: np.random.Generator) -> None:
        self._architecture, self._steps = architecture, 0
        self._activation = getattr(architecture, "activation", "")
        sizes = [architecture.encoding.n_inputs, *getattr(architecture, "hidden", ()), 1]
        self._units = sizes[1]
        self._first = empty_first_layer(cell_rows(architecture.encoding), self._units)
        shapes = [(inputs + 1, units) for inputs, units in itertools.pairwise(sizes)]
        shapes[0] = (sizes[0] + 1, padded(self._units))
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        state = aligned_zeros((4, padded(int(ends[-1]))), np.float32)
        self._weights, self._gradient, self._mean, self._square = state
        self._layers, self._slopes = (
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends), shapes, strict=False)]
            for flat in state[:2]
        )
        if len(sizes) > 2:
            for layer, (inputs, units) in zip(self._layers, itertools.pairwise(sizes), strict=True):
                layer[:-1, :units] = generator.normal(0, inputs**-0.5, (inputs, units))

    def gradient(self, choices: Choices) -> Floats:
        """Of the log-likelihood of `choices`, in this student's own layout."""
        children = choices.children
        wide = np.empty((len(children), padded(self._units)), np.float32)
        with_scratch(_forward, self._first, self._layers[0].ravel(), children, wide)
        sums, hidden = np.ascontiguousarray(wide[:, : self._units]), []
        for layer in self._layers[1:]:
            hidden.append(_activate(sums, self._activation))
            sums = hidden[-1] @ layer[:-1] + layer[-1]
        _output_slopes(sums.ravel(), choices.signs, choices.spans)
        slopes = sums
        for layer, own, units in zip(
            self._layers[:0:-1], self._slopes[:0:-1], hidden[::-1], strict=True
        ):
            own[:-1], own[-1] = units.T @ slopes, np.ones(len(slopes), np.float32) @ slopes
            slopes = np.dot(slopes, layer[:-1].T) * _steepness(units, self._activation)
        wide[:, : self._units] = slopes  # the idle units' sums are 0, and so are their slopes
        self._slopes[0][:] = 0
        with_scratch(_backward, self._first.rows, children, wide, self._slopes[0].ravel())
        self._slopes[-1][-1] = 0
        return np.asarray(self._gradient)

    def learn(self, choices: Choices, done: float, turns: int) -> None:
        gradient = self.gradient(choices) / self.batch_size - _DECAY / turns * self._weights
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _SMOOTHING) * (gradient * gradient + 1e-16 - self._square)
        unbiased = (1 - _SMOOTHING**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._weights += _RATE * (1 - done) * unbiased * self._mean / np.sqrt(self._square)

    def weights(self, gradient: bool = False) -> Floats:
        """In the architecture's layout. `gradient` gives the latest gradient in their place."""
        first, *later = self._slopes if gradient else self._layers
        parts = [first[:, : self._units], *later]
        return np.concatenate([part.ravel() for part in parts])[: self._architecture.n_weights]
