"""Finds the data files that a game's own code reads, by listening to Python's calls of `open`."""

import functools
import hashlib
import os
import sys
import weakref
from collections.abc import Collection, Iterable
from pathlib import Path
from types import FrameType
from typing import Any

from sparring.errors import warn
from sparring.gamefile.helper_modules import HelperModules, is_installed

_opened = weakref.WeakKeyDictionary[HelperModules, set[Path]]()
_watched = weakref.WeakSet["DataFiles"]()


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    frame: FrameType | None = sys._getframe().f_back
    owner, callers = None, set()
    while frame and (owner or not frame.f_code.co_filename.startswith("<frozen importlib")):
        helpers = getattr(frame.f_builtins.get("__import__"), "__self__", None)
        if isinstance(helpers, HelperModules):
            owner = owner or helpers
            callers.add(frame.f_code.co_name)
        frame = frame.f_back
    if owner and _is_data(path := Path(os.fsdecode(arguments[0])).resolve(), owner):
        _opened.setdefault(owner, set()).add(path)
        for files in list(_watched):
            files.note(path, owner, callers)


def _is_data(path: Path, helpers: HelperModules) -> bool:
    is_own = path.is_relative_to(helpers.folder) or not is_installed(str(path))
    return is_own and path.suffix != ".py" and os.path.isfile(path)  # noqa: PTH113 (never raises)


@functools.cache
def listen() -> None:
    """Start to watch `open`. The hook is permanent and slows Python, so it is added on demand."""
    sys.addaudithook(_hear)


def opened_by(helpers: HelperModules) -> set[Path]:
    """The files that a game and its `helpers` have read, or that its rules name, since `listen`."""
    return _opened.setdefault(helpers, set())


class DataFiles:
    """The data files that are read while one of the functions `rules` runs.

    A file that is read as the game loads is left out, since the constants cover what it held.
    """

    def __init__(self, helpers: HelperModules, rules: Collection[str], game: str) -> None:
        self._helpers, self._rules, self._game = helpers, rules, game
        self._paths: set[Path] = set()
        self._is_digested = False
        listen()
        _watched.add(self)

    def note(self, path: Path, owner: HelperModules, callers: set[str]) -> None:
        if owner is not self._helpers or path in self._paths:
            return
        if not self._is_digested:
            self._paths.add(path)
        elif not callers.isdisjoint(self._rules):
            self._paths.add(path)
            warn_of_gap(self._game, f"{path}, which the rules first read in mid-game")

    def add_named(self, names: Iterable[str]) -> None:
        """Add the files that `names` name, for a rule that a trial game may not meet."""
        names, home = sorted({*names}), self._helpers.folder
        inner = [home / name for name in names if name.strip("./") == name != ""]
        folders = [home, *filter(os.path.isdir, inner), Path()]
        for name in names:
            found = (folder / name for folder in folders)
            for path in [path for path in found if _is_data(path, self._helpers)][:1]:
                self._paths.add(path.resolve())
        opened_by(self._helpers).update(self._paths)

    def digests(self) -> list[tuple[str, str]]:
        """The name and digest of each file found. One that is first read later gets a warning."""
        self._is_digested = True
        # Git and editors change the ends of lines, and Python reads them all alike as text.
        contents = {p: p.read_bytes().replace(b"\r\n", b"\n") for p in list(self._paths)}
        return sorted((p.name, hashlib.sha256(data).hexdigest()) for p, data in contents.items())


def warn_of_gap(game: str, what: str) -> None:
    warn(
        f"The rules version of {game} does not cover {what}. If that changes, train again in a "
        "new folder: runs and models of the old rules will not be refused"
    )
