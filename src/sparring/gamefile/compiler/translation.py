"""Turns the author's functions into ones that Numba compiles.

Each takes `_sp_run` first, which holds the memory of the call. Its global names are replaced: a
function by its translation, a constant container by a table in the machine code, a class by a
function that makes its objects, and a method by a plain function.
"""

import ast
import builtins
import collections
import copy
import enum
import itertools
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from sparring.gamefile.compiler.classes import Classes, parameters
from sparring.gamefile.compiler.generators import as_list_builder, can_inline, with_loop_body
from sparring.gamefile.compiler.idioms import Idioms, with_named_variables
from sparring.gamefile.compiler.obstacles import reason_in
from sparring.gamefile.compiler.runtime.call_memory import deeper
from sparring.gamefile.compiler.runtime.constants import constant_site, load_constant
from sparring.gamefile.compiler.runtime.guards import compiled_index, compiled_value
from sparring.gamefile.compiler.runtime.intrinsics import entered
from sparring.gamefile.compiler.runtime.objects import MAX_FIELDS, by_class, new_object
from sparring.gamefile.compiler.runtime.pipeline import jit
from sparring.gamefile.compiler.runtime.primitives import Site, listed, push
from sparring.gamefile.compiler.runtime.stand_ins import OPERATIONS
from sparring.gamefile.compiler.runtime.tables import new_table
from sparring.gamefile.compiler.runtime.unknowns import Unsupported
from sparring.gamefile.compiler.scopes import Renamer, lift_inner_functions, renamed
from sparring.gamefile.faults import GameFault
from sparring.gamefile.nesting import deep_stack
from sparring.gamefile.program import Program
from sparring.gamefile.rewrite import (
    depth_guarded,
    expression,
    fill,
    guarded,
    is_generator,
    local_names,
    streamed,
)
from sparring.gamefile.units import Unit, is_library

_NAMES: dict[str, Any] = {f"_sp_op_{name}": function for name, function in OPERATIONS.items()}
_NAMES |= {"_sp_index": compiled_index, "_sp_value": compiled_value, "_sp_fault": GameFault}
_NAMES |= {"_sp_listed": listed, "_sp_push": push, "_sp_table": new_table, "_sp_deeper": deeper}
_NAMES |= {"_sp_load": load_constant, "_sp_object": new_object, "_sp_range": range}
_NAMES |= {"_sp_int": np.int64, "_sp_float": np.float64, "_sp_bool": np.bool_, "__name__": __name__}
_OBSTACLES: dict[type, str] = {
    ast.Try: "`try` cannot be compiled: test with `if` instead",
    ast.With: "`with` cannot be compiled: write out what it does",
    ast.ClassDef: "a class within a function cannot be compiled: move it to the top level",
}
_UNCHECKED = {"ctypes", "as_strided"}
_TAKEN = {
    n for kind in (list, set, dict, str, int, collections.deque, np.ndarray) for n in dir(kind)
}
"""Attributes that an object of the author's is not alone in having."""
_SCALARS = bool | int | float | str | np.generic | enum.Enum | None
_sites = itertools.count()


def _is_single(node: ast.AST) -> bool:
    return isinstance(node, ast.Tuple) and len(node.elts) < 2


def _grows_tuples(tree: ast.AST) -> bool:
    """Whether there is a `path + (step,)`. Such a tuple's length is not part of its type."""
    sums: Any = (n for n in ast.walk(tree) if isinstance(getattr(n, "op", None), ast.Add))
    return any(map(_is_single, (part for node in sums for part in ast.iter_child_nodes(node))))


