"""Gathers the functions and constants that a game's rules reach, and builds both their forms."""

import ast
import builtins
import copy
import difflib
import hashlib
import inspect
import linecache
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

from sparring.compiler.constants import (
    ConstantLookups,
    describe,
    native_constant,
    place_of,
)
from sparring.compiler.faults import GameFault, fault_at
from sparring.compiler.guards import GUARDS, INTERPRETED_NAMES
from sparring.compiler.idioms import Idioms
from sparring.compiler.rewrite import (
    expression,
    fill,
    guarded,
    local_names,
    streamed,
)
from sparring.compiler.source import GameFile
from sparring.kernel.user_code.guards import compiled_index, compiled_value
from sparring.kernel.user_code.intrinsics import jit
from sparring.kernel.user_code.stand_ins import STAND_INS

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_UNREPEATABLE = ("random", "_random", "numpy.random", "secrets", "time", "datetime")
_MUTATORS = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "fill"}
_MUTATORS |= {"add", "discard", "update", "setdefault", "put"}
_UNCHECKED = {"flat", "ctypes", "as_strided"}
_NO_STATE = "but rules may remember nothing between calls: keep all state on the board"
_NO_CHANCE = (
    "but the same call must always give the same result: "
    "take chance from dice(), or in a contest from luck"
)


def _module_name(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None)
    return str(getattr(value, "__module__", None) or type(owner or value).__module__)


def _is_library(value: Any) -> bool:
    return _module_name(value).partition(".")[0] in _LIBRARIES


@dataclass(eq=False)
class Unit:
    """One of the author's functions."""

    path: str
    tree: ast.FunctionDef
    """Without docstrings, annotations, decorators or defaults."""
    defaults: tuple[Any, ...]
    helpers: dict[str, "Unit"] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)

    def fault(self, node: ast.AST, cause: str) -> GameFault:
        return fault_at(self.path, getattr(node, "lineno", 0), cause, self.tree.name)

    def define(self, tree: ast.FunctionDef, names: dict[str, Any]) -> Any:
        """The function that `tree`, a form of this one, defines among `names`."""
        defined: dict[str, Any] = {}
        module = ast.fix_missing_locations(ast.Module([guarded(tree)], []))
        exec(compile(module, self.path, "exec"), names, defined)
        return defined[tree.name]


