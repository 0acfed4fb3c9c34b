"""A faster last ply, which a scorer that knows its game may bring to alpha-beta."""

import math
from collections.abc import Callable

from sparring.kernel.compile import kernel
from sparring.kernel.types import Position
from sparring.models.scorer import Scorer

DECLINED = -math.inf


class LastPlyScorer(Scorer):
    last_ply: Callable[[Position, float], float]
    """`(position, enough)`: the best score that the side to move can get with one move.

    It may stop at a score of `enough` or more. On meeting a pass, or a move that ends the game, it
    returns `DECLINED`, and the search expands the position as usual.
    """


@kernel
def always_decline(position: Position, enough: float) -> float:
    return DECLINED
