"""What playouts say about positions, with their sampling noise taken out.

`points` always has shape (positions, playouts).
"""

import math

import numpy as np

from sparring.kernel.types import Doubles, FloatRows
from sparring.statistics.intervals import Z_95, Interval

FAIR_CHANCE = 0.15
"""A position is open if each side wins this often: without draws, the paper's 15% to 85%."""


def chances(points: FloatRows) -> Doubles:
    """The chance of winning from each position, with a draw as half."""
    means: Doubles = (np.sign(points).mean(axis=1, dtype=np.float64) + 1) / 2
    return means


def looks_open(points: FloatRows) -> Doubles:
    """1 for each position whose playouts make it open, and ½ if they put it on the limit."""
    rarer = np.minimum((points > 0).sum(axis=1), (points < 0).sum(axis=1))
    marks: Doubles = np.clip(rarer - FAIR_CHANCE * points.shape[1] + 0.5, 0, 1)
    return marks


def openness(points: FloatRows) -> Doubles:
    """Numbers whose mean estimates the share of open positions, as endless playouts would give it.

    Noise carries positions over the limit, and the bias from that falls as 1 / playouts. So it is
    twice as large in each half of the playouts, and can be subtracted (Quenouille's jackknife).
    """
    first, second = map(looks_open, np.array_split(points, 2, axis=1))
    return 2 * looks_open(points) - (first + second) / 2


def deviation(points: FloatRows) -> tuple[float, Interval]:
    """The deviation of the true chances about ½, with its 95% interval. It needs two positions."""
    noise = np.sign(points).var(axis=1, ddof=1, dtype=np.float64) / (4 * points.shape[1])
    squares = (chances(points) - 0.5) ** 2 - noise
    mean, margin = squares.mean(), Z_95 * squares.std(ddof=1) / math.sqrt(len(squares))
    low, value, high = np.sqrt(np.clip([mean - margin, mean, mean + margin], 0, 0.25)).tolist()
    return value, (low, high)


def density(observed: Doubles, playouts: int, grid: Doubles) -> Doubles:
    """The smoothed distribution of the chances over `grid`, made symmetric about ½.

    Sampling noise has already blurred each chance, most near ½. Each gets just enough further
    Gaussian blur to bring its total to `blur(playouts)`.
    """
    both = np.concatenate([observed, 1 - observed])[:, None]
    variances = blur(playouts) ** 2 - both * (1 - both) / playouts
    # Mirror images keep the mass that would spill past 0 and 1.
    bumps = sum(np.exp(-((grid - at) ** 2) / (2 * variances)) for at in (both, -both, 2 - both))
    heights: Doubles = (bumps / np.sqrt(2 * math.pi * variances)).mean(axis=0)
    return heights


def blur(playouts: int) -> float:
    """The deviation of the Gaussian in `density`. It has to exceed the noise."""
    return max(0.04, 0.56 / math.sqrt(playouts))
