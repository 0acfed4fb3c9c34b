"""Checks the positions that come from outside, since kernels check no index."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparring.errors import InputError
from sparring.kernel.types import Positions


def holds_other_than(part: Positions, allowed: bytes) -> bool:
    """For one position, this takes a tenth of the time of NumPy's comparisons."""
    return bool(part.tobytes().translate(None, allowed))


@dataclass(frozen=True)
class PositionCheck:
    game: str
    width: int
    check_boards: Callable[[Positions], None] | None = None
    """Raises an `InputError` if the game's own bytes of any row are impossible."""

    def __call__(self, positions: ArrayLike) -> Positions:
        """`positions` as the rows that kernels take, or an `InputError`."""
        try:
            rows = np.asarray(positions, order="C")
        except ValueError:
            raise InputError(f"these {self.game} positions differ in length") from None
        if rows.dtype != np.int8 or rows.shape[1:] != (self.width,):
            raise InputError(
                f"a {self.game} position is an int8 array of length {self.width}, as "
                f"`game.parse_position` gives, so a list of them has shape (count, {self.width}). "
                f"This is {rows.dtype} of shape {rows.shape}"
            )
        if holds_other_than(rows[:, -1], b"\0\1"):
            raise InputError("the last byte of a position is the seat to move, 0 or 1")
        rows = rows if rows.flags.writeable else rows.copy()
        if self.check_boards:
            self.check_boards(rows)
        return rows
