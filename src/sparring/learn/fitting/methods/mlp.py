"""A fully connected network, trained by Adam on squared error."""

import warnings
from typing import Any

from sparring.kernel.types import FloatRows, Floats
from sparring.learn.fitting.examples import Examples
from sparring.learn.fitting.job import MAX_EPOCHS, Fitted, Job, label_scale
from sparring.models.architecture import Architecture
from sparring.wording import counted

DEFAULTS: dict[str, Any] = {"hidden": (50,), "activation": "tanh", "epochs": None}
_RATE = 0.003
_BATCH_SIZES = (256, 512, 1024, 4096)
"""One size for each quarter of the training. Growing batches cut noise, as a falling rate would."""


def _architecture(job: Job) -> Architecture:
    hidden, activation = job.options["hidden"], job.options["activation"]
    return job.architecture("mlp", hidden=hidden, activation=activation, output_bias=True)


def prepare(job: Job) -> None:
    job.check_counts(epochs=MAX_EPOCHS)
    _architecture(job)


def _learn(estimator: Any, inputs: FloatRows, labels: Floats) -> None:
    """`partial_fit`, which by itself would turn Ctrl-C into a warning and carry on."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Training interrupted")
        try:
            estimator.partial_fit(inputs, labels)
        except UserWarning as warning:
            raise (warning.__context__ or warning) from None


def fit(job: Job, examples: Examples) -> Fitted:
    from sklearn.neural_network import MLPRegressor

    estimator = MLPRegressor(
        hidden_layer_sizes=job.options["hidden"],
        activation=job.options["activation"],
        learning_rate_init=_RATE,
        shuffle=False,
        random_state=job.random_state(),
    )
    scale, epochs = label_scale(examples), job.epochs(examples, rows=3_600_000, most=20)
    for done, inputs, labels in job.stream(examples, epochs):
        size = min(len(labels), _BATCH_SIZES[int(done * len(_BATCH_SIZES))])
        _learn(estimator.set_params(batch_size=size), inputs, labels / scale)
    *hidden, (weight, bias) = zip(estimator.coefs_, estimator.intercepts_, strict=True)
    tensors = {"output.weight": scale * weight.ravel(), "output.bias": scale * bias}
    for layer, (weight, bias) in enumerate(hidden):
        tensors |= {f"hidden{layer}.weight": weight, f"hidden{layer}.bias": bias}
    units = "-".join(map(str, job.options["hidden"]))
    layers = f"{units} {job.options['activation']} units"
    return Fitted(
        architecture=_architecture(job),
        tensors=tensors,
        predict=lambda positions: scale * estimator.predict(job.encoding.inputs(positions)),
        method=f"{layers} trained by Adam, {counted(epochs, 'epoch')}",
        used=examples,
    )
