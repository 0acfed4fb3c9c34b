"""How an engine shares its clock among its moves."""

USUAL_MOVES_TO_GO = 20
_RESERVE_SECONDS = 0.02
"""Kept back for reading the command, and for the answer to arrive."""


def seconds_for_move(left: float, increment: float = 0.0, moves_to_go: int | None = None) -> float:
    """An even share of what is `left`, and most of the `increment`; never over half the clock."""
    usable = max(0.0, left - _RESERVE_SECONDS)
    return min(usable / max(1, moves_to_go or USUAL_MOVES_TO_GO) + 0.75 * increment, usable / 2)
