"""The compiled half of a model."""

from collections.abc import Callable

from sparring.kernel.compile import kernel
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Floats, Position, Positions, Scratch

MAX_BATCH = 64
"""The most positions that `Scorer.score` is given at once."""


class Scorer(Struct):
    """Each kind of model adds the tables that it computes from its weights."""

    viewpoint: int
    """A `Viewpoint`: the side for which high values are good."""
    score: Callable[[Holder, Position, Positions, Floats, Scratch], None]
    """`(scorer, parent, children, values, scratch)`: writes a value for each child.

    A value depends on its child alone, unless a published player asks for the parent too.
    """
    load: Callable[[Holder, Floats], None]
    """`(scorer, weights)`: takes on other weights of the same shape. No thread may be scoring."""


@kernel
def fixed_weights(scorer: Scorer, weights: Floats) -> None:
    """`Scorer.load` for a scorer that has nothing to learn."""
    raise TypeError("this player's weights are fixed")
