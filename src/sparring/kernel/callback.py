"""Lets a kernel call Python. Each call takes the GIL, and an exception leaves the kernel."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparring.kernel.structs import Struct


class Callback(Struct):
    """A Python function that `call_python` can reach. `callback` makes one."""

    identity: int


def callback(function: Callable[..., bytes]) -> Callback:
    made = Callback(identity=id(function))
    vars(made)["_function"] = function  # keeps it alive
    return made


@intrinsic
def call_python(typingctx: Any, identity: Any, arguments: Any, answer: Any) -> Any:
    """`call_python(callback.identity, (arguments…), answer)`, with integers and arrays.

    An array arrives as a copy in bytes, since a traceback may outlive the kernel's memory. The
    function returns bytes. As many as fit go to the start of `answer`, and their number is
    returned.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)

        def memory(kind: Any, value: Any) -> tuple[Any, Any]:
            array = context.make_array(kind)(context, builder, value)
            size = builder.mul(array.nitems, array.itemsize)
            return builder.bitcast(array.data, cgutils.voidptr_t), size

        gil = python.gil_ensure()
        objects = [
            python.bytes_from_string_and_size(*memory(kind, value))
            if isinstance(kind, types.Array)
            else python.long_from_longlong(value)
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, args[1]), strict=True)
        ]
        result = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), objects)
        copied = cgutils.alloca_once(builder, python.py_ssize_t)
        with builder.if_then(cgutils.is_not_null(builder, result)):
            (target, room), source = memory(answer, args[2]), python.bytes_as_string(result)
            given = python.long_as_longlong(length := python.call_method(result, "__len__"))
            python.decref(length)
            size = builder.select(builder.icmp_signed("<", given, room), given, room)
            cgutils.raw_memcpy(builder, target, source, size, 1)
            builder.store(size, copied)
        for made in (*objects, result):
            python.decref(made)
        python.gil_release(gil)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        return builder.load(copied)

    return types.int64(types.int64, arguments, answer), generate
