"""A weighted sum of the inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Doubles, FloatRows, Floats, Position, Positions, Scratch
from sparring.models.architecture import Evaluator
from sparring.models.cell_rows import (
    ADDED,
    POSITION,
    REMOVED,
    CellRows,
    cell_rows,
    change_capacity,
    input_lists,
    list_changes,
    list_inputs,
)
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable


class LinearScorer(Scorer):
    rows: CellRows
    table: Doubles
    """In double precision, so that the order of the changes does not break an exact tie."""
    origin: Doubles
    """One number: the value when every cell is 0."""


@kernel
def _load(scorer: LinearScorer, weights: Floats) -> None:
    rows, table = scorer.rows, scorer.table
    table[:] = 0
    for row in range(rows.n_rows):
        for term in range(rows.first_term[row], rows.first_term[row + 1]):
            table[row] += np.float64(rows.amounts[term]) * weights[rows.inputs[term]]
    scorer.origin[0] = weights[rows.n_inputs] if len(weights) > rows.n_inputs else 0
    for row in rows.first_row:
        scorer.origin[0] += table[row]


@kernel
def _score(
    scorer: LinearScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    changes, scratch = carve(scratch, (change_capacity(scorer.rows, len(children)), 3), np.uint32)
    total, table = scorer.origin[0], scorer.table
    for change in range(list_changes(scorer.rows, children, changes, scratch)):
        total += table[changes[change, ADDED]] - table[changes[change, REMOVED]]
        values[changes[change, POSITION]] = total


class _TrainableLinear(Trainable):
    rows: CellRows
    lacks_bias: bool


@kernel
def _forward(
    model: _TrainableLinear,
    positions: Positions,
    outputs: FloatRows,
    sizes: Floats,
    scratch: Scratch,
) -> None:
    (inputs, amounts, lengths), scratch = input_lists(model.rows, len(positions), scratch)
    list_inputs(model.rows, positions, (inputs, amounts, lengths), scratch)
    for index in range(len(positions)):
        output, size = 0.0, 0.0
        for term in range(lengths[index] - model.lacks_bias):
            output += amounts[index, term] * model.parameters[inputs[index, term]]
            size += amounts[index, term] ** 2
        outputs[index, 0], sizes[index] = output, max(size, 1.0)


@kernel
def _backward(
    model: _TrainableLinear,
    positions: Positions,
    slopes: FloatRows,
    gradient: Floats,
    scratch: Scratch,
) -> None:
    (inputs, amounts, lengths), _ = input_lists(model.rows, len(positions), scratch)
    for index in range(len(positions)):
        for term in range(lengths[index] - model.lacks_bias):
            gradient[inputs[index, term]] += slopes[index, 0] * amounts[index, term]


@dataclass(frozen=True, eq=False)
class Linear(Evaluator):
    """value = inputs · weight + bias. The bias is off by default, as it changes no choice."""

    kind = "linear"
    bias: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.bias, bool):
            raise InputError(f"bias must be true or false, not {self.bias!r}")

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"weight": (self.encoding.n_inputs,), **({"bias": (1,)} if self.bias else {})}

    @classmethod
    def self_play_options(cls, game: Game, outcomes: tuple[float, ...]) -> dict[str, Any]:
        return {"bias": True}

    def new_trainable(self, *, few_examples: bool = False) -> Trainable:
        scorer = self.new_scorer()
        return _TrainableLinear(
            scorer=scorer,
            parameters=np.zeros(self.n_weights, np.float32),
            forward=_forward,
            backward=_backward,
            rows=scorer.rows,
            lacks_bias=not self.bias,
        )

    def new_scorer(self) -> LinearScorer:
        rows = cell_rows(self.encoding)
        return LinearScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=_score,
            load=_load,
            rows=rows,
            table=np.zeros(rows.n_rows),
            origin=np.zeros(1),
        )
