"""Operations on numbers. Whole ones have 64 bits, and Python takes over where that is too few.

The class of each result comes from trying the operation on samples of the operands' classes, so it
is the one that Python and NumPy give. Ranges are followed only to leave out checks.
"""

import enum
import functools
import itertools
import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.gamefile.compiler.flow import ZERO, Flow, Value, literal, number
from sparring.gamefile.compiler.types import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    Number,
    kind_of,
    whole,
)

NUMPY_CLASSES = {np.bool_, np.float64, np.int8, np.int16, np.int32, np.int64}
NUMPY_CLASSES |= {np.uint8, np.uint16, np.uint32}
Operation = Callable[..., Any]
COMPARISONS: dict[Operation, str] = {
    operator.eq: "eq", operator.ne: "ne", operator.lt: "lt",
    operator.le: "le", operator.gt: "gt", operator.ge: "ge",
}  # fmt: skip
_BITWISE: dict[Operation, str] = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_ON_TRUTHS = _BITWISE | {operator.add: "or", operator.mul: "and"}
_PLAIN: dict[Operation, str] = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_EXACT_AS_FLOAT = 1 << 53
TOO_LARGE = "a whole number outgrows 64 bits, or does not fit its NumPy type"
_INEXACT = "a whole number past 2**53 meets a decimal one"
NOT_A_NUMBER = "a result is not a number (NaN)"


@functools.cache
def result_classes(operation: Operation, *operands: frozenset[Any]) -> frozenset[type] | None:
    """The classes that the result may have. None if it may be an error, or of several kinds."""
    found = set()
    for classes in itertools.product(*operands):
        samples = [int.__new__(c, 1) if issubclass(c, enum.Enum) else c(1) for c in classes]
        try:
            with warnings.catch_warnings(action="ignore"):
                found.add(type(operation(*samples)))
        except Exception:
            return None
    is_compiled = found <= {bool, int, float, *NUMPY_CLASSES} and len({*map(kind_of, found)}) == 1
    return frozenset(found) if is_compiled else None


@functools.cache
def bounds_of(classes: frozenset[type]) -> tuple[int, int]:
    """The whole numbers that all of `classes` can hold."""
    if kind_of(next(iter(classes))) is bool:
        return 0, 1
    limits = [np.iinfo(cls if issubclass(cls, np.integer) else np.int64) for cls in classes]
    return max(limit.min for limit in limits), min(limit.max for limit in limits)


def _corners(operation: Operation, a: Number, b: Number) -> list[int]:
    return [operation(m, n) for m in (a.low, a.high) for n in (b.low, b.high)]


