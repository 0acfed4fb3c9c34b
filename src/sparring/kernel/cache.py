"""The disk cache of compiled kernels.

Numba's own cache misses an edit to a function in another file. Here a kernel is filed under a
digest of its module and of every Sparring module that it imports, however indirectly.

Damaged machine code would crash the process, so each file begins with a checksum. Processes share
the cache without locks: a file is written and read whole, and one that is gone is compiled again.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

from sparring.io.files import final_name, write_whole

FORMAT_VERSION = 2
_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^\s*from (sparring[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_ENTRY = re.compile(r"[0-9a-f]{32}")
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_DAY = 24 * 3600
MAX_IDLE_DAYS = 30
MAX_BYTES = 500_000_000


def cache_folder() -> Path:
    """The folder of cached files. `SPARRING_CACHE` overrides the default."""
    return Path(os.environ.get("SPARRING_CACHE") or platformdirs.user_cache_dir("sparring"))


@functools.cache
def _read_module(path: Path) -> tuple[bytes, list[Path]]:
    """A source file's digest, and the files of the Sparring modules that it imports."""
    source = path.read_bytes()
    imported = []
    for module, names in _IMPORT.findall(source):
        base = _SOURCE_ROOT.joinpath(*module.decode().split("."))
        candidates = [base.with_suffix(".py")]
        if base.is_dir():
            candidates = [base / "__init__.py"]
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
        imported += [candidate for candidate in candidates if candidate.is_file()]
    return hashlib.sha256(source).digest(), imported


def source_digest(path: Path) -> str:
    """A digest that changes when `path`, or any Sparring module that it depends on, changes."""
    digests: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        module = waiting.pop()
        if module not in digests:
            digests[module], imported = _read_module(module)
            waiting += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


def prune(folder: Path) -> None:
    """Delete kernels unused for `MAX_IDLE_DAYS`, and the least recently used past `MAX_BYTES`.

    It ignores which version wrote a kernel, since another version of Sparring may share the folder.
    """
    entries = []
    for path in folder.iterdir():
        if _ENTRY.fullmatch(final_name(path.name)):
            with contextlib.suppress(OSError):
                entries.append((path.stat(), path))
    total, oldest = 0, time.time() - MAX_IDLE_DAYS * _DAY
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES or status.st_mtime < oldest:
            with contextlib.suppress(OSError):
                path.unlink()


_prune_once = functools.cache(prune)


def _checksum(path: Path, payload: bytes) -> bytes:
    """It covers the file's name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + payload).digest()


def _read_entry(path: Path) -> bytes | None:
    """The payload, if the file is there and whole. Reading counts as a use."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    if checksum != _checksum(path, payload):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return payload


def _entry_path(key: str) -> Path:
    return cache_folder() / "kernels" / hashlib.sha256(key.encode()).hexdigest()[:32]


def _write_entry(path: Path, payload: bytes) -> None:
    # Without a writable cache everything still works, and is made again at each start.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _prune_once(path.parent)
        write_whole(path, _checksum(path, payload), payload, durable=False)


def remembered(key: str, make: Callable[[], bytes]) -> bytes:
    """The result of `make`, cached on disk. `key` must cover all that the result depends on."""
    if (payload := _read_entry(path := _entry_path(key))) is None:
        _write_entry(path, payload := make())
    return payload


class KernelCache(caching.NullCache):
    """One file for each kernel, source digest, processor and compiler setting."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._options = options
        self._is_plain = not options["_nrt"] and function.__closure__ is None
        source = Path(function.__code__.co_filename)
        # Read now: the file may be edited before the kernel is first called.
        self._digest = source_digest(source) if source.is_file() else None

    def _path(self, codegen: Any) -> Path:
        versions = (FORMAT_VERSION, sys.version, numba.__version__, np.__version__)
        settings = (self._options, numba.config.BOUNDSCHECK, numba.config.OPT)
        key = repr((self._name, self._digest, versions, settings, codegen.magic_tuple()))
        return _entry_path(key)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Loading all of Numba takes half a second. Only machine code that may call into its
        # runtime needs that, such as a user's.
        if not self._is_plain:
            target_context.refresh()
        payload = _read_entry(self._path(target_context.codegen()))
        if payload is None:
            return None
        try:
            return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        except Exception:  # Unpickling can raise anything, and compiling afresh is always right.
            return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._digest is None or cres.lifted or cres.library.has_dynamic_globals:
            return
        _write_entry(self._path(cres.codegen), serialize.dumps(cres._reduce()))
