"""Optimises a translation, keeps it in the kernel cache, and loads it."""

import ctypes
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from sparring.gamefile.compiler.fingerprint import fingerprint
from sparring.gamefile.compiler.flow import Reason
from sparring.gamefile.compiler.memory import MAX_BYTES
from sparring.gamefile.compiler.primitives import Facts
from sparring.gamefile.compiler.translation import translate
from sparring.kernel.cache import remembered, source_digest
from sparring.kernel.compile import collection_paused
from sparring.kernel.types import NUMBA_VERSION

_STACK_BYTES = 48 << 10
_BLOCK_BYTES = 120 << 10  # just under the size for which the C library asks the system
_INLINED_UP_TO = 1000
_LIKELY = '!prof !{!"branch_weights", i32 1000, i32 1}'

# An arena is the top of the free space, its bottom, the chain of blocks, and their total size.
_ARENA = f"""
declare ptr @malloc(i64)
declare void @free(ptr)
define ptr @allocate(ptr %arena, i64 %bytes) alwaysinline {{
start:
  %padded = add i64 %bytes, 7
  %size = and i64 %padded, -8
  %top = load ptr, ptr %arena
  %bottom_at = getelementptr ptr, ptr %arena, i64 1
  %bottom = load ptr, ptr %bottom_at
  %back = sub i64 0, %size
  %memory = getelementptr i8, ptr %top, i64 %back
  %fits = icmp sgt ptr %memory, %bottom
  br i1 %fits, label %quick, label %slow, {_LIKELY}
quick:
  store ptr %memory, ptr %arena
  %kept = load ptr, ptr %arena, !nonnull !{{}}, !noundef !{{}}
  ret ptr %kept
slow:
  %more = call preserve_mostcc ptr @from_new_block(ptr %arena, i64 %size)
  ret ptr %more
}}
define internal preserve_mostcc ptr @from_new_block(ptr %arena, i64 %size) noinline cold {{
start:
  %room = add i64 %size, {_BLOCK_BYTES}
  %total_at = getelementptr ptr, ptr %arena, i64 3
  %before = load i64, ptr %total_at
  %total = add i64 %before, %room
  %is_allowed = icmp ule i64 %total, {MAX_BYTES}
  br i1 %is_allowed, label %ask, label %refuse
ask:
  %block = call ptr @malloc(i64 %room)
  %is_refused = icmp eq ptr %block, null
  br i1 %is_refused, label %refuse, label %link
refuse:
  ret ptr null
link:
  %blocks_at = getelementptr ptr, ptr %arena, i64 2
  %older = load ptr, ptr %blocks_at
  store ptr %older, ptr %block
  store ptr %block, ptr %blocks_at
  store i64 %total, ptr %total_at
  %bottom_at = getelementptr ptr, ptr %arena, i64 1
  %bottom = getelementptr ptr, ptr %block, i64 1
  store ptr %bottom, ptr %bottom_at
  %memory = getelementptr i8, ptr %block, i64 {_BLOCK_BYTES}
  store ptr %memory, ptr %arena
  ret ptr %memory
}}

@countdown = global i64 0
@python = global ptr null
@format = private constant [5 x i8] c"LLLL\\00"
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare ptr @PyObject_CallFunction(ptr, ptr, ...)
declare i64 @PyLong_AsLongLong(ptr)
declare void @Py_DecRef(ptr)
define internal i64 @ask_python(i64 %rule, ptr %given, i64 %number, ptr %output) noinline cold {{
start:
  %lock = call i32 @PyGILState_Ensure()
  %function = load ptr, ptr @python
  %answer = call ptr (ptr, ptr, ...) @PyObject_CallFunction(
    ptr %function, ptr @format, i64 %rule, ptr %given, i64 %number, ptr %output)
  %has_raised = icmp eq ptr %answer, null
  br i1 %has_raised, label %end, label %read
read:
  %read_count = call i64 @PyLong_AsLongLong(ptr %answer)
  call void @Py_DecRef(ptr %answer)
  br label %end
end:
  %count = phi i64 [-1, %start], [%read_count, %read]
  call void @PyGILState_Release(i32 %lock)
  ret i64 %count
}}
"""


