"""A weighted sum of the inputs."""

from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.models.architecture import Evaluator
from sparring.models.cell_rows import (
    ADDED,
    POSITION,
    REMOVED,
    CellRows,
    cell_rows,
    change_capacity,
    list_changes,
)
from sparring.models.scorer import Scorer


class LinearScorer(Scorer):
    rows: CellRows
    n_inputs: int
    table: Doubles
    """In double precision, so that the order of the changes does not break an exact tie."""
    origin: Doubles
    """One number: the value when every cell is 0."""


@kernel
def _load(scorer: LinearScorer, weights: Floats) -> None:
    rows, table = scorer.rows, scorer.table
    table[:] = 0
    for term in range(len(rows.terms)):
        table[rows.terms[term, 0]] += np.float64(rows.amounts[term]) * weights[rows.terms[term, 1]]
    scorer.origin[0] = weights[scorer.n_inputs] if len(weights) > scorer.n_inputs else 0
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

    def new_scorer(self) -> LinearScorer:
        rows = cell_rows(self.encoding)
        return LinearScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=_score,
            load=_load,
            rows=rows,
            n_inputs=self.encoding.n_inputs,
            table=np.zeros(rows.n_rows),
            origin=np.zeros(1),
        )


ARCHITECTURE = Linear
