"""An optional fast path for moves that are picked by chance alone."""

from collections.abc import Callable

from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.types import Position, Positions


class OneMoveRules(Rules):
    """Rules that can make one move without writing out all the others."""

    one_move: Callable[[Position, int, float, Positions], None]
    """`(position, roll, share, children)`: writes one result as the first of `children`.

    It is the result at index `int(share * count)` among the `count` that `moves` lists, or the
    pass. 0 ≤ `share` < 1.
    """


@kernel
def no_one_move(position: Position, roll: int, share: float, children: Positions) -> None:
    raise TypeError("these rules list all their moves")
