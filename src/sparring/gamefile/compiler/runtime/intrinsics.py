"""How Sparring's kernels call a game author's compiled code, and share arrays with it."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import binding
from numba import from_dtype, types
from numba.core import cgutils, imputils
from numba.extending import intrinsic

from sparring.gamefile.compiler.runtime.call_memory import RUN, close_pool, open_pool, run_over
from sparring.gamefile.compiler.runtime.unknowns import Held, Unsupported, widened
from sparring.kernel.memory import array_at


class Repeated(NamedTuple):
    """What a failed call should have given."""

    result: float
    output: bytes = b""
    offset: int = 0
    """Where those bytes belong in the call's output, which must have room for them."""


Repeater = Callable[[str, bytes, int], Repeated]
"""`(stage, evidence, number)`: repeats a failed call as Python, and raises any fault in it."""
REPEATERS: dict[str, Repeater] = {}
"""By `Program.key`, which is all that machine code from the disk cache knows of its game."""


def _repeat(call: tuple[str, str], evidence: bytes, number: int, address: int) -> float:
    key, stage = call
    repeated = REPEATERS[key](stage, evidence, number)
    if repeated.output:
        ctypes.memmove(address + repeated.offset, repeated.output, len(repeated.output))
    return float(repeated.result)


def _seal(compiled: Any) -> None:
    """Hide all but the entry point, so that LLVM may reshape the rest and no two games share it."""
    compiled.library._ensure_finalized()
    for function in compiled.library._final_module.functions:
        if function.name.startswith("_ZN") and function.name != compiled.fndesc.llvm_func_name:
            if function.is_declaration:  # linking it would end the process
                raise Unsupported("functions that call each other must keep their arguments' types")
            function.linkage = binding.Linkage.internal


def _emit_repeat(context: Any, builder: Any, signature: Any, args: Any, call: Any) -> Any:
    python = context.get_python_api(builder)
    lock = python.gil_ensure()
    evidence, _, output = signature.args
    array = context.make_array(evidence)(context, builder, args[0])
    data, address = builder.bitcast(array.data, cgutils.voidptr_t), cgutils.intp_t(0)
    if isinstance(output, types.Array):
        address = builder.ptrtoint(
            context.make_array(output)(context, builder, args[2]).data, address.type
        )
    objects = [
        python.unserialize(python.serialize_object(_repeat)),
        python.unserialize(python.serialize_object(call)),
        python.bytes_from_string_and_size(data, builder.mul(array.nitems, array.itemsize)),
        python.long_from_longlong(args[1]),
        python.long_from_longlong(address),
    ]
    answer = python.call_function_objargs(objects[0], objects[1:])
    number = cgutils.alloca_once(builder, python.double)
    with builder.if_then(cgutils.is_not_null(builder, answer)):
        builder.store(python.float_as_double(answer), number)
    for made in (*objects, answer):
        python.decref(made)
    python.gil_release(lock)
    with builder.if_then(cgutils.is_null(builder, answer)):
        context.call_conv.return_exc(builder)
    return context.cast(builder, builder.load(number), types.float64, signature.return_type)


def watched(function: Any, key: str, stage: str) -> Any:
    """Lets a kernel call `function(evidence, number, output)`, where `evidence` is a 1-D array.

    If the call fails, the game's `Repeater` answers for it, or raises from the kernel.
    """

    @intrinsic
    def call(typingctx: Any, evidence: Any, number: Any, output: Any) -> Any:
        given = evidence, types.int64, types.unliteral(output)
        function.compile(given)
        compiled = function.overloads[given]
        _seal(compiled)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([compiled.library])
            status, result = context.call_internal_no_propagate(
                builder, compiled.fndesc, signature, args
            )
            answer = cgutils.alloca_once_value(builder, result)
            with builder.if_then(status.is_error, likely=False):
                builder.store(_emit_repeat(context, builder, signature, args, (key, stage)), answer)
            return builder.load(answer)

        return compiled.signature.replace(
            return_type=widened(compiled.signature.return_type)
        ), generate

    return call


def entered(function: Any) -> Any:
    """Lets `pipeline.jit` code call an author's function, with memory that lasts for that call."""

    @intrinsic
    def call(typingctx: Any, *arguments: Any) -> Any:
        given = tuple(map(widened, arguments))
        inner = types.Dispatcher(function).get_call_type(typingctx, (RUN, *given), {})
        compiled, returned = function.overloads[tuple(inner.args)], inner.return_type
        if isinstance(getattr(returned, "type", returned), Held):
            raise Unsupported("a rule cannot return this container")

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([compiled.library])
            pool = open_pool(builder)
            values = [run_over(builder, pool), *cgutils.unpack_tuple(builder, args[0])]
            values += [context.get_dummy_value()] * (len(inner.args) - len(values))  # the defaults
            status, result = context.call_internal_no_propagate(
                builder, compiled.fndesc, inner, values
            )
            close_pool(context, builder, pool)
            with builder.if_then(status.is_error, likely=False):
                context.call_conv.return_status_propagate(builder, status)
            return imputils.fix_returning_optional(context, builder, inner, status, result)

        return returned(types.StarArgTuple.from_types(given)), generate

    return call


def fixed_view(shape: tuple[int, ...], *, writable: bool = True, dtype: Any = None) -> Any:
    """Lets a kernel see the start of an array in `shape`, and as `dtype` if one is given.

    The shape is then a constant, which lets LLVM drop most bounds checks, and the view counts no
    references.
    """

    @intrinsic
    def view(typingctx: Any, array: Any) -> Any:
        element = array.dtype if dtype is None else from_dtype(dtype)
        kind = types.Array(element, len(shape), "C", readonly=not writable)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = context.make_array(array)(context, builder, args[0]).data
            extents = [context.get_constant(types.intp, extent) for extent in shape]
            return array_at(context, builder, kind, data, extents)

        return kind(array), generate

    return view


def stack_words(count: int) -> Any:
    """Lets a kernel have `count` int64 zeros on its stack."""

    @intrinsic
    def words(typingctx: Any) -> Any:
        kind = types.int64[::1]

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = cgutils.alloca_once(builder, cgutils.intp_t, size=count)
            cgutils.memset(builder, data, cgutils.intp_t(8 * count), 0)
            return array_at(context, builder, kind, data, [cgutils.intp_t(count)])

        return kind(), generate

    return words
