"""Calls, closures and generators.

An author's function is compiled once for each outline of its arguments, and the runtime's
functions are inlined. A generator is inlined at the loop that reads it, so that its steps and the
loop's take turns exactly as in Python. One that is kept, or that recurses, becomes a coroutine.
"""

import contextlib
import enum
import functools
import inspect
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType, GeneratorType, MethodType
from typing import Any, NamedTuple

from sparring.gamefile.compiler.classes import is_library
from sparring.gamefile.compiler.flow import (
    NOTHING,
    Block,
    Merge,
    Unreachable,
    Value,
    literal,
    record,
)
from sparring.gamefile.compiler.objects import Objects, Spread
from sparring.gamefile.compiler.operators import SIGNS, SYMBOLS, Options
from sparring.gamefile.compiler.primitives import CALLS, OUTLINED, Primitive, Suspended, Unrolled
from sparring.gamefile.compiler.runtime import functions, iterators
from sparring.gamefile.compiler.runtime.sequences import INDEXED
from sparring.gamefile.compiler.scopes import Scope, scope_of
from sparring.gamefile.compiler.types import (
    BOOL,
    UNBOUND,
    Buffer,
    Pointer,
    Record,
    Static,
    TooComplex,
    Type,
    Union,
    whole,
)

_MAX_INLINED = 60
_FREE_ROUNDS = 1024
"""A loop over a range of at most this length spends no fuel (see `Flow.spend`)."""
_BY_NAME = {"start", "r", "sep", "n"}
_BY_NAME |= {"axis", "dtype", "k", "offset", "shape", "fill_value", "shift"}
"""The runtime's positional parameters that Python's or NumPy's originals also take by name."""
_ITERATORS = {GeneratorType, Suspended}
_CACHE = type(functools.cache(len))
_PROLOGUE = [
    f"%{name} = getelementptr inbounds i64, ptr %run, i64 {index}"
    for index, name in enumerate(["fuel", "depth", "reason", "has_failed"])
]


class Cell:
    """Holds a variable that an inner function shares, in its slot `value`."""


@functools.lru_cache(maxsize=4096)
def _is_runtime(function: FunctionType) -> bool:
    return str(function.__globals__.get("__package__")).startswith(__package__)


class Function(NamedTuple):
    scope: Scope
    host: Any
    """The Python function that supplies its globals: itself, or the one around it."""

    @property
    def is_runtime(self) -> bool:
        return _is_runtime(self.host)


@dataclass
class Frame:
    function: Function
    context: int
    """Tells this inlining, or this compiled form, from all others."""
    caller: "Frame | None" = None
    on_yield: Callable[[Value], Any] | None = None
    returns: Merge = field(default_factory=list)
    loops: list[tuple[Merge, Merge]] = field(default_factory=list)
    """Where `break` and `continue` lead."""

    def chain(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


@dataclass
class Instance:
    """One compiled form of a function."""

    name: str
    parameters: Type | None = None
    result: Type | None = None
    text: str = ""
    is_active: bool = False
    is_reentered: bool = False


def _arguments(packed: Value) -> str:
    words = zip(packed.type.words, packed.words, strict=False)
    return ", ".join(["ptr %arena", "ptr %run", *map(" ".join, words)])


def _reads_on(kind: Type) -> bool:
    """Whether an iterator that has ended may still take items from another, as `zip` does."""
    if not isinstance(kind, Record):
        return kind.cls is Suspended or any(map(_reads_on, set(kind.members) - {kind}))
    function = kind.variant if kind.cls is GeneratorType else None
    if isinstance(function, Function) and not function.is_runtime:
        return False
    is_zip = isinstance(function, Function) and function.host is iterators.zip_fixed
    return (is_zip and kind.items[1].outline != (tuple, ())) or any(map(_reads_on, kind.items))


@functools.cache
def _signature(function: FunctionType) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)


