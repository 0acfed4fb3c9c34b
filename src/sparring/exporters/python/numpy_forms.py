"""Each kind of model in plain NumPy, for a player that is exported as a Python file.

The text of a function here is copied into that file, so it may use only `np` and its arguments:
`inputs` (positions, n_inputs), `cells` (positions, cells) and the arrays in `model`.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.models.architecture import Evaluator
from sparring.models.kinds.linear import Linear
from sparring.models.kinds.mlp import Network
from sparring.models.kinds.ntuple import NTuple
from sparring.models.kinds.rbf import Radial

NumpyForm = tuple[Callable[[Any, Any, Any], Any], dict[str, Any]]
"""The function, and the arrays that it needs besides the model's tensors."""


def linear_value(inputs: Any, cells: Any, model: Any) -> Any:
    """A weighted sum of the inputs."""
    return inputs @ model["weight"] + model.get("bias", 0)


def network_value(inputs: Any, cells: Any, model: Any) -> Any:
    """A fully connected network. The value is its first output, or the mean of its results."""
    units, activation = inputs, str(model["activation"])
    for layer in range(int(model["layers"])):
        sums = units @ model[f"hidden{layer}.weight"] + model[f"hidden{layer}.bias"]
        if activation == "relu":
            units = np.maximum(sums, 0)
        else:
            units = np.tanh(sums) if activation == "tanh" else 0.5 + 0.5 * np.tanh(0.5 * sums)
    outputs = (units @ model["output.weight"] + model.get("output.bias", 0)).reshape(len(units), -1)
    if not len(model["outcomes"]):
        return outputs[:, 0]
    odds = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return odds @ model["outcomes"] / odds.sum(axis=1)


def radial_value(inputs: Any, cells: Any, model: Any) -> Any:
    """A weighted sum of Gaussian bumps."""
    centres = model["centres"].astype(float)
    squares = (inputs**2).sum(axis=1)[:, None] - 2 * inputs @ centres.T + (centres**2).sum(axis=1)
    return np.exp(-model["gamma"] * squares) @ model["coefficients"] + model["bias"]


def tuple_value(inputs: Any, cells: Any, model: Any) -> Any:
    """A weight for each placement of each pattern, looked up by the cells there as digits."""
    indices = model["table_start"] + (cells[:, model["placed"]] * model["place_value"]).sum(axis=2)
    occupied = np.count_nonzero(cells[:, : model["board_cells"]], axis=1)
    phase = np.searchsorted(model["phases"], occupied, side="right") - 1
    return model["weight"][phase[:, None], indices].sum(axis=1, dtype=float)


@functools.singledispatch
def numpy_form(architecture: Evaluator) -> NumpyForm:
    raise InputError(f"a {architecture.kind} model cannot be written in NumPy")


@numpy_form.register
def _linear(architecture: Linear) -> NumpyForm:
    return linear_value, {}


@numpy_form.register
def _network(architecture: Network) -> NumpyForm:
    return network_value, {
        "activation": architecture.activation,
        "layers": len(architecture.hidden),
        "outcomes": np.array(architecture.outcomes, float),
    }


@numpy_form.register
def _radial(architecture: Radial) -> NumpyForm:
    return radial_value, {"gamma": architecture.gamma}


@numpy_form.register
def _tuples(architecture: NTuple) -> NumpyForm:
    starts = itertools.accumulate(architecture.table_sizes, initial=0)
    tables = zip(starts, architecture.placements, strict=False)
    placements = [(start, cells) for start, table in tables for cells in table]
    # A shorter placement is padded with cell 0, at a place value of 0.
    shape = len(placements), max(len(cells) for _, cells in placements)
    placed, place_value = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
    for row, (_, cells) in enumerate(placements):
        bases = [len(architecture.encoding.cells[cell].inputs) for cell in cells]
        placed[row, : len(cells)] = cells
        place_value[row, : len(cells)] = np.cumprod([1, *bases[:0:-1]])[::-1]
    return tuple_value, {
        "table_start": np.array([start for start, _ in placements]),
        "placed": placed,
        "place_value": place_value,
        "board_cells": architecture.board_cells,
        "phases": np.array(architecture.phases),
    }
