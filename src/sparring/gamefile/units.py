"""One of an author's functions: its syntax tree, and what its global names stand for."""

import ast
import builtins
import copy
import difflib
import dis
import linecache
from dataclasses import dataclass, field
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from sparring.gamefile.compiler.scopes import closure_of, code_within, is_body_of
from sparring.gamefile.faults import GameFault, fault_at, fault_from
from sparring.gamefile.helper_modules import LIBRARIES

_NAMED = ast.FunctionDef | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar
_UNREPEATABLE = ("random", "_random", "numpy.random", "secrets", "time", "datetime")
_MUTATORS = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "fill"}
_MUTATORS |= {"add", "discard", "update", "setdefault", "put"}
_NO_STATE = "but rules may remember nothing between calls: keep all state on the board"
_NO_CHANCE = (
    "but the same call must always give the same result: "
    "take chance from dice(), or in a contest from luck. If a player chooses before the dice are "
    'thrown, see "Decide, then roll" in docs/reference/game-files.md'
)


def _statements(text: str, at: ast.AST) -> list[Any]:
    """The statements of `text`, placed on the line of `at`."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return tree.body


def _local_names(tree: ast.AST) -> set[str]:
    """Every name that is bound anywhere within `tree`."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, _NAMED) and node is not tree:
            names.add(node.name or "")
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest or "")
    return names


def _module_name(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None) if callable(value) else None
    return str(
        getattr(value, "__module__", None) or type(value if owner is None else owner).__module__
    )


def is_library(value: Any) -> bool:
    """Whether `value` comes from Python or a well-known package, and so is no part of the rules."""
    return _module_name(value).partition(".")[0] in LIBRARIES


def is_wrapper(value: Any) -> bool:
    """Whether it is a function under a cache, or under Numba's decorator."""
    return hasattr(type(value), "cache_info") or "py_func" in getattr(value, "__dict__", ())


def is_unrepeatable(value: Any) -> bool:
    """Whether `value` has to do with chance or the time."""
    return f"{_module_name(value)}.".startswith(tuple(f"{name}." for name in _UNREPEATABLE))


@dataclass(eq=False)
class Unit:
    """One of the author's functions or methods."""

    path: str
    tree: ast.FunctionDef
    """Without docstrings, annotations, decorators or defaults."""
    defaults: tuple[Any, ...]
    keyword_defaults: dict[str, Any]
    helpers: dict[str, "Unit"] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)

    @property
    def unread(self) -> set[str]:
        """The constants of which only a part is read, as `geometry` is in `geometry.LINES`."""
        return self.constants.keys() - {getattr(node, "id", "") for node in ast.walk(self.tree)}

    def fault(self, node: ast.AST, cause: str) -> GameFault:
        return fault_at(self.path, getattr(node, "lineno", 0), cause, self.tree.name)


def definition(function: FunctionType, module: ast.Module) -> ast.FunctionDef | None:
    """A copy of the part of `module` that defines `function`, as `Unit.tree` describes it."""
    code, found = function.__code__, list[ast.FunctionDef]()
    for node in ast.walk(module):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            if code.co_name == "<lambda>" and is_body_of(node, code):
                found += _statements("def _sp_lambda(): return", node)  # versions hash this name
                found[-1].args, found[-1].body[0].value = node.args, node.body  # type: ignore[attr-defined]
        elif isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first = node.decorator_list[0] if node.decorator_list else node
            found += [node] if code.co_firstlineno == first.lineno else []
    if not found:
        return None
    tree = copy.deepcopy(found[-1])
    tree.decorator_list, tree.args.defaults = [], []
    tree.args.kw_defaults = [None] * len(tree.args.kwonlyargs)
    if ast.get_docstring(tree) is not None:
        tree.body = tree.body[1:] or _statements("pass", tree)
    return tree


