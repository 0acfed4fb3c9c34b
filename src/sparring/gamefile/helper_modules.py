"""The modules beside a game file. For that file they take priority over others of the same name."""

import ast
import builtins
import contextlib
import importlib.util
import io
import linecache
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "networkx", "pandas", "scipy", "torch"}
_LOCK = threading.RLock()


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


class _Loader(SourceFileLoader):
    builtins: dict[str, Any]

    def exec_module(self, module: ModuleType) -> None:
        # Python's cached bytecode would miss an edit of the same length within the same second.
        text = importlib.util.decode_source(self.get_data(self.path))
        linecache.cache[self.path] = len(text), None, io.StringIO(text).readlines(), self.path
        vars(module)["__builtins__"] = self.builtins
        exec(compile(text, self.path, "exec", dont_inherit=True), vars(module))


class HelperModules:
    """The modules beside the file at `path`. Each is run afresh whenever that file is."""

    def __init__(self, path: Path) -> None:
        self.folder, self._stem = path.resolve().parent, path.stem
        self.loaded: dict[str, ModuleType] = {}
        self.builtins = {**vars(builtins), "__import__": self._import}
        """The `__builtins__` of the game's modules, so that imports in functions find helpers."""
        self._owned = dict.fromkeys([*LIBRARIES, "sparring", "__main__"], False)
        self._imports: dict[Any, ModuleType] = {}
        self._is_visible = False

    def owns(self, name: str) -> bool:
        if (top := name.partition(".")[0]) not in self._owned:
            self._owned[top] = top.isidentifier() and self._lies_here(top)
        return self._owned[top]

    def _lies_here(self, name: str) -> bool:
        place = self.folder / name
        is_module = place.with_suffix(".py").is_file()
        # Where packages are installed, they are libraries, which must not be imported twice.
        if not is_module and (not place.is_dir() or any(self.folder.glob("*.dist-info"))):
            return False
        if name != self._stem and (is_module or (place / "__init__.py").is_file()):
            return True
        # `import chess` means a library in chess.py, and so it does beside a plain folder chess.
        elsewhere = [entry for entry in sys.path if Path(entry).resolve() != self.folder]
        if PathFinder.find_spec(name, list(filter(is_installed, elsewhere))):
            return False
        return is_module or any(place.glob("*.py"))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        """As a finder in `sys.meta_path`."""
        spec = PathFinder.find_spec(name, path or [str(self.folder)]) if self.owns(name) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = loader = _Loader(name, spec.loader.path)
            loader.builtins = self.builtins
        elif spec and not spec.origin:  # Python would look for a plain folder again, on its path
            spec.submodule_search_locations = [str(self.folder.joinpath(*name.split(".")))]
        return spec

    def _take_out(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if self.owns(name)}

    @contextlib.contextmanager
    def visible(self) -> Iterator[None]:
        """Put the helpers in `sys.modules` for a while, where `dataclasses` and `pickle` look."""
        with _LOCK:
            if self._is_visible:
                yield
                return
            importlib.invalidate_caches()
            hidden, self._is_visible = self._take_out(), True
            sys.modules.update(self.loaded)
            sys.meta_path.insert(0, self)
            sys.path.append(str(self.folder))  # for what is not Python text, such as an extension
            try:
                yield
            finally:
                sys.path.remove(str(self.folder))
                sys.meta_path.remove(self)
                self.loaded, self._is_visible = self._take_out(), False
                sys.modules.update(hidden)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and not self.owns(name):
            return __import__(name, globals, locals, fromlist)
        key = name, level and globals["__name__"], level, *(fromlist or ())
        if key not in self._imports:
            with self.visible():
                self._imports[key] = __import__(name, globals, locals, fromlist, level)
        return self._imports[key]


def _imports(text: str | bytes) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return [name.partition(".")[0] for name in names]


def own_imports(text: str | bytes, path: Path) -> tuple[dict[str, str], list[str]]:
    """The text of each module beside `path` that `text` needs, and the other packages."""
    found: dict[str, str] = {}
    helpers, packages, names = HelperModules(path), list[str](), _imports(text)
    for name in names:  # which grows meanwhile
        if name in ("numpy", *sys.stdlib_module_names, *found, *packages):
            continue
        if helpers.owns(name) and (module := helpers.folder / f"{name}.py").is_file():
            found[name] = importlib.util.decode_source(module.read_bytes())
            names += _imports(found[name])
        else:
            packages.append(name)
    return found, packages
