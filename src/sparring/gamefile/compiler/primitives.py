"""What `runtime` is written with: the few operations that are not Python, and its registry.

A primitive takes the compiler and then values. The runtime calls it without the compiler.
"""

import enum
import operator
from collections.abc import Callable
from dataclasses import dataclass
from types import GeneratorType
from typing import Any, TypeVar

import numpy as np

from sparring.gamefile.compiler.arithmetic import NOT_A_NUMBER, NUMPY_CLASSES, result_classes
from sparring.gamefile.compiler.flow import Value, literal, number, record
from sparring.gamefile.compiler.memory import SHARED, Memory, size_of
from sparring.gamefile.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    Buffer,
    Number,
    Pointer,
    Record,
    Static,
    Type,
    whole,
)

Decorated = TypeVar("Decorated")
CALLS: dict[Any, Any] = {}
"""For each function or class of Python's that rules may call, the function that is compiled."""
MODELS: dict[type, type] = {}
"""For each class of Python's whose objects rules may hold, the class that has its methods."""
OUTLINED: set[Any] = set()
"""The runtime's functions that are compiled once for each type, and not at each call."""
LANES = 16
SIZE = whole(0, 1 << 40)
ORDERED = "ordered"
"""Marks the sets whose order the rules can see. They lie exactly as CPython's do."""
BOARD = "board"
"""The site of the board that the rules are given to read. Nothing changes it during a call."""
USED_AS_OBJECT = "used as an object"
"""Marks the lists that are changed, or are told apart by `is`."""
CACHED = "cached"
"""Marks what `functools.cache` would hand out again, and compiled code makes anew."""
CHANGES_A_CONSTANT = "the rules change an object that outlives the call"


def models(*originals: Any) -> Callable[[Decorated], Decorated]:
    def register(model: Any) -> Any:
        registry = MODELS if isinstance(model, type) else CALLS
        registry.update(dict.fromkeys(originals or [model], model))
        return model

    return register


def outlined(function: Decorated) -> Decorated:
    OUTLINED.add(function)
    return function


@dataclass(frozen=True)
class Primitive:
    emit: Callable[..., Value | None]


def primitive(emit: Callable[..., Any]) -> Any:
    return Primitive(emit)


class Facts:
    """Constants for the runtime, which reads its attributes while it is compiled."""

    def __init__(self, **facts: Any) -> None:
        vars(self).update(facts)


class Unrolled:
    """A loop over it is written out, so that its counter is a constant each time."""


class Suspended:
    """A generator that has been kept, and so can be run a step at a time."""


def array_record(items: list[Value]) -> Value:
    """Arrays differ in family by how they are stored, their axes, and their class of number."""
    variant = items[0].type.cls, len(items[1].type.items), items[-1].type
    return record(np.ndarray, items, variant)


shifted, spend = primitive(Memory.shifted), primitive(Memory.spend)


@primitive
def pack(code: Memory, cls: Value, *items: Value) -> Value:
    """A record of the class `cls`, whose model names the items in its annotations."""
    is_array = cls.type.value is np.ndarray
    return array_record([*items]) if is_array else record(cls.type.value, items)


@primitive
def new(code: Memory, cls: Value) -> Value:
    """An object whose fields are still to be set. All strings share one `Site`."""
    kind = cls.type.value
    return code.new(kind, code.site(str if kind is str else (code.spot, kind)))


@primitive
def with_room(code: Memory, count: Value) -> Value:
    """An empty list."""
    made = code.sequence(list, code.site(code.spot), [], Value(SIZE, (code.as_int(count).operand,)))
    code.learn(made.type.site.root.slots, "length", SIZE)
    return made


@primitive
def regrown(code: Memory, buffer: Value, kept: Value, room: Value) -> Value:
    """A buffer with `room`, and the first `kept` items of the old one."""
    item_bytes = size_of(buffer.type.site)
    made = Value(buffer.type, (code.allocate(room, item_bytes),))
    copy_bytes.emit(code, made, buffer, code.plain(operator.mul, kept, literal(item_bytes)))
    return made


