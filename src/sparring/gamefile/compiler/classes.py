"""An author's classes and constants, as compiled code sees them.

An object that cannot change, being a constant or of a frozen dataclass, becomes a named tuple.
"""

import ast
import collections
import dataclasses
import enum
import functools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from sparring.gamefile.units import Unit, is_library

_DEEPEST = 20
"""A constant that is nested further is taken to hold itself."""


class Classes:
    def __init__(self, classes: list[type], methods: Mapping[tuple[type, str], Unit]) -> None:
        self._classes, self._methods = classes, methods
        self._twins: dict[tuple[type, tuple[str, ...]], Any] = {}
        self.met: set[type] = set()
        """The classes whose objects compiled code holds."""

    def member(self, kind: type, name: str) -> tuple[Any, Unit | None]:
        """What `kind` has or inherits under `name`, and its unit if that is a method."""
        for base in kind.__mro__:
            if name in vars(base):
                return vars(base)[name], self._methods.get((base, name))
        return None, None

    def having(self, name: str) -> dict[type, tuple[Any, Unit]]:
        """The classes with a method or property of this name."""
        found = {kind: self.member(kind, name) for kind in self._classes}
        return {kind: (member, unit) for kind, (member, unit) in found.items() if unit}

    def owner(self, unit: Unit) -> tuple[type | None, Any]:
        """The class that defines a method, and the member."""
        places = (place for place, method in self._methods.items() if method is unit)
        return next(((kind, vars(kind)[name]) for kind, name in places), (None, None))

    def special_method(self, kind: type) -> tuple[str, Unit] | None:
        """One that changes what an operator does, if `kind` has any."""
        for (base, name), unit in self._methods.items():
            is_special = name.endswith("__") and name not in ("__init__", "__post_init__")
            if is_special and issubclass(kind, base):
                return name, unit
        return None

    def fields(self, kind: type) -> tuple[str, ...]:
        """The attributes that the methods of `kind` set, and those that it declares."""
        names = set(getattr(kind, "__dataclass_fields__", getattr(kind, "_fields", ())))
        for (base, _), unit in self._methods.items():
            if issubclass(kind, base):
                nodes = (node for node in ast.walk(unit.tree) if isinstance(node, ast.Attribute))
                names |= {node.attr for node in nodes if isinstance(node.ctx, ast.Store)}
        return tuple(sorted(names))

    def class_constant(self, kind: type, name: str) -> list[Any]:
        """The value of `self.name` in a method of `kind`, if the class alone decides it."""
        kinds = [other for other in self._classes if issubclass(other, kind)]
        members = [self.member(other, name)[0] for other in kinds]
        is_fixed = all(name not in self.fields(other) for other in kinds)
        is_fixed &= all(member is members[0] for member in members)
        return (
            members[:1]
            if is_fixed and members[0] is not None and not hasattr(members[0], "__get__")
            else []
        )

    def is_frozen(self, kind: type) -> bool:
        options = getattr(kind, "__dataclass_params__", None)
        has_code = any(self.member(kind, name)[1] for name in ("__init__", "__post_init__"))
        return bool(options and options.frozen and options.eq) and not has_code

    def twin(self, kind: type, fields: tuple[str, ...]) -> Any:
        """The named tuple that stands for `kind`."""
        if (kind, fields) not in self._twins:
            self._twins[kind, fields] = collections.namedtuple(kind.__name__, fields)
        return self._twins[kind, fields]

    def original(self, kind: type | None) -> type | None:
        return next((own for (own, _), twin in self._twins.items() if twin is kind), kind)

    def plain(self, value: Any, depth: int = 0) -> Any:
        """A constant in the few types that have a compiled form, as far as that can be done."""
        if depth > _DEEPEST:
            raise RecursionError
        inner = functools.partial(self.plain, depth=depth + 1)
        if isinstance(value, enum.IntEnum):
            return int(value)
        if isinstance(value, Fraction):
            return float(value)
        if isinstance(value, np.ndarray):
            # Only a board may be int8.
            return np.array(value, np.int64 if value.dtype == np.int8 else None, order="C")
        if isinstance(value, Mapping):
            counts = isinstance(value, collections.Counter)
            pairs = {inner(key): inner(item) for key, item in value.items()}
            return collections.Counter(pairs) if counts else pairs
        if isinstance(value, np.integer):
            return value if value.dtype == np.uint64 else int(value)
        if not is_library(type(value)):
            self.met.add(type(value))
        if isinstance(value, tuple) and hasattr(value, "_make"):
            return value._make(map(inner, value))
        if isinstance(value, collections.deque):
            return list(map(inner, value))
        if type(value) in (list, tuple, set, frozenset):
            return type(value)(map(inner, value))
        if is_library(type(value)) or isinstance(value, enum.Enum | type):
            return value
        if not hasattr(value, "__dict__") and not dataclasses.is_dataclass(value):
            return value
        fields = getattr(value, "__dict__", {})
        if dataclasses.is_dataclass(value):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return self.twin(type(value), tuple(fields))(*map(inner, fields.values()))


def parameters(kind: Any) -> tuple[list[str], dict[str, Any]]:
    """The names and defaults that make a named tuple or a dataclass."""
    if not dataclasses.is_dataclass(kind):
        return list(getattr(kind, "_fields", ())), dict(getattr(kind, "_field_defaults", {}))
    defaults = {}
    for field in dataclasses.fields(kind):
        if field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
    return [field.name for field in dataclasses.fields(kind)], defaults