def _kernel(name: str, rule: int, axes: tuple[int, ...]) -> str:
    """The entry with Numba's calling convention, for arguments with these numbers of `axes`.

    The first argument is the input, and the last is the output. If the input has two axes, each of
    its rows gets a call with an arena of its own, and the counts are summed. Without a pointer for
    an exception, it is a bare attempt: Python is not asked, and a failure's number is the result.
    """
    parameters = []
    for place, count in enumerate(axes):
        extents = [f"i64 %{what}{place}_{n}" for what in ("length", "stride") for n in range(count)]
        array = ["ptr", "ptr", "i64", "i64", f"ptr %data{place}", *extents]
        parameters += array if count else ["i64 %number"]
    last, is_batch = len(axes) - 1, axes[0] == 2
    call = f"ptr %given, i64 {'%number' if 0 in axes else 0}, ptr %output"
    return f"""
declare i64 @enter_{name}(ptr, ptr, i64, ptr)
define i32 @kernel_{name}(ptr %result, ptr %exception, {", ".join(parameters)}) {{
start:
  %arena = alloca [4 x ptr]
  %bottom = alloca [{_STACK_BYTES} x i8], align 16
  %top = getelementptr i8, ptr %bottom, i64 {_STACK_BYTES}
  %bottom_at = getelementptr ptr, ptr %arena, i64 1
  %blocks_at = getelementptr ptr, ptr %arena, i64 2
  %is_empty = icmp eq i64 %length0_0, 0
  br i1 {"%is_empty" if is_batch else 0}, label %end, label %body
body:
  %row = phi i64 [0, %start], [%next_row, %counted]
  %total = phi i64 [0, %start], [%next_total, %counted]
  %given_offset = mul i64 %row, %stride0_0
  %output_offset = mul i64 %row, %stride{last}_0
  %given = getelementptr i8, ptr %data0, i64 %given_offset
  %output = getelementptr i8, ptr %data{last}, i64 %output_offset
  %countdown = load volatile i64, ptr @countdown
  %is_free = icmp eq i64 %countdown, 0
  br i1 %is_free, label %try, label %needed, {_LIKELY}
needed:
  %is_bare = icmp eq ptr %exception, null
  br i1 %is_bare, label %try, label %count_down
count_down:
  %is_due = icmp sle i64 %countdown, 1
  br i1 %is_due, label %ask, label %not_yet
not_yet:
  %fewer = sub i64 %countdown, 1
  store volatile i64 %fewer, ptr @countdown
  br label %try
try:
  store ptr %top, ptr %arena
  store ptr %bottom, ptr %bottom_at
  store <2 x i64> zeroinitializer, ptr %blocks_at, align 8
  %tried = call i64 @enter_{name}(ptr %arena, {call})
  br label %release
release:
  %block = load ptr, ptr %blocks_at
  %is_last = icmp eq ptr %block, null
  br i1 %is_last, label %tested, label %free, {_LIKELY}
free:
  %older = load ptr, ptr %block
  store ptr %older, ptr %blocks_at
  call void @free(ptr %block)
  br label %release
tested:
  %has_answered = icmp sge i64 %tried, 0
  br i1 %has_answered, label %counted, label %failed, {_LIKELY}
failed:
  %is_final = icmp eq ptr %exception, null
  br i1 %is_final, label %counted, label %ask
ask:
  %asked = call i64 @ask_python(i64 {rule}, {call})
  %has_raised = icmp slt i64 %asked, 0
  br i1 %has_raised, label %raise, label %counted
counted:
  %count = phi i64 [%tried, %tested], [%tried, %failed], [%asked, %ask]
  %next_row = add i64 %row, 1
  %next_total = add i64 %total, %count
  %goes_on = icmp ult i64 %next_row, %length0_0
  br i1 {"%goes_on" if is_batch else 0}, label %body, label %end
raise:
  ret i32 -1
end:
  %sum = phi i64 [0, %start], [%next_total, %counted]
  store i64 %sum, ptr %result
  ret i32 0
}}"""


def _target() -> Any:
    """The triple, the processor and its features, as Numba's settings have them."""
    return cpu_target.target_context.codegen().magic_tuple()


def _machine() -> Any:
    triple, processor, features = _target()
    # On Windows, the small model's 32-bit offsets overflow on loading. These others are Numba's.
    reloc, model = ("static", "jitdefault") if sys.platform == "win32" else ("pic", "small")
    return binding.Target.from_triple(triple).create_target_machine(
        processor, features, opt=2, reloc=reloc, codemodel=model, jit=True
    )


def _parsed(text: str, machine: Any, context: Any) -> Any:
    module = binding.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return module


def _object_code(text: str, kernels: Mapping[str, tuple[int, ...]]) -> bytes:
    machine, context = _machine(), binding.create_context()
    module, options = _parsed(text, machine, context), binding.create_pipeline_tuning_options(3)
    options.inlining_threshold, options.slp_vectorization = _INLINED_UP_TO, True
    builder = binding.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)

    outer = [_kernel(name, rule, axes) for rule, (name, axes) in enumerate(kernels.items())]
    module.link_in(_parsed("".join([_ARENA, *outer]), machine, context))
    for name in ["allocate", *(f"enter_{name}" for name in kernels)]:
        module.get_function(name).linkage = "internal"
        module.get_function(name).add_function_attribute("alwaysinline")
    passes = binding.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_simplify_cfg_pass()
    passes.add_sroa_pass()
    passes.add_jump_threading_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, binding.create_pass_builder(machine, options))
    return bytes(machine.emit_object(module))


class MachineCode:
    """Some entries of `runtime.entries`, compiled for one file. `NotCompiled` says why not."""

    @global_compiler_lock
    def __init__(
        self, entries: Mapping[str, tuple[Any, tuple[int, ...]]], facts: Facts, place: Reason
    ) -> None:
        """Each entry comes with the axes of its kernel's arguments."""

        def compiled() -> bytes:
            with collection_paused():
                text, reasons = translate({n: each[0] for n, each in entries.items()}, facts, place)
            code = _object_code(text, {name: axes for name, (_, axes) in entries.items()})
            return json.dumps(reasons).encode() + b"\n" + code

        digest = fingerprint((entries, vars(facts)))
        versions = sys.version, NUMBA_VERSION, np.__version__, source_digest(Path(__file__))
        payload = (
            remembered(repr((digest, versions, _target())), compiled) if digest else compiled()
        )
        listed, _, code = payload.partition(b"\n")
        self.reasons = [Reason(*reason) for reason in json.loads(listed)]
        """A failed attempt gives -1 if Python will raise, and else `-2 - index` into this list."""
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.countdown = ctypes.c_int64.from_address(self.address("countdown"))
        """How many calls from now the kernels hand one to `python`: 0 is never, and -1 always."""
        self.python = ctypes.c_void_p.from_address(self.address("python"))
        """The `id` of the function `(rule, given, number, output)` that answers in Python."""

    def address(self, name: str) -> int:
        return int(self._engine.get_global_value_address(name))
