"""Working memory for the rare kernel that needs more than its scratch."""

import threading
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.errors import InputError
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import inline
from sparring.kernel.memory import aligned_zeros, array_at, carve
from sparring.kernel.types import Scratch


def new_lender() -> Callback:
    """A source of memory for `borrow`. Each thread has one block, for one kernel at a time."""
    per_thread = threading.local()

    def lend(size: int) -> bytes:
        if len(vars(per_thread).get("block", ())) < size:
            try:
                per_thread.block = aligned_zeros((size,), np.uint8)
            except MemoryError:
                raise InputError(f"there are not {size >> 20:,} MB free for this search") from None
        return np.int64(per_thread.block.ctypes.data).tobytes()

    return callback(lend)


@intrinsic
def _bytes_at(typingctx: Any, address: Any, size: Any) -> Any:
    kind = types.uint8[::1]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        return array_at(context, builder, kind, pointer, [args[1]])

    return kind(types.int64, types.int64), generate


@inline
def borrow(size: int, lender: Callback, scratch: Scratch) -> tuple[Scratch, Scratch]:
    """`size` bytes, from `scratch` or else from `lender`, and the scratch that is left.

    `size` must be a whole number of cache lines. At least half of the scratch is left.
    """
    if 2 * size <= len(scratch):
        return scratch[:size], scratch[size:]
    address, _ = carve(scratch, (1,), np.int64)
    call_python(lender.identity, (size,), address)
    return _bytes_at(address[0], size), scratch
