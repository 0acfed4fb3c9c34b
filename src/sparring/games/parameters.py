"""Checks the parameters that a user gives a game."""

import json
import math
import types
import typing
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.errors import InputError, unknown_name

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_WORDS |= {list: "a list, as in [1,2]", type(None): "null"}


def _kinds(hint: Any) -> list[Any]:
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    kinds = [typing.get_origin(kind) or kind for kind in typing.get_args(hint)] if is_union else []
    return [list if kind is tuple else kind for kind in kinds or [typing.get_origin(hint) or hint]]


def _checked(game: str, name: str, value: Any, hint: Any) -> Any:
    kinds = _kinds(hint)
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, str) and bool in kinds and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if type(value) is int and int not in kinds and float in kinds and abs(value) < 1e300:
        return float(value)
    if not set(kinds) <= _WORDS.keys():
        return value
    fits = (list if type(value) is tuple else type(value)) in kinds
    if not fits or (isinstance(value, float) and not math.isfinite(value)):
        wanted = " or ".join(_WORDS[kind] for kind in kinds)
        raise InputError(f"{game}'s parameter {name} must be {wanted}, not {value!r}")
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError(f"{game}'s parameter {name} must be plain data, not {value!r}") from None


def check_parameters(
    game: str, given: Mapping[str, Any], hints: Mapping[str, Any]
) -> dict[str, Any]:
    """`given` as JSON values, if `hints` has each name and each value has that type."""
    for name in given:
        if not hints:
            raise InputError(f"{game} takes no parameters, but was given {name!r}")
        if name not in hints:
            raise unknown_name(f"{game} parameter", name, hints)
    return {name: _checked(game, name, value, hints[name]) for name, value in given.items()}
