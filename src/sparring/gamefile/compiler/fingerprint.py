"""A digest of all that the compiler can read of some rules, under which their code is cached.

Unlike a rules version it is exact and short-lived: it covers the order of a set, which objects are
the same object, and the numbers of lines.
"""

import dis
import hashlib
import io
import marshal
import pickle
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from sparring.gamefile.compiler.classes import fields_in, is_library
from sparring.gamefile.compiler.scopes import code_within


def _parts(*parts: Any) -> None:
    """Stands in the pickle for what is never rebuilt from it."""


class _Pickler(pickle.Pickler):
    """Opens the author's functions, classes and modules, which a pickle would only name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, 5)
        self.names: set[str] = set()
        """The global and attribute names that the pickled functions mention."""
        self.modules: list[ModuleType] = []

    def persistent_id(self, value: Any) -> Any:
        # Strings have other hashes in each run, and their order in a set is never compiled in.
        is_set = type(value) in (set, frozenset)
        if is_set and value and all(type(item) is str for item in value):
            return type(value).__name__, *sorted(value)
        return None

    def _function(self, function: FunctionType) -> Any:
        codes = list(code_within(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        self.names.update(names)
        if any(dis.opmap["IMPORT_NAME"] in code.co_code[::2] for code in codes):
            raise pickle.PicklingError("what it imports is not known until it runs")
        return (
            marshal.dumps(function.__code__, 2),  # this sorts sets, so their order comes next
            [each for code in codes for each in code.co_consts if type(each) is frozenset],
            [function.__globals__.get(name, ...) for name in names],
            [cell.cell_contents for cell in function.__closure__ or ()],
            function.__defaults__,
            function.__kwdefaults__,
        )

    def reducer_override(self, value: Any) -> Any:
        state: Any
        if isinstance(value, ModuleType):
            self.modules.append(value)
            state = value.__name__
        elif isinstance(value, FunctionType) and value is not _parts:
            is_own = not is_library(value)
            state = self._function(value) if is_own else (value.__module__, value.__qualname__)
        elif isinstance(value, type) and not is_library(value):
            members = [item for item in vars(value).items() if item[0] != "__module__"]
            state = value.__name__, value.__mro__[1:], members
        elif isinstance(value, type):
            return NotImplemented if value.__module__ != "builtins" else (_parts, (value.__name__,))
        elif isinstance(value, property | staticmethod | classmethod):
            state = type(value), [getattr(value, n, None) for n in ("fget", "fset", "__func__")]
        elif hasattr(type(value), "cache_info"):
            state = "cache", value.__wrapped__
        elif isinstance(value, MappingProxyType):
            state = "proxy", dict(value)
        elif type(value).__name__.endswith(("_descriptor", "_tuplegetter")):
            state = getattr(value, "__qualname__", "")
        elif not is_library(type(value)):
            plain = tuple(value) if isinstance(value, tuple) else None
            state = type(value), plain, fields_in(value)
        else:
            return NotImplemented
        return _parts, (), state


def fingerprint(roots: Any) -> str | None:
    """The digest of `roots`, or None if they hold something that cannot be digested."""
    pickler, done = _Pickler(file := io.BytesIO()), set()
    try:
        pickler.dump(roots)
        while more := [
            (index, name)
            for index, module in enumerate(pickler.modules)
            if not is_library(module)
            for name in sorted(pickler.names & vars(module).keys())
            if (index, name) not in done
        ]:
            done.update(more)
            pickler.dump(
                [(index, name, vars(pickler.modules[index])[name]) for index, name in more]
            )
    except Exception:  # pickling can raise anything
        return None
    return hashlib.sha256(file.getvalue()).hexdigest()
