"""How Sparring's kernels call a game author's compiled code, and share arrays with it."""

from collections.abc import Callable
from typing import Any, NoReturn

from numba import from_dtype, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.kernel.memory import array_at

Explainer = Callable[[str, bytes, int], NoReturn]
"""`(stage, evidence, number)`: raises the fault behind a failed call."""
EXPLAINERS: dict[str, Explainer] = {}
"""By `Program.key`, which is all that machine code from the disk cache knows of its game."""


def _explain(call: tuple[str, str], evidence: bytes, number: int) -> NoReturn:
    key, stage = call
    EXPLAINERS[key](stage, evidence, number)


def watched(function: Any, key: str, stage: str) -> Any:
    """Lets a kernel call `function(evidence, number, output)`, where `evidence` is a 1-D array.

    If the call fails, the game's `Explainer` runs, and its exception leaves the kernel.
    """

    @intrinsic
    def call(typingctx: Any, evidence: Any, number: Any, output: Any) -> Any:
        given = evidence, types.int64, types.unliteral(output)
        function.compile(given)
        compiled = function.overloads[given]

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([compiled.library])
            status, result = context.call_internal_no_propagate(
                builder, compiled.fndesc, signature, args
            )
            with builder.if_then(status.is_error, likely=False):
                python = context.get_python_api(builder)
                lock = python.gil_ensure()
                array = context.make_array(evidence)(context, builder, args[0])
                data = builder.bitcast(array.data, cgutils.voidptr_t)
                objects = [
                    python.unserialize(python.serialize_object(_explain)),
                    python.unserialize(python.serialize_object((key, stage))),
                    python.bytes_from_string_and_size(
                        data, builder.mul(array.nitems, array.itemsize)
                    ),
                    python.long_from_longlong(args[1]),
                ]
                python.call_function_objargs(objects[0], objects[1:])
                for made in objects:
                    python.decref(made)
                python.gil_release(lock)
                context.call_conv.return_exc(builder)
            return result

        return compiled.signature, generate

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


def jit(function: Callable[..., Any], *, checks_indices: bool) -> Any:
    """An author's function, or one that calls it. Unlike a kernel it may allocate."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return njit(_nrt=True, error_model="python", boundscheck=checks_indices, **options)(function)
