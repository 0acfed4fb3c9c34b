"""Constants and syntax trees as text, for the digests that identify a file's rules."""

import ast
import contextlib
import enum
import hashlib
from collections import deque
from collections.abc import Mapping
from fractions import Fraction
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sparring.gamefile.nesting import MAX_NESTING

_OPENED_LEVELS = 3
"""Objects may link to one another in circles, so only so many levels of them are opened."""
_DEEPEST = 2 * MAX_NESTING + 100
"""No syntax tree is deeper, with the lists between its nodes."""
_PLAIN = int | float | str | bytes | complex | Fraction | range | np.generic | None


def contents(value: Any) -> list[Any]:
    """The objects that a constant holds directly."""
    if isinstance(value, _PLAIN | type | ModuleType | FunctionType):
        return []
    if isinstance(value, MethodType):
        return [value.__self__]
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


def describe(value: Any, digits: int, *, open_objects: bool = False) -> str:
    """Text that changes with a constant or a syntax tree, but not with layout or Python's version.

    Floats keep `digits` digits, since the last ones of a computed table differ between machines. An
    object of any other class is only named, unless `open_objects` is set.
    """
    enclosing: set[int] = set()

    def text(value: Any, levels: int) -> str:
        if id(value) in enclosing or len(enclosing) > _DEEPEST:
            return "..."
        enclosing.add(id(value))
        whole = text_within(value, levels)
        enclosing.remove(id(value))
        return whole

    def text_within(value: Any, levels: int) -> str:
        if isinstance(value, ast.AST):
            fields = [(name, field) for name, field in ast.iter_fields(value) if name != "kind"]
            parts = [f"{n}={text(f, levels)}" for n, f in sorted(fields) if f not in (None, [])]
            return f"{type(value).__name__}({','.join(parts)})"
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.kind in "biu" and value.ndim:
                digest = hashlib.sha256(value.astype("<i8").tobytes()).hexdigest()
                return f"{value.dtype.name}{value.shape}{digest}"
            return value.dtype.name + text(value.tolist(), levels)
        if isinstance(value, float):
            return f"{value:.{digits - 1}e}"
        if isinstance(value, enum.Enum):
            return text(value.value, levels)
        if isinstance(value, dict):
            return "dict" + text(list(value.items()), levels)
        if isinstance(value, list | tuple | set | frozenset):
            items = [text(item, levels) for item in value]
            items = sorted(items) if isinstance(value, set | frozenset) else items
            return f"{type(value).__name__}{getattr(value, '_fields', '')}[{','.join(items)}]"
        if isinstance(value, _PLAIN):
            return ascii(value)
        name = str(getattr(value, "__name__", type(value).__name__))
        return name + text(contents(value), levels - 1) if levels else name

    return text(value, _OPENED_LEVELS * open_objects)
