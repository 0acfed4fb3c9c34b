"""What a fitting method is given, and what it hands back."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.errors import check_count, check_positive, unknown_name
from sparring.games.encoding import Encoding
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import FloatRows, Floats, Positions
from sparring.learn.fitting.examples import Examples
from sparring.models.architecture import Architecture, evaluator_class, make_architecture
from sparring.progress import Progress

MAX_EPOCHS = 10_000
_MAX_SETTING = 1e6
_STEPS = 1000


@dataclass(frozen=True, eq=False)
class Fitted:
    architecture: Architecture
    tensors: Mapping[str, NDArray[Any]]
    """The weights, for labels in points."""
    predict: Callable[[Positions], NDArray[Any]]
    """The fitted estimator's own output in points, which the compiled model must match."""
    method: str
    """How it was fitted, in words."""
    used: Examples
    """Those of the examples that it learnt from."""


@dataclass(frozen=True, eq=False)
class Job:
    game: Game
    encoding: Encoding
    symmetry: bool
    """Whether to show each position under a random symmetry."""
    options: Mapping[str, Any]
    """The method's `DEFAULTS`, with the user's changes."""
    seed: int
    progress: Progress

    def generator(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(stream_key(self.seed, f"fit/{purpose}"))

    def random_state(self) -> np.random.RandomState:
        """For scikit-learn."""
        return np.random.RandomState(stream_key(self.seed, "fit/estimator") % 2**32)

    def architecture(self, kind: str, **options: Any) -> Architecture:
        return make_architecture(kind, self.game, {"encoding": self.encoding.name, **options})

    def usual_architecture(self, kind: str) -> Architecture:
        """An architecture with the `fitting_options` of `kind`, overridden by the user's."""
        cls = evaluator_class(kind)
        given = {f.name: self.options.get(f.name) for f in fields(cls)}
        given = {name: value for name, value in given.items() if value is not None}
        return self.architecture(kind, **cls.fitting_options(self.game) | given)

    def inputs(self, examples: Examples, generator: np.random.Generator) -> FloatRows:
        shown = examples.turned(generator) if self.symmetry else examples
        return self.encoding.inputs(shown.positions)

    def epochs(self, examples: Examples, rows: int, most: int) -> int:
        """As asked, or else enough to see about `rows` examples, but not over `most`."""
        return int(self.options["epochs"] or min(most, math.ceil(rows / len(examples))))

    def batches(self, examples: Examples, epochs: int) -> Iterator[tuple[float, Examples]]:
        """`Examples.batches`, with progress."""
        for done, batch in examples.batches(epochs, self.generator("order")):
            self.progress(int(done * _STEPS), _STEPS, f"epoch {int(done * epochs) + 1} of {epochs}")
            yield done, batch

    def stream(self, examples: Examples, epochs: int) -> Iterator[tuple[float, FloatRows, Floats]]:
        """`batches` as inputs and labels, so that the inputs are never all in memory."""
        generator = self.generator("symmetry")
        for done, batch in self.batches(examples, epochs):
            yield done, self.inputs(batch, generator), batch.labels

    def check_choice(self, name: str, valid: tuple[str, ...]) -> None:
        if self.options[name] not in valid:
            raise unknown_name(name, str(self.options[name]), valid)

    def check_counts(self, **limits: int) -> None:
        """Each of these options must be unset, or a whole number up to its limit."""
        for name, most in limits.items():
            if self.options[name] is not None:
                check_count(name, self.options[name], most=most)

    def check_positive(self, *names: str) -> None:
        for name in names:
            if self.options[name] is not None:
                check_positive(name, self.options[name], _MAX_SETTING, f"{_MAX_SETTING:g}")


def label_scale(examples: Examples) -> float:
    """The size of a typical label. Dividing by it lets one set of settings serve every game."""
    return float(np.sqrt(np.mean(np.square(examples.labels), dtype=np.float64))) or 1.0


def linear_fit(
    job: Job, weight: Any, bias: Any, predict: Any, method: str, used: Examples
) -> Fitted:
    """The `Fitted` of a linear estimator, whose `predict` takes inputs."""
    return Fitted(
        architecture=job.architecture("linear", bias=True),
        tensors={"weight": np.ravel(weight), "bias": np.ravel(bias)},
        predict=lambda positions: predict(job.encoding.inputs(positions)),
        method=method,
        used=used,
    )
