"""Lays lines and blocks of cells over a board, as patterns for n-tuple models."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Shape = list[tuple[int, ...]]
"""Cells, as steps along each axis from the place where it is laid."""
Mask = NDArray[np.bool_]
"""Shaped as the board: whether each cell takes part in play."""


def line(step: Sequence[int], length: int) -> Shape:
    return [tuple(n * along for along in step) for n in range(length)]


def block(*extents: int) -> Shape:
    return list(itertools.product(*map(range, extents)))


def placements(shape: Shape, used: Mask) -> Iterator[list[int]]:
    """The numbers of the used cells under `shape`, wherever it fits."""
    cells = np.array(block(*used.shape))[:, None] + shape
    for fitting in cells[((cells >= 0) & (cells < used.shape)).all(axis=(1, 2))]:
        numbers = np.ravel_multi_index(tuple(fitting.T), used.shape)
        yield numbers[used.ravel()[numbers]].tolist()


def without_images(
    patterns: Iterable[list[int]], symmetries: Sequence[Sequence[int]]
) -> list[list[int]]:
    """The `patterns` that are no symmetric image of an earlier one, which already covers them."""
    kept, taken = [], set[frozenset[int]]()
    for cells in patterns:
        if cells and frozenset(cells) not in taken:
            kept.append(cells)
            taken.add(frozenset(cells))
            taken.update(frozenset(moved[cell] for cell in cells) for moved in symmetries)
    return kept


def _directions(axes: int) -> list[tuple[int, ...]]:
    steps = itertools.product((0, 1, -1), repeat=axes)
    return [step for step in steps if step > (0,) * axes]


def lines(used: Mask, most: int) -> Iterator[list[int]]:
    """Each run of `most` used cells along a row, column or diagonal; or a whole shorter line."""
    for step in _directions(used.ndim):
        covered = set[int]()
        for length in range(max(used.shape), 1, -1):
            for cells in placements(line(step, length), used):
                if len(cells) >= min(most, 3) and covered.isdisjoint(cells):
                    covered.update(cells)
                    starts = range(max(1, len(cells) - most + 1))
                    yield from (cells[first : first + most] for first in starts)


def blocks(used: Mask, most: int) -> Iterator[list[int]]:
    """The largest blocks that hold at most `most` used cells, wherever they fit."""
    sides = [range(min(2, size), min(size, most) + 1) for size in used.shape]
    fitting = [
        extents
        for extents in itertools.product(*sides)
        if np.prod(extents) <= 4 * most and max(map(len, placements(block(*extents), used))) <= most
    ]
    for extents in fitting:
        if sum(all(np.greater_equal(other, extents)) for other in fitting) == 1:
            yield from placements(block(*extents), used)