@primitive
def new_cells(code: Memory, dtype: Value, count: Value, are_zero: Value) -> Value:
    kind = Pointer(dtype.type.value.type, code.site((code.spot, dtype.type)))
    cells = code.allocate(count, item_bytes := code.item_bytes(kind))
    if are_zero.type.low:
        zero = code.cast(literal(0), frozenset([kind.cls]))
        code.learn(kind.site.root.slots, "item", zero.type)
        total = f"i64 {code.plain(operator.mul, count, literal(item_bytes)).operand}"
        code.external("void", "llvm.memset.p0.i64", f"ptr {cells}", "i8 0", total, "i1 0")
    return Value(kind, (cells,))


@primitive
def cells_at(code: Memory, memory: Value, storage: Value, *bounds: Value) -> Value:
    """Memory from outside as cells. With `bounds`, they stay in range and alias nothing."""
    site, cls = code.site(code.spot), storage.type.value
    classes = frozenset([np.int64 if issubclass(cls, np.integer) else np.float64])
    code.learn(site.root.slots, "item", Number(classes, *(each.type.low for each in bounds)))
    if not bounds:
        code.note(site.root.marks, SHARED)
    return Value(Pointer(cls, site), memory.words)


@primitive
def board_cells(code: Memory, memory: Value, low: Value, high: Value) -> Value:
    site, cells = code.site(BOARD), Number(frozenset([np.int64]), low.type.low, high.type.low)
    code.learn(site.root.slots, "item", cells)
    return Value(Pointer(np.int8, site), memory.words)


@primitive
def may_leave_range(code: Memory, cells: Value, low: Value, high: Value) -> Value:
    held = cells.type.site.root.slots["item"]
    return literal(held.low < low.type.low or held.high > high.type.low)


@primitive
def copy_bytes(code: Memory, target: Value, source: Value, count: Value) -> None:
    arguments = f"ptr {target.operand}", f"ptr {source.operand}", f"i64 {count.operand}", "i1 0"
    code.external("void", "llvm.memcpy.p0.p0.i64", *arguments)


@primitive
def differing_bits(code: Memory, first: Value, second: Value, length: Value) -> Value:
    """A bit for each byte in which two rows differ. Past 64 bytes, several share a bit."""
    count, found = length.type.low, "0"
    lanes = min(32, 1 << count.bit_length() - 1)
    for turn, start in enumerate([*range(0, count - lanes, lanes), count - lanes]):
        addresses = [code.shifted(row, literal(start)).operand for row in (first, second)]
        old, now = (code.emit(f"load <{lanes} x i8>, ptr {at}, align 1") for at in addresses)
        truths = code.emit(f"icmp ne <{lanes} x i8> {old}, {now}")
        bits = code.emit(f"bitcast <{lanes} x i1> {truths} to i{lanes}")
        bits = code.emit(f"shl i64 {code.emit(f'zext i{lanes} {bits} to i64')}, {turn % 2 * 32}")
        found = code.emit(f"or i64 {found}, {bits}")
    return Value(INT, (found,))


@primitive
def equal_lanes(code: Memory, cells: Value, value: Value) -> Value:
    """A bit for each of the next `LANES` cells of 32 bits that holds `value`."""
    vector = f"<{LANES} x i32>"
    held = code.emit(f"freeze {vector} {code.emit(f'load {vector}, ptr {cells.operand}, align 4')}")
    narrow = code.emit(f"trunc i64 {value.operand} to i32")
    one = code.emit(f"insertelement {vector} poison, i32 {narrow}, i64 0")
    spread = code.emit(f"shufflevector {vector} {one}, {vector} poison, {vector} zeroinitializer")
    truths = code.emit(f"icmp eq {vector} {held}, {spread}")
    bits = code.emit(f"bitcast <{LANES} x i1> {truths} to i{LANES}")
    return Value(INT, (code.emit(f"zext i{LANES} {bits} to i64"),))


@primitive
def size(code: Memory, count: Value) -> Value:
    """`count` with the fixed range `SIZE`, since inferring its own would take many passes."""
    return Value(SIZE, (count.operand,))


@primitive
def highest(code: Memory, value: Value) -> Value:
    """The most that a whole number can ever be."""
    return literal(value.type.high)