class _Resolver(ast.NodeTransformer):
    """Finds what a function's global names stand for, and refuses what rules must not do."""

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        closure = dict(zip(function.__code__.co_freevars, cells, strict=True))
        self._unit, self._names = unit, {**function.__globals__, **closure}
        self._locals = local_names(unit.tree)
        self.used: dict[str, tuple[Any, ast.AST]] = {}

    def _refuse_chance(self, node: ast.expr, value: Any) -> None:
        if f"{_module_name(value)}.".startswith(tuple(f"{name}." for name in _UNREPEATABLE)):
            raise self._unit.fault(node, f"this uses {ast.unparse(node)}, {_NO_CHANCE}")

    def _refuse_change(self, node: ast.expr) -> None:
        while isinstance(node, ast.Subscript):
            node = node.value
        name = getattr(node, "id", "")
        if name in self.used and not isinstance(self.used[name][0], ModuleType):
            raise self._unit.fault(node, f"this changes the global {name}, {_NO_STATE}")

    def visit_Global(self, node: ast.Global) -> None:
        raise self._unit.fault(node, f"this changes the global {node.names[0]}, {_NO_STATE}")

    def visit_Import(self, node: ast.stmt) -> None:
        raise self._unit.fault(node, "an import belongs at the top of the file")

    visit_ImportFrom = visit_Import

    def visit_Try(self, node: ast.Try) -> None:
        raise self._unit.fault(node, "rules cannot catch errors: test with `if` instead of `try`")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.copy_location(ast.Pass(), node)
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._locals:
            return node
        if node.id in self._names:
            self._refuse_chance(node, self._names[node.id])
            self.used.setdefault(node.id, (self._names[node.id], node))
        elif not hasattr(builtins, node.id):
            nearest = difflib.get_close_matches(node.id, [*self._locals, *self._names], n=1)
            hint = f" (did you mean {nearest[0]}?)" if nearest else ""
            raise self._unit.fault(node, f"{node.id} is not defined{hint}")
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            self._refuse_change(node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in _UNCHECKED:
            raise self._unit.fault(node, f"rules cannot use .{node.attr}, which checks no index")
        if node.attr in _MUTATORS or not isinstance(node.ctx, ast.Load):
            self._refuse_change(node.value)
        name = getattr(node.value, "id", "")
        owner = self.used.get(name, (None,))[0]
        if name not in self.used or not hasattr(owner, node.attr):
            return node
        value = getattr(owner, node.attr)
        if isinstance(owner, ModuleType):
            self._refuse_chance(node, value)
        if _is_library(owner) or isinstance(owner, tuple):
            return node
        # Part of the author's own module or class, as in `geometry.LINES`.
        self.used[f"{name}__{node.attr}"] = value, node
        return expression(f"{name}__{node.attr}", node)


class Program:
    """The rules in `file` that start from the functions `entries`."""

    def __init__(
        self, file: GameFile, entries: Mapping[str, FunctionType], facts: Any, limits: Any = None
    ) -> None:
        """`facts` are whatever else decides play, such as the starting board.

        `limits` are compiled in too, but change no result.
        """
        self._trees = {file.path: file.tree}
        self._units: dict[FunctionType, Unit] = {}
        self._plain: dict[Unit, Any] = {}
        self._native: dict[Unit, Any] = {}
        self.entries = {name: self._gather(function, ()) for name, function in entries.items()}
        self.version = self._digest(facts, digits=12)[:12]
        """Changes with the rules, but not with comments, layout, or how the game is shown."""
        self.key = self._digest([facts, limits], digits=17)[:20]
        """Tells this program's machine code from any other's."""
        self._module = f"sparring_rules_{self.key}"
        sys.modules.setdefault(self._module, ModuleType(self._module))  # cached code imports it

    @property
    def paths(self) -> list[str]:
        """The game file, then any other that holds one of its functions."""
        return list(self._trees)

    def uses(self, name: str) -> bool:
        return any(name in unit.helpers or name in unit.constants for unit in self._units.values())

    def _definition(self, function: FunctionType) -> ast.FunctionDef:
        path, line = function.__code__.co_filename, function.__code__.co_firstlineno
        if path not in self._trees:
            self._trees[path] = ast.parse("".join(linecache.getlines(path)))
        found: list[ast.FunctionDef] = []
        for node in ast.walk(self._trees[path]):
            if isinstance(node, ast.Lambda) and node.lineno == line:
                if function.__code__.co_name == "<lambda>":
                    found += fill("def _sp_lambda(): return V", node, V=node.body)
                    found[-1].args = node.args
            elif isinstance(node, ast.FunctionDef) and node.name == function.__code__.co_name:
                first = node.decorator_list[0] if node.decorator_list else node
                found += [node] if line == first.lineno else []
        if len(found) != 1 or function.__kwdefaults__:
            cause = "write this as a plain def, with no keyword-only arguments"
            raise fault_at(path, line, cause)
        tree = copy.deepcopy(found[0])
        tree.decorator_list, tree.args.defaults = [], []
        if ast.get_docstring(tree) is not None:
            tree.body = tree.body[1:] or fill("pass", tree)
        return tree

    def _gather(self, function: FunctionType, callers: tuple[FunctionType, ...]) -> Unit:
        if function in self._units:
            return self._units[function]
        path = function.__code__.co_filename
        unit = Unit(path, self._definition(function), function.__defaults__ or ())
        resolver = _Resolver(unit, function)
        resolver.visit(unit.tree)
        for name, (value, node) in resolver.used.items():
            # Compiled code needs neither Numba's decorator nor a cache of results.
            if hasattr(value, "py_func") or hasattr(value, "cache_info"):
                value = inspect.unwrap(value)
            if not isinstance(value, FunctionType) or _is_library(value):
                unit.constants[name] = value
            elif value in (*callers, function):
                cause = (
                    f"{name} is recursive, which could overflow the stack: use a loop and a list"
                )
                raise unit.fault(node, cause)
            else:
                unit.helpers[name] = self._gather(value, (*callers, function))
        self._units[function] = unit
        return unit

    def _digest(self, facts: Any, digits: int) -> str:
        units = list(self._units.values())
        parts = [facts, {name: units.index(unit) for name, unit in self.entries.items()}]
        for unit in units:
            helpers = {name: units.index(helper) for name, helper in unit.helpers.items()}
            parts.append([unit.tree, unit.defaults, unit.constants, helpers])
        return hashlib.sha256(describe(parts, digits).encode()).hexdigest()

    def interpreted(self, unit: Unit) -> Callable[..., Any]:
        """The function as guarded Python."""
        if unit not in self._plain:
            helpers = {name: self.interpreted(helper) for name, helper in unit.helpers.items()}
            self._plain[unit] = unit.define(unit.tree, INTERPRETED_NAMES | unit.constants | helpers)
            self._plain[unit].__defaults__ = unit.defaults
        function: Callable[..., Any] = self._plain[unit]
        return function

    def jit(self, function: Callable[..., Any], unit: Unit | None = None) -> Any:
        """`function` for kernels to call. Its indices are checked if it comes from a `unit`."""
        function = FunctionType(
            function.__code__,
            function.__globals__,
            argdefs=function.__defaults__,
            closure=function.__closure__,
        )
        # Machine code is named after its module, and two functions must never share a name.
        function.__module__, checked = self._module, unit is not None
        if unit is not None:
            function.__qualname__ += f"_{list(self._units.values()).index(unit)}"
        return jit(function, checks_indices=checked)

    def native(self, unit: Unit, emit: Any = None) -> Any:
        """The function as guarded machine code; with `emit`, in the form that `streamed` gives."""
        if emit is None and unit in self._native:
            return self._native[unit]
        names = {**STAND_INS, "_sp_place": self.jit(place_of)}
        names |= {name: native_constant(value) for name, value in unit.constants.items()}
        names |= {name: self.native(helper) for name, helper in unit.helpers.items()}
        names |= {**GUARDS, "_sp_index": compiled_index, "_sp_value": compiled_value}
        names |= {"_sp_emit": emit, "__name__": __name__}
        tree = copy.deepcopy(unit.tree) if emit is None else streamed(unit.tree)
        tree = ConstantLookups(unit.constants, names).visit(tree)
        idioms = Idioms(tree, unit.constants | unit.helpers)
        function = unit.define(idioms.visit(tree), names)
        function.__defaults__ = tuple(map(native_constant, unit.defaults)) or None
        for lifted in idioms.lifted:
            names[lifted.name] = self.jit(unit.define(lifted, names), unit)
        compiled = self.jit(function, unit)
        if emit is None:
            self._native[unit] = compiled
        return compiled