class Calls(Objects):
    frame: Frame

    def __init__(self) -> None:
        super().__init__()
        self.instances: dict[Hashable, Instance] = {}
        self._contexts: dict[Hashable, int] = {}
        self._parameters: dict[Hashable, Type] = {}
        self._results: dict[Hashable, Type] = {}
        self._active: list[Function] = []
        self._recursive: set[Function] = set()
        self.deepest = self.place
        """The latest call that has begun to be compiled."""
        self.in_cells: set[tuple[Scope, str]] = set()
        self.maybe_unbound: set[tuple[Scope, str]] = set()

    def statements(self, body: Sequence[Any]) -> None:
        raise NotImplementedError

    def is_in_cell(self, scope: Scope, name: str) -> bool:
        owner = scope.owner(name)
        return owner is not None and (name in owner.shared or (owner, name) in self.in_cells)

    @contextlib.contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer = getattr(self, "frame", frame), self.spot, self.place
        self.frame = frame
        try:
            yield
        finally:
            self.frame, self.spot, self.place = outer

    def call(self, callee: Value, arguments: Sequence[Any], options: Options) -> Value:
        kind = callee.type
        if isinstance(kind, Union):
            return self.dispatch(callee, lambda each: self.call(each, arguments, options))
        if isinstance(kind, Record) and kind.cls is MethodType:
            function, owner = callee.items
            return self.call(function, [owner, *arguments], options)
        if isinstance(kind, Static):
            return self._call_known(kind.value, arguments, options)
        if kind.cls is not FunctionType:
            self.mismatch("calling {} is not compiled", callee)
        scope, held = kind.variant.scope, callee.items
        captured, defaults = held[: len(scope.captured)], held[len(scope.captured) :]
        given = self.bind(scope.name, scope.signature, arguments, options)
        parameters = scope.signature.parameters.values()
        values = [given.get(p.name) or defaults[p.default] for p in parameters]
        return self._enter(kind.variant, values + captured)

    def _call_known(self, target: Any, arguments: Sequence[Any], options: Options) -> Value:
        is_plain = not options and not any(isinstance(each, Spread) for each in arguments)
        key = target if isinstance(target, Hashable) else None
        name = getattr(target, "__name__", "")
        if isinstance(model := CALLS.get(key, target), Primitive):
            takes_names = model in (functions.replaced, functions.replaced_in_tuple)
            if not (is_plain or takes_names):
                self.refuse(f"`{name}` is not compiled with these arguments")
            return model.emit(self, *arguments, **options) or NOTHING
        if target is dict and options:
            pairs = [record(tuple, [self.constant(n), self.kept(v)]) for n, v in options.items()]
            made = self._call_known(dict, arguments, {})
            self.send(made, "update", "", record(tuple, pairs))
            return made
        if isinstance(model, FunctionType) and (_is_runtime(model) or not is_library(model)):
            return self._call_function(model, name, arguments, options)
        if is_plain and len(arguments) == 2 and key in SYMBOLS:
            return self.binary(target, *arguments)
        if is_plain and len(arguments) == 1 and key in SIGNS:
            return self.unary(target, *arguments)
        if is_plain and isinstance(target, _CACHE):
            inner = target.__wrapped__
            result = self.run(functions.cached, self.constant(inner), record(tuple, arguments))
            if any(each.host is inner for each in self._recursive):
                self.refuse("`functools.cache` is not compiled on a recursive function")
            return result
        if not isinstance(target, type):
            cause = "{} is not compiled" if name else "calling {} is not compiled"
            self.mismatch(cause, Value(Static(target)))
        kept = [each if isinstance(each, Spread) else self.kept(each) for each in arguments]
        return self.construct(target, kept, {n: self.kept(value) for n, value in options.items()})

    def _call_function(
        self, target: FunctionType, name: str, arguments: Sequence[Any], options: Options
    ) -> Value:
        if not (scope := scope_of(target)):
            self.refuse(f"the text of `{name}` cannot be found")
        signature = _signature(target)
        if _is_runtime(target) and not self.frame.function.is_runtime:
            named = {n for n, p in signature.parameters.items() if p.kind is p.KEYWORD_ONLY}
            for option in sorted(options.keys() - named - _BY_NAME):
                self.refuse(f"`{name}` is not compiled with `{option}=`")
        given = self.bind(name, signature, arguments, options)
        values = [given.get(n) or self.constant(p.default) for n, p in signature.parameters.items()]
        return self._enter(Function(scope, target), values)

    def _enter(self, function: Function, values: list[Value]) -> Value:
        """`values` are the parameters, and then what the function has captured."""
        if not (function.is_runtime or function.scope.is_comprehension):
            count = len(function.scope.parameters)
            values = [*map(self._kept_argument, values[:count]), *values[count:]]
        if function.scope.is_generator:
            return record(GeneratorType, values, function)
        if function.is_runtime and function.host not in OUTLINED:
            return self._inline(function, values)
        return self.call_instance(function, values)

    def _kept_argument(self, value: Value) -> Value:
        """The tuple of `*arguments` is the only one whose items have not been kept already."""
        is_tuple = value.is_fixed and value.type.cls is tuple
        return record(tuple, [*map(self.kept, value.items)]) if is_tuple else self.kept(value)

    def _inline(self, function: Function, values: list[Value], on_yield: Any = None) -> Value:
        if sum(1 for _ in self.frame.chain()) > _MAX_INLINED:
            raise TooComplex
        key = self.frame.context, self.spot, function, tuple(value.type.family for value in values)
        context = self._contexts.setdefault(key, len(self._contexts))
        return self._run_body(Frame(function, context, self.frame, on_yield), values)

    def _run_body(self, frame: Frame, values: list[Value]) -> Value:
        scope = frame.function.scope
        names = [*sorted(scope.locals), *scope.captured]
        given = dict(zip(scope.parameters + scope.captured, values, strict=True))
        with self.inside(frame):
            for name in names:
                key, value = (frame.context, name), given.get(name)
                self.variables.pop(key, None)
                if name in scope.locals and self.is_in_cell(scope, name):
                    self.variables[key] = cell = self.new(Cell, self.site(key))
                    self.store(cell, "value", value or Value(UNBOUND))
                elif value or (scope, name) in self.maybe_unbound:
                    self.variables[key] = value or Value(UNBOUND)
            self.path(frame.returns, self.statements, scope.body)
        for arrival in frame.returns:
            for name in names:
                arrival.variables.pop((frame.context, name), None)
        return self.land(frame.returns)

    def call_instance(
        self, function: Function, values: list[Value], driven: Function | None = None
    ) -> Value:
        """With a generator function that is `driven`, this starts a coroutine and gives that."""
        subject, packed = driven or function, record(tuple, values)
        if subject in self._active and subject not in self._recursive and not subject.is_runtime:
            self.note(self._recursive, subject)
            self.fail()
        key = function, subject if subject in self._recursive else packed.type.outline
        instance = self.instances.setdefault(key, Instance(f"@f{len(self.instances)}"))
        parameters = self.learn(self._parameters, key, packed.type)
        listed = _arguments(Value(parameters, self.convert(packed, parameters)))
        if not instance.is_active and (not instance.text or instance.parameters != parameters):
            self._compile(function, subject, key, instance)
        if driven:
            handle = self.emit(f"call ptr {instance.name}({listed})")
            self.fail_if(self.emit("load i1, ptr %has_failed"))
            return Value(Pointer(Buffer, self.site(Suspended)), (handle,))
        instance.is_reentered |= instance.is_active
        result = self._results.get(key) if instance.is_active else instance.result
        words, results = result.words if result else (), self.name()
        self.blocks[0].lines.insert(0, f"{results} = alloca [{len(words)} x i64]")
        instruction = f"call fastcc i1 {instance.name}({listed}, ptr {results})"
        call = functools.partial(self.emit, instruction)
        self.fail_if(self.deeper(call) if instance.is_active else call())
        if result is None:
            self.fail()
        loads = (f"load {word}, ptr {self.word_at(results, n)}" for n, word in enumerate(words))
        return Value(result, tuple(map(self.emit, loads)))

    def _compile(
        self, function: Function, subject: Function, key: Hashable, instance: Instance
    ) -> None:
        outer, before = (self.blocks, self.block, self.variables), -1
        instance.is_active = True
        self._active.append(subject)
        self.deepest = self.place
        while before != self.changes:
            before, self.variables = self.changes, {}
            self.blocks = [Block("start", list(_PROLOGUE))]
            self.block, instance.parameters = self.blocks[0], self._parameters[key]
            words = tuple(self.name() for _ in instance.parameters.words)
            given = Value(instance.parameters, words)
            frame = Frame(function, self._contexts.setdefault(key, len(self._contexts)))
            head = f"{instance.name}({_arguments(given)}"
            if function.host is iterators.drive:
                head, ending = f"ptr {head}) presplitcoroutine", self._coroutine(frame, given)
            else:
                head = f"fastcc i1 {head}, ptr noalias %results) nounwind"
                ending = self._routine(frame, given, key, instance)
            instance.text = f"define internal {head} {{\n{self.body_text()}\n{ending}\n}}"
        self._active.pop()
        instance.is_active = False
        self.blocks, self.block, self.variables = outer

    def _routine(self, frame: Frame, given: Value, key: Hashable, instance: Instance) -> str:
        """Emit a plain function, which returns whether it failed, and else writes its result."""
        instance.result = self._results.get(key)
        with contextlib.suppress(Unreachable):
            value = self._run_body(frame, given.items)
            learnt = self.learn(self._results, key, value.type) if instance.is_reentered else None
            instance.result = kind = learnt or value.type
            words = zip(kind.words, self.convert(value, kind), strict=False)
            for index, (word, operand) in enumerate(words):
                self.do(f"store {word} {operand}, ptr {self.word_at('%results', index)}")
            self.do("ret i1 0")
        return "fail:\nret i1 1"

    def _coroutine(self, frame: Frame, given: Value) -> str:
        token = self.external("token", "llvm.coro.id", "i32 8", "ptr null", "ptr null", "ptr null")
        size = self.external("i64", "llvm.coro.size.i64")
        memory = self.emit(f"call ptr @allocate(ptr %arena, i64 {size})")
        self.do(f"br i1 {self.emit(f'icmp eq ptr {memory}, null')}, label %full, label %begin")
        self.blocks.append(Block("begin"))
        self.block = self.blocks[-1]
        handle = self.external("ptr", "llvm.coro.begin", f"token {token}", f"ptr {memory}")
        with contextlib.suppress(Unreachable):
            self._run_body(frame, given.items)
            self.do("br label %leave")
        self.blocks.append(Block("leave"))
        self.block = self.blocks[-1]
        self.external("void", "llvm.coro.end", f"ptr {handle}", "i1 0", "token none")
        self.do(f"ret ptr {handle}")
        failed = "store i1 1, ptr %has_failed"
        return f"fail:\n{failed}\nbr label %leave\nfull:\n{failed}\nret ptr null"

    def share_captures(self, kind: Type) -> None:
        """A closure copies variables. If it lives on, those that change need cells."""
        for member in kind.members:
            if isinstance(member, Record):
                if isinstance(member.variant, Function):
                    for variable in member.variant.scope.changing_captures():
                        self.note(self.in_cells, variable)
                for item in member.items:
                    self.share_captures(item)

    def kept(self, value: Value) -> Value:
        """`value` in a form that may be used again, and at any later time."""
        kinds = {kind.cls for kind in value.type.members}
        if FunctionType in kinds or GeneratorType in kinds:
            self.share_captures(value.type)
        if GeneratorType not in kinds:
            return value
        return self.dispatch(value, self._suspended)

    def _suspended(self, value: Value) -> Value:
        if value.type.cls is not GeneratorType:
            return value
        made = self.new(Suspended, self.site((self.spot, value.type.variant)))
        drive: Any = Function(scope_of(iterators.drive), iterators.drive)
        self.store(made, "stays_done", literal(not _reads_on(value.type)))
        self.store(made, "coroutine", self.call_instance(drive, [made, value], value.type.variant))
        return made

    def opened(self, items: Value) -> Value:
        """As `iter`, at the moment when Python calls it. It changes nothing for a sequence."""
        plain = *INDEXED, GeneratorType, Suspended, enum.EnumType
        return self.dispatch(
            items, lambda each: each if issubclass(each.type.cls, plain) else self._iterator(each)
        )

    def _iterator(self, items: Value) -> Value:
        made = self.send(self.in_memory(items), "__iter__", "a loop")
        return made if {k.cls for k in made.type.members} <= _ITERATORS else self.fail()

    def iterate(self, items: Value, body: Callable[[Value], Any]) -> None:
        """Emit a loop, with `body` for each item. The code goes on where the items run out."""
        kind = items.type
        if isinstance(kind, Union):
            self.dispatch(items, lambda each: self.iterate(each, body))
        elif kind.cls is range:
            self._count(items, body)
        elif kind.cls is Unrolled:
            for index in range(kind.items[0].low):
                body(literal(index))
        elif kind.cls is GeneratorType:
            self._generate(items, body)
        elif isinstance(kind, Static) and isinstance(kind.value, enum.EnumType):
            self.iterate(self.constant(_members(kind.value)), body)
        elif type(items.known) is str:
            self.iterate(self.constant(_members(items.known)), body)
        else:
            self.iterate(self._iterator(items), body)

    def _generate(self, generator: Value, body: Callable[[Value], Any]) -> None:
        function, reader, spot, place = generator.type.variant, self.frame, self.spot, self.place
        if not function.is_runtime and any(frame.function == function for frame in reader.chain()):
            self.note(self._recursive, function)
        if function in self._recursive and reader.function.host is not iterators.drive:
            return self.iterate(self._suspended(generator), body)

        def on_yield(item: Value) -> None:
            with self.inside(reader):
                self.spot, self.place = spot, place
                body(item)

        self._inline(function, generator.items, on_yield)

    def _count(self, bounds: Value, body: Callable[[Value], Any]) -> None:
        start, stop, step = bounds.items
        rises, falls = step.type.high > 0, step.type.low < 0
        lows = [start.type.low] * rises + [stop.type.low + 1] * falls
        highs = [stop.type.high - 1] * rises + [start.type.high] * falls
        if not lows or min(lows) > max(highs):
            return
        kind, done = whole(min(lows), max(highs)), list[Any]()
        is_counted = kind.high - kind.low > _FREE_ROUNDS and not self.frame.function.is_runtime

        def one_round(counter: str) -> str:
            tests = [f"icmp {way} i64 {counter}, {stop.operand}" for way in ("slt", "sgt")]
            goes_on = [Value(BOOL, (self.emit(test),)) for test in tests]
            onward: Merge = []
            self.path([], self.branch, self.select(is_rising, *goes_on), onward, done)
            self.land(onward)
            if is_counted:
                self.spend(literal(1))
            at = Value(kind, () if kind.is_constant else (counter,))
            body(at)
            return self.binary(operator.add, at, step).operand

        is_rising = self.compare(operator.gt, step, literal(0))
        first, is_fixed = f"i64 {start.operand}", not (start.words or stop.words)
        self.path([], self.loop, (self.spot, range), one_round, first, is_fixed)
        self.land(done)


@functools.cache
def _members(items: Any) -> tuple[Any, ...]:
    """The items as a tuple, cached because the compiler knows a constant by its identity."""
    return tuple(items)
