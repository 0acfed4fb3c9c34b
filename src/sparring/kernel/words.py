"""Annotations for kernels that work on bitboards, and pass no arrays."""

from typing import Annotated

import numpy as np
from numba import types

Word = Annotated[np.uint64, types.uint64]
IntPair = Annotated[tuple[int, int], types.UniTuple(types.int64, 2)]
