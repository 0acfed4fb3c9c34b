"""The wall clock, for kernels."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def nanoseconds(typingctx: Any) -> Any:
    """As `time.perf_counter_ns`, which it reads without taking the GIL."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def call(name: str, returns: Any, *given: Any) -> Any:
            kind = ir.FunctionType(returns, [value.type for value in given])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), given)

        if sys.version_info < (3, 13):
            return call("_PyTime_GetPerfCounter", ir.IntType(64))
        now = cgutils.alloca_once(builder, ir.IntType(64))
        call("PyTime_PerfCounterRaw", ir.IntType(32), now)
        return builder.load(now)

    return types.int64(), generate
