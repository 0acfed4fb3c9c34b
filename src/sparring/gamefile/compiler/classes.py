"""Which of an author's classes are compiled: plain ones, dataclasses, named tuples and enums."""

import dataclasses
import enum
import functools
from types import FunctionType
from typing import Any

from sparring.gamefile.helper_modules import LIBRARIES

_PLAIN_BASES = {object, tuple, enum.Enum}
_HARMLESS = {"__post_init__", "__str__", "__repr__", "__format__", "__annotate_func__"}
_OPERATORS = {"__add__", "__sub__", "__mul__"}
_NOT_ON_TUPLES = {"__init__", "__getitem__", "__setitem__", "__contains__", "__len__", "__iter__"}


def is_library(value: Any) -> bool:
    """Whether a function, a class or a module is not the author's. A decorator cannot hide that."""
    names = value.__globals__ if isinstance(value, FunctionType) else vars(value)
    module = getattr(value, "__module__", "") if isinstance(value, type) else names.get("__name__")
    package = str(module).partition(".")[0]
    return package in LIBRARIES or package == "sparring"


def is_generated(function: Any) -> bool:
    """Whether Python itself wrote the method, as it does for a dataclass."""
    function = getattr(function, "__func__", function)
    if not isinstance(function, FunctionType):
        return True
    return function.__code__.co_filename.startswith("<") or is_library(function)


def member(cls: type, name: str, default: Any = None) -> Any:
    """What the class or a base defines, before any binding."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), default)


@functools.cache
def special_methods(cls: type) -> list[str]:
    """The special methods that the author has given `cls` and that may change an operation."""
    has_generated = dataclasses.is_dataclass(cls) or issubclass(cls, tuple | enum.Enum)
    members = [item for base in cls.__mro__ if not is_library(base) for item in vars(base).items()]
    found = []
    for name, value in members:
        is_special = name.startswith("__") and name.endswith("__") and name not in _HARMLESS
        function = getattr(value, "__func__", value)
        is_usual = has_generated and isinstance(function, FunctionType) and is_generated(function)
        if is_special and callable(function) and not (is_usual or isinstance(value, type)):
            found.append(name)
    return found


@functools.cache
def obstacle_in(cls: Any) -> str:
    """Why objects of `cls` are not compiled, or nothing."""
    own = [base for base in cls.__mro__ if base not in _PLAIN_BASES]
    is_tuple = issubclass(cls, tuple)
    if not own or any(map(is_library, own)) or is_tuple != hasattr(cls, "_field_defaults"):
        return f"`{cls.__name__}` is not compiled"
    if type(cls) not in (type, enum.EnumType):
        return f"`{cls.__name__}` has a metaclass, which is not compiled"
    allowed = _OPERATORS if is_tuple else _OPERATORS | _NOT_ON_TUPLES
    allowed = allowed - {"__iter__"} if hasattr(cls, "keys") else allowed  # `dict` would use that
    for name in special_methods(cls):
        if name not in allowed:
            return f"`{cls.__name__}.{name}` is not compiled: use a method with a plain name"
    return _obstacle_in_dataclass(cls) if dataclasses.is_dataclass(cls) else ""


def _obstacle_in_dataclass(cls: Any) -> str:
    fields = dataclasses.fields(cls)
    names = "__init__", "__eq__", "__lt__"
    generated = [name for name in names if member(cls, name) is not member(object, name)]
    is_plain = all(name in vars(cls) for name in ["__dataclass_fields__", *generated])
    has_init_var = any(
        isinstance(f.type, dataclasses.InitVar | str) and "InitVar" in str(f.type)
        for f in cls.__dataclass_fields__.values()
    )
    if not is_plain or has_init_var or any(field.hash is not None for field in fields):
        return f"the dataclass `{cls.__name__}` uses an option or a base that is not compiled"
    return ""


def compared_fields(cls: type) -> list[str] | None:
    """The fields by which a dataclass's objects are equal, or None if each equals only itself."""
    if not (dataclasses.is_dataclass(cls) and "__eq__" in vars(cls)):
        return None
    return [field.name for field in dataclasses.fields(cls) if field.compare]


def fields_in(value: Any) -> dict[str, Any]:
    """The attributes that an object holds itself."""
    slots = [n for base in type(value).__mro__ for n, each in vars(base).items() if is_slot(each)]
    found = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    return found | {n: v for n, v in getattr(value, "__dict__", {}).items() if n != "__objclass__"}


def is_slot(found: Any) -> bool:
    return type(found).__name__ == "member_descriptor"
