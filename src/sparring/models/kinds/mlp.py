"""A fully connected network with one linear output, or a softmax over a game's results."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.errors import InputError, check_count, unknown_name
from sparring.games.interface.game import Game
from sparring.kernel.memory import aligned_zeros
from sparring.kernel.types import Floats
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
        """Hidden weights that tell the units apart, under outputs of 0."""
        weights = np.zeros(self.n_weights, np.float32)
        for layer, inputs in enumerate(self.sizes[:-1]):
            tensor = self.tensors(weights)[f"hidden{layer}.weight"]
            tensor[:] = generator.normal(0, inputs**-0.5, tensor.shape)
        return weights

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
    raise InputError(f"outcomes must be rising points, alike for both sides, not {outcomes!r}")
