"""`functools.partial` for kernels: binds a struct as the first argument."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from sparring.kernel.compile import Kernel
from sparring.kernel.structs import AnyStruct, Struct

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


class _BoundKernel:
    """Offers what a `Struct` asks of a kernel. Its machine code only forwards the call."""

    def __init__(self, kernel: Kernel, first: Struct) -> None:
        self._kernel, self._first, self._address = kernel, first, 0

    def __call__(self, *rest: Any) -> Any:
        return self._kernel(self._first, *rest)

    def compiled(self) -> Any:
        whole = self._kernel.compiled().signature
        return SimpleNamespace(signature=whole.replace(args=whole.args[1:]))

    @global_compiler_lock
    def address(self) -> int:
        if not self._address:
            self._address = self._emit()
        return self._address

    def _emit(self) -> int:
        context, whole = self._kernel.targetctx, self._kernel.compiled().signature
        inner = context.call_conv.get_function_type(whole.return_type, whole.args)
        outer = context.call_conv.get_function_type(whole.return_type, whole.args[1:])
        target, first = self._kernel.address(), self._first.address
        name, word = f"bound_{target:x}_{first:x}", ir.IntType(64)
        module = context.create_module(name)
        function = ir.Function(module, outer, name)
        builder = ir.IRBuilder(function.append_basic_block())
        # Numba's convention starts with two pointers: to the result, and to any exception.
        arguments = [*function.args[:2], word(first).inttoptr(inner.args[2]), *function.args[2:]]
        builder.ret(builder.call(builder.inttoptr(word(target), inner.as_pointer()), arguments))
        library = context.codegen().create_library(name)
        library.add_ir_module(module)
        return int(library.get_pointer_to_function(name))


def bind_first(
    kernel: Callable[Concatenate[AnyStruct, Rest], Result], first: AnyStruct
) -> Callable[Rest, Result]:
    """`kernel` without its first argument, for Python to call or for a field of a struct."""
    return cast(Callable[Rest, Result], _BoundKernel(cast(Kernel, kernel), first))
