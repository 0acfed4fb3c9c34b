"""Reads a sweep file, and checks its shape."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

from sparring import plugins
from sparring.catalog.learners import find_learner
from sparring.errors import InputError, check_count, unknown_name
from sparring.kernel.random import MAX_SEED

MAX_FILE_BYTES = 1 << 20
MAX_RUNS = 10_000
KEYS = ("title", "game", "method", "seeds", "opponents", "settings", "rating")
RATING_KEYS = ("games", "epsilon", "openings", "random_plies", "engine_timeout")
_METHODS = "sparring.learn.methods"
Axes = dict[str, list[Any]]
"""The values that each setting takes."""


@dataclass(frozen=True)
class SweepFile:
    folder: Path
    """Paths in the file start here."""
    title: str
    games: list[str]
    methods: list[str]
    seeds: list[int]
    opponents: list[str]
    settings: Axes
    settings_by_method: dict[str, Axes]
    rating: dict[str, Any]


def _table(name: str, value: Any) -> dict[str, Any]:
    """A table whose keys may be typed in any case, with - or _."""
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table, which starts with the line [{name}]")
    table: dict[str, Any] = {}
    for typed, entry in value.items():
        if (key := typed.strip().lower().replace("-", "_")) in table:
            raise InputError(f"{key} is given twice")
        table[key] = entry
    return table


def _axis(name: str, value: Any) -> list[Any]:
    if value == []:
        raise InputError(f"{name} is an empty list, which leaves nothing to run")
    return value if isinstance(value, list) else [value]


def _names(name: str, value: Any) -> list[str]:
    names = _axis(name, value)
    if not all(isinstance(entry, str) and entry.strip() for entry in names):
        raise InputError(f"{name} must be a name in quotes, or a list of them, not {value!r}")
    return list(dict.fromkeys(entry.strip() for entry in names))


def _seeds(value: Any) -> list[int]:
    if type(value) is int and value > 1:
        raise InputError(
            f'seeds = {value} is unclear: write "1-{value}" for that many, or [{value}] for one'
        )
    if isinstance(value, str):
        if not (ends := re.fullmatch(r"\s*(\d{1,19})\s*(?:-|–|\.\.)\s*(\d{1,19})\s*", value)):
            raise InputError(f'seeds must be a list, or a range such as "1-30", not {value!r}')
        first, last = map(int, ends.groups())
        check_count("the number of seeds", last - first + 1, most=MAX_RUNS)
        value = list(range(first, last + 1))
    seeds = [check_count("a seed", seed, least=0, most=MAX_SEED) for seed in _axis("seeds", value)]
    if len(set(seeds)) < len(seeds):
        raise InputError("a seed is listed twice, and would count twice as evidence")
    return seeds


def _check_keys(table: Mapping[str, Any], valid: Collection[str], kind: str) -> None:
    for key in table:
        if key not in valid:
            raise unknown_name(kind, key, valid)


def _axes(table: Mapping[str, Any]) -> Axes:
    for key in table.keys() & {*KEYS, "seed"}:
        place = "seeds" if key == "seed" else key
        raise InputError(f"{key} is no setting: put {place} above the first line in [brackets]")
    return {key: _axis(key, value) for key, value in table.items()}


def _is_setting(key: str, value: Any) -> bool:
    if key in ("games", "opponent"):  # with names, these are typos of `game` and `opponents`
        return all(isinstance(entry, int) for entry in _axis(key, value))
    learners = map(find_learner, plugins.names_in(_METHODS))
    return any(key in (own.unit, "minutes", *own.settings_class.model_fields) for own in learners)


def _rating(table: Any) -> dict[str, Any]:
    rating = _table("rating", table)
    _check_keys(rating, RATING_KEYS, "key of [rating]")
    for key, value in rating.items():
        if isinstance(value, list | dict | bool):
            raise InputError(f"{key} under [rating] takes one number or path, not {value!r}")
    return rating


def _refuse_nul(name: str, value: Any) -> None:
    """TOML can spell a NUL character, but no path or command can hold one."""
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{name} holds a NUL character, in {value!r}")
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else zip(repeat(name), value):
            _refuse_nul(key, entry)


def _parse(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"a sweep file has at most {MAX_FILE_BYTES:,} bytes")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"this is not TOML in UTF-8: {error}. Names go in straight quotes, and comments after #"
        ) from None


def read_sweep_file(path: Path) -> SweepFile:
    top = _table("the file", _parse(path))
    _refuse_nul("the file", top)
    for key in top.keys() - set(KEYS):
        if _is_setting(key, top[key]):
            raise InputError(f"{key} belongs under the line [settings]")
    _check_keys(top, KEYS, "key")
    for key in ("game", "method"):
        if key not in top:
            raise InputError(f'the line {key} = "..." is missing from the top of the file')
    methods = list(dict.fromkeys(name.lower() for name in _names("method", top["method"])))
    _check_keys(dict.fromkeys(methods), plugins.names_in(_METHODS), "method")
    settings = _table("settings", top.get("settings", {}))
    own = {
        key.replace("_", "-"): _axes(_table(f"settings.{key}", settings.pop(key)))
        for key in list(settings)
        if isinstance(settings[key], dict)
    }
    _check_keys(own, methods, "method of this sweep")
    return SweepFile(
        folder=path.parent,
        title=str(top.get("title", path.stem)),
        games=_names("game", top["game"]),
        methods=methods,
        seeds=_seeds(top.get("seeds", [0])),
        opponents=_names("opponents", top["opponents"]) if "opponents" in top else [],
        settings=_axes(settings),
        settings_by_method=own,
        rating=_rating(top.get("rating", {})),
    )
