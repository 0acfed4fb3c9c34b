"""Writes LLVM code: values, branches, loops, and the way out when Python has to take over."""

import contextlib
import functools
import itertools
import struct
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from sparring.gamefile.compiler.types import (
    BOOL,
    NONE,
    Inference,
    Number,
    Record,
    TooComplex,
    Type,
    Union,
    whole,
)

UNKNOWN: Any = object()
MAX_DEPTH = 500
_TOO_DEEP = f"recursion goes over {MAX_DEPTH} calls deep"
_MAX_INSTRUCTIONS = 1_500_000
"""The limit over all passes together. It stops code that multiplies as it is inlined."""


class Value(NamedTuple):
    type: Any
    words: tuple[str, ...] = ()
    known: Any = UNKNOWN
    """The Python object, if this is one of the file's constants."""

    @property
    def operand(self) -> str:
        """A number or a pointer, as an instruction takes it."""
        return self.words[0] if self.words else str(self.type.low)

    @property
    def is_fixed(self) -> bool:
        """Whether it is a tuple whose length is known, and whose items have a type each."""
        return isinstance(self.type, Record) and issubclass(self.type.cls, tuple)

    @property
    def items(self) -> list["Value"]:
        """The items of a record, or each member of a union as if it were the one that is held."""
        is_union = isinstance(self.type, Union)
        at, items = int(is_union), []
        for item in self.type.options if is_union else self.type.items:
            items.append(Value(item, self.words[at : (at := at + len(item.words))]))
        return items


def record(cls: Any, items: Sequence[Value], variant: Hashable = None) -> Value:
    kind = Record(cls, tuple(item.type for item in items), variant)
    return Value(kind, tuple(word for item in items for word in item.words))


def number(kind: Number, operand: str) -> Value:
    return Value(kind, () if kind.is_constant else (operand,))


@functools.lru_cache(maxsize=1024, typed=True)
def literal(value: int) -> Value:
    return Value(Number(frozenset([type(value)]), int(value), int(value)))


def float_text(value: float) -> str:
    return f"0x{struct.pack('>d', value).hex().upper()}"


class Unreachable(Exception):
    """The code that is being emitted never gets past this point."""


class Reason(NamedTuple):
    """Why compiled code cannot do as Python does, at one of the author's lines."""

    path: str
    line: int
    function: str
    cause: str


@dataclass
class Block:
    label: str
    lines: list[str] = field(default_factory=list)


class Arrival(NamedTuple):
    block: Block
    variables: dict[Hashable, Value]
    value: Value | None


Merge = list[Arrival]
"""The paths that lead to a point whose code is still to come."""


