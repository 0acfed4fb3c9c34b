"""A model: an architecture with its weights, for one game."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.copying import Recompiling
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import FloatRows, Floats, Positions
from sparring.models.architecture import Architecture, Evaluator
from sparring.models.scorer import MAX_BATCH, Scorer


@dataclass(frozen=True, eq=False)
class Model(Recompiling):
    """`weights` has shape (architecture.n_weights,); the model keeps its own float32 copy."""

    game: Domain
    architecture: Architecture = field(repr=False)
    weights: Floats = field(repr=False)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """How the model was made, as JSON values."""

    def __post_init__(self) -> None:
        weights, wanted = np.array(self.weights, np.float32), self.architecture.n_weights
        if weights.shape != (wanted,):
            raise InputError(f"this model needs {wanted:,} weights, not shape {weights.shape}")
        if not np.isfinite(weights).all():
            raise InputError("a model's weights must be finite, but some are NaN or infinite")
        object.__setattr__(self, "weights", weights)

    @property
    def weights_sha256(self) -> str:
        """The digest of the weights, as little-endian float32."""
        return hashlib.sha256(self.weights.astype("<f4").tobytes()).hexdigest()

    def new_scorer(self) -> Scorer:
        """A scorer loaded with these weights, which its owner may load with others."""
        if not isinstance(self.architecture, Evaluator):
            raise InputError(f"{self.game.name} has no positions to score")
        scorer = self.architecture.new_scorer()
        scorer.load(scorer, self.weights)
        return scorer

    @cached_property
    def _scorer(self) -> Scorer:
        return self.new_scorer()

    def _each_batch(self, kernel: Any, positions: Positions, *shape: int) -> NDArray[np.float32]:
        assert isinstance(self.game, Game)
        rows = self.game.check_positions(positions)
        results = np.empty((len(rows), *shape), np.float32)
        for first in range(0, len(rows), MAX_BATCH):
            batch = slice(first, first + MAX_BATCH)
            with_scratch(kernel, self._scorer, rows[first], rows[batch], results[batch])
        return results

    def predict(self, positions: Positions) -> Floats:
        """The value of each of the game's positions, from the encoding's viewpoint."""
        return self._each_batch(self._scorer.score, positions)

    def outputs(self, positions: Positions) -> FloatRows:
        """Shape (positions, outputs): the value, or the log-odds of each result if it has those."""
        return self._each_batch(self._scorer.outputs, positions, self._scorer.n_outputs)
