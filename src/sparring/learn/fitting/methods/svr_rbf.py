"""Support vector regression with a Gaussian kernel.

The exact solution takes time that grows with the square of the rows or faster, so it is offered on
a sample. Nyström's approximation keeps the loss and all the rows, and confines the function to the
span of the kernels at a few landmarks.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.kernel.types import FloatRows
from sparring.learn.fitting.examples import BATCH, Examples
from sparring.learn.fitting.job import MAX_EPOCHS, Fitted, Job, label_scale
from sparring.models.kinds.rbf import MAX_CENTRES, SOLVERS
from sparring.wording import counted

DEFAULTS: dict[str, Any] = {
    "solver": "nystroem",
    "sample": None,
    "gamma": None,
    "cost": 1.0,
    "tube": 0.1,
    "epochs": None,
}
EXACT_SAMPLE, LANDMARKS, MAX_LANDMARKS = 10_000, 1000, 5000
_RATE = 0.3
_LEAST_VARIANCE = 1e-6
"""A share of the greatest variance. Below it lies rounding, which whitening must not magnify."""


def prepare(job: Job) -> None:
    job.check_choice("solver", SOLVERS)
    job.check_positive("cost", "tube", "gamma")
    most = MAX_CENTRES if job.options["solver"] == "exact" else MAX_LANDMARKS
    job.check_counts(sample=most, epochs=MAX_EPOCHS)
    job.architecture("rbf", gamma=job.options["gamma"] or 1.0)


def _gamma(job: Job, inputs: FloatRows) -> float:
    """By default, one over the mean squared distance of an input from their centre."""
    spread = float(inputs.var(axis=0, dtype=np.float64).sum())
    return float(job.options["gamma"] or 1 / max(spread, 1e-3))


def _fitted(
    job: Job,
    gamma: float,
    tensors: dict[str, Any],
    predict: Callable[[FloatRows], Any],
    method: str,
    used: Examples,
) -> Fitted:
    centres, solver = len(tensors["centres"]), job.options["solver"]
    return Fitted(
        architecture=job.architecture("rbf", centres=centres, gamma=gamma, solver=solver),
        tensors=tensors,
        predict=lambda positions: predict(job.encoding.inputs(positions)),
        method=method,
        used=used,
    )


def _exact(job: Job, examples: Examples) -> Fitted:
    from sklearn.svm import SVR

    used = examples.sample(job.options["sample"] or EXACT_SAMPLE, job.generator("sample"))
    inputs, scale = job.inputs(used, job.generator("symmetry")), label_scale(used)
    estimator = SVR(C=job.options["cost"], epsilon=job.options["tube"], gamma=_gamma(job, inputs))
    job.progress(0, 1, f"solving for {counted(len(used), 'position')}")
    estimator.fit(inputs, used.labels / scale)
    supported = len(estimator.support_) > 0  # labels that all fit in the tube need no support
    tensors = {
        "centres": estimator.support_vectors_ if supported else inputs[:1],
        "coefficients": scale * estimator.dual_coef_.ravel() if supported else np.zeros(1),
        "bias": scale * estimator.intercept_,
    }
    method = f"exact radial support vector regression on a sample of {len(used):,}"
    return _fitted(
        job, estimator.gamma, tensors, lambda x: scale * estimator.predict(x), method, used
    )


def _nystroem(job: Job, examples: Examples) -> Fitted:
    from sklearn.linear_model import SGDRegressor
    from sklearn.metrics.pairwise import rbf_kernel

    generator = job.generator("sample")
    count, scale = job.options["sample"] or LANDMARKS, label_scale(examples)
    landmarks = np.unique(job.inputs(examples.sample(count, generator), generator), axis=0)
    probe = job.inputs(examples.sample(BATCH, generator), generator)
    gamma = _gamma(job, probe)
    # Descent is slow on the kernel values themselves, which are strongly correlated.
    bumps = rbf_kernel(probe, landmarks, gamma)
    mean = bumps.mean(axis=0)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(bumps, rowvar=False, bias=True)))
    variances = np.maximum(variances, _LEAST_VARIANCE * max(variances.max(), _LEAST_VARIANCE))
    whitening = (directions / np.sqrt(variances * len(landmarks))).astype(np.float32)

    def features(inputs: FloatRows) -> Any:
        return (rbf_kernel(inputs, landmarks, gamma) - mean) @ whitening

    estimator = SGDRegressor(
        loss="epsilon_insensitive",
        epsilon=job.options["tube"],
        penalty=None,
        learning_rate="constant",
        shuffle=False,
        random_state=0,
    )
    for done, inputs, labels in job.stream(examples, job.epochs(examples, rows=400_000, most=10)):
        estimator.set_params(eta0=_RATE * (1 - done) ** 2)
        estimator.partial_fit(features(inputs), labels / scale)
    coefficients = scale * whitening.astype(np.float64) @ estimator.coef_
    bias = scale * estimator.intercept_ - mean @ coefficients
    return _fitted(
        job,
        gamma,
        {"centres": landmarks, "coefficients": coefficients, "bias": bias},
        lambda inputs: scale * estimator.predict(features(inputs)),
        "radial support vector regression, Nyström approximation, "
        f"{counted(len(landmarks), 'landmark')}",
        examples,
    )


def fit(job: Job, examples: Examples) -> Fitted:
    return (_exact if job.options["solver"] == "exact" else _nystroem)(job, examples)
