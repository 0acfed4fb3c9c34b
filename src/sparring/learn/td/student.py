"""What TD learning asks of a model: an estimate for one position, and a step towards a target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Floats, Ints, Positions, Scratch
from sparring.models.cell_rows import CellRows
from sparring.models.scorer import Scorer

_FAST_DECAY, _SLOW_DECAY, _FLOOR, _NEGLIGIBLE = 0.9, 0.999, 1e-4, 1e-20


class Student(Struct):
    """A model's weights, laid out as its scorer reads them.

    A step descends the cross-entropy of a softmax or of a tanh, or half the squared error of a
    plain output. In each case the gradient at the outputs is the target less the estimate.
    """

    parameters: Floats
    changes: Floats
    """Where steps are added: `parameters` itself, or an array that gathers them for Adam."""
    is_squashed: bool
    """Whether the estimate is the tanh of the model's one output."""
    study: Callable[[Holder, Positions, Floats, float, Floats, Scratch], None]
    """`(student, position, target, rate, estimate, scratch)`: writes `estimate`, then steps.

    `position` has one row. Both vectors are seen from the encoding's viewpoint.
    """
    publish: Callable[[Holder], None]
    """Brings the scorer up to date. No game may be played between a step and this."""


@dataclass(frozen=True, eq=False)
class Trainee:
    """A student, and the scorer that plays by its parameters."""

    student: Student
    scorer: Scorer
    places: NDArray[np.int64] | slice
    """Where each of the model's weights lies among the parameters."""


def first_terms(rows: CellRows) -> Ints:
    """Where each row's terms begin, and then where the last one's end."""
    return np.searchsorted(rows.terms[:, 0], np.arange(rows.n_rows + 1)).astype(np.int64)


@inline
def list_inputs(
    rows: CellRows, first_term: Ints, n_inputs: int, position: Positions, scratch: Scratch
) -> tuple[Ints, Floats, Scratch]:
    """The inputs that are not 0 and their values, and last the bias as input `n_inputs`."""
    cells, scratch = carve(scratch, (1, len(rows.first_row)), np.uint8)
    inputs, scratch = carve(scratch, (n_inputs + 1,), np.int64)
    amounts, scratch = carve(scratch, (n_inputs + 1,), np.float32)
    rows.encode(position, cells)
    count = 0
    for byte in range(len(rows.first_row)):
        row = rows.first_row[byte] + cells[0, byte]
        for term in range(first_term[row], first_term[row + 1]):
            inputs[count], amounts[count] = rows.terms[term, 1], rows.amounts[term]
            count += 1
    inputs[count], amounts[count] = n_inputs, 1
    return inputs[: count + 1], amounts[: count + 1], scratch


@inline
def single_estimate(student: Any, output: float) -> float:
    return float(np.tanh(output)) if student.is_squashed else output


@kernel
def adam_step(student: Student, mean: Floats, square: Floats, rate: float, step: int) -> None:
    """Apply and clear the gathered changes (Kingma & Ba 2015). `step` counts from 1."""
    size = np.float32(rate * np.sqrt(1 - _SLOW_DECAY**step) / (1 - _FAST_DECAY**step))
    parameters, changes, zero = student.parameters, student.changes, np.float32(0)
    for index in range(len(parameters)):
        change = changes[index]
        first = mean[index] + np.float32(1 - _FAST_DECAY) * (change - mean[index])
        second = square[index] + np.float32(1 - _SLOW_DECAY) * (change * change - square[index])
        parameters[index] += size * first / (np.sqrt(second) + np.float32(_FLOOR))
        # An idle input's averages would decay into subnormal numbers, which are slow.
        mean[index] = first if abs(first) > np.float32(_NEGLIGIBLE) else zero
        square[index] = second if second > np.float32(_NEGLIGIBLE) else zero
        changes[index] = zero
