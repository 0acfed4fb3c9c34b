"""How an engine shares its clock among its moves."""

from dataclasses import dataclass

USUAL_MOVES_TO_GO = 20
_RESERVE_SECONDS = 0.02
"""Kept back for reading the command, and for the answer to arrive."""


def seconds_for_move(left: float, increment: float = 0.0, moves_to_go: int | None = None) -> float:
    """An even share of what is `left`, and most of the `increment`; never over half the clock."""
    usable = max(0.0, left - _RESERVE_SECONDS)
    return min(usable / max(1, moves_to_go or USUAL_MOVES_TO_GO) + 0.75 * increment, usable / 2)


@dataclass
class Clock:
    """One side's time, in seconds. After the main time, each `period` is for `stones` moves."""

    left: float
    increment: float = 0.0
    period: float = 0.0
    stones: int = 0
    stones_left: int = 0
    """In overtime, the moves still to make in the time that is `left`; before it, 0."""

    def share(self, moves_to_go: int) -> float:
        """The seconds for the next move, if the game lasts `moves_to_go` more of this side's."""
        if self.stones_left:
            return seconds_for_move(self.left, 0, min(self.stones_left, moves_to_go))
        overtime = seconds_for_move(self.period, 0, self.stones) if self.stones else 0.0
        return seconds_for_move(self.left, self.increment, moves_to_go) + overtime

    def charge(self, seconds: float) -> None:
        """Take off the time of one move."""
        self.left += self.increment - seconds
        if self.stones and not self.stones_left and self.left <= 0:
            self.left, self.stones_left = self.left + self.period, self.stones
        if self.stones_left:
            self.stones_left -= 1
            if not self.stones_left:
                self.left, self.stones_left = self.period, self.stones
