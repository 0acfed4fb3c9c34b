"""A fully connected network with one linear output, or a softmax over a game's results."""

import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError, check_count, unknown_name
from sparring.games.game import Game
from sparring.kernel.memory import aligned_zeros
from sparring.kernel.types import Floats, Positions
from sparring.models.activations import ACTIVATIONS
from sparring.models.architecture import Evaluator
from sparring.models.cell_rows import cell_rows
from sparring.models.first_layer import (
    empty_first_layer,
    padded,
)
from sparring.models.network_gradient import trainable_network
from sparring.models.network_scorer import (
    NetworkScorer,
    load_network,
    network_outputs,
    score_network,
)
from sparring.models.trainable import Trainable

MAX_LAYERS = 16
MAX_UNITS = 65_536
MAX_OUTCOMES = 256
_NEARLY_ALL = 0.995
_ACTIVE_AT_FIRST = 0.3
"""The share of positions in which a revived unit's sum is above 0."""
_FLAT = {"logistic": 5.0, "tanh": 2.5}
"""Where a unit's sum is further than this from 0, its slope is under 3% of its steepest."""


@dataclass(frozen=True, eq=False)
class Network(Evaluator):
    """The defaults are HC-Gammon's: 20 logistic units with biases, and no output bias."""

    kind = "mlp"
    sgd_rate = 0.01
    hidden: tuple[int, ...] = (20,)
    activation: str = "logistic"
    output_bias: bool = False
    outcomes: tuple[float, ...] = ()
    """If given, a softmax has an output for each of these points, and the value is their mean."""
    policy: bool = False
    """Whether a second output follows the value: a logit for the move that leads here."""

    def __post_init__(self) -> None:
        check_count("the number of hidden layers", len(self.hidden), most=MAX_LAYERS)
        hidden = tuple(check_count("a layer's width", n, most=MAX_UNITS) for n in self.hidden)
        object.__setattr__(self, "hidden", hidden)
        if self.activation not in ACTIVATIONS:
            raise unknown_name("activation", self.activation, ACTIVATIONS)
        for name, value in (("output_bias", self.output_bias), ("policy", self.policy)):
            if not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {value!r}")
        if self.policy and self.outcomes:
            raise InputError("a network has either outcomes or a policy")
        object.__setattr__(self, "outcomes", _checked_outcomes(self.outcomes))

    @property
    def n_outputs(self) -> int:
        return len(self.outcomes) or 1 + self.policy

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.encoding.n_inputs, *self.hidden)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, units) in enumerate(itertools.pairwise(self.sizes)):
            shapes |= {f"hidden{layer}.weight": (inputs, units), f"hidden{layer}.bias": (units,)}
        top = self.hidden[-1]
        shapes["output.weight"] = (top, self.n_outputs) if self.n_outputs > 1 else (top,)
        return shapes | ({"output.bias": (self.n_outputs,)} if self.output_bias else {})

    def in_words(self) -> str:
        return f"a network of {' and '.join(map(str, self.hidden))} units"

    def result_points(self) -> tuple[float, ...]:
        return self.outcomes

    @classmethod
    def self_play_options(cls, game: Game, outcomes: tuple[float, ...]) -> dict[str, Any]:
        return {"hidden": (64,), "activation": "relu", "output_bias": True, "outcomes": outcomes}

    def has_policy(self) -> bool:
        return self.policy

    @classmethod
    def policy_options(cls) -> dict[str, Any]:
        return {"hidden": (128,), "activation": "relu", "output_bias": True, "policy": True}

    def random_weights(self, generator: np.random.Generator) -> Floats:
        """Random hidden weights, so that the units differ, and output weights of 0."""
        weights = np.zeros(self.n_weights, np.float32)
        for layer, inputs in enumerate(self.sizes[:-1]):
            tensor = self.tensors(weights)[f"hidden{layer}.weight"]
            tensor[:] = generator.normal(0, inputs**-0.5, tensor.shape)
        return weights

    def grow(self, weights: Floats, larger: Self, generator: np.random.Generator) -> Floats | None:
        """New units get random inputs and zero outgoing weights. A new layer copies the one below.

        That is Net2Net's deepening (Chen, Goodfellow & Shlens 2016), which is exact only for relu.
        """
        depth, added = len(self.hidden), len(larger.hidden) - len(self.hidden)
        if added < 0 or (added and self.activation != "relu"):
            return None
        kept = zip((*self.hidden, *self.hidden[-1:] * added), larger.hidden, strict=True)
        is_alike = self.options() | {"hidden": larger.hidden} == larger.options()
        if not is_alike or any(before > after for before, after in kept):
            return None
        grown = larger.random_weights(generator)
        old, new = self.tensors(weights), larger.tensors(grown)
        for layer in range(depth, depth + added):
            old[f"hidden{layer}.weight"] = np.eye(self.hidden[-1], dtype=np.float32)
        for name, tensor in old.items():
            if name.startswith("hidden"):
                new[name][..., : tensor.shape[-1]] = 0
            new[name][tuple(map(slice, tensor.shape))] = tensor
        return grown

    def idle_units(self, weights: Floats, positions: Positions) -> NDArray[np.bool_]:
        tensors, units, idle = self.tensors(weights), self.encoding.inputs(positions), []
        for layer in range(len(self.hidden)):
            sums = units @ tensors[f"hidden{layer}.weight"] + tensors[f"hidden{layer}.bias"]
            units = self._activated(sums)
            if self.activation == "relu":
                stuck = [sums <= 0]
            else:
                stuck = [sign * sums > _FLAT[self.activation] for sign in (1, -1)]
            idle.append(np.mean(stuck, axis=1).max(axis=0) >= _NEARLY_ALL)
        return np.concatenate(idle)

    def revived(
        self, weights: Floats, positions: Positions, generator: np.random.Generator
    ) -> Floats:
        """Each idle unit becomes a blend of two live ones, with outgoing weights of 0.

        Its mean contribution to the layer above goes to that layer's biases, so values hardly move.
        """
        idle, weights = self.idle_units(weights, positions), weights.copy()
        tensors, units = self.tensors(weights), self.encoding.inputs(positions)
        names = [f"hidden{layer}" for layer in range(len(self.hidden))] + ["output"]
        layers = np.split(idle, np.cumsum(self.hidden)[:-1])
        for (name, above), dead in zip(itertools.pairwise(names), layers, strict=True):
            rows, biases = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
            if dead.any() and not dead.all():
                said = self._activated(units @ rows + biases)[:, dead].mean(axis=0)
                if f"{above}.bias" in tensors:
                    tensors[f"{above}.bias"] += said @ tensors[f"{above}.weight"][dead]
                parents = generator.choice(np.flatnonzero(~dead), (2, dead.sum()))
                rows[:, dead] = rows[:, parents].sum(axis=1) / np.sqrt(2)
                biases[dead] = -np.quantile(units @ rows[:, dead], 1 - _ACTIVE_AT_FIRST, axis=0)
                tensors[f"{above}.weight"][dead] = 0
            units = self._activated(units @ rows + biases)
        return weights

    def _activated(self, sums: Floats) -> Floats:
        if self.activation == "relu":
            return np.maximum(sums, 0)
        return np.tanh(sums) if self.activation == "tanh" else (1 + np.tanh(sums / 2)) / 2

    def larger(self, game: Game) -> dict[str, Any]:
        first, *rest = self.hidden
        wider = max(64, min(2 * first, MAX_UNITS))
        return {"hidden": (wider, *(max(32, units) for units in rest))}

    def new_trainable(self, *, few_examples: bool = False) -> Trainable:
        return trainable_network(self.new_scorer(), has_output_bias=self.output_bias)

    def new_scorer(self) -> NetworkScorer:
        size = sum((inputs + 1) * padded(units) for inputs, units in itertools.pairwise(self.sizes))
        return NetworkScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=score_network,
            load=load_network,
            n_outputs=self.n_outputs,
            outputs=network_outputs,
            first=empty_first_layer(cell_rows(self.encoding), self.hidden[0]),
            activation=ACTIVATIONS.index(self.activation),
            sizes=np.array(self.sizes, np.int64),
            layers=aligned_zeros((size,), np.float32),
            output=aligned_zeros(((padded(self.hidden[-1]) + 1) * self.n_outputs,), np.float32),
            outcomes=np.array(self.outcomes, np.float32),
        )


def _checked_outcomes(outcomes: object) -> tuple[float, ...]:
    """Reversing the outputs must give the other side's view."""
    if isinstance(outcomes, list | tuple) and len(outcomes) in (0, *range(2, MAX_OUTCOMES + 1)):
        points = [p for p in outcomes if isinstance(p, int | float) and abs(p) < 1e9]
        if list(outcomes) == sorted({-p for p in points}):
            return tuple(outcomes)
    raise InputError(f"outcomes must be ascending and symmetric about 0, not {outcomes!r}")
