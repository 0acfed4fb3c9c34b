"""The two decorators of compiled code: `kernel` for entry points, `inline` for their helpers."""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from sparring.kernel.cache import KernelCache
from sparring.kernel.types import signature_of

Function = TypeVar("Function", bound=Callable[..., Any])

# With Numba's runtime off a kernel cannot allocate, and threads share no reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@contextlib.contextmanager
def collection_paused() -> Iterator[None]:
    """Pause garbage collection, which takes a fifth of Numba's time: most of its objects stay."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()


class Kernel(CPUDispatcher):
    """A function with the one signature that its annotations give, compiled at first use."""

    remake: Callable[[], Any] | None = None
    _address = 0

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True, "nogil": True, **options})
        self._cache = KernelCache(function, options)

    def compiled(self) -> Any:
        """Numba's compile result, from the disk cache where possible."""
        if self._can_compile:
            with global_compiler_lock, collection_paused():
                if not self.overloads:
                    self.compile(signature_of(self.py_func))
                    self.disable_compile()
        return next(iter(self.overloads.values()))

    def address(self) -> int:
        """Where the machine code starts; it follows Numba's own calling convention."""
        if not self._address:
            result = self.compiled()
            self._address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        return self._address

    def __reduce__(self) -> Any:
        """Pickle a kernel by its name, as a function is, or a closure by its `remake`."""
        return self.py_func.__qualname__ if self.remake is None else (self.remake, ())

    def _compile_for_args(self, *args: Any, **kwargs: Any) -> Any:
        self.compiled()
        return self

    def get_call_template(self, args: Any, kws: Any) -> Any:
        self.compiled()
        return super().get_call_template(args, kws)


def kernel(
    function: Function, *, key: str = "", remake: Callable[[], Any] | None = None, **options: Any
) -> Function:
    """Compile `function` to run without the GIL, callable from Python, kernels and structs.

    A closure needs a `key`, a digest of all that it closes over, to keep its machine code apart
    from its siblings', and to be pickled it needs `remake`, a call that gives it again. `options`
    go to Numba. Indices are unchecked, so validate in Python first.
    """
    assert key or function.__closure__ is None, "a closure needs a key"
    if key:
        function.__qualname__ += f"_{key}"
    made = Kernel(function, {**_OPTIONS, **options})
    made.remake = remake
    return cast(Function, made)


class _HelperLibrary(JITCodeLibrary):
    """LLVM code that only kernels link to. It is optimised there, and needs no machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@functools.cache
def _compile_helper(function: Callable[..., Any], arguments: tuple[types.Type, ...]) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {**_OPTIONS, "nopython": True, "forceinline": True})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _HelperLibrary(contexts[1].codegen(), function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)


def inline(function: Function) -> Function:
    """Let kernels call `function`, which is compiled into them. It stays plain Python too.

    Arguments go by position. Numba's `register_jitable` would do the same, but it makes machine
    code of each helper alone as well, which takes a third of a kernel's time to compile.
    """

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: tuple[types.Type, ...], keywords: Any) -> Any:
            return None if keywords else _compile_helper(function, tuple(arguments)).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        helper = _compile_helper(function, tuple(signature.args))
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, signature, values)

    return function


def compile_now(*kernels: Callable[..., Any]) -> None:
    """Compile ahead of the first call, so that it is not timed as work."""
    for function in kernels:
        cast(Kernel, function).compiled()
