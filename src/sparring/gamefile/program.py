"""Gathers the functions and constants that a game's rules reach, and digests them as a version."""

import ast
import contextlib
import enum
import functools
import hashlib
import inspect
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from sparring.gamefile.data_files import DataFiles, warn_of_gap
from sparring.gamefile.digest import contents, describe
from sparring.gamefile.faults import GameFault
from sparring.gamefile.nesting import deep_stack
from sparring.gamefile.remainder import (
    DIGITS,
    FOR_DISPLAY,
    Remainder,
    made_of,
    reads_files,
    unit_parts,
)
from sparring.gamefile.source import GameFile
from sparring.gamefile.units import Reader, Unit, is_library, is_wrapper


def _function_in(member: Any) -> Any:
    """The plain function behind a method, a property, or Numba's decorator or a cache."""
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, functools.cached_property):
        member = member.func
    elif isinstance(member, staticmethod | classmethod):
        member = member.__func__
    return inspect.unwrap(member) if is_wrapper(member) else member


class Program:
    """The rules in `file` that start from the functions `entries`."""

    @deep_stack()
    def __init__(self, file: GameFile, entries: Mapping[str, FunctionType], facts: Any) -> None:
        """`facts` are whatever else decides play, such as the starting board."""
        self.file, self.functions = file, entries
        self._reader = Reader(file.path, file.tree)
        self._gathered: dict[FunctionType, Unit] = {}
        self.units: list[Unit] = []
        """Each function after those that it calls, as far as recursion allows."""
        self.methods: dict[tuple[type, str], Unit] = {}
        """The methods that the rules may call, by the class that defines them and their name."""
        self.classes: list[type] = []
        """The author's classes whose objects the rules may meet."""
        self._class_constants: dict[str, Any] = {}
        self._skipped: list[Any] = []
        """Functions that come with a gathered one, such as a property's setter."""
        self._caches: list[Any] = []
        self.entries = {}
        for name, function in entries.items():
            if (unit := self._gather(function)) is None:
                raise file.fault(name, f"the text of {name} cannot be found: write it with def")
            self.entries[name] = unit
        self._has_objects = self._gather_objects()
        self.former_version = self.digest(facts, DIGITS, self._has_objects)[:12]
        """A version that stored files may hold too. It omits the `Remainder` and data files."""

        members: dict[type, list[str]] = {kind: [] for kind in self.classes if self._has_objects}
        for kind, names in members.items():
            places = [(name, f"{kind.__qualname__}.{name}") for name in vars(kind)]
            names += [
                n for n, at in places if (kind, n) in self.methods or at in self._class_constants
            ]
        rest = Remainder(file, self._reader, self._gathered, members)
        self._text = rest.describe(
            self._parts(facts, self._has_objects), self._has_objects, self._skipped
        )
        for gap in sorted(rest.gaps):
            warn_of_gap(file.path, gap)
        self.data_files = self._find_data_files(rest) if reads_files(rest.words) else None
        """None if the rules open no file. Until `version` is read, any that they open counts."""

    @functools.cached_property
    def version(self) -> str:
        """Changes with all that the rules read, but not with comments, layout or notation."""
        files = self.data_files.digests() if self.data_files else []
        return hashlib.sha256(f"{self._text}{files or ''}".encode()).hexdigest()[:12]

    def _find_data_files(self, rest: Remainder) -> DataFiles:
        names = {
            function.__code__.co_name
            for function, unit in self._gathered.items()
            if unit in self.entries.values()
        }
        files = DataFiles(self.file.helpers, names, self.file.path)
        for cache in self._caches:
            cache.cache_clear()
        for function in rest.units:
            if not function.__code__.co_argcount:
                # A failure is a fault only if play meets it, and is reported then.
                with contextlib.suppress(GameFault), self.file.running():
                    function()
        files.add_named(rest.file_names())
        return files

    @property
    def paths(self) -> list[str]:
        """The game file, then any other that holds one of its functions."""
        return list(dict.fromkeys([self.file.path, *(unit.path for unit in self.units)]))

    def uses(self, name: str) -> bool:
        return any(name in unit.helpers or name in unit.constants for unit in self.units)

    def _gather(self, given: Any) -> Unit | None:
        """The unit for `given`, if that is one of the author's functions."""
        function = _function_in(given)
        if not isinstance(function, FunctionType) or is_library(function):
            return None
        if isinstance(given, property):
            self._skipped += [f for f in (given.fset, given.fdel) if f and f not in self._skipped]
        elif hasattr(given, "cache_info") and given not in self._caches:
            self._caches.append(given)
            self._skipped += [] if given.__wrapped__ is function else [given.__wrapped__]
        if function in self._gathered:
            return self._gathered[function]
        if (found := self._reader.read(function)) is None:
            return None
        unit, resolver = found
        if resolver.faults:
            if "site-packages" in unit.path and unit.path != self.file.path:
                return None  # an installed package answers for its own code
            raise resolver.faults[0]
        self._gathered[function] = unit
        for name, (value, _) in resolver.used.items():
            if helper := self._gather(value):
                unit.helpers[name] = helper
            else:
                unit.constants[name] = value
        self.units.append(unit)
        return unit

    def _gather_objects(self) -> bool:
        """Gather the methods, and the functions within constants. Say whether objects matter."""
        n_functions, looked_at, has_objects = len(self.units), 0, False
        attributes: set[str] = set()
        seen: dict[int, Any] = {}
        waiting: list[Any] = []
        while waiting or looked_at < len(self.units):
            for unit in self.units[looked_at:]:
                nodes, unread = ast.walk(unit.tree), unit.unread
                attributes |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
                waiting += [value for name, value in unit.constants.items() if name not in unread]
                waiting += [unit.defaults, unit.keyword_defaults]
            looked_at, found = len(self.units), []
            while waiting:
                if id(value := waiting.pop()) not in seen:
                    seen[id(value)] = value
                    found.append(value)
                    waiting += contents(value)
            # Sets give their items in any order, and the order of the units counts in the version.
            functions = [value for value in found if isinstance(value, FunctionType)]
            for function in sorted(functions, key=lambda value: value.__code__.co_firstlineno):
                self._gather(function)
            kinds = {value if isinstance(value, type) else type(value) for value in found}
            kinds = {base for kind in kinds for base in kind.__mro__ if not is_library(base)}
            self.classes += sorted(kinds - {*self.classes}, key=lambda kind: kind.__qualname__)
            for kind in self.classes:
                has_objects |= not issubclass(kind, tuple | enum.Enum)
                waiting += self._gather_members(kind, attributes)
        return has_objects or len(self.units) > n_functions

    def _gather_members(self, kind: type, attributes: set[str]) -> list[Any]:
        """Gather the methods that the rules may call, and return the newly reached constants."""
        reached = []
        for name, member in sorted(vars(kind).items()):
            is_special = name.startswith("__") and name.endswith("__")
            is_named = name in attributes or name.removeprefix(f"_{kind.__name__}") in attributes
            if not (is_named or is_special) or name in FOR_DISPLAY:
                continue
            place = f"{kind.__qualname__}.{name}"
            if unit := self._gather(member):
                self.methods[kind, name] = unit
            elif is_named and place not in self._class_constants:
                self._class_constants[place] = member
                reached.append(member)
        return reached

    def _parts(self, facts: Any, open_objects: bool) -> list[Any]:
        place = self.units.index
        parts = [facts, {name: place(unit) for name, unit in self.entries.items()}]
        for unit in self.units:
            helpers = {name: place(helper) for name, helper in unit.helpers.items()}
            parts += unit_parts(unit, helpers)
        if open_objects:
            parts.append(
                [[kind.__name__, name, place(u)] for (kind, name), u in self.methods.items()]
            )
            parts.append(self._class_constants)
            parts.append([made_of(kind) for kind in self.classes])
        return parts

    def digest(self, facts: Any, digits: int, open_objects: bool) -> str:
        text = describe(self._parts(facts, open_objects), digits, open_objects=open_objects)
        return hashlib.sha256(text.encode()).hexdigest()
