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
from sparring.games.interface.domain import Domain
from sparring.games.interface.encoding import Encoding
from sparring.games.interface.game import Game
from sparring.kernel.types import Floats
from sparring.models.scorer import Scorer

MAX_WEIGHTS = 50_000_000


@dataclass(frozen=True, eq=False)
class Architecture(Recompiling, ABC):
    """Lays named tensors end to end in one weight vector, which is all that evolution sees."""

    kind: ClassVar[str]
    """The name of its module in `sparring.models.kinds`, which calls the class `ARCHITECTURE`."""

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


@dataclass(frozen=True, eq=False)
class Evaluator(Architecture):
    """An architecture that scores the positions of a board game. Further fields are its options."""

    encoding: Encoding

    @abstractmethod
    def new_scorer(self) -> Scorer:
        """A scorer with tables of its own, still to be loaded with weights."""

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


def make_architecture(kind: str, domain: Domain, options: Mapping[str, Any]) -> Architecture:
    """The architecture that a user or a model file names."""
    kinds = plugins.names_in("sparring.models.kinds")
    if kind not in kinds:
        raise unknown_name("model", kind, kinds)
    module = plugins.module_named("sparring.models.kinds", kind)
    architecture: Architecture = module.ARCHITECTURE.for_domain(domain, options)
    if architecture.n_weights > MAX_WEIGHTS:
        raise InputError(f"{architecture.n_weights:,} weights are over the limit, {MAX_WEIGHTS:,}")
    return architecture
