"""What a kind of model gives so that any learner can train it: its outputs and their gradient."""

from collections.abc import Callable
from dataclasses import field

import numpy as np

from sparring.games.encoding import Viewpoint
from sparring.games.rules import seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import FloatRows, Floats, Ints, Position, Positions, Scratch
from sparring.models.scorer import Scorer

_WAITING = int(Viewpoint.WAITING)


@kernel
def _load_parameters(model: "Trainable", part: int, parts: int) -> None:
    if part == 0:
        model.scorer.load(model.scorer, model.parameters)


@inline
def favoured_seat(scorer: Scorer, position: Position) -> int:
    """The seat from which the outputs for `position` are seen."""
    return 1 - seat_to_move(position) if scorer.viewpoint == _WAITING else scorer.viewpoint


class Trainable(Struct):
    """A model's weights while they are learnt, and a scorer that plays by them."""

    scorer: Scorer
    parameters: Floats
    places: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """Where each weight lies among the parameters, unless the two are the same."""
    forward: Callable[[Holder, Positions, FloatRows, Floats, Scratch], None]
    """`(model, positions, outputs, sizes, scratch)`: `Scorer.outputs`, from `parameters`.

    `sizes` comes with a 1 for each position. A linear or n-tuple model writes the squared length of
    the inputs there, so that a step divided by it removes the same share of any error.
    """
    backward: Callable[[Holder, Positions, FloatRows, Floats, Scratch], None]
    """`(model, positions, slopes, gradient, scratch)`: adds the gradient of Σ slope × output.

    `scratch` is as `forward` left it. `gradient` is laid out as `parameters`, or is that array.
    """
    publish: Callable[[Holder, int, int], None] = _load_parameters
    """`(model, part, parts)`: brings a part of the scorer up to date. No thread may be scoring."""

    def weights(self) -> Floats:
        """The weights in the architecture's layout. This may be `parameters` itself, not a copy."""
        return self.parameters[self.places] if len(self.places) else self.parameters

    def restore(self, weights: Floats) -> None:
        """The reverse of `weights`. The scorer follows at the next `publish`."""
        if weights is not self.parameters:
            self.parameters[self.layout(len(weights))] = weights

    def layout(self, count: int) -> Ints | slice:
        """The places of the model's `count` weights."""
        return self.places if len(self.places) else slice(count)