class Flow(Inference):
    """`variables` has each variable's value at the end of `block`, where the next code goes."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.block = Block("")
        self.variables: dict[Hashable, Value] = {}
        self.place = Reason("", 0, "", "")
        self.spot: Hashable = None
        """Tells the operation that is being emitted from all others, in every pass."""
        self.reasons: dict[Reason, int] = {}
        """For each reason, the number that a failed call reports."""
        self.obstacles: list[Reason] = []
        """The code that may be valid Python, but that is not compiled."""
        self.declarations: set[str] = set()
        self._carried: dict[Hashable, dict[Hashable, Type]] = {}
        self._numbers = itertools.count()

    def name(self, prefix: str = "%v") -> str:
        if (count := next(self._numbers)) > _MAX_INSTRUCTIONS:
            raise TooComplex
        return f"{prefix}{count}"

    def emit(self, instruction: str) -> str:
        self.block.lines.append(f"{(name := self.name())} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def external(self, returns: str, name: str, *arguments: str) -> str:
        """Call a function of LLVM or C. Each argument is a type and an operand."""
        kinds = ", ".join(argument.rpartition(" ")[0] for argument in arguments)
        # LLVM must not work out a function of C's by itself, and so round it another way.
        notes = "" if name.startswith("llvm.") else " nobuiltin"
        self.declarations.add(f"declare {returns} @{name}({kinds}){notes}")
        result = "" if returns == "void" else self.name()
        self.do(f"{result}{result and ' = '}call {returns} @{name}({', '.join(arguments)})")
        return result

    def new_block(self) -> Block:
        self.blocks.append(Block(self.name("b")))
        return self.blocks[-1]

    def body_text(self) -> str:
        return "\n".join(f"{block.label}:\n" + "\n".join(block.lines) for block in self.blocks)

    def _way_out(self, cause: str) -> str:
        """The label that fails the call. Without a `cause`, Python is expected to raise here."""
        if not cause:
            return "%fail"
        count = self.reasons.setdefault(self.place._replace(cause=cause), len(self.reasons) + 1)
        block = self.new_block()
        block.lines += [f"store i64 {count}, ptr %reason", "br label %fail"]
        return f"%{block.label}"

    def fail_if(self, condition: str, cause: str = "") -> None:
        """Leave the whole call of the rule to Python."""
        way_out, following = self._way_out(cause), self.new_block()
        self.do(f"br i1 {condition}, label {way_out}, label %{following.label}, !prof !0")
        self.block = following

    def fail(self, cause: str = "") -> NoReturn:
        self.do(f"br label {self._way_out(cause)}")
        raise Unreachable

    def refuse(self, cause: str) -> NoReturn:
        """Note an obstacle. If the last pass still meets it, the file is not compiled."""
        self.obstacles.append(self.place._replace(cause=cause))
        self.fail(cause)

    def jump(self, merge: Merge, value: Value | None = None) -> NoReturn:
        merge.append(Arrival(self.block, self.variables, value))
        raise Unreachable

    def branch(self, condition: Value, yes: Merge, no: Merge) -> NoReturn:
        if condition.type.is_constant:
            self.jump(yes if condition.type.low else no)
        first, second = self.new_block(), self.new_block()
        self.do(f"br i1 {condition.operand}, label %{first.label}, label %{second.label}")
        yes.append(Arrival(first, dict(self.variables), None))
        self.block = second
        self.jump(no)

    def path(self, merge: Merge, code: Callable[..., Any], *arguments: Any) -> None:
        """Emit `code`. If its end can be reached, that leads to `merge` with what it returns."""
        with contextlib.suppress(Unreachable):
            value = code(*arguments)
            merge.append(Arrival(self.block, self.variables, value))

    def land(self, merge: Merge) -> Value:
        """Go on where the paths of `merge` meet, and return the value that they bring."""
        if not merge:
            raise Unreachable
        if len(merge) == 1:
            self.block, self.variables, value = merge[0]
            return value or NOTHING
        meeting, blocks = self.new_block(), [arrival.block for arrival in merge]

        def met(values: list[Value]) -> Value:
            if all(value is values[0] for value in values):
                return values[0]
            joined, rows = self.join_all([value.type for value in values]), []
            for index, value in enumerate(values):
                self.block = blocks[index]
                rows.append(self.convert(value, joined))
                blocks[index] = self.block
            columns = zip(joined.words, zip(*rows, strict=False), strict=False)
            phis.extend(made := [(self.name(), word, column) for word, column in columns])
            return Value(joined, tuple(name for name, _, _ in made))

        phis: list[tuple[str, str, tuple[str, ...]]] = []
        variables, others = {}, [arrival.variables for arrival in merge]
        for key in others[0]:
            if all(key in other for other in others):
                variables[key] = met([other[key] for other in others])
        value = met([arrival.value or NOTHING for arrival in merge])
        for name, word, column in phis:
            incoming = (f"[{w}, %{b.label}]" for w, b in zip(column, blocks, strict=True))
            meeting.lines.append(f"{name} = phi {word} {', '.join(incoming)}")
        for block in blocks:
            block.lines.append(f"br label %{meeting.label}")
        self.block, self.variables = meeting, variables
        return value

    def either(
        self, test: Callable[[Merge, Merge], Any], *arms: Callable[[], Value | None]
    ) -> Value:
        """`test` branches to the first of two `arms` or to the second."""
        starts: tuple[Merge, Merge] = [], []
        end: Merge = []
        self.path([], test, *starts)
        for start, arm in zip(starts, arms, strict=True):
            if start:
                self.land(start)
                self.path(end, arm)
        return self.land(end)

    def dispatch(self, value: Value, arm: Callable[[Value], Value | None]) -> Value:
        """Emit `arm` for each type that `value` may have. Python takes over for any that fails."""
        if not isinstance(value.type, Union):
            return arm(value) or NOTHING
        cases = [(self.new_block(), member) for member in value.items]
        labels = " ".join(f"i64 {n}, label %{block.label}" for n, (block, _) in enumerate(cases))
        self.do(f"switch i64 {value.words[0]}, label %{cases[0][0].label} [{labels}]")
        variables, place, earlier = self.variables, self.place, len(self.obstacles)
        end: Merge = []
        refusals = []
        for block, member in cases:
            self.block, self.variables, self.place = block, dict(variables), place
            before = len(self.obstacles)
            self.path(end, arm, member)
            refusals.append(len(self.obstacles) > before or member.type == NONE)
        if not all(refusals):
            later = self.obstacles[earlier:]
            self.obstacles[earlier:] = [each for each in later if each[:2] != place[:2]]
        return self.land(end)

    def each_pair(self, a: Value, b: Value, arm: Callable[[Value, Value], Value | None]) -> Value:
        return self.dispatch(a, lambda x: self.dispatch(b, lambda y: arm(x, y)))

    def loop(
        self,
        key: Hashable,
        body: Callable[[str], Any],
        start: str = "i64 0",
        is_fixed: bool = False,
    ) -> NoReturn:
        """Emit `body` until it jumps elsewhere. It takes a counter, and gives its next value.

        Unless its count `is_fixed`, it is taken to be short, and not worth vector instructions.
        """
        carried = self._carried.setdefault(key, {})
        word, start = start.split()
        phis = [(self.name(), word, start)]
        changing = [variable for variable in carried if variable in self.variables]
        for variable in changing:
            kind = self.learn(carried, variable, self.variables[variable].type)
            words = self.convert(self.variables[variable], kind)
            made = [(self.name(), *pair) for pair in zip(kind.words, words, strict=False)]
            self.variables[variable] = Value(kind, tuple(name for name, _, _ in made))
            phis += made
        entry, head, at_head = self.block, self.new_block(), dict(self.variables)
        self.do(f"br label %{head.label}")
        self.block, again = head, list[str]()
        with contextlib.suppress(Unreachable):
            counter = body(phis[0][0])
            for variable, value in at_head.items():
                if (now := self.variables.get(variable, value)) is not value:
                    self.learn(carried, variable, self.join(value.type, now.type))
            again = [counter or start]
            for variable in changing:
                now = self.variables.get(variable, at_head[variable])
                again += self.convert(now, carried[variable])
            notes = "" if is_fixed else f", !llvm.loop {self.loop_notes()}"
            self.do(f"br label %{head.label}{notes}")
        backs = [f", [{word}, %{self.block.label}]" for word in again] or [""] * len(phis)
        head.lines[:0] = [
            f"{name} = phi {word} [{first}, %{entry.label}]{back}"
            for (name, word, first), back in zip(phis, backs, strict=False)
        ]
        raise Unreachable

    def loop_notes(self) -> str:
        name = self.name("!100")
        hints = '!{!"llvm.loop.unroll.runtime.disable"}, !{!"llvm.loop.isvectorized", i32 1}'
        self.declarations.add(f"{name} = distinct !{{{name}, {hints}}}")
        return name

    def convert(self, value: Value, target: Any) -> tuple[str, ...]:
        """The words of `value` in a type that covers its own."""
        kind = value.type
        if kind is target or kind == target:
            return value.words
        if isinstance(target, Union):
            return self._convert_to_union(value, target)
        if isinstance(target, Number):
            return (value.operand,) if target.words else ()
        if isinstance(kind, Record) and isinstance(target, Record):
            pairs = zip(value.items, target.items, strict=True)
            return tuple(word for item, wanted in pairs for word in self.convert(item, wanted))
        if isinstance(kind, Record):
            return self.sequence(tuple, target.site, value.items).words
        return value.words

    def _convert_to_union(self, value: Value, target: Union) -> tuple[str, ...]:
        is_union = isinstance(value.type, Union)
        held = {item.type.family: item for item in (value.items if is_union else [value])}
        places = {option.family: str(index) for index, option in enumerate(target.options)}
        tag, *others = [places[family] for family in held]
        for index, other in enumerate(others, 1):
            is_it = self.emit(f"icmp eq i64 {value.words[0]}, {index}")
            tag = self.emit(f"select i1 {is_it}, i64 {other}, i64 {tag}")
        words = [tag]
        for option in target.options:
            if option.family in held:
                words += self.convert(held[option.family], option)
            else:
                words += ["zeroinitializer"] * len(option.words)
        return tuple(words)

    def sequence(self, cls: type, site: Any, items: Sequence[Value]) -> Value:
        """A list or a tuple in memory."""
        raise NotImplementedError

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        """One of two values, without a branch."""
        if condition.type.is_constant:
            return yes if condition.type.low else no
        kind, test = self.join(yes.type, no.type), condition.operand
        rows = zip(kind.words, self.convert(yes, kind), self.convert(no, kind), strict=False)
        words = [self.emit(f"select i1 {test}, {word} {a}, {word} {b}") for word, a, b in rows]
        return Value(kind, tuple(words))

    def negated(self, truth: Value) -> Value:
        if truth.type.is_constant:
            return literal(not truth.type.low)
        return Value(BOOL, (self.emit(f"xor i1 {truth.operand}, 1"),))

    def spend(self, rounds: Value) -> None:
        """Charge loop iterations to the call's fuel, so that an endless loop is left to Python."""
        left = self.emit("load i64, ptr %fuel, !tbaa !2")
        left = self.emit(f"sub i64 {left}, {rounds.operand}")
        self.do(f"store i64 {left}, ptr %fuel, !tbaa !2")
        self.fail_if(self.emit(f"icmp slt i64 {left}, 0"), "the loops of one call go on too long")

    def deeper(self, call: Callable[[], str]) -> str:
        """Make a call that may be recursive."""
        depth = self.emit("load i64, ptr %depth, !tbaa !2")
        self.fail_if(self.emit(f"icmp sge i64 {depth}, {MAX_DEPTH}"), _TOO_DEEP)
        self.do(f"store i64 {self.emit(f'add i64 {depth}, 1')}, ptr %depth, !tbaa !2")
        self.spend(literal(10))
        result = call()
        self.do(f"store i64 {depth}, ptr %depth, !tbaa !2")
        return result


ZERO, ONE, NOTHING = Value(whole(0, 0)), Value(whole(1, 1)), Value(NONE)
