"""An n-tuple model, by stochastic gradient descent on squared error.

Each weight is learnt as a part that all phases share plus a part of its own phase, so a pattern
that is rare in one phase still has the value that the others taught it.
"""

from typing import Any

import numpy as np

from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Positions
from sparring.learn.fitting.examples import Examples
from sparring.learn.fitting.job import MAX_EPOCHS, Fitted, Job
from sparring.models.kinds.ntuple import NTuple
from sparring.models.tuple_indices import select_weights
from sparring.wording import counted

DEFAULTS: dict[str, Any] = {"patterns": None, "phases": None, "epochs": None}
_RATE = 0.1
"""The first learning rate, as a share of the step that would remove one example's whole error."""
_OWN_PART = 0.5
"""The input of a weight's own part, where that of the shared part is 1."""


def tuple_architecture(job: Job) -> NTuple:
    architecture = job.usual_architecture("ntuple")
    assert isinstance(architecture, NTuple)
    return architecture


def prepare(job: Job) -> None:
    job.check_counts(epochs=MAX_EPOCHS)
    tuple_architecture(job)


def _design(architecture: NTuple, positions: Positions) -> Any:
    """A sparse row a position. The columns are the model's weights, then the shared parts."""
    from scipy.sparse import csr_matrix

    count, placements = len(positions), architecture.indexer.placements
    own, shared = architecture.n_weights, sum(architecture.table_sizes)
    selected = np.empty((count, placements), np.int32)
    with_scratch(select_weights, architecture.indexer, positions, selected)
    phase_starts = selected[:, :1] // shared * shared
    columns = np.hstack([selected, selected + (own - phase_starts)]).ravel()
    inputs = np.tile(np.repeat(np.array([_OWN_PART, 1], np.float32), placements), count)
    row_starts = 2 * placements * np.arange(count + 1, dtype=np.int32)
    return csr_matrix((inputs, columns, row_starts), shape=(count, own + shared))


def fit(job: Job, examples: Examples) -> Fitted:
    from sklearn.linear_model import SGDRegressor

    architecture, generator = tuple_architecture(job), job.generator("symmetry")
    estimator = SGDRegressor(
        penalty=None, fit_intercept=False, learning_rate="constant", shuffle=False, random_state=0
    )
    rate = _RATE / (architecture.indexer.placements * (1 + _OWN_PART**2))
    epochs = job.epochs(examples, rows=6_000_000, most=4)
    # A model with symmetries already gives a position and its images the same value.
    turn = job.symmetry and not architecture.symmetries
    for done, batch in job.batches(examples, epochs):
        design = _design(architecture, (batch.turned(generator) if turn else batch).positions)
        estimator.set_params(eta0=rate * (1 - done)).partial_fit(design, batch.labels)
    parts = estimator.coef_.reshape(len(architecture.phases) + 1, -1)
    phases = counted(len(architecture.phases), "phase")
    return Fitted(
        architecture=architecture,
        tensors={"weight": _OWN_PART * parts[:-1] + parts[-1]},
        predict=lambda positions: estimator.predict(_design(architecture, positions)),
        method=(
            f"{counted(len(architecture.patterns), 'pattern')} in {phases}, "
            f"by stochastic gradient descent, {counted(epochs, 'epoch')}"
        ),
        used=examples,
    )