class Arithmetic(Flow):
    def as_int(self, value: Value) -> Value:
        """A truth value or a whole number of any class, as Python's `int`."""
        kind = whole(value.type.low, value.type.high)
        if value.type.words == ("i1",):
            return Value(kind, (self.emit(f"zext i1 {value.operand} to i64"),))
        return Value(kind, value.words)

    def within(self, value: Value, low: int, high: int, cause: str = "") -> Value:
        """The whole number `value`, with a check that fails the call outside `low` to `high`."""
        kind = value.type
        if kind.low > high or kind.high < low:
            self.fail(cause)
        if kind.low < low:
            self.fail_if(self.emit(f"icmp slt i64 {value.operand}, {low}"), cause)
        if kind.high > high:
            self.fail_if(self.emit(f"icmp sgt i64 {value.operand}, {high}"), cause)
        narrowed = Number(kind.classes, max(kind.low, low), min(kind.high, high))
        return number(narrowed, value.operand)

    def cast(self, value: Value, classes: frozenset[type], exact: bool = False) -> Value:
        """As `int(value)` or `np.int8(value)` would, and so on for the other classes."""
        source, target = value.type.cls, kind_of(next(iter(classes)))
        if value.type.classes == classes:
            return value
        if target is bool:
            truth = value if source is bool else self.compare(operator.ne, value, ZERO)
            return Value(Number(classes, truth.type.low, truth.type.high), truth.words)
        if target is float and source is float:
            return Value(Number(classes), value.words)
        if target is float:
            value = self.as_int(value)
            if exact:
                self.within(value, -_EXACT_AS_FLOAT, _EXACT_AS_FLOAT, _INEXACT)
            return Value(Number(classes), (self.emit(f"sitofp i64 {value.operand} to double"),))
        if source is float:
            size = self.external("double", "llvm.fabs.f64", f"double {value.operand}")
            self.fail_if(self.emit(f"fcmp uge double {size}, 9.0e18"), TOO_LARGE)
            value = Value(INT, (self.emit(f"fptosi double {value.operand} to i64"),))
        value = self.within(self.as_int(value), *bounds_of(classes), TOO_LARGE)
        return Value(Number(classes, value.type.low, value.type.high), value.words)

    def compare(self, operation: Operation, a: Value, b: Value) -> Value:
        classes = result_classes(operation, a.type.classes, b.type.classes) or BOOL.classes
        name = COMPARISONS[operation]
        if float in (a.type.cls, b.type.cls):
            x, y = (self.cast(each, FLOAT.classes, exact=True).operand for each in (a, b))
            return Value(Number(classes, 0, 1), (self.emit(f"fcmp o{name} double {x}, {y}"),))
        least, most = a.type.low - b.type.high, a.type.high - b.type.low
        possible = {operation(gap, 0) for gap in (least, most, min(max(0, least), most))}
        if len(possible) == 1:
            return Value(Number(classes, *[int(possible.pop())] * 2))
        x, y, word = self.as_int(a).operand, self.as_int(b).operand, "i64"
        if all(each.type.low >= -128 and each.type.high <= 127 for each in (a, b)):
            # Many such comparisons fit one vector instruction.
            x, y, word = self.emit(f"trunc i64 {x} to i8"), self.emit(f"trunc i64 {y} to i8"), "i8"
        name = name if name in ("eq", "ne") else f"s{name}"
        return Value(Number(classes, 0, 1), (self.emit(f"icmp {name} {word} {x}, {y}"),))

    def calculate(
        self, operation: Operation, a: Value, b: Value, classes: frozenset[type]
    ) -> Value:
        """`operation(a, b)`, as one of `classes`. Not for powers, or `//` and `%` of floats."""
        kind = kind_of(next(iter(classes)))
        if kind is bool:
            word = self.emit(f"{_ON_TRUTHS[operation]} i1 {a.operand}, {b.operand}")
            return Value(Number(classes, 0, 1), (word,))
        if kind is float:
            divides = operation is operator.truediv
            if divides:
                self._fail_if_zero(b)
            x, y = (self.cast(each, classes, exact=divides).operand for each in (a, b))
            word = self.emit(f"f{_PLAIN.get(operation, 'div')} double {x}, {y}")
            self.fail_if(self.emit(f"fcmp uno double {word}, 0.0"), NOT_A_NUMBER)
            return Value(Number(classes), (word,))
        result = self._on_wholes(operation, self.cast(a, classes), self.cast(b, classes))
        return self.cast(result, classes)

    def _fail_if_zero(self, divisor: Value) -> None:
        is_zero = self.compare(operator.eq, divisor, ZERO)
        if is_zero.type.low:
            self.fail()
        if is_zero.words:
            self.fail_if(is_zero.operand)

    def _on_wholes(self, operation: Operation, a: Value, b: Value) -> Value:
        if operation in (operator.lshift, operator.rshift):
            b = self.within(b, 0, HIGHEST)
            if operation is operator.lshift:
                b = self.within(b, 0, 62, TOO_LARGE)
                factor = whole(1 << b.type.low, 1 << b.type.high)
                b, operation = number(factor, self.emit(f"shl i64 1, {b.operand}")), operator.mul
            else:
                b = self.extreme(min, b, literal(63))
        elif operation in (operator.floordiv, operator.mod):
            self._fail_if_zero(b)
        if a.type.is_constant and b.type.is_constant:
            result = literal(operation(a.type.low, b.type.low))
            return self.within(result, LOWEST, HIGHEST, TOO_LARGE)
        if operation in (operator.floordiv, operator.mod):
            return self._divide(operation, a, b)
        x, y, (first, second) = a.operand, b.operand, (a.type, b.type)
        if operation in _BITWISE:
            bits = max(map(abs, (first.low, first.high, second.low, second.high))).bit_length()
            low = 0 if min(first.low, second.low) >= 0 else max(LOWEST, -1 << bits)
            high = min(HIGHEST, (1 << bits) - 1)
            masks = [each.high for each in (first, second) if each.low >= 0]
            if masks and operation is operator.and_:
                low, high = 0, min(masks)
            return number(whole(low, high), self.emit(f"{_BITWISE[operation]} i64 {x}, {y}"))
        ends = _corners(operation, first, second)
        low, high = min(ends), max(ends)
        if operation is operator.rshift:
            return number(whole(low, high), self.emit(f"ashr i64 {x}, {y}"))
        if low >= LOWEST and high <= HIGHEST:
            return number(whole(low, high), self.emit(f"{_PLAIN[operation]} nsw i64 {x}, {y}"))
        if low > HIGHEST or high < LOWEST:
            self.fail(TOO_LARGE)
        name = f"llvm.s{_PLAIN[operation]}.with.overflow.i64"
        pair = self.external("{i64, i1}", name, f"i64 {x}", f"i64 {y}")
        word = self.emit(f"extractvalue {{i64, i1}} {pair}, 0")
        self.fail_if(self.emit(f"extractvalue {{i64, i1}} {pair}, 1"), TOO_LARGE)
        return number(whole(max(low, LOWEST), min(high, HIGHEST)), word)

    def _divide(self, operation: Operation, a: Value, b: Value) -> Value:
        """Python rounds down, where the processor rounds towards 0."""
        is_quotient, first, second = operation is operator.floordiv, a.type, b.type
        if second.low < 0:
            first = self.within(a, -HIGHEST, HIGHEST, TOO_LARGE).type
            limiting = first if is_quotient else second
            size = max(abs(limiting.low), abs(limiting.high))
            kind = whole(max(-size, LOWEST), min(size, HIGHEST))
        elif is_quotient:
            ends = [m // n for m in (first.low, first.high) for n in (second.low or 1, second.high)]
            kind = whole(min(ends), max(ends))
        else:
            kind = whole(0, second.high - 1)
        x, y = a.operand, b.operand
        if first.low >= 0 and second.low >= 0:
            return number(kind, self.emit(f"{'udiv' if is_quotient else 'urem'} i64 {x}, {y}"))
        if second.is_constant and second.low > 0 and second.low.bit_count() == 1:
            shift = f"ashr i64 {x}, {second.low.bit_length() - 1}"
            mask = f"and i64 {x}, {kind.high}"
            return number(kind, self.emit(shift if is_quotient else mask))
        rest = self.emit(f"srem i64 {x}, {y}")
        signs_differ = self.emit(f"icmp slt i64 {self.emit(f'xor i64 {rest}, {y}')}, 0")
        is_off = self.emit(f"and i1 {signs_differ}, {self.emit(f'icmp ne i64 {rest}, 0')}")
        found, step = (self.emit(f"sdiv i64 {x}, {y}"), "-1") if is_quotient else (rest, y)
        step = self.emit(f"select i1 {is_off}, i64 {step}, i64 0")
        return number(kind, self.emit(f"add i64 {found}, {step}"))

    def extreme(self, which: Operation, a: Value, b: Value) -> Value:
        """`min` or `max` of two whole numbers."""
        if not (isinstance(a.type, Number) and isinstance(b.type, Number)):
            self.refuse(f"`{which.__name__}` is not compiled for a whole number of over 64 bits")
        assert a.type.cls is b.type.cls is int
        ends = which(a.type.low, b.type.low), which(a.type.high, b.type.high)
        name = f"llvm.s{which.__name__}.i64"
        word = self.external("i64", name, f"i64 {a.operand}", f"i64 {b.operand}")
        return number(Number(a.type.classes | b.type.classes, *ends), word)

    def plain(self, operation: Operation, a: Value, b: Value) -> Value:
        """For sizes and offsets, which are far from overflow: no check is made."""
        ends = _corners(operation, a.type, b.type)
        kind = whole(max(min(ends), LOWEST), min(max(ends), HIGHEST))
        if kind.is_constant:
            return Value(kind)
        return Value(kind, (self.emit(f"{_PLAIN[operation]} nsw i64 {a.operand}, {b.operand}"),))
