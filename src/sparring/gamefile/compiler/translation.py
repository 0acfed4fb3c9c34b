"""From the functions that enter a file's rules to the text of an LLVM module."""

from collections.abc import Mapping
from types import FunctionType
from typing import Any

from sparring.gamefile.compiler.calls import Frame, Function
from sparring.gamefile.compiler.flow import Block, Reason, Unreachable, Value
from sparring.gamefile.compiler.primitives import Facts
from sparring.gamefile.compiler.runtime import numpy_functions, sets  # noqa: F401 (they register)
from sparring.gamefile.compiler.scopes import scope_of
from sparring.gamefile.compiler.statements import Statements
from sparring.gamefile.compiler.types import INT, Buffer, Pointer, Static, TooComplex

_MAX_PASSES = 50
_FUEL = 50_000_000
"""The rounds of loops that one call may make: about what Python makes within its time limit."""
_ALLOCATOR = (
    "declare noalias align 8 ptr @allocate(ptr captures(none), i64) "
    'allockind("alloc,uninitialized") '
    "allocsize(1) nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "
    '"alloc-family"="arena"'
)
"""These attributes let LLVM remove needless allocations. The body is linked in later."""


class NotCompiled(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Translation(Statements):
    def _entry(self, name: str, entry: FunctionType, facts: Facts) -> str:
        """Emit `(arena, given, number, output)`, which gives a count or `-1 - reason`."""
        self.variables, self.blocks = {}, [Block("start", ["%run = alloca [4 x i64]"])]
        self.block = self.blocks[0]
        self.do(f"store [4 x i64] [i64 {_FUEL}, i64 0, i64 0, i64 0], ptr %run")
        self.do("%reason = getelementptr inbounds i64, ptr %run, i64 2")
        function = Function(scope_of(entry), entry)
        memory = Pointer(Buffer, self.site(Facts))
        given = [Value(memory, ("%given",)), Value(INT, ("%number",)), Value(memory, ("%output",))]
        self.frame = Frame(function, -1)
        try:
            count = self.call_instance(function, [Value(Static(facts)), *given])
            self.do(f"ret i64 {count.operand}")
        except Unreachable:
            pass
        return f"""\
define i64 @enter_{name}(ptr %arena, ptr noalias %given, i64 %number, ptr noalias %output) {{
{self.body_text()}
fail:
%why = load i64, ptr %reason
%failure = xor i64 %why, -1
ret i64 %failure
}}"""

    def module(self, entries: Mapping[str, Any], facts: Facts) -> str:
        for _ in range(_MAX_PASSES):
            before = self.changes
            self.obstacles, self.declarations, self.reasons = [], set(), {}
            self.globals, self.alias_tags, self.instances = {}, {}, {}
            functions = [self._entry(name, entry, facts) for name, entry in entries.items()]
            if before == self.changes:
                break
        else:
            raise TooComplex
        if self.obstacles:
            raise NotCompiled(self.obstacles[0])
        tags = [2, *self.alias_tags.values()]
        return "\n".join([
            *functions,
            *(instance.text for instance in self.instances.values()),
            *self.definitions(),
            *sorted(self.declarations),
            _ALLOCATOR,
            '!0 = !{!"branch_weights", i32 1, i32 100000}\n!1 = !{!"slots"}',
            *(f'!{n} = !{{!{{!"{n}", !1, i64 0}}, !{{!"{n}", !1, i64 0}}, i64 0}}' for n in tags),
        ])  # fmt: skip


def translate(entries: Mapping[str, Any], facts: Facts, place: Reason) -> tuple[str, list[Reason]]:
    """The module, and the `Reason` for each failure number. `place` is the default location."""
    translation = Translation()
    translation.place = place
    try:
        return translation.module(entries, facts), list(translation.reasons)
    except (TooComplex, RecursionError):
        cause = "this is too large or too deeply nested to be compiled"
        raise NotCompiled(translation.deepest._replace(cause=cause)) from None
