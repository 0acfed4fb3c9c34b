"""Support vector regression without a kernel, by LIBLINEAR."""

import threading
import warnings
from typing import Any

from sparring.learn.fitting.examples import Examples
from sparring.learn.fitting.job import Fitted, Job, label_scale, linear_fit
from sparring.wording import counted

DEFAULTS: dict[str, Any] = {"cost": 0.003, "tube": 0.1, "sample": 500_000}
MAX_SAMPLE = 5_000_000
_MAX_PASSES = 200
_ONE_AT_A_TIME = threading.Lock()  # LIBLINEAR has one random generator for the whole process


def prepare(job: Job) -> None:
    job.check_positive("cost", "tube")
    job.check_counts(sample=MAX_SAMPLE)


def fit(job: Job, examples: Examples) -> Fitted:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVR

    # LIBLINEAR holds every row in memory, at 16 bytes an input.
    used = examples.sample(job.options["sample"], job.generator("sample"))
    estimator = LinearSVR(
        C=job.options["cost"],
        epsilon=job.options["tube"],
        tol=1e-3,
        max_iter=_MAX_PASSES,
        random_state=job.random_state(),
    )
    scale = label_scale(used)
    job.progress(0, 1, f"solving for {counted(len(used), 'position')}")
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(job.inputs(used, job.generator("symmetry")), used.labels / scale)
    method = "linear support vector regression"
    method += f" on a sample of {len(used):,}" * (len(used) < len(examples))
    method += f", stopped after {_MAX_PASSES} passes" * int(estimator.n_iter_ >= _MAX_PASSES)
    weight, bias = scale * estimator.coef_, scale * estimator.intercept_
    return linear_fit(job, weight, bias, lambda x: scale * estimator.predict(x), method, used)
