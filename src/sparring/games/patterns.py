"""Groups of cells that matter together in a game, for n-tuple models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Patterns:
    """A cell is named by its index in `Encoding.cells`, where the board's cells come first."""

    board_cells: int
    sets: Mapping[str, Sequence[Sequence[int]]]
    """Named lists of patterns, from the fewest weights to the most.

    Evolution starts with the first; TD learning and fitting to records take the last.
    """
    symmetries: Sequence[Sequence[int]] = ()
    """Permutations of the board's cells that leave a position's value as it is."""
    on_request: Mapping[str, Sequence[Sequence[int]]] = field(default_factory=dict)
    """Further named lists, which are used only when asked for by name."""
