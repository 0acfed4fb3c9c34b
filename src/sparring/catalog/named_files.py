"""The files that a run's or a sweep's settings name, and their digests."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sparring.catalog.player_names import PlayerName, read_player
from sparring.errors import InputError, warn
from sparring.runs.folder import DESCRIPTION, LATEST_MODEL

Files = Mapping[str, Path]
"""Where each file or run folder is, by the name that settings give it."""
Contents = dict[str, bytes]
"""Files, by their path within a folder."""
HELPER_SETTINGS = ("screen", "teacher")
FILE_SETTINGS = ("benchmark", "openings", "opponent", "start", *HELPER_SETTINGS)


def _is_built_in(named: PlayerName) -> bool:
    """Whether `named` is a built-in player, an engine or a number, which all win over a path."""
    return named.kind in ("built-in", "playouts", "engine") or named.base.strip().isdigit()


def warn_if_also_a_path(name: str, folder: Path = Path()) -> None:
    """Warn if `name`, which has been taken in its built-in meaning, is also a file or a folder."""
    if os.path.exists(path := folder / name.strip()):  # noqa: PTH110 (Path's raises on an overlong name)
        word, kind = name.strip(), "folder" if path.is_dir() else "file"
        meaning = "a number of plies" if word.isdigit() else "the built-in player"
        warn(f"{word!r} is taken to mean {meaning}, but is also a {kind}: for that, write ./{word}")


def path_text(path: Path) -> str:
    """`path` as text that is still taken for a path: `Path("./best")` prints as `best`."""
    is_mistaken = not path.anchor and _is_built_in(read_player(str(path), exists=lambda _: False))
    return f"./{path}" if is_mistaken else str(path)


def find_files(names: Iterable[Any], folder: Path) -> dict[str, Path]:
    """The files that `names` give, from `folder`. A built-in name or a number is not a file."""

    def path_of(stem: str) -> Path:
        return folder / os.path.expanduser(stem)  # noqa: PTH111 (Path raises on an unknown user)

    def exists(stem: str) -> bool:
        return bool(stem) and any(map(os.path.exists, (str(path_of(stem)), stem)))

    found = {}
    for named in (read_player(str(name), exists=exists) for name in names if name is not None):
        if _is_built_in(named):
            if named.option is None:
                warn_if_also_a_path(named.base, folder)
        elif exists(stem := named.stem):
            if not os.path.exists(path_of(stem)):  # noqa: PTH110
                # It would load, but no digest would notice it change, and no worker would get it.
                raise InputError(
                    f"paths start at {folder}, so write {os.path.relpath(stem, folder)} for {stem}"
                )
            found[stem] = path_of(stem)
    return found


def locate(name: str, files: Files) -> str:
    """`name`, with the real path in place of the file that it names."""
    stem = read_player(name, exists=files.__contains__).stem
    return name.replace(stem, path_text(files[stem]), 1) if stem in files else name


def files_of(settings: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    return find_files(map(settings.get, FILE_SETTINGS), folder)


def contents_of(path: Path) -> Contents:
    """What a player or a list of openings needs of the file or run folder at `path`."""
    if path.is_dir():
        return {f"{path.name}/{n}": (path / n).read_bytes() for n in (DESCRIPTION, LATEST_MODEL)}
    return {path.name: path.read_bytes()}


def digest_of(facts: Any, files: Files) -> str:
    """A digest of the JSON values `facts` and of what the files hold."""
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name in sorted(files):
        for data in contents_of(files[name]).values():
            digest.update(data)
    return digest.hexdigest()
