"""Checks the positions that come from outside, since kernels check no index."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparring.errors import InputError
from sparring.kernel.types import Positions


@dataclass(frozen=True)
class PositionCheck:
    game: str
    width: int
    check_boards: Callable[[Positions], None] | None = None
    """Raises an `InputError` if the game's own bytes of any row are impossible."""

    def __call__(self, positions: ArrayLike) -> Positions:
        """`positions` as the rows that kernels take, or an `InputError`."""
        try:
            rows = np.require(positions, requirements=["C", "W", "E"])
        except ValueError:
            raise InputError(f"these {self.game} positions differ in length") from None
        if rows.dtype != np.int8 or rows.shape[1:] != (self.width,):
            raise InputError(
                f"a {self.game} position is an int8 array of length {self.width}, as "
                f"`game.parse_position` gives, so a list of them has shape (count, {self.width}). "
                f"This is {rows.dtype} of shape {rows.shape}"
            )
        if (rows[:, -1] & ~1).any():
            raise InputError("the last byte of a position is the seat to move, 0 or 1")
        if self.check_boards:
            self.check_boards(rows)
        return rows
