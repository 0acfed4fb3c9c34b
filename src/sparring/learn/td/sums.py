"""Students of the models that are a sum of weights: linear and n-tuple.

A step is divided by the squared length of the inputs, so that the rate is the share of an error
that it removes, whatever the model's size.
"""

import numpy as np

from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Floats, Ints, Positions, Scratch
from sparring.learn.td.student import Student, Trainee, first_terms, list_inputs, single_estimate
from sparring.models.kinds.linear import Linear, LinearScorer
from sparring.models.kinds.ntuple import NTuple
from sparring.models.tuple_indices import TupleIndexer, index_positions, phase_offset


class _LinearStudent(Student):
    scorer: LinearScorer
    first_term: Ints


class _TupleStudent(Student):
    indexer: TupleIndexer


@kernel
def _study_linear(
    student: _LinearStudent,
    position: Positions,
    target: Floats,
    rate: float,
    estimate: Floats,
    scratch: Scratch,
) -> None:
    scorer, weights = student.scorer, student.parameters
    inputs, amounts, _ = list_inputs(
        scorer.rows, student.first_term, scorer.n_inputs, position, scratch
    )
    count = len(inputs) - (len(weights) == scorer.n_inputs)  # the bias is optional
    output, length = 0.0, 0.0
    for term in range(count):
        output += amounts[term] * weights[inputs[term]]
        length += amounts[term] * amounts[term]
    estimate[0] = single_estimate(student, output)
    step = rate * (target[0] - estimate[0]) / max(length, 1.0)
    for term in range(count):
        student.changes[inputs[term]] += step * amounts[term]


@kernel
def _publish_linear(student: _LinearStudent) -> None:
    student.scorer.load(student.scorer, student.parameters)


@kernel
def _study_tuples(
    student: _TupleStudent,
    position: Positions,
    target: Floats,
    rate: float,
    estimate: Floats,
    scratch: Scratch,
) -> None:
    indexer = student.indexer
    indices, scratch = carve(scratch, (1, len(indexer.origin)), np.int32)
    index_positions(indexer, position, indices, scratch)
    first = phase_offset(indexer, indices[0])
    weights, changes, output = student.parameters[first:], student.changes[first:], 0.0
    for unit in range(indexer.placements):
        output += weights[np.uint32(indices[0, unit])]
    estimate[0] = single_estimate(student, output)
    step = np.float32(rate * (target[0] - estimate[0]) / indexer.placements)
    for unit in range(indexer.placements):
        changes[np.uint32(indices[0, unit])] += step


@kernel
def _already_shared(student: _TupleStudent) -> None:
    """The scorer reads the student's own array."""


def linear_trainee(architecture: Linear, *, is_squashed: bool, gathers: bool) -> Trainee:
    scorer, weights = architecture.new_scorer(), np.zeros(architecture.n_weights, np.float32)
    student = _LinearStudent(
        parameters=weights,
        changes=np.zeros_like(weights) if gathers else weights,
        is_squashed=is_squashed,
        study=_study_linear,
        publish=_publish_linear,
        scorer=scorer,
        first_term=first_terms(scorer.rows),
    )
    return Trainee(student, scorer, slice(None))


def tuple_trainee(architecture: NTuple, *, is_squashed: bool, gathers: bool) -> Trainee:
    scorer = architecture.new_scorer()
    student = _TupleStudent(
        parameters=scorer.weights,
        changes=np.zeros_like(scorer.weights) if gathers else scorer.weights,
        is_squashed=is_squashed,
        study=_study_tuples,
        publish=_already_shared,
        indexer=scorer.indexer,
    )
    return Trainee(student, scorer, slice(None))