@primitive
def is_constant(code: Memory, value: Value) -> Value:
    return literal(isinstance(value.type, Number) and value.type.is_constant)


@primitive
def is_number(code: Memory, value: Value) -> Value:
    return code.dispatch(value, lambda each: literal(isinstance(each.type, Number)))


@primitive
def is_plain_number(code: Memory, value: Value) -> Value:
    """Whether it is a number and no member of an enum."""
    plain = {bool, int, float, *NUMPY_CLASSES}
    return code.dispatch(
        value, lambda each: literal(isinstance(each.type, Number) and each.type.classes <= plain)
    )


@primitive
def is_iterator(code: Memory, value: Value) -> Value:
    kinds = GeneratorType, Suspended
    return code.dispatch(value, lambda each: literal(each.type.cls in kinds))


@primitive
def is_fixed(code: Memory, value: Value) -> Value:
    return literal(value.is_fixed)


@primitive
def unrolled(code: Memory, count: Value) -> Value:
    if not count.type.is_constant:
        code.refuse("this count must be a constant")
    return record(Unrolled, [count])


@primitive
def class_of(code: Memory, value: Value) -> Value:
    """For a number it is `bool`, `int` or `float`, even if the number is NumPy's."""
    return code.dispatch(value, lambda each: Value(Static(each.type.cls)))


def _classes_in(kind: Any) -> set[Any]:
    """The classes of a number, of an array's cells, or of a list's items at any depth."""
    if isinstance(kind, Pointer) and kind.cls in (list, tuple, Buffer):
        inner = kind.site.root.slots.get("item" if kind.cls is Buffer else "buffer")
        return _classes_in(inner) if inner else set()
    if isinstance(kind, Record) and kind.cls is np.ndarray:
        dtype: Any = kind.items[-1]
        return {dtype.value.type}
    inner_types = kind.items if isinstance(kind, Record) else kind.members
    if inner_types != (kind,):
        return {cls for inner_type in inner_types for cls in _classes_in(inner_type)}
    return set(kind.classes) if isinstance(kind, Number) else {object}


def _one_dtype(code: Memory, classes: Any) -> Value:
    plain = {bool: np.bool_, int: np.int64, float: np.float64}
    wholes = (int if issubclass(cls, enum.IntEnum) else cls for cls in classes)
    found = {plain.get(cls, cls) for cls in wholes}
    if not found:
        code.fail("NumPy is given nothing but empty lists")
    if len(found) > 1 or (cls := found.pop()) not in NUMPY_CLASSES:
        code.refuse("this array's type of number is unclear, or is not compiled: give a dtype")
    return Value(Static(np.dtype(cls)))


@primitive
def dtype_of(code: Memory, value: Value) -> Value:
    """The type of the array that `np.array(value)` makes."""
    return _one_dtype(code, _classes_in(value.type))


@primitive
def as_dtype(code: Memory, value: Value) -> Value:
    """The type that a class or a dtype stands for."""
    given = getattr(value.type, "value", None)
    given = given.type if isinstance(given, np.dtype) else given
    return _one_dtype(code, [given if type(given) is type else object])


@primitive
def result_dtype(code: Memory, operation: Value, *operands: Value) -> Value:
    classes = (frozenset(_classes_in(operand.type)) for operand in operands)
    return _one_dtype(code, result_classes(operation.type.value, *classes) or [object])


@primitive
def cast(code: Memory, value: Value, target: Value) -> Value:
    """The number as one of the class or dtype `target`."""
    cls = target.type.value
    classes = frozenset([cls.type if isinstance(cls, np.dtype) else cls])

    def arm(each: Value) -> Value:
        return code.cast(each, classes) if isinstance(each.type, Number) else code.fail()

    return code.dispatch(value, arm)


@primitive
def extreme(code: Memory, which: Value, first: Value, second: Value) -> Value:
    choose = max if which.type.low else min
    return code.each_pair(first, second, lambda a, b: code.extreme(choose, a, b))


