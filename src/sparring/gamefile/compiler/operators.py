"""Python's operators, on values of each type. What is not listed here is not compiled."""

import contextlib
import enum
import functools
import itertools
import operator
from collections.abc import Collection, Mapping, Sequence
from types import FunctionType, GeneratorType, MappingProxyType, MethodType, ModuleType, UnionType
from typing import Any, NoReturn

import numpy as np

from sparring.gamefile.compiler.arithmetic import COMPARISONS, Operation, result_classes
from sparring.gamefile.compiler.classes import is_generated, member, obstacle_in
from sparring.gamefile.compiler.constants import Constants
from sparring.gamefile.compiler.flow import UNKNOWN, ZERO, Merge, Value, literal, record
from sparring.gamefile.compiler.primitives import (
    CACHED,
    MODELS,
    USED_AS_OBJECT,
    Suspended,
    array_record,
    same_object,
)
from sparring.gamefile.compiler.runtime import arrays, numbers, sequences, tables
from sparring.gamefile.compiler.types import (
    BOOL,
    HIGHEST,
    NONE,
    NOT_IMPLEMENTED,
    Buffer,
    Number,
    Pointer,
    Static,
    Union,
    whole,
)
from sparring.gamefile.compiler.wording import described

SYMBOLS: dict[Operation, str] = {
    operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/",
    operator.floordiv: "//", operator.mod: "%", operator.pow: "**", operator.matmul: "@",
    operator.lshift: "<<", operator.rshift: ">>", operator.and_: "&", operator.or_: "|",
    operator.xor: "^", operator.eq: "==", operator.ne: "!=", operator.lt: "<", operator.le: "<=",
    operator.gt: ">", operator.ge: ">=",
}  # fmt: skip
Options = Mapping[str, Value]
"""The arguments that a call gives by name."""
SIGNS: dict[Operation, str] = {operator.neg: "-", operator.pos: "+", operator.invert: "~"}
_either_class = functools.cache(operator.or_)
"""Always the same object for `int | float`, since a constant is known by its identity."""


def _special(operation: Operation, prefix: str = "") -> str:
    return f"__{prefix}{operation.__name__.rstrip('_')}__"


def is_unique(value: Value) -> bool:
    """Whether it is None, or a known function, class or module. Each equals only itself."""
    known = getattr(value.type, "value", 0)
    return known is None or isinstance(known, FunctionType | type | ModuleType)


def python_value(value: Value) -> Any:
    """The object itself, if it is known while compiling."""
    kind = value.type
    if isinstance(kind, Number) and kind.is_constant and kind.classes <= {int, np.int64}:
        return kind.low
    return kind.value if isinstance(kind, Static) else value.known


