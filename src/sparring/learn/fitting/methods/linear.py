"""Linear regression: the exact least-squares solution, or gradient descent as Alanjawi has it."""

from typing import Any

import numpy as np

from sparring.learn.fitting.examples import Examples
from sparring.learn.fitting.job import MAX_EPOCHS, Fitted, Job, linear_fit
from sparring.wording import counted

DEFAULTS: dict[str, Any] = {"solver": "exact", "epochs": None}
_RATE = 0.05
"""The first learning rate, as a share of the step that would remove one example's whole error."""


def prepare(job: Job) -> None:
    job.check_choice("solver", ("exact", "gradient"))
    job.check_counts(epochs=MAX_EPOCHS)


def _exact(job: Job, examples: Examples) -> Fitted:
    # The normal equations are summed a batch at a time, so memory does not grow with the records.
    size = job.encoding.n_inputs + 1
    moments = np.zeros((size + 1, size + 1))
    for _, inputs, labels in job.stream(examples, job.epochs(examples, 1, 1)):
        rows = np.column_stack([inputs, np.ones(len(labels)), labels])
        moments += rows.T @ rows
    solution = np.linalg.lstsq(moments[:size, :size], moments[:size, size], rcond=1e-10)[0]
    weight, bias = solution[:-1], solution[-1]
    method = "least squares, solved exactly"
    return linear_fit(job, weight, bias, lambda x: x @ weight + bias, method, examples)


def _gradient(job: Job, examples: Examples) -> Fitted:
    """The delta rule, with the sign that the paper's equation 4 should have."""
    from sklearn.linear_model import SGDRegressor

    estimator = SGDRegressor(penalty=None, learning_rate="constant", shuffle=False, random_state=0)
    epochs = job.epochs(examples, rows=900_000, most=50)
    for done, inputs, labels in job.stream(examples, epochs):
        length = float(np.square(inputs).sum(axis=1).mean()) + 1
        estimator.set_params(eta0=_RATE * (1 - done) ** 2 / length).partial_fit(inputs, labels)
    method = f"least squares by stochastic gradient descent, {counted(epochs, 'epoch')}"
    weight, bias = estimator.coef_, estimator.intercept_
    return linear_fit(job, weight, bias, estimator.predict, method, examples)


def fit(job: Job, examples: Examples) -> Fitted:
    return (_exact if job.options["solver"] == "exact" else _gradient)(job, examples)
