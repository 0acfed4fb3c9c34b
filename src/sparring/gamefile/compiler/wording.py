"""Types in the words of a game's author."""

from collections import deque
from types import FunctionType, GeneratorType, MethodType

import numpy as np

from sparring.gamefile.compiler.primitives import Suspended
from sparring.gamefile.compiler.types import NONE, Static, Type

_NAMES = {
    bool: "a truth value",
    int: "a whole number",
    float: "a decimal number",
    str: "a string",
    type(...): "`...`",
    type({}.keys()): "the keys of a dict",
    deque: "a deque",
    np.ndarray: "an array",
    GeneratorType: "a generator",
    Suspended: "a generator",
    FunctionType: "a function",
    MethodType: "a method",
}


def described(kind: Type) -> str:
    if kind.members[1:]:
        return " or ".join(map(described, kind.members))
    if kind == NONE:
        return "None"
    if isinstance(kind, Static) and kind.cls is int:
        return "a whole number of over 64 bits"
    if isinstance(kind, Static) and isinstance(name := getattr(kind.value, "__name__", 0), str):
        return f"`{name}`"
    name = kind.cls.__name__
    return _NAMES.get(kind.cls) or (
        f"a {name}" if kind.cls.__module__ == "builtins" else f"a `{name}`"
    )