class Operators(Constants):
    def call(self, callee: Value, arguments: Sequence[Any], options: Options) -> Value:
        raise NotImplementedError

    def run(self, function: Any, *arguments: Value) -> Value:
        return self.call(Value(Static(function)), arguments, {})

    def mismatch(self, cause: str, *operands: Value) -> NoReturn:
        """Refuse these operands. A None only fails the call, since it may never occur in play."""
        if any(operand.type == NONE for operand in operands):
            self.fail()
        self.refuse(cause.format(*(described(operand.type) for operand in operands)))

    def method(self, owner: Value, name: str) -> Any:
        """The function or property that is compiled for `name`, or None."""
        cls = owner.type.cls
        if isinstance(owner.type, Static):
            return None
        if isinstance(owner.type, Number):
            found = [member(each, name) for each in owner.type.classes]
            if all(is_generated(getattr(each, "fget", each)) for each in found):
                return vars(numbers.Scalar).get(name)
            is_plain = len(found) == 1 and type(found[0]) in (FunctionType, property)
            return found[0] if is_plain else None  # the author's, of an `IntEnum`
        if cls not in MODELS and not obstacle_in(cls):
            if not is_generated(own := member(cls, name)):
                return own
            cls = tuple if issubclass(cls, tuple) else object
        modelled = member(MODELS.get(cls, type(None)), name)
        return modelled if isinstance(modelled, FunctionType | property) else None

    def send(self, owner: Value, name: str, what: str, *arguments: Value) -> Value:
        """Call a special method. `what` names the author's operation, for the error message."""

        def arm(owner: Value) -> Value:
            if not (function := self.method(owner, name)):
                self.mismatch(f"{what} is not compiled for {{}}", owner)
            return self.run(function, owner, *arguments)

        return self.dispatch(owner, arm)

    def truth(self, value: Value) -> Value:
        kind = value.type
        if isinstance(kind, Union):
            return self.dispatch(value, self.truth)
        if isinstance(kind, Number):
            return self.cast(value, BOOL.classes)
        if is_unique(value) or kind.cls in (FunctionType, MethodType, GeneratorType, Suspended):
            return literal(kind != NONE)
        if kind.cls is not np.ndarray and self.method(value, "__len__"):
            return self.truth(self.length(value))
        return self.truth(self.send(value, "__bool__", "a test of truth"))

    def length(self, value: Value) -> Value:
        if isinstance(value.type, Union):
            return self.dispatch(value, self.length)
        if value.is_fixed:
            return literal(len(value.type.items))
        return self.within(self.whole_number(self.send(value, "__len__", "`len`")), 0, HIGHEST)

    def unary(self, operation: Operation, value: Value) -> Value:
        kind = value.type
        if isinstance(kind, Union):
            return self.dispatch(value, lambda each: self.unary(operation, each))
        if kind.cls is np.ndarray:
            return self.run(arrays.each, Value(Static(operation)), value)
        if not (isinstance(kind, Number) and (classes := result_classes(operation, kind.classes))):
            hint = ": use `not`, or take int() of it" if kind.cls is bool else ""
            self.mismatch(f"`{SIGNS[operation]}` is not compiled for {{}}{hint}", value)
        if operation is operator.pos:
            return self.cast(value, classes)
        if kind.cls is float:
            return Value(kind, (self.emit(f"fneg double {value.operand}"),))
        if classes == {np.bool_}:
            return self.cast(self.negated(value), classes)
        first = ZERO if operation is operator.neg else literal(-1)
        return self.calculate(operator.sub, first, value, classes)

    def binary(self, operation: Operation, a: Value, b: Value, in_place: bool = False) -> Value:
        """Arithmetic or a comparison."""
        if isinstance(a.type, Number) and isinstance(b.type, Number):
            return self._on_numbers(operation, a, b)
        if isinstance(a.type, Union) or isinstance(b.type, Union):
            return self.each_pair(a, b, lambda x, y: self.binary(operation, x, y, in_place))
        classes = [python_value(a), python_value(b)]
        if operation is operator.or_ and all(isinstance(c, type | UnionType) for c in classes):
            return self.constant(_either_class(*classes))
        how, name = Value(Static(operation)), _special(operation, "i")
        changes_a = in_place and not isinstance(a.type, Number) and hasattr(a.type.cls, name)
        is_own = not is_generated(member(a.type.cls, _special(operation)))
        if np.ndarray in (a.type.cls, b.type.cls) and not is_own:
            if changes_a and a.type.cls is np.ndarray:
                return self.run(arrays.in_place, how, a, b)
            if not changes_a:
                return self.run(arrays.combined, how, a, b)
        elif operation in (operator.eq, operator.ne):
            equal = self._equal(a, b)
            unequal = self.cast(self.negated(equal), equal.type.classes)  # it may be NumPy's
            return equal if operation is operator.eq else unequal
        else:
            owner, special, arguments = a, name if changes_a else _special(operation), [b]
            if operation in COMPARISONS:
                special, arguments = "_compare", [b, how]
            elif isinstance(a.type, Number) and b.type.cls in MODELS:
                owner, special, arguments = b, _special(operation, "r"), [a]
            if function := self.method(owner, special):
                found = self.run(function, owner, *arguments)
                if NOT_IMPLEMENTED not in found.type.members:
                    return found
        self.mismatch(f"`{SYMBOLS[operation]}` is not compiled for {{}} and {{}}", a, b)

    def _on_numbers(self, operation: Operation, a: Value, b: Value) -> Value:
        if operation in COMPARISONS:
            return self.compare(operation, a, b)
        classes = result_classes(operation, a.type.classes, b.type.classes)
        if not classes:
            hint = ": take int() of a truth value" if bool in (a.type.cls, b.type.cls) else ""
            self.mismatch(f"`{SYMBOLS[operation]}` is not compiled for {{}} and {{}}{hint}", a, b)
        if operation is operator.pow:
            # NumPy gives this pair to its loop over arrays, whose rounding varies by processor.
            pairs = itertools.product(a.type.classes, b.type.classes)
            if any({*pair} == {np.int64, float} for pair in pairs):
                self.refuse("`**` of a decimal and a cell of an array needs int() of the cell")
            if is_whole := Number(classes).cls is int:
                a, b = self.cast(a, classes), self.cast(b, classes)
            power = self.run(numbers.power, a, b)
            return self.dispatch(
                power, lambda p: p if is_whole and p.type.cls is float else self.cast(p, classes)
            )
        if Number(classes).cls is float and operation in (operator.floordiv, operator.mod):
            both = self.run(numbers.divide_floats, a, b)
            return self.cast(both.items[operation is operator.mod], classes)
        return self.calculate(operation, a, b, classes)

    def _equal(self, a: Value, b: Value) -> Value:
        """`==` for two values that are not arrays, and are not both numbers."""
        for one, other in (a, b), (b, a):
            kind = one.type
            if isinstance(kind, Number) and kind.may_be_numpy:
                if member(other.type.cls, "__getitem__") and other.type.cls is not str:
                    self.fail("NumPy compares its number with each item of a sequence")
                classes = result_classes(operator.eq, kind.classes, frozenset([str]))
                if other.type.cls is str and classes:
                    return Value(Number(classes, 0, 0))
            if not (is_unique(one) or isinstance(kind, Number) or self.method(one, "__eq__")):
                self.refuse(f"`==` is not compiled for {described(kind)}")
        if not (function := self.method(a, "__eq__")):
            return literal(a.type == b.type)
        return self.truth(self.run(function, a, b))

    def identical(self, a: Value, b: Value) -> Value:
        """`is`, where the language fixes the answer: not between two numbers, tuples or strings."""
        if isinstance(a.type, Union) or isinstance(b.type, Union):
            return self.each_pair(a, b, self.identical)
        first, second = a.type, b.type
        if first.cls is not second.cls or (isinstance(first, Static) and first.cls is not int):
            return literal(first == second)
        if isinstance(first, Number) and isinstance(second, Number):
            if not first.classes & second.classes:
                return literal(False)
            (cls, *others) = first.classes | second.classes
            if not others and issubclass(cls, bool | np.bool_ | enum.Enum):
                return self.truth(self.compare(operator.eq, a, b))
        elif isinstance(first, Pointer) and first.cls not in (str, tuple, frozenset):
            for each in (first, second):
                self.note(each.site.root.marks, USED_AS_OBJECT)
            if CACHED not in first.site.root.marks:
                return self.run(same_object, a, b)
        self.mismatch("`is` is not compiled for {}: use `==`", a)

    def whole_number(self, value: Value, what: str = "an index") -> Value:
        """As `operator.index`."""
        if isinstance(value.type, Union):
            return self.dispatch(value, lambda each: self.whole_number(each, what))
        if not isinstance(value.type, Number) or value.type.classes & {float, np.float64, np.bool_}:
            self.mismatch(f"{what} must be a whole number, not {{}}", value)
        return self.as_int(value)

    def in_memory(self, value: Value) -> Value:
        """A tuple in the form that takes any index."""
        if not value.is_fixed:
            return value
        if value.known is not UNKNOWN:
            return self.stored_tuple(value.known)
        return self.sequence(tuple, self.site((self.spot, tuple)), value.items)

    def unpack(self, value: Value, count: int) -> list[Value]:
        has_choice = sum(kind != NONE for kind in value.type.members) > 1

        def arm(value: Value) -> Value:
            if value.type.cls is str and has_choice:
                self.fail("a string is unpacked where tuples are too")  # as "pass" among pairs
            if value.is_fixed:
                return record(tuple, value.items) if len(value.type.items) == count else self.fail()
            return self.run(sequences.unpacked, value, literal(count))

        items: list[Value] = self.dispatch(value, arm).items
        return items

    def get_item(self, owner: Value, index: Value, written: Collection[int] = ()) -> Value:
        """`written` lists the parts of the index that are literal numbers, which may wrap round."""
        kind, key = owner.type, python_value(index)
        if isinstance(kind, Union) or (isinstance(index.type, Union) and kind.cls is np.ndarray):
            return self.each_pair(owner, index, lambda o, i: self.get_item(o, i, written))
        if isinstance(kind, Pointer) and (kind.cls is Buffer or issubclass(kind.cls, np.generic)):
            return self.load_item(owner, self.as_int(index))
        if type(owner.known) in (tuple, list, dict, MappingProxyType) and type(key) in (int, str):
            with contextlib.suppress(LookupError, TypeError):
                return self.constant(owner.known[key])
        is_few = type(owner.known) is dict and len(owner.known) <= 8
        if is_few and index.type.cls is int and {*map(type, owner.known)} == {int}:
            pairs = [record(tuple, [*map(self.constant, pair)]) for pair in owner.known.items()]
            return self.run(tables.among_few, record(tuple, pairs), index)
        if owner.is_fixed:
            if index.type.cls is slice:
                bounds = [python_value(part) for part in index.items]
                if all(part is None or type(part) is int for part in bounds) and bounds[2] != 0:
                    return record(tuple, owner.items[slice(*bounds)])
            elif type(key) is int:
                count = len(kind.items)
                return owner.items[key] if -count <= key < count else self.fail()
            owner = self.in_memory(owner)
        if kind.cls is np.ndarray and (view := self._view(owner, index, written)):
            cells, shape = view.items[:2]
            return view if shape.type.items else self.load_item(cells, ZERO)
        return self.send(owner, "__getitem__", "indexing", index)

    def set_item(
        self, owner: Value, index: Value, value: Value, written: Collection[int] = ()
    ) -> None:
        kind = owner.type
        if isinstance(kind, Union) or (isinstance(index.type, Union) and kind.cls is np.ndarray):
            self.each_pair(owner, index, lambda o, i: self.set_item(o, i, value, written))
        elif isinstance(kind, Pointer) and (kind.cls is Buffer or issubclass(kind.cls, np.generic)):
            self.store_item(owner, self.as_int(index), value)
        elif kind.cls is np.ndarray and (view := self._view(owner, index, written)):
            self.run(arrays.assign, view, value)
        else:
            self.send(owner, "__setitem__", "setting an item", index, value)

    def _view(self, array: Value, index: Value, written: Collection[int]) -> Value | None:
        """What numbers and slices select, with no axes for one cell. None for lists and masks."""
        cells, shape, steps, is_board, *traits = array.items
        axes = list(zip(shape.items, steps.items, strict=True))
        parts = [index]
        if issubclass(index.type.cls, tuple):
            parts = index.items if index.is_fixed else self.unpack(index, len(axes))
        if any(issubclass(part.type.cls, (list, tuple, range, np.ndarray)) for part in parts):
            return None
        offset, kept = ZERO, []
        for place, part in enumerate(parts):
            if part.type == NONE:
                kept.append((literal(1), ZERO))
                continue
            length, step = axes.pop(0) if axes else self.fail()
            if part.type.cls is slice:
                at, stride, count = self.run(sequences.slice_bounds, part, length).items
                kept.append((count, self.binary(operator.mul, step, stride)))
            elif any(kind.cls is bool for kind in part.type.members):
                self.refuse("NumPy takes a truth value in an index as a mask: use int()")
            else:
                may_wrap = literal(True) if place in written else self.negated(is_board)
                at = self._place(self.whole_number(part), length, may_wrap)
            offset = self.plain(operator.add, offset, self.plain(operator.mul, at, step))
        sizes = [record(tuple, [axis[which] for axis in kept + axes]) for which in (0, 1)]
        return array_record([self.shifted(cells, offset), *sizes, is_board, *traits])

    def _place(self, index: Value, length: Value, may_wrap: Value) -> Value:
        """`index` as a place from 0 to below `length`."""
        if index.type.low < 0 and may_wrap.type.high:
            is_negative = self.compare(operator.lt, index, ZERO)
            wrap = self.select(may_wrap, self.select(is_negative, length, ZERO), ZERO)
            index = self.plain(operator.add, index, wrap)
        low, high = max(index.type.low, 0), min(index.type.high, length.type.high - 1)
        if low > high:
            self.fail()
        if index.type.low < 0 or index.type.high >= length.type.low:
            self.fail_if(self.emit(f"icmp uge i64 {index.operand}, {length.operand}"))
        return Value(whole(low, high), (index.operand,) if low < high else ())

    def test(self, value: Value, yes: Merge, no: Merge) -> NoReturn:
        self.branch(self.truth(value), yes, no)
