"""Annotations that serve mypy and Numba alike: a kernel's signature is read from them."""

import typing
from collections.abc import Callable
from typing import Annotated, Any

import numba
import numpy as np
from numba import types
from numba.core.typing.templates import Signature
from numpy.typing import NDArray

Position = Annotated[NDArray[np.int8], types.int8[::1]]
"""One position: a row of bytes whose last is the seat to move, 0 or 1."""
Positions = Annotated[NDArray[np.int8], types.int8[:, ::1]]
Cells = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
"""Encoded positions, a row each."""
Floats = Annotated[NDArray[np.float32], types.float32[::1]]
FloatRows = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Doubles = Annotated[NDArray[np.float64], types.float64[::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
IntRows = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Indices = Annotated[NDArray[np.int32], types.int32[::1]]
IndexRows = Annotated[NDArray[np.int32], types.int32[:, ::1]]
PositionLists = Annotated[NDArray[np.int8], types.int8[:, :, ::1]]
Scratch = Annotated[NDArray[np.uint8], types.uint8[::1]]
"""Working memory that a kernel carves its buffers from."""

NUMBA_VERSION: str = numba.__version__

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}


def numba_type(annotation: Any) -> Any:
    """The Numba type of a plain number, an array alias or a `Struct` or `State` class."""
    if typing.get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    annotation = type(None) if annotation is None else annotation
    return _PLAIN.get(annotation) or annotation.pointer_type


def signature_of(function: Callable[..., Any]) -> Signature:
    """The Numba signature that a function's annotations spell."""
    hints = typing.get_type_hints(function, include_extras=True)
    returns = hints.pop("return")
    return numba_type(returns)(*map(numba_type, hints.values()))
