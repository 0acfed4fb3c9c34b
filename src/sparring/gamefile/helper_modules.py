"""Lets a game file import the modules beside it."""

import ast
import contextlib
import importlib.util
import linecache
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

_LOCK = threading.RLock()


@contextlib.contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Modules that come from `folder` are forgotten afterwards.

    Python would otherwise keep them by name, and so miss an edit, or give them to another folder's
    game that has a module of the same name.
    """
    with _LOCK:
        known = set(sys.modules)
        # A folder that is on the path anyway may hold libraries, which must not be imported twice.
        owns_packages = all(Path(entry).resolve() != folder for entry in sys.path)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            sys.path.remove(str(folder))
            for name in sys.modules.keys() - known:
                file = getattr(sys.modules[name], "__file__", None) or ""
                path, top = Path(file).resolve(), folder / name.partition(".")[0]
                if path == top.with_suffix(".py") or (owns_packages and path.is_relative_to(top)):
                    del sys.modules[name]
                    linecache.checkcache(file)


def _imports(text: str | bytes) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return [name.partition(".")[0] for name in names]


def own_imports(text: str | bytes, folder: Path) -> tuple[dict[str, str], list[str]]:
    """The modules of `folder` that `text` needs, each after its own needs; and other packages."""
    found: dict[str, str] = {}
    seen, packages = {"numpy", *sys.stdlib_module_names}, []

    def visit(source: str | bytes) -> None:
        for name in _imports(source):
            if name not in seen:
                seen.add(name)
                if (path := folder / f"{name}.py").is_file():
                    visit(own := importlib.util.decode_source(path.read_bytes()))
                    found[name] = own
                else:
                    packages.append(name)

    visit(text)
    return found, packages
