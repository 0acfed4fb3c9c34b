"""Rewrites the scopes within a function, so that its code can be moved about."""

import ast
import itertools
from typing import Any

from sparring.gamefile.rewrite import expression, fill, is_generator, local_names, own_nodes

_numbers = itertools.count()


def renamed(name: str) -> str:
    """A name that nothing else has. Messages drop its ending."""
    return f"{name}_sp{next(_numbers)}"


def _bound_in(function: ast.FunctionDef | ast.Lambda) -> set[str]:
    """The function's own variables."""
    nodes = list(own_nodes(function))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names - _nonlocals(nodes)


def _nonlocals(nodes: Any) -> set[str]:
    return {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}


def _mentioned(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


class Renamer(ast.NodeTransformer):
    """Gives the variables of comprehensions and lambdas names of their own.

    `name = lambda …` becomes a def, and a function that is given as a `key`, or to `map` or
    `filter`, becomes a lambda that calls it.
    """

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def _bind(self, names: set[str]) -> None:
        self._names = self._names | {n: renamed(n) for n in sorted(names)}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._names.get(node.id, node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._names.get(node.arg, node.arg)
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        name = node.targets[0]
        if not (isinstance(node.value, ast.Lambda) and isinstance(name, ast.Name)):
            return self.generic_visit(node)
        function = fill(f"def {name.id}(): return V", node, V=node.value.body)[0]
        function.args = node.value.args
        return self.visit(function)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        def as_lambda(function: ast.expr) -> ast.expr:
            is_none = getattr(function, "value", 0) is None
            template = "lambda _sp_x: _sp_x" if is_none else "lambda _sp_x: F(_sp_x)"
            return (
                function
                if isinstance(function, ast.Lambda)
                else expression(template, node, F=function)
            )

        for option in node.keywords:
            option.value = (
                as_lambda(option.value)
                if option.arg == "key" and _is_ordering(node)
                else option.value
            )
        if getattr(node.func, "id", "") in ("map", "filter") and len(node.args) == 2:
            node.args[0] = as_lambda(node.args[0])
        return self.generic_visit(node)

    def visit_Lambda(self, node: ast.Lambda | ast.FunctionDef) -> ast.AST:
        outer = self._names
        node.args.defaults = [self.visit(default) for default in node.args.defaults]
        defaults, node.args.defaults = node.args.defaults, []
        self._bind(_bound_in(node))
        self.generic_visit(node)
        self._names, node.args.defaults = outer, defaults
        return node

    def visit_ListComp(self, node: Any) -> Any:
        outer = self._names
        for clause in node.generators:
            clause.iter = self.visit(clause.iter)
            self._bind(local_names(clause.target))
            clause.target, clause.ifs = self.visit(clause.target), list(map(self.visit, clause.ifs))
        for part in ("key", "value") if isinstance(node, ast.DictComp) else ("elt",):
            setattr(node, part, self.visit(getattr(node, part)))
        self._names = outer
        return node

    visit_GeneratorExp = visit_SetComp = visit_DictComp = visit_ListComp

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        node.names = [self._names.get(name, name) for name in node.names]
        return node


def _is_ordering(call: ast.Call) -> bool:
    name = getattr(call.func, "id", getattr(call.func, "attr", ""))
    return name in ("sorted", "sort", "min", "max")


class _Lifter(ast.NodeTransformer):
    """Passes the captured variables in each call, and keeps each `nonlocal` one in a dict."""

    def __init__(self, captured: dict[str, list[str]], boxed: set[str]) -> None:
        self._captured, self._boxed = captured, boxed

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        names = self._captured.get(getattr(node.func, "id", ""), [])
        node.args[:0] = [expression(self.passed_as(name), node) for name in names]
        return node

    def passed_as(self, name: str) -> str:
        return f"_sp_box_{name}" if name in self._boxed else name

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._boxed:
            return node
        item: Any = expression(f"{self.passed_as(node.id)}[0]", node)
        item.ctx = node.ctx
        return item  # type: ignore[no-any-return]

    def visit_Nonlocal(self, node: ast.Nonlocal) -> Any:
        return fill("pass", node)


def lift_inner_functions(tree: ast.FunctionDef, renamer: Renamer) -> dict[ast.FunctionDef, bool]:
    """Take the inner functions out of `tree`, and say of each whether it may be recursive.

    That is done only if one of them is recursive or a generator. Numba inlines any others.
    """
    inner = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    calls = {name: _mentioned(function) & inner.keys() for name, function in inner.items()}
    for _ in inner:
        calls = {name: near.union(*(calls[n] for n in near)) for name, near in calls.items()}
    if not any(name in calls[name] or is_generator(inner[name]) for name in inner):
        return {}
    tree.body = [node for node in tree.body if not isinstance(node, ast.FunctionDef)]
    for function in inner.values():
        renamer.visit_Lambda(function)
    outer, boxed = _bound_in(tree), _nonlocals(n for f in inner.values() for n in ast.walk(f))
    captured = {
        name: sorted(outer & set().union(*(_mentioned(inner[n]) for n in {name, *calls[name]})))
        for name in inner
    }
    lifter, given = _Lifter(captured, boxed), local_names(tree.args)
    for name, function in inner.items():
        lifter.generic_visit(function)
        function.args.posonlyargs[:0] = [ast.arg(lifter.passed_as(n)) for n in captured[name]]
    lifter.generic_visit(tree)
    for name in sorted(boxed):
        first = f"0: {name}" if name in given else ""
        tree.body[:0] = fill(f"{lifter.passed_as(name)} = {{{first}}}", tree)
    return {function: name in calls[name] for name, function in inner.items()}