class Translation:
    """Of a whole program. `key` tells its machine code from any other's."""

    def __init__(self, program: Program, limits: Any = None) -> None:
        """`limits` are compiled in too, but change no result."""
        self.program, self.classes = program, Classes(program.classes, program.methods)
        self.grows_tuples = any(_grows_tuples(unit.tree) for unit in program.units)
        self._made: dict[Any, Any] = {}
        with deep_stack():
            self.key = program.digest([program.facts, limits], digits=17, open_objects=True)[:20]
        self._module = f"sparring_rules_{self.key}"
        sys.modules.setdefault(self._module, ModuleType(self._module))  # cached code imports it

    def jit(
        self, function: Callable[..., Any], unit: Unit | None = None, inlined: bool = True
    ) -> Any:
        """`function` for kernels to call. Its indices are checked if it comes from a `unit`."""
        code, names = function.__code__, function.__globals__
        function = FunctionType(code, names, None, function.__defaults__, function.__closure__)
        function.__module__ = self._module
        return jit(function, checks_indices=unit is not None, inlined=inlined)

    def native(self, entry: str, emit: Any = None) -> Any:
        """An entry for `jit` code to call. Its memory is its own, so it returns no container."""
        return entered(self.function(self.program.entries[entry], emit))

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def function(self, unit: Unit, emit: Any = None) -> Any:
        """The translation of `unit`; with `emit`, in the form that `streamed` gives."""
        if (unit, emit) not in self._made:
            translator = _Translator(self, unit)
            self._made[unit, emit] = translator.translate(emit)
            translator.link()  # only now, since what it calls may call it
        return self._made[unit, emit]


