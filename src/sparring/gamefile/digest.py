"""Constants and syntax trees as text, for the digests that identify a file's rules."""

import ast
import contextlib
import enum
import hashlib
from collections import deque
from collections.abc import Mapping
from fractions import Fraction
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np

from sparring.gamefile.nesting import MAX_NESTING

_OPENED_LEVELS = 3
"""How many levels of objects are described in full. It is limited, since they may form cycles."""
_DEEPEST = 2 * MAX_NESTING + 100
"""The greatest depth of a syntax tree, counting the lists between its nodes."""
PLAIN = int | float | str | bytes | complex | Fraction | range | np.generic | None
_ALWAYS_OPENED: Any = PLAIN | np.ndarray | enum.Enum | dict | list | tuple | set | frozenset


class Unread(NamedTuple):
    """A constant that the rules do not read as a whole, so that `Rest` is not asked about it."""

    value: Any


class Rest(Protocol):
    """Adds to the text of `describe` whatever that alone would leave out."""

    def stand_in(self, value: Any) -> Any:
        """What to describe in place of `value`."""

    def of(self, value: Any, is_opened: bool) -> str:
        """Text for all that the description of `value` lacks, which may be nothing."""


def contents(value: Any) -> list[Any]:
    """The objects that a constant holds directly."""
    if isinstance(value, PLAIN | type | ModuleType | FunctionType):
        return []
    if isinstance(value, MethodType):
        return [value.__self__]
    if "py_func" in getattr(value, "__dict__", ()):  # Numba's pickle holds a random number
        return [value.py_func]
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype == object else []
    if isinstance(value, Mapping):
        return [*value.keys(), *value.values()]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return list(value)
    # What a pickle would hold covers attributes, slots and the state of built-in objects.
    with contextlib.suppress(Exception):
        return list(value.__reduce_ex__(2)[1:3])
    return []


def describe(
    value: Any, digits: int, *, open_objects: bool = False, rest: Rest | None = None
) -> str:
    """Text that changes with a constant or a syntax tree, but not with layout or Python's version.

    Floats keep `digits` digits, since the last ones of a computed table differ between machines. An
    object of any other class is only named, unless `open_objects` is set. Stored runs hold digests
    of this text, so it must never change; `rest` completes it.
    """
    enclosing: set[int] = set()

    def text(value: Any, levels: int, rest: Rest | None) -> str:
        if isinstance(value, Unread):
            value, rest = rest.stand_in(value.value) if rest else value.value, None
        rest = None if isinstance(value, ast.AST) else rest
        value = rest.stand_in(value) if rest else value
        if id(value) in enclosing or len(enclosing) > _DEEPEST:
            return "..." + (rest.of(value, is_opened=False) if rest else "")
        enclosing.add(id(value))
        whole = text_within(value, levels, rest)
        enclosing.remove(id(value))
        is_opened = levels > 0 or isinstance(value, _ALWAYS_OPENED)
        return whole + (rest.of(value, is_opened) if rest else "")

    def text_within(value: Any, levels: int, rest: Rest | None) -> str:
        if isinstance(value, ast.AST):
            fields = [(name, field) for name, field in ast.iter_fields(value) if name != "kind"]
            parts = [
                f"{n}={text(f, levels, rest)}" for n, f in sorted(fields) if f not in (None, [])
            ]
            return f"{type(value).__name__}({','.join(parts)})"
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.kind in "biu" and value.ndim:
                digest = hashlib.sha256(value.astype("<i8").tobytes()).hexdigest()
                return f"{value.dtype.name}{value.shape}{digest}"
            return value.dtype.name + text(value.tolist(), levels, rest)
        if isinstance(value, float):
            return f"{value:.{digits - 1}e}"
        if isinstance(value, enum.Enum):
            return text(value.value, levels, rest)
        if isinstance(value, dict):
            return "dict" + text(list(value.items()), levels, rest)
        if isinstance(value, set | frozenset):
            # `rest` numbers objects as it meets them, so their order must not be the set's own.
            items = sorted(value, key=lambda item: text(item, 2, None)) if rest else value
            parts = sorted([text(item, levels, rest) for item in items])
            return f"{type(value).__name__}[{','.join(parts)}]"
        if isinstance(value, list | tuple):
            kind = f"{type(value).__name__}{getattr(value, '_fields', '')}"
            return f"{kind}[{','.join([text(item, levels, rest) for item in value])}]"
        if isinstance(value, PLAIN):
            return ascii(value)
        name = str(getattr(value, "__name__", type(value).__name__))
        return name + text(contents(value), levels - 1, rest) if levels else name

    return text(value, _OPENED_LEVELS * open_objects, rest)
