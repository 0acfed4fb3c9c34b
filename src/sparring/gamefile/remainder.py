"""What the rules read beyond the functions and plain constants that `Program` gathers.

A stored run may hold a digest of those alone, `Program.former_version`. Where the rules read
nothing else this must add no text, so that the two versions are equal.
"""

import ast
import collections
import dataclasses
import enum
import functools
import inspect
import os
import re
import struct
import sys
from collections.abc import Collection, ItemsView, KeysView, Mapping, ValuesView
from pathlib import Path, PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sparring.gamefile.digest import PLAIN, Unread, contents, describe
from sparring.gamefile.helper_modules import is_installed
from sparring.gamefile.source import GameFile
from sparring.gamefile.units import Reader, Unit, is_library, is_unrepeatable, is_wrapper

DIGITS = 12
FOR_DISPLAY = {"__str__", "__repr__", "__format__"}
_BY_NAME = {"getattr", "hasattr", "vars", "attrgetter", "methodcaller", "__dict__", "_asdict"}
"""With these, rules can read an attribute that their text does not name."""
_READING = re.compile(r"open|(load|read)(_\w+|txt|mat|lines?)?|(gen)?from(file|txt)|memmap|connect")
_WRITING = re.compile(r"write(_\w+|lines)?|dump|save\w*|file=")
_UNSEEN = {"globals()", "eval()", "exec()", "__import__()", "input()"}
_UNSEEN |= {"environ", "getenv", "import_module", "listdir", "iterdir", "glob", "argv"}
_PYTHON = str(Path(os.__file__).parent)
_INERT = ("logging", "_thread", "threading", "typing", "_abc", "abc")
"""Modules whose objects cannot affect play."""
_CONTAINERS: Any = dict | list | tuple | set | frozenset
_BARE = {int, float, str, bool, type(None), dict, list, tuple, set, frozenset, np.ndarray}
_FIELDS = {
    property: ("fget", "fset", "fdel"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    functools.cached_property: ("func",),
    MethodType: ("__func__", "__self__"),
    re.Pattern: ("pattern", "flags"),
    struct.Struct: ("format",),
}
"""What objects of these types are made of, which `contents` does not give."""


def words_in(unit: Unit) -> set[str]:
    """The attributes and library functions that it names, and each `keyword=` and `built_in()`."""
    words = {
        getattr(v, "__name__", type(v).__name__) for v in unit.constants.values() if is_library(v)
    }
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.Attribute):
            words.add(node.attr)
        elif isinstance(node, ast.MatchClass):
            words.update(node.kwd_attrs)
        elif isinstance(node, ast.keyword):
            words.add(f"{node.arg}=")
        elif isinstance(node, ast.FormattedValue):
            words.add("format()")
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            is_global = node.func.id in unit.helpers or node.func.id in unit.constants
            words.update([] if is_global else [f"{node.func.id}()"])
    return words


def reads_files(words: Collection[str]) -> bool:
    return any(_READING.fullmatch(word.removesuffix("()")) for word in words)


def made_of(kind: type) -> list[Any]:
    """What decides how a class behaves, besides its methods and constants."""
    options = getattr(kind, "__dataclass_params__", None)
    return [
        [base.__name__ for base in kind.__mro__ if not is_library(base)],
        [*getattr(kind, "__dataclass_fields__", getattr(kind, "_fields", ()))],
        getattr(kind, "_field_defaults", {}),
        options and [options.eq, options.order, options.frozen],
        [*kind] if issubclass(kind, enum.Enum) else [],
    ]


def unit_parts(unit: Unit, helpers: Mapping[str, Any]) -> list[Any]:
    """What to `describe` of a unit."""
    unread = unit.unread
    constants = {n: Unread(value) if n in unread else value for n, value in unit.constants.items()}
    keywords = [unit.keyword_defaults] if unit.keyword_defaults else []
    return [[unit.tree, unit.defaults, constants, helpers], *keywords]