class _Translator(Idioms):
    """Of one function."""

    def __init__(self, whole: Translation, unit: Unit) -> None:
        super().__init__()
        self._whole, self._unit, self._classes = whole, unit, whole.classes
        self._globals = {**vars(builtins), **unit.constants, **unit.helpers}
        self._names: dict[str, Any] = dict(_NAMES)
        self._links: dict[str, Callable[[], Any]] = {}
        self._locals: set[str] = set()
        self._inner: set[str] = set()
        self._lifted: set[str] = set()
        self._owner: type | None = None
        self._self = ""

    def link(self) -> None:
        self._names |= {name: find() for name, find in self._links.items()}

    def _refuse_obstacles(self) -> None:
        unit = self._unit
        if unit.is_cached and unit in self._whole.program.recursive:
            cause = "compiled rules keep no cache: work its results out at the top of the file"
            raise unit.obstacle(unit.tree, cause)
        for node in ast.walk(unit.tree):
            if type(node) in _OBSTACLES:
                raise unit.obstacle(node, _OBSTACLES[type(node)])
            if isinstance(node, ast.Attribute) and node.attr in _UNCHECKED:
                raise unit.obstacle(node, f"`.{node.attr}` checks no index: index the array itself")

    def _prepared(self) -> ast.FunctionDef:
        """A copy of the function, with every parameter an ordinary one."""
        self._refuse_obstacles()
        tree = copy.deepcopy(self._unit.tree)
        signature = tree.args
        signature.args += signature.kwonlyargs
        signature.args[:0], signature.posonlyargs = signature.posonlyargs, []
        signature.kwonlyargs, signature.kw_defaults = [], []
        self._owner, member = self._classes.owner(self._unit)
        if isinstance(member, classmethod):
            self._globals[signature.args.pop(0).arg] = self._owner
        elif self._owner and not isinstance(member, staticmethod):
            self._self = signature.args[0].arg
        return tree

    def visit_For(self, node: ast.For) -> Any:
        """A loop over a simple generator runs the generator's own code."""
        call: Any = node.iter
        unit: Any = self.meaning(call.func) if isinstance(call, ast.Call) else None
        is_near = isinstance(unit, Unit) and unit.path == self._unit.path
        if not is_near or unit in self._whole.program.recursive or not can_inline(unit.tree, node):
            return super().visit_For(node)
        arguments = self._bound(call, *_parameters_of(unit))
        if any(isinstance(argument, ast.Starred) for argument in arguments):
            return super().visit_For(node)
        inner = _Translator(self._whole, unit)
        inner._names, inner._links, inner._numbers = self._names, self._links, self._numbers
        tree: Any = Renamer().visit_Lambda(inner._prepared())
        given = [
            fill(f"{parameter.arg} = V", node, V=argument)[0]
            for parameter, argument in zip(tree.args.args, arguments, strict=True)
        ]
        return given + with_loop_body(inner._rewritten(tree), node, self.visit)

    def _rewritten(self, tree: ast.FunctionDef) -> list[ast.stmt]:
        if self._whole.grows_tuples:
            for node in filter(_is_single, ast.walk(tree)):
                node.grows = True  # type: ignore[attr-defined]
        self._locals = local_names(tree)
        self._inner = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        self._inner.discard(tree.name)
        return [new for statement in with_named_variables(tree) for new in self.visit(statement)]

    def translate(self, emit: Any) -> Any:
        renamer = Renamer()
        tree = renamer.visit(self._prepared())
        lifted = lift_inner_functions(tree, renamer)
        self._lifted = {function.name for function in lifted}
        for function, is_recursive in lifted.items():
            self._names[function.name] = self._compiled(function, is_recursive)
        self._names["_sp_emit"] = emit
        is_recursive = self._unit in self._whole.program.recursive
        return self._compiled(streamed(tree) if emit else tree, is_recursive, self._unit.defaults)

    def _compiled(self, tree: ast.FunctionDef, is_recursive: bool, defaults: Any = ()) -> Any:
        if is_recursive and is_generator(tree):
            tree = as_list_builder(tree)
        tree.body = self._rewritten(tree)
        tree = guarded(tree)
        tree.args.posonlyargs.insert(0, ast.arg("_sp_caller" if is_recursive else "_sp_run"))
        function = self._unit.define(depth_guarded(tree) if is_recursive else tree, self._names)
        # A call within the rules fills in the defaults itself, so these serve only other calls.
        if defaults and all(isinstance(value, _SCALARS) for value in defaults):
            function.__defaults__ = defaults
        # Inlining lets LLVM unroll plain loops over cells. It gains little for heavier functions.
        nodes = list(ast.walk(tree))
        is_heavy = any(getattr(node, "id", "") in ("_sp_listed", "_sp_table") for node in nodes)
        is_heavy &= any(isinstance(node, ast.For | ast.While) for node in nodes)
        return self._whole.jit(function, self._unit, inlined=not is_heavy)

    def _global(self, value: Any, at: ast.AST) -> ast.expr:
        name = self._variable("global")
        self._names[name] = value
        return expression(name, at)

    def _linked(self, find: Callable[[], Any], at: ast.AST) -> ast.expr:
        name = self._variable("function")
        self._links[name] = find
        return expression(name, at)

    def meaning(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            owner = self.meaning(node.value)
            return None if owner is None else getattr(owner, node.attr, None)
        is_global = isinstance(node, ast.Name) and node.id not in self._locals | self._lifted
        return self._globals.get(ast.unparse(node)) if is_global else None

    def site(self, at: ast.AST, detail: Any = None) -> ast.expr:
        return self._global(Site(f"site{next(_sites)}", detail), at)

    def _refuse_operators(self, kind: type) -> None:
        if special := self._classes.special_method(kind):
            name, unit = special
            cause = f"`{name}` cannot be compiled: write a plain method, or use a frozen dataclass"
            raise unit.obstacle(unit.tree, cause)

    def constant(self, value: Any, at: ast.AST, name: str) -> ast.expr:
        try:
            form = self._whole.once(id(value), lambda: (value, self._form_of(value)))[1]
        except RecursionError:
            raise self._unit.obstacle(at, f"{name} holds itself: use a table of numbers") from None
        except (Unsupported, ValueError, TypeError) as error:
            cause = f"{name} cannot be compiled: {reason_in(error)}"
            raise self._unit.obstacle(at, cause) from None
        for kind in self._classes.met:
            self._refuse_operators(kind)
        found = self._global(form, at)
        return expression("_sp_load(_sp_run, S)", at, S=found) if isinstance(form, Site) else found

    def _form_of(self, value: Any) -> Any:
        value = self._classes.plain(value)
        is_flat = type(value) is tuple and len(value) < 9 and all(type(n) is int for n in value)
        if is_flat or isinstance(value, np.ndarray | _SCALARS):
            constant_site("", value)  # for its checks
            return value
        return constant_site(f"constant{next(_sites)}", value)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._locals | self._lifted or node.id not in self._globals:
            return node
        value = self._globals[node.id]
        if isinstance(value, Unit):
            return self._linked(lambda: self._whole.function(value), node)
        if isinstance(value, range):
            return expression(f"_sp_range({value.start}, {value.stop}, {value.step})", node)
        is_container = isinstance(value, np.ndarray | _SCALARS) or np.iterable(value)
        if not isinstance(value, type) and (is_container or not is_library(type(value))):
            return self.constant(value, node, node.id.replace("__", "."))
        # The code may be inlined into a function where this name is a variable.
        self._names[name := renamed(node.id)] = self._classes.plain(value)
        return expression(name, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(values := self.meaning(node.value), range):
            node.value = self.constant(values, node, ast.unparse(node.value))
        if _is_single(node.slice):
            node.slice.grows = False  # type: ignore[attr-defined]
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        owner, name = self.meaning(node.value), node.attr
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if isinstance(owner, enum.Enum) and name in ("name", "value"):
            return self.constant(getattr(owner, name), node, name)
        if self._owner and (owner is self._owner or getattr(node.value, "id", "") == self._self):
            for value in self._classes.class_constant(self._owner, name):
                return self.constant(value, node, name)
        members = [member for member, _ in self._classes.having(name).values()]
        if any(hasattr(member, "fget") or hasattr(member, "attrname") for member in members):
            return self._method_call(node, node, [], [])
        if name == "flat":
            return self._as("V.reshape(-1)", node, V=node.value)
        return self.generic_visit(node)

    def _bound(self, call: Any, names: list[str], defaults: dict[str, Any]) -> list[ast.expr]:
        """The rewritten arguments of `call` in the order of `names`, with defaults filled in."""
        given: list[ast.expr] = []
        for index, argument in enumerate(call.args):
            if not isinstance(argument, ast.Starred):
                given.append(argument)
                continue
            later = call.args[index + 1 :]
            if (
                defaults
                or not isinstance(argument.value, ast.Name)
                or any(isinstance(a, ast.Starred) for a in later)
            ):
                return list(map(self.visit, call.args))
            count = len(names) - len(given) - len(later) - len(call.keywords)
            given += [expression(f"V[{n}]", call, V=argument.value) for n in range(count)]
        given, named = list(map(self.visit, given)), {k.arg: k.value for k in call.keywords}
        for name in names[len(given) :]:
            if name in named:
                given.append(self.visit(named.pop(name)))
            elif name in defaults:
                given.append(self._default(defaults[name], call, name))
        if named:
            raise self._unit.obstacle(call, "`**` cannot be compiled: name each argument")
        return given

    def _default(self, value: Any, at: ast.AST, name: str) -> Any:
        if type(value) in (list, set, dict, tuple) and not value:
            empty = expression(repr(value), at)
            empty.grows = True  # type: ignore[attr-defined]
            return self.visit(empty)
        return self.constant(value, at, f"the default of {name}")

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> ast.expr:
        run = expression("_sp_run", function)
        return ast.copy_location(ast.Call(function, [run, *arguments], []), function)

    def _unit_call(self, unit: Unit, call: Any, first: list[ast.expr], skip: int) -> ast.expr:
        """`first` are rewritten arguments before those of `call`, which lacks `skip` parameters."""
        names, defaults = _parameters_of(unit)
        function = self._linked(lambda: self._whole.function(unit), call)
        return self._call(function, first + self._bound(call, names[skip:], defaults))

    def authors_call(self, node: ast.Call) -> Any:
        func, called = node.func, self.meaning(node.func)
        if isinstance(func, ast.Name) and func.id in self._locals | self._lifted:
            if func.id in self._inner:
                return None
            self.generic_visit(node)
            node.args.insert(0, expression("_sp_run", node))
            return node
        if isinstance(called, Unit):
            return self._unit_call(called, node, [], 0)
        if isinstance(called, type) and not is_library(called):
            return self._construction(called, node)
        if isinstance(func, ast.Attribute) and self._classes.having(func.attr):
            owner = self.meaning(func.value)
            if owner is None or not is_library(owner):
                return self._method_call(func, node, node.args, node.keywords)
        return None

    def _method_call(self, func: ast.Attribute, whole: ast.expr, args: Any, named: Any) -> Any:
        """`whole` is a call of the method `func`, or `func` itself if that is a property."""
        found, owner = self._classes.having(func.attr), self.meaning(func.value)
        call = ast.copy_location(ast.Call(func, args, named), whole)
        kind = owner if isinstance(owner, type) else type(owner)
        if self._owner and getattr(func.value, "id", "") == self._self:
            found = {k: found[k] for k in found if issubclass(k, self._owner)} or found
        elif kind in found:
            found = {kind: found[kind]}
        elif func.attr in _TAKEN or any(
            func.attr in self._classes.fields(k) for k in self._whole.program.classes
        ):
            return self._dispatched(func, whole, call)
        if len({unit for _, unit in found.values()}) > 1:
            return self._dispatched(func, whole, call)
        member, unit = next(iter(found.values()))
        if isinstance(member, staticmethod | classmethod) or isinstance(owner, type):
            return self._unit_call(unit, call, [], isinstance(member, classmethod))
        return self._unit_call(unit, call, [self.visit(func.value)], 1)

    def _dispatched(self, func: ast.Attribute, whole: ast.expr, call: ast.Call) -> ast.expr:
        """A call whose function depends on the type of the receiver."""
        if call.keywords:
            raise self._unit.obstacle(
                call, f"several types have `{func.attr}`: pass its arguments by position"
            )
        names = [f"_sp_given{index}" for index in range(len(call.args))]
        usual = f"_sp_receiver.{func.attr}" + f"({', '.join(names)})" * (whole is not func)
        other = fill(
            f"def {func.attr}_(_sp_run, _sp_receiver, {', '.join(names)}): return {usual}", func
        )[0]
        if whole is not func:
            inner = other.body[0].value
            other.body[0].value = self.method(inner, inner.func, {}) or inner
        otherwise = self._whole.jit(self._unit.define(other, self._names), self._unit)
        found = self._classes.having(func.attr)

        def find() -> Any:
            forms = {kind: self._whole.function(unit) for kind, (_, unit) in found.items()}
            return by_class(lambda kind: forms.get(self._classes.original(kind), otherwise))  # type: ignore[arg-type]

        arguments = list(map(self.visit, [func.value, *call.args]))
        return self._call(self._linked(find, func), arguments)

    def _construction(self, kind: Any, call: ast.Call) -> Any:
        self._refuse_operators(kind)
        if issubclass(kind, enum.Enum):
            return self.visit(call.args[0]) if issubclass(kind, int) else None
        init = self._classes.member(kind, "__init__")[1]
        names, defaults = _parameters_of(init) if init else parameters(kind)
        names = names[bool(init) :]
        arguments = self._bound(call, names, defaults)
        if issubclass(kind, tuple) or self._classes.is_frozen(kind):
            made = kind if issubclass(kind, tuple) else self._classes.twin(kind, tuple(names))
            return ast.copy_location(ast.Call(self._global(made, call), arguments, []), call)
        if len(self._classes.fields(kind)) > MAX_FIELDS:
            raise self._unit.obstacle(call, f"a compiled object has up to {MAX_FIELDS} fields")
        place = self._whole.once(kind, lambda: f"site{next(_sites)}")
        site = self._global(Site(place, (kind, self._classes.fields(kind))), call)
        listed = ", ".join(names)
        maker = fill(
            f"def {kind.__name__}(_sp_run, {listed}): _sp_it = _sp_object(_sp_run, S)", call, S=site
        )[0]
        if not init:
            maker.body += fill("\n".join(f"_sp_it.{name} = {name}" for name in names), call)
        if last := init or self._classes.member(kind, "__post_init__")[1]:
            function = self._linked(lambda: self._whole.function(last), call)
            maker.body += fill(f"F(_sp_run, _sp_it, {listed if init else ''})", call, F=function)
        maker.body += fill("return _sp_it", call)
        compiled = self._whole.jit(self._unit.define(maker, self._names), self._unit)
        return self._call(self._global(compiled, call), arguments)


def _parameters_of(unit: Unit) -> tuple[list[str], dict[str, Any]]:
    """The names of a function's parameters, and their defaults."""
    signature = unit.tree.args
    names = [argument.arg for argument in signature.posonlyargs + signature.args]
    defaults = dict(zip(reversed(names), reversed(unit.defaults), strict=False))
    return names + [each.arg for each in signature.kwonlyargs], defaults | unit.keyword_defaults