def _global_names(code: CodeType) -> set[str]:
    steps = (step for inner in code_within(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}


class Resolver(ast.NodeTransformer):
    """Finds what a function's global names stand for, and what it does that rules must not."""

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        self._closure = closure_of(function)
        self._unit, self._names = unit, {**function.__globals__, **self._closure}
        self._locals = _local_names(unit.tree) - _global_names(function.__code__)
        self.used: dict[str, tuple[Any, ast.AST]] = {}
        self.faults: list[GameFault] = []

    def _refuse_chance(self, node: ast.expr, value: Any) -> None:
        if is_unrepeatable(value):
            self.faults.append(
                self._unit.fault(node, f"this uses {ast.unparse(node)}, {_NO_CHANCE}")
            )

    def _refuse_change(self, node: ast.expr) -> None:
        while isinstance(node, ast.Subscript):
            node = node.value
        name = getattr(node, "id", "")
        if name in self.used and not isinstance(self.used[name][0], ModuleType):
            self.faults.append(
                self._unit.fault(node, f"this changes the global {name}, {_NO_STATE}")
            )

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> ast.AST:
        outer = [n for n in node.names if isinstance(node, ast.Global) or n in self._closure]
        if changed := [name for name in outer if name in _local_names(self._unit.tree)]:
            self.faults.append(
                self._unit.fault(node, f"this changes the global {changed[0]}, {_NO_STATE}")
            )
        return ast.copy_location(ast.Pass(), node) if outer else node

    visit_Nonlocal = visit_Global

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        """An import is made now, and its names then count as global."""
        code = compile(ast.Module([node], []), self._unit.path, "exec")
        try:
            exec(code, self._names)
        except Exception as error:
            self.faults.append(fault_from(error, [self._unit.path]))
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        # A dataclass or named tuple is made of its annotations.
        node.bases = [self.visit(base) for base in node.bases]
        node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        for index, statement in enumerate(node.body):
            visit: Any = self.generic_visit if isinstance(statement, ast.AnnAssign) else self.visit
            node.body[index] = visit(statement)
        return node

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
        if node.id in self._locals or not isinstance(node.ctx, ast.Load):
            return node
        if node.id in self._names:
            self._refuse_chance(node, self._names[node.id])
            self.used.setdefault(node.id, (self._names[node.id], node))
        elif not hasattr(builtins, node.id):
            nearest = difflib.get_close_matches(node.id, [*self._locals, *self._names], n=1)
            hint = f" (did you mean {nearest[0]}?)" if nearest else ""
            self.faults.append(self._unit.fault(node, f"{node.id} is not defined{hint}"))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            self._refuse_change(node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.value, "id", "")
        owner = self.used.get(name, (None,))[0]
        if not isinstance(node.ctx, ast.Load) or (node.attr in _MUTATORS and is_library(owner)):
            self._refuse_change(node.value)
        if name not in self.used or not hasattr(owner, node.attr):
            return node
        value = getattr(owner, node.attr)
        if isinstance(owner, ModuleType):
            self._refuse_chance(node, value)
        is_method = isinstance(value, MethodType) and not isinstance(owner, ModuleType)
        if is_library(owner) or isinstance(owner, tuple) or is_method:
            return node
        # Part of the author's own module or class, as in `geometry.LINES`.
        self.used[f"{name}__{node.attr}"] = value, node
        return ast.copy_location(ast.Name(f"{name}__{node.attr}", ast.Load()), node)


class Reader:
    """Makes units of functions, and parses each of their files once."""

    def __init__(self, path: str, tree: ast.Module) -> None:
        self._trees = {path: tree}

    def read(self, function: FunctionType) -> tuple[Unit, Resolver] | None:
        """None if its text cannot be found. The unit still lacks its helpers and constants."""
        path = function.__code__.co_filename
        if path not in self._trees:
            self._trees[path] = ast.parse("".join(linecache.getlines(path)))
        if (tree := definition(function, self._trees[path])) is None:
            return None
        unit = Unit(path, tree, function.__defaults__ or (), function.__kwdefaults__ or {})
        (resolver := Resolver(unit, function)).visit(tree)
        return unit, resolver
