"""A search compares ranks: values in which a proven result also tells how soon it comes.

More points come first. Among equal points a win is better sooner, and a loss later. An estimate or
a draw is its own rank. As with values, the other side's rank is the negative.
"""

import math

from sparring.kernel.compile import inline
from sparring.players.player import MAX_ESTIMATE, WIN

BEYOND = 2.0**60
"""Above every rank."""
MAX_PLIES = 1023
"""Results that are further off than this count as equally far."""
_PROVEN, _PLY_ROOM = 2.0**40, MAX_PLIES + 1.0
# A double holds `WIN` plus points in steps of 2**-23. The plies fit between two such steps.
_STEPS_A_POINT = 2.0**23


@inline
def is_proven(rank: float) -> bool:
    """Whether a rank, or a value, is a certain win or loss."""
    return abs(rank) > MAX_ESTIMATE


@inline
def rank_of(value: float, plies: float) -> float:
    """The rank of a `Player.values` value whose game, if it is proven, lasts `plies` more."""
    if not is_proven(value):
        return value
    steps = (abs(value) - WIN) * _STEPS_A_POINT
    return math.copysign(_PROVEN + steps * _PLY_ROOM - min(plies, MAX_PLIES), value)


@inline
def value_and_plies(rank: float) -> tuple[float, float]:
    """The reverse of `rank_of`."""
    if not is_proven(rank):
        return rank, 0.0
    steps = math.ceil((abs(rank) - _PROVEN) / _PLY_ROOM)
    plies = _PROVEN + steps * _PLY_ROOM - abs(rank)
    return math.copysign(WIN + steps / _STEPS_A_POINT, rank), plies


@inline
def delayed(rank: float, plies: float) -> float:
    """The rank of the same result, `plies` later. Its distance must stay within `MAX_PLIES`."""
    return rank - plies * ((rank > MAX_ESTIMATE) - (rank < -MAX_ESTIMATE))
