"""Whether one position can be followed by another, as far as single cells can tell."""

import numpy as np
from numpy.typing import NDArray

from sparring.games.encoding import Encoding
from sparring.kernel.types import Cells, Ints
from sparring.measure.reversibility.playouts import SampledGames

_PAIRS = 5000


def _reachable(cells: Cells, games: Ints) -> NDArray[np.bool_]:
    """`[cell, v, w]`: whether the changes seen from row to row can take that cell from v to w."""
    values, columns = int(cells.max()) + 1, np.arange(cells.shape[1])
    reach = np.tile(np.eye(values, dtype=bool), (len(columns), 1, 1))
    steps = np.flatnonzero(games[1:] == games[:-1])
    reach[columns, cells[steps], cells[steps + 1]] = True
    for via in np.unique(cells):  # Warshall's transitive closure
        reach |= reach[:, :, via, None] & reach[:, None, via, :]
    return reach


def ergodicity(sampled: SampledGames, encoding: Encoding, rng: np.random.Generator) -> float:
    """The share of pairs of positions in which no cell bars the second from following the first.

    The two have the same seat to move, so that an encoding shows them from the same side.
    """
    games, moves = sampled.places()
    positions = sampled.positions[games, moves]
    cells = encoding.cell_values(positions)[:, [cell.byte for cell in encoding.cells]]
    share, columns = 0.0, np.arange(cells.shape[1])
    for seat in np.unique(positions[:, -1]):
        own = positions[:, -1] == seat
        first, second = rng.choice(cells[own], (2, _PAIRS))
        follows = _reachable(cells[own], games[own])[columns, first, second].all(axis=1)
        share += float(own.mean() * follows.mean())
    return share