class Remainder:
    """A `Rest`. It numbers each object whose description is incomplete, and appends the rest."""

    def __init__(
        self,
        file: GameFile,
        reader: Reader,
        gathered: Mapping[FunctionType, Unit],
        members: Mapping[type, Collection[str]],
    ) -> None:
        """The `gathered` functions are described already, and so are these `members` of classes."""
        self._file, self._reader, self._gathered, self._members = file, reader, gathered, members
        self.units = dict(gathered)
        self.gaps: set[str] = set()
        """What cannot be digested."""
        self.strings: set[str] = set()
        """The strings that the constants hold."""
        self.words = set[str]().union(*map(words_in, gathered.values()))
        path = Path(file.path)
        self._paths = {file.path, str(path.absolute()), str(path.resolve())}

    def describe(self, parts: list[Any], open_objects: bool, skipped: list[Any]) -> str:
        """`parts` in full, and `skipped`, which were left out of them."""
        n_words = None
        while n_words != len(self.words):  # a method that is found may name further members
            n_words, self._reads_files = len(self.words), reads_files(self.words)
            self._reads_any = not _BY_NAME.isdisjoint(w.removesuffix("()") for w in self.words)
            self._references: dict[tuple[int, bool], tuple[Any, str]] = {}
            self._waiting: list[Any] = []
            self._last_named: dict[str, FunctionType] = {}
            text = describe(parts, DIGITS, open_objects=open_objects, rest=self)
            others = [*skipped, *filter(None, map(self._attributes, self._gathered))]
            text += "".join(describe(each, DIGITS, rest=self) for each in others)
            for hidden in self._waiting:  # which grows meanwhile
                text += describe(hidden, DIGITS, rest=self)
        self.gaps |= {f"what the rules get from `{word}`" for word in self.words & _UNSEEN}
        return text

    def file_names(self) -> set[str]:
        """Strings that may name a data file. Empty if the rules write one: it may be a log."""
        if any(map(_WRITING.fullmatch, self.words)):
            return set()
        nodes = (node for unit in self.units.values() for node in ast.walk(unit.tree))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        return self.strings | {value for value in values if isinstance(value, str)}

    def stand_in(self, value: Any) -> Any:
        """Make a path relative to the game's folder, since a game is the same wherever it lies."""
        if not isinstance(value, PurePath) and not (self._reads_files and type(value) is str):
            return value
        text = str(value)
        for folder in sorted(map(os.path.dirname, self._paths), key=len, reverse=True):
            if str(value) in self._paths:
                text = "__file__"
            elif folder and f"{text}{os.sep}".startswith(folder + os.sep):
                text = text[len(folder) + 1 :]
                break
        self.strings.add(text)
        return "" if text == "." and isinstance(value, PurePath) else text.replace(os.sep, "/")

    def of(self, value: Any, is_opened: bool) -> str:
        if type(value) in _BARE and is_opened:
            return ""
        if isinstance(value, FunctionType) and value in self._gathered:
            return self._which(value)
        if (key := (id(value), is_opened)) not in self._references:
            hidden = self._hidden(value, is_opened)
            self._waiting += [hidden] if hidden else []
            self._references[key] = value, f"#{len(self._waiting)}" if hidden else ""
        return self._references[key][1]

    def _which(self, function: FunctionType) -> str:
        """A tag that tells `function` from others of its name; empty if their order does that."""
        alike = [each for each in self._gathered if each.__name__ == function.__name__]
        last = self._last_named.get(function.__name__)
        self._last_named[function.__name__] = function
        if len(alike) == 1 or last is None:
            return ""
        if (
            last is not function
            and last.__code__.co_firstlineno <= function.__code__.co_firstlineno
        ):
            return ""
        return f"@{alike.index(function)}"

    def _is_read(self, name: str) -> bool:
        if name in FOR_DISPLAY:
            return not self.words.isdisjoint({"str()", "repr()", "format()", "format"})
        own_name = re.sub(r"^_[^\W_]\w*?(?=__)", "", name)  # Python renames private members
        return own_name in self.words or (self._reads_any and not name.endswith("__"))

    def _attributes(self, value: Any) -> dict[str, Any]:
        held = getattr(value, "__dict__", {})
        return {name: held[name] for name in sorted(held) if self._is_read(name)}

    def _is_own(self, value: Any) -> bool:
        """Whether a module, class or function is the author's, and not an installed package's."""
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if name == self._file.names["__name__"] or name in self._file.helpers.loaded:
            return True
        path = getattr(sys.modules.get(name), "__file__", None) or ""
        return not is_library(value) and not is_installed(path)

    def _hidden(self, value: Any, is_opened: bool) -> list[Any]:
        """The parts of `value` that its description lacks."""
        if isinstance(value, type):
            return self._of_class(value, is_met=True)
        if isinstance(value, FunctionType):
            return self._of_function(value) if self._is_own(value) else []
        if isinstance(value, ModuleType):
            names = vars(value) if self._is_own(value) else {}
            return [(n, v) for n, v in sorted(names.items()) if not n.startswith(("__", "_sp_"))]
        kind = type(value)
        if kind.__module__ in _INERT or is_unrepeatable(kind) or isinstance(value, np.dtype):
            return []
        hidden: list[Any] = [kind] if self._of_class(kind, is_met=False) else []
        if isinstance(value, enum.Enum):
            own = {n: v for n, v in self._attributes(value).items() if not n.startswith("_")}
            return hidden + [*own.items()] + [value.name] * self._is_read("name")
        if isinstance(value, PLAIN | _CONTAINERS | np.ndarray):
            factory = value.default_factory if isinstance(value, collections.defaultdict) else None
            hidden += [] if factory in (None, int, list, set, dict) else [factory]
            return hidden + [*self._attributes(value).items()] + [contents(value)] * (not is_opened)
        if kind in _FIELDS:
            return [getattr(value, name) for name in _FIELDS[kind]]
        if is_wrapper(value):
            return [value.__wrapped__]
        if isinstance(value, Mapping | collections.deque):
            hidden += [limit] if (limit := getattr(value, "maxlen", None)) else []
            hidden += self._attributes(value).items()
        elif isinstance(value, KeysView | ValuesView | ItemsView | memoryview):
            return [list(value)]
        elif not self._has_state(value):
            return hidden
        return hidden + [contents(value)] * (not is_opened)

    def _has_state(self, value: Any) -> bool:
        """Whether `contents` gives what `value` holds. If it holds what cannot be seen, say so."""
        if inspect.isroutine(value) or isinstance(value, np.ufunc) or type(value) is object:
            owner = getattr(value, "__self__", None)  # as with `TABLE.get`
            return not isinstance(owner, ModuleType | type | None)
        try:
            return not isinstance(value.__reduce_ex__(2), str)
        except Exception:
            if value not in (sys.stdout, sys.stderr):
                self.gaps.add(f"a constant of the type `{type(value).__name__}`")
            return False

    def _of_function(self, function: FunctionType) -> list[Any]:
        if function not in self.units:
            if (found := self._reader.read(function)) is None:
                name = function.__name__
                if not (name.startswith("__") and _is_generated(name, function)):  # a dataclass's
                    self.gaps.add(f"the function {name}, whose text cannot be found")
                return []
            unit, resolver = found
            unit.constants = {name: value for name, (value, _) in resolver.used.items()}
            self.units[function] = unit
            self.words |= words_in(unit)
        return [unit_parts(self.units[function], {}), self._attributes(function)]

    def _of_class(self, kind: type, is_met: bool) -> list[Any]:
        """What a class's description lacks. `is_met` means that the rules use the class itself."""
        if not self._is_own(kind):
            return []
        is_plain = issubclass(kind, tuple | enum.Enum)
        is_new = kind not in self._members and (is_met or not is_plain)
        hidden: list[Any] = [made_of(kind)] if is_new else []
        fields = getattr(kind, "_fields", getattr(kind, "_member_names_", ()))
        for base in filter(self._is_own, kind.__mro__):
            for name, member in sorted(vars(base).items()):
                if name in self._members.get(base, ()) or name in fields:
                    continue
                is_special = name[0] == name[-1] == "_" and name not in FOR_DISPLAY
                if (is_special or self._is_read(name)) and not _is_generated(name, member):
                    hidden.append((name, member))
        for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            factory = field.default_factory
            is_usual = factory in (dataclasses.MISSING, list, set, dict) and field.compare
            hidden += [] if is_usual else [(field.name, factory, field.compare)]
            is_shown = self._is_read(field.name) and not hasattr(kind, "__slots__")
            if field.default is not dataclasses.MISSING and not is_shown:
                hidden.append((field.name, field.default))
        return hidden


def _is_generated(name: str, member: Any) -> bool:
    """Whether Python put it in the class, as it does for a dataclass, an enum or a named tuple."""
    function = getattr(member, "__func__", member)
    if isinstance(function, FunctionType) and not name.startswith("__annotate"):
        path = inspect.unwrap(function).__code__.co_filename
        return path.startswith(("<", _PYTHON)) and not is_installed(path)
    return bool(re.fullmatch(r"_\w+_|_abc_impl|_field(s|_defaults)", name))
