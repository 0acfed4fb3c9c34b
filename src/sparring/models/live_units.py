"""Lists the units of a layer that are not 0. In a trained relu network, most units are 0."""

from typing import Any

import numpy as np

from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline
from sparring.kernel.types import Floats, Indices
from sparring.kernel.vectors import lanes_equal, load, store
from sparring.models.activations import RELU
from sparring.models.first_layer import LANES

_BYTE = 8
_SET_BITS = np.argsort(
    ~np.arange(1 << _BYTE)[:, None] >> np.arange(_BYTE) & 1, axis=1, kind="stable"
).astype(np.int32)
"""Each byte's row begins with the places of its bits that are 1."""


@inline
def list_live(units: Floats, firsts: Any, n_units: int, activation: int, live: Indices) -> int:
    """Write the units that have a value or a slope in any of the layers that begin at `firsts`.

    It returns their number. `live` is as long as a padded layer.
    """
    count = 0
    for lane in range(0, n_units, LANES):
        silent = -1 if activation == RELU else 0
        for first in firsts:
            silent &= lanes_equal(load(units, first + lane, LANES), 0)
        flags = ~silent & (1 << min(LANES, n_units - lane)) - 1
        for shift in range(0, LANES, _BYTE):
            byte = flags >> shift & (1 << _BYTE) - 1
            store(live, count, load(_SET_BITS, byte * _BYTE, _BYTE) + (lane + shift))
            count += popcount(byte)
    return count
