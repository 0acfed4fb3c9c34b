"""Domains with no turns, where two weight vectors meet directly."""

from collections.abc import Callable

from sparring.games.domain import Domain
from sparring.kernel.types import Floats, Scratch


class Contest(Domain):
    """A player is a vector of `n_weights` numbers, and one kernel decides between two."""

    n_weights: int
    play: Callable[[Floats, Floats, int, Scratch], float]
    """Kernel `(first, second, key, scratch)`: the first seat's points, positive for a win.

    All chance is drawn from the stream `key`.
    """
    has_luck: bool = True
    """False if `play` ignores its `key`, so that two players can only repeat one contest."""
    random_scale: float = 1.0
    """The standard deviation of the weights that the player `random` draws for each contest."""
