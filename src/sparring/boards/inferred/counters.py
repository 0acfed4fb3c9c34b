"""Tells the board itself from the counters that a file keeps in cells at its edge."""

import numpy as np

from sparring.games.shapes import Mask
from sparring.kernel.types import Ints


def board_area(shape: tuple[int, ...], counting: Mask, unlike: Mask, changing: Mask) -> Ints:
    """The numbers of the cells, in their rows, less any outer rows and columns of counters.

    Each mask has a flag for each cell. A cell that is `counting` is surely a counter. One that is
    `unlike` a square, as when it never holds both sides' pieces, may be one.
    """
    area, unlike = np.arange(len(counting)).reshape(shape), unlike | counting
    for axis in range(len(shape)):
        for step in (-1, 1):
            lines = np.moveaxis(area, axis, 0)[::step]
            outer = next((n for n, line in enumerate(lines) if not unlike[line].all()), len(lines))
            stands_out = outer < len(lines) and not unlike[lines[outer:]].any()
            if not (stands_out and changing[lines[:outer]].any()):
                outer = max((n + 1 for n in range(outer) if counting[lines[n]].any()), default=0)
            area = np.moveaxis(lines[outer:][::step], 0, axis)
    return area
