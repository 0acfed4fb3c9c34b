"""The shape of a model, apart from its weights."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from sparring import plugins
from sparring.copying import Recompiling
from sparring.errors import InputError, unknown_name
from sparring.games.domain import Domain
from sparring.games.encoding import Encoding
from sparring.games.game import Game
from sparring.kernel.types import Floats, Positions
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable

MAX_WEIGHTS = 50_000_000
_KINDS: dict[str, type["Architecture"]] = {}


@dataclass(frozen=True, eq=False)
class Architecture(Recompiling, ABC):
    """Lays named tensors end to end in one weight vector, which is all that evolution sees."""

    kind: ClassVar[str]
    """Defining a subclass registers its kind. The module of that name in `kinds` loads on use."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = cls

    @classmethod
    @abstractmethod
    def for_domain(cls, domain: Domain, options: Mapping[str, Any]) -> Self:
        """The reverse of `options`. They may come from a file, so each must be checked."""

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """The JSON values that a model file stores."""

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Each tensor's shape, in their order within the weight vector."""

    @property
    def n_weights(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes().values())

    def tensors(self, weights: Floats) -> dict[str, NDArray[np.float32]]:
        """Views of `weights`, by name."""
        shapes = self.shapes()
        parts = np.split(weights, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
        return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}

    def weights(self, tensors: Mapping[str, NDArray[Any]]) -> Floats:
        """The reverse of `tensors`."""
        shapes = {name: tensor.shape for name, tensor in tensors.items()}
        if shapes != self.shapes():
            raise InputError(f"this {self.kind} needs the tensors {self.shapes()}, not {shapes}")
        return np.concatenate([tensors[name].ravel() for name in self.shapes()], dtype=np.float32)

    def in_words(self) -> str:
        return f"a {self.kind} model"

    def grow(self, weights: Floats, larger: Self, generator: np.random.Generator) -> Floats | None:
        """Weights for `larger` that give the same values, if there are any."""
        return None


@dataclass(frozen=True, eq=False)
class Evaluator(Architecture):
    """An architecture that scores the positions of a board game. Further fields are its options."""

    encoding: Encoding
    optimizer: ClassVar[str] = "adam"
    """The optimiser that suits this kind of model: "adam" or "sgd"."""
    sgd_rate: ClassVar[float] = 0.05
    most_epochs: ClassVar[int] = 100
    """The most passes over the records in fitting. More would only overfit."""

    @abstractmethod
    def new_scorer(self) -> Scorer:
        """A scorer with tables of its own, still to be loaded with weights."""

    def new_trainable(self, *, few_examples: bool = False) -> Trainable:
        """Its parameters start at 0. `few_examples` lets n-tuples share weights among phases."""
        raise InputError(f"a {self.kind} model has no gradient: use linear, mlp or ntuple")

    def random_weights(self, generator: np.random.Generator) -> Floats:
        """The initial weights for gradient descent."""
        return np.zeros(self.n_weights, np.float32)

    def result_points(self) -> tuple[float, ...]:
        """The points of the results whose chances it gives, if it has an output for each."""
        return ()

    def has_policy(self) -> bool:
        """Whether a second output is the log-odds that the move to a position is played."""
        return False

    @classmethod
    def policy_options(cls) -> dict[str, Any]:
        """The options of a model that learns a value and a policy."""
        raise InputError(f"a {cls.kind} model cannot have a policy: use mlp")

    def is_symmetric(self) -> bool:
        """Whether it values a position's images under the game's symmetries alike."""
        return False

    def idle_units(self, weights: Floats, positions: Positions) -> NDArray[np.bool_]:
        """For each hidden unit, whether it is dead or saturated in nearly all of `positions`."""
        return np.zeros(0, bool)

    def larger(self, game: Game) -> dict[str, Any]:
        """The settings of `train` to change for a model that can express more; or none."""
        return {"model": "mlp"}

    @classmethod
    def self_play_options(cls, game: Game, outcomes: tuple[float, ...]) -> dict[str, Any]:
        """The options that suit self-play, with an output for each of `outcomes` if it can."""
        return {}

    @classmethod
    def fitting_options(cls, game: Game) -> dict[str, Any]:
        """The options that suit learning from records."""
        return {}

    @classmethod
    def for_domain(cls, domain: Domain, options: Mapping[str, Any]) -> Self:
        if not isinstance(domain, Game):
            raise InputError(f"{domain.name} has no positions for a {cls.kind} model to score")
        names = [field.name for field in fields(cls)]
        for name in options.keys() - names:
            raise unknown_name(f"option of a {cls.kind} model", name, names)
        return cls(**{**options, "encoding": domain.encoding(options.get("encoding"))})

    def options(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return {**options, "encoding": self.encoding.name}


def architecture_class(kind: str) -> type[Architecture]:
    modules = plugins.names_in("sparring.models.kinds")
    if kind in modules:
        plugins.module_named("sparring.models.kinds", kind)
    if kind not in _KINDS:
        raise unknown_name("model", kind, {*modules, *_KINDS})
    return _KINDS[kind]


def evaluator_class(kind: str) -> type[Evaluator]:
    if not issubclass(found := architecture_class(kind), Evaluator):
        raise InputError(f"a {kind} is the model of a direct contest, and scores no positions")
    return found


def make_architecture(kind: str, domain: Domain, options: Mapping[str, Any]) -> Architecture:
    """The architecture that a user or a model file names."""
    architecture = architecture_class(kind).for_domain(domain, options)
    if architecture.n_weights > MAX_WEIGHTS:
        raise InputError(f"{architecture.n_weights:,} weights are over the limit, {MAX_WEIGHTS:,}")
    return architecture
