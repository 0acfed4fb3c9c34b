"""The compiled half of a model."""

from collections.abc import Callable
from dataclasses import field

import numpy as np

from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch

MAX_BATCH = 64
"""The most positions that `Scorer.score` is given at once."""


@kernel
def _value_alone(
    scorer: "Scorer", parent: Position, children: Positions, outputs: FloatRows, scratch: Scratch
) -> None:
    values, scratch = carve(scratch, (len(children),), np.float32)
    scorer.score(scorer, parent, children, values, scratch)
    for index in range(len(children)):
        outputs[index, 0] = values[index]


class Scorer(Struct):
    """Each kind of model adds the tables that it computes from its weights."""

    viewpoint: int
    """A `Viewpoint`: the side for which high values are good."""
    score: Callable[[Holder, Position, Positions, Floats, Scratch], None]
    """`(scorer, parent, children, values, scratch)`: writes a value for each child.

    A value depends on its child alone, except in a published player such as PUBEVAL.
    """
    load: Callable[[Holder, Floats], None]
    """`(scorer, weights)`: takes on other weights of the same shape. No thread may be scoring."""
    n_weights: int = 0
    """The number of weights that `load` takes; 0 if they are fixed."""
    n_outputs: int = 1
    outputs: Callable[[Holder, Position, Positions, FloatRows, Scratch], None] = _value_alone
    """As `score`, with a row of `n_outputs` for each child. By default it holds the value."""
    outcomes: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """The points of each result, in rising order. If any, the first outputs are their log-odds."""


@kernel
def fixed_weights(scorer: Scorer, weights: Floats) -> None:
    """`Scorer.load` for a scorer that has nothing to learn."""
    raise TypeError("this player's weights are fixed")
