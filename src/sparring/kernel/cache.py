"""The disk cache of compiled kernels.

Numba's own cache misses an edit to a function in another file. Here a kernel is filed under a
digest of its module and of every Sparring module that it imports, however indirectly.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

from sparring.files import write_whole

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^\s*from (sparring[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_folder() -> Path:
    """Where Sparring keeps what it can make again. `SPARRING_CACHE` overrides the default."""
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
        versions = (sys.version, numba.__version__, np.__version__)
        settings = (self._options, numba.config.BOUNDSCHECK, numba.config.OPT)
        key = repr((self._name, self._digest, versions, settings, codegen.magic_tuple()))
        return cache_folder() / "kernels" / hashlib.sha256(key.encode()).hexdigest()[:32]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Loading all of Numba takes half a second. Only machine code that may call into its
        # runtime needs that, such as a user's.
        if not self._is_plain:
            target_context.refresh()
        try:
            payload = pickle.loads(self._path(target_context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return compiler.CompileResult._rebuild(target_context, *payload)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._digest is None or cres.lifted or cres.library.has_dynamic_globals:
            return
        path = self._path(cres.codegen)
        # Without a writable cache everything still works, and compiles at each start.
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, serialize.dumps(cres._reduce()))
