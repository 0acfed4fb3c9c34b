"""The files that a run's or a sweep's settings name, and their digests."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sparring import plugins
from sparring.catalog.engines import names_engine
from sparring.errors import InputError, warn
from sparring.runs.folder import DESCRIPTION, LATEST_MODEL

Files = Mapping[str, Path]
"""Where each file or run folder is, by the name that settings give it."""
Contents = dict[str, bytes]
"""Files, by their path within a folder."""
HELPER_SETTINGS = ("screen", "teacher")
FILE_SETTINGS = ("benchmark", "openings", "opponent", "start", *HELPER_SETTINGS)


def _is_built_in(name: str) -> bool:
    """Whether `name` is a player's, an engine's or a number of plies, which come before paths."""
    word = name.strip().lower()
    return (
        word in plugins.names_in("sparring.players.builtin") or word.isdigit() or names_engine(word)
    )


def _stems(name: str) -> list[str]:
    """What may be a path in `name`, longest first: a player's may be followed by `@2`."""
    return [name[: end.start()] for end in re.finditer("[@:]|$", name) if end.start()][::-1]


def warn_if_also_a_path(name: str, folder: Path = Path()) -> None:
    """For a `name` that has been taken in its built-in meaning."""
    if os.path.exists(path := folder / name.strip()):  # noqa: PTH110 (Path's raises on an overlong name)
        word, kind = name.strip(), "folder" if path.is_dir() else "file"
        meaning = "a number of plies" if word.isdigit() else "the built-in player"
        warn(f"{word!r} is taken to mean {meaning}, but is also a {kind}: for that, write ./{word}")


def path_text(path: Path) -> str:
    """`path` as text that is still taken for a path: `Path("./best")` prints as `best`."""
    return (
        f"./{path}" if any(map(_is_built_in, _stems(str(path)))) and not path.anchor else str(path)
    )


def find_files(names: Iterable[Any], folder: Path) -> dict[str, Path]:
    """The files that `names` give, from `folder`. Players' names and numbers come first."""
    found = {}
    for name in (str(name) for name in names if name is not None):
        for stem in _stems(name):
            if _is_built_in(stem):
                if not name.startswith(f"{stem}:"):
                    warn_if_also_a_path(stem, folder)
                break
            path = folder / os.path.expanduser(stem)  # noqa: PTH111 (Path raises on an unknown user)
            if os.path.exists(path):  # noqa: PTH110
                found[stem] = path
                break
            if os.path.exists(stem):  # noqa: PTH110
                # It would load, but no digest would notice it change, and no worker would get it.
                raise InputError(
                    f"paths start at {folder}, so write {os.path.relpath(stem, folder)} for {stem}"
                )
    return found


def locate(name: str, files: Files) -> str:
    """`name`, with the real path in place of the file that it names."""
    stem = next((stem for stem in _stems(name) if stem in files), None)
    return name if stem is None else f"{path_text(files[stem])}{name[len(stem) :]}"


def files_of(settings: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    return find_files(map(settings.get, FILE_SETTINGS), folder)


def contents_of(path: Path) -> Contents:
    """What a player or a list of openings needs of the file or run folder at `path`."""
    if path.is_dir():
        return {f"{path.name}/{n}": (path / n).read_bytes() for n in (DESCRIPTION, LATEST_MODEL)}
    return {path.name: path.read_bytes()}


def digest_of(facts: Any, files: Files) -> str:
    """Changes with the JSON values `facts`, and with what the files hold."""
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name in sorted(files):
        for data in contents_of(files[name]).values():
            digest.update(data)
    return digest.hexdigest()
