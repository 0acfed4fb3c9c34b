"""Working memory for kernels, which allocate nothing themselves."""

import math
import mmap
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from sparring.kernel.types import Scratch

CACHE_LINE = 64
# The system supplies only the pages that are touched, so a generous size costs nothing.
SCRATCH_BYTES = 128 << 20

_HUGE_BYTES = 4 << 20
_per_thread = threading.local()
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    first = -memory.ctypes.data % CACHE_LINE
    return memory[first : first + size].view(dtype).reshape(shape)


def sparse_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros for long rows that stay mostly unused. On Linux, NumPy's huge pages would waste RAM."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _HUGE_BYTES or sys.platform != "linux":
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def with_scratch(
    function: Callable[[*Arguments, Scratch], Result], *arguments: *Arguments
) -> Result:
    """Call a kernel with `arguments` and then scratch memory, which it owns until it returns.

    This is the only way to get scratch. A kernel may call Python, and a kernel that is started from
    there finds this memory taken, and gets its own.
    """
    idle = _per_thread.__dict__.setdefault("idle", [])
    scratch = idle.pop() if idle else aligned_zeros((SCRATCH_BYTES,), np.uint8)
    try:
        return function(*arguments, scratch)
    finally:
        idle.append(scratch)


def array_at(context: Any, builder: Any, kind: Any, pointer: Any, shape: list[Any]) -> Any:
    """Emit a C-ordered array of Numba type `kind` over memory that something else owns."""
    array = context.make_array(kind)(context, builder)
    itemsize = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
    strides = [itemsize]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.bitcast(pointer, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return array._getvalue()


@intrinsic
def carve(typingctx: Any, scratch: Any, shape: Any, dtype: Any) -> Any:
    """`buffer, rest = carve(scratch, shape, dtype)`: an aligned array with arbitrary contents."""
    kind = types.Array(dtype.dtype, len(shape), "C")
    returns = types.BaseTuple.from_types([kind, scratch])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = context.make_array(scratch)(context, builder, args[0])
        extents = cgutils.unpack_tuple(builder, args[1])
        size = memory.nitems.type(kind.dtype.bitwidth // 8)
        for extent in extents:
            size = builder.mul(size, extent)
        size = builder.and_(builder.add(size, size.type(CACHE_LINE - 1)), size.type(-CACHE_LINE))
        with builder.if_then(builder.icmp_unsigned(">", size, memory.nitems), likely=False):
            message = "the game, model or search depth is too large for the working memory"
            context.call_conv.return_user_exc(builder, MemoryError, (message,))
        taken = array_at(context, builder, kind, memory.data, extents)
        left = [builder.sub(memory.nitems, size)]
        rest = array_at(context, builder, scratch, builder.gep(memory.data, [size]), left)
        return context.make_tuple(builder, returns, [taken, rest])

    return returns(scratch, types.UniTuple(types.int64, len(shape)), dtype), generate
