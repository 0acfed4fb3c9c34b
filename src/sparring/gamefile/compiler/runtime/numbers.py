"""Functions of numbers, and the `math` module."""

import math
from typing import Any

from sparring.gamefile.compiler.primitives import (
    c_math,
    cast,
    class_of,
    count_bits,
    extreme,
    is_number,
    models,
    primitive,
    refuse,
)


@primitive
def index_of(code: Any, value: Any) -> Any:
    """As `operator.index`."""
    return code.whole_number(value, "this argument")


class Scalar:
    """The methods of numbers. Each exists only where the number's own class has it."""

    @models(int.bit_length)
    def bit_length(self: Any) -> Any:
        return 64 - count_bits("ctlz", abs(index_of(self)))

    @models(int.bit_count)
    def bit_count(self: Any) -> Any:
        return count_bits("ctpop", abs(index_of(self)))

    def item(self: Any) -> Any:
        return cast(self, class_of(self))


def absolute(value: Any) -> Any:
    if class_of(value) is float:
        return -value if value < 0 else value + 0
    return extreme(True, extreme(True, +value, -value), +value * 0)


def power(base: Any, exponent: Any) -> Any:
    if class_of(base) is float or class_of(exponent) is float:
        return c_math("pow", base, exponent)
    if exponent < 0:
        if not (isinstance(base, int) and isinstance(exponent, int)):
            raise ValueError
        return c_math("pow", base, exponent)
    result, factor, left = 1, int(base), int(exponent)
    while left:
        result = result * factor if left & 1 else result
        left >>= 1
        factor = factor * factor if left else factor
    return result


def divide_floats(dividend: Any, divisor: Any) -> Any:
    """`divmod`, with the rounding that Python and NumPy share."""
    x, y = float(dividend), float(divisor)
    rest = c_math("fmod", x, y)
    quotient = (x - rest) / y
    if rest and (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1
    below = c_math("floor", quotient)
    return below + 1 if quotient - below > 0.5 else below, rest


@models(divmod)
def _divmod(dividend: Any, divisor: Any) -> Any:
    return dividend // divisor, dividend % divisor


@models(pow)
def _pow(base: Any, exp: Any) -> Any:
    return base**exp


@models(float)
def _float(value: Any = 0.0) -> Any:
    if is_number(value):
        return cast(value, float)
    if value == "inf" or value == "-inf":
        return math.inf if value == "inf" else -math.inf
    raise ValueError


@models(round)
def _round(number: Any) -> Any:
    if class_of(number) is bool:
        refuse("`round` is not compiled for True or False")
    return int(c_math("rint", _real(number)))


def _real(value: Any) -> Any:
    if not is_number(value):
        refuse("a number is needed here")
    return value


def _from_c(name: str) -> None:
    if name in ("pow", "fmod"):
        models(getattr(math, name))(lambda x, y: c_math(name, _real(x), _real(y)))
    elif name in ("floor", "ceil"):
        models(getattr(math, name))(lambda x: int(c_math(name, _real(x))))
    else:
        models(getattr(math, name))(lambda x: c_math(name, _real(x)))


# `copysign` and `atan2` are left out, and so nothing can tell 0.0 from -0.0.
for _name in ("pow", "fmod", "floor", "ceil", "sqrt", "fabs", "exp", "log"):
    _from_c(_name)
for _name in ("log2", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "tanh"):
    _from_c(_name)


@models(math.gcd)
def _gcd(first: Any, second: Any) -> Any:
    a, b = abs(index_of(first)), abs(index_of(second))
    while b:
        a, b = b, a % b
    return a


@models(math.prod)
def _prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start
