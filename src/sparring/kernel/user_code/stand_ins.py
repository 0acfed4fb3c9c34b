"""Compiled forms of the built-in functions that Numba lacks."""

from typing import Any

from numba import types
from numba.extending import overload, register_jitable


@register_jitable
def _any(values: Any) -> bool:
    found = False
    for value in values:
        found |= bool(value)
    return found


@register_jitable
def _all(values: Any) -> bool:
    holds = True
    for value in values:
        holds &= bool(value)
    return holds


@register_jitable
def _extreme(pick: Any, values: Any, default: Any) -> Any:
    return pick(values) if len(values) else default


def _reversed(values: Any) -> Any:
    return reversed(values)


@overload(_reversed, strict=False)
def _compile_reversed(values: Any) -> Any:
    def count_down(values: Any) -> Any:
        last = values.start + (len(values) - 1) * values.step
        return range(last, values.start - values.step, -values.step)

    return count_down if isinstance(values, types.RangeType) else lambda values: values[::-1]


def _entries(values: Any) -> Any:
    """The items of a dict, or anything else as it is."""
    return values.items() if isinstance(values, dict) else values


@overload(_entries, strict=False)
def _compile_entries(values: Any) -> Any:
    if isinstance(values, types.DictType):
        return lambda values: values.items()
    return lambda values: values


def _widened(value: Any) -> Any:
    return value


@overload(_widened, strict=False)
def _compile_widened(value: Any) -> Any:
    return (lambda value: value + 0) if value == types.int8 else lambda value: value


STAND_INS: dict[str, Any] = {"any": _any, "all": _all, "reversed": _reversed}
STAND_INS |= {"_sp_extreme": _extreme, "_sp_entries": _entries, "_sp_widened": _widened}
"""The names that compiled code needs besides the author's."""