@primitive
def unchecked(code: Memory, instruction: Value, first: Value, second: Value) -> Value:
    """An instruction of LLVM on 64 bits, which wraps round."""
    operands = ", ".join(code.as_int(each).operand for each in (first, second))
    return Value(INT, (code.emit(f"{instruction.known} i64 {operands}"),))


@primitive
def count_bits(code: Memory, which: Value, bits: Value) -> Value:
    extra = [] if which.known == "ctpop" else ["i1 0"]
    name = f"llvm.{which.known}.i64"
    return number(whole(0, 64), code.external("i64", name, f"i64 {bits.operand}", *extra))


@primitive
def c_math(code: Memory, name: Value, *numbers: Value) -> Value:
    """A function of the C library, which is the one that Python calls. The result is finite."""

    def as_float(value: Value) -> Any:
        return code.dispatch(value, lambda each: code.cast(each, FLOAT.classes, exact=True))

    given = [f"double {as_float(each).operand}" for each in numbers]
    result = code.external("double", name.known, *given)
    extent = code.external("double", "llvm.fabs.f64", f"double {result}")
    code.fail_if(code.emit(f"fcmp ueq double {extent}, 0x7FF0000000000000"), NOT_A_NUMBER)
    return Value(FLOAT, (result,))


@primitive
def mark(code: Memory, owner: Value, name: Value) -> None:
    """Put the mark `name` on `owner`'s site, and so on every object that shares the site."""
    code.note(owner.type.site.root.marks, name.known)


@primitive
def is_marked(code: Memory, owner: Value, name: Value) -> Value:
    return literal(name.known in owner.type.site.root.marks)


def hashes_alike(kind: Type, seen: frozenset[Type] = frozenset()) -> bool:
    """Whether CPython's hash of such a value is the same in every run, and is the runtime's too."""
    if isinstance(kind, Pointer):
        is_by_value = kind.cls is Buffer or kind.cls.__eq__ != object.__eq__
        slots = [slot for name, slot in kind.site.root.slots.items() if name != "slots"]
        if kind.cls is str or not is_by_value:
            return False
        return kind in seen or all(hashes_alike(slot, seen | {kind}) for slot in slots)
    if isinstance(kind, Number | Static):
        return kind.cls in (int, bool, object)  # the last is a field that is not set
    inner = kind.items if isinstance(kind, Record) else kind.members
    return all(hashes_alike(each, seen) for each in inner)


@primitive
def has_lasting_order(code: Memory, keys: Value) -> Value:
    return literal(hashes_alike(keys.type))


@primitive
def give_up(code: Memory, cause: Value) -> None:
    """Leave this call to Python, which may well succeed. `raise` is for where it will not."""
    code.fail(cause.known)


@primitive
def refuse(code: Memory, cause: Value) -> None:
    """If this can be reached, the file is not compiled."""
    code.refuse(cause.known)


@primitive
def suspend(code: Memory) -> None:
    """Within a coroutine of LLVM: go back to whoever resumed it."""
    state = code.external("i8", "llvm.coro.suspend", "token none", "i1 0")
    resumed = code.new_block()
    code.do(f"switch i8 {state}, label %leave [i8 0, label %{resumed.label}]")
    code.block = resumed


@primitive
def resume(code: Memory, coroutine: Value) -> None:
    code.deeper(lambda: code.external("void", "llvm.coro.resume", f"ptr {coroutine.operand}"))
    code.fail_if(code.emit("load i1, ptr %has_failed"))


@primitive
def same_object(code: Memory, first: Value, second: Value) -> Value:
    def arm(a: Value, b: Value) -> Value:
        are_objects = isinstance(a.type, Pointer) and isinstance(b.type, Pointer)
        if not are_objects or a.type.site.root is not b.type.site.root:
            return literal(False)
        return Value(BOOL, (code.emit(f"icmp eq ptr {a.operand}, {b.operand}"),))

    return code.each_pair(first, second, arm)


@primitive
def address_of(code: Memory, value: Value) -> Value:
    if not isinstance(value.type, Pointer):
        code.refuse("this cannot be copied in compiled rules")
    return Value(INT, (code.emit(f"ptrtoint ptr {value.operand} to i64"),))
