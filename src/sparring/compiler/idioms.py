"""Everyday Python that Numba lacks, rewritten into forms that it compiles."""

import ast
import builtins
import itertools
from collections.abc import Mapping
from typing import Any

from sparring.compiler.rewrite import (
    Comprehension,
    as_loops,
    expression,
    fill,
    local_names,
)

# Before the loop, for each item E, and after the loop.
_FOLDS = {
    any: ("pass", "if E: return True", "return False"),
    all: ("pass", "if not E: return False", "return True"),
    sum: ("_sp_total = 0", "_sp_total += E", "return _sp_total"),
    next: ("pass", "return E", "raise StopIteration"),
}


def _inner_functions(tree: ast.FunctionDef) -> set[str]:
    names = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            names |= local_names(node.targets[0])
    return names


class Idioms(ast.NodeTransformer):
    """Rewrites one function, whose global names are `names`.

    Numba has no generator expressions. `any`, `all`, `sum` and `next` of one become a function in
    `lifted`, whose loop stops as early as Python does and allocates nothing. Any other becomes a
    list.
    """

    def __init__(self, function: ast.FunctionDef, names: Mapping[str, Any]) -> None:
        self._locals, self._inner = local_names(function), _inner_functions(function)
        self._names, self._numbers = {**vars(builtins), **names}, itertools.count()
        self.lifted: list[ast.FunctionDef] = []

    def _meaning(self, node: ast.expr) -> Any:
        """The global object that `node` names, if any."""
        if isinstance(node, ast.Attribute):
            return getattr(self._meaning(node.value), node.attr, None)
        is_global = isinstance(node, ast.Name) and node.id not in self._locals
        return self._names.get(ast.unparse(node)) if is_global else None

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called, options = self._meaning(node.func), {key.arg: key.value for key in node.keywords}
        if called is itertools.product:
            return self.generic_visit(self._product(node, options.get("repeat")))
        if (called is max or called is min) and options.keys() == {"default"}:
            parts = {"F": node.func, "V": node.args[0], "D": options["default"]}
            return self.generic_visit(expression("_sp_extreme(F, V, D)", node, **parts))
        is_fold = any(called is fold for fold in _FOLDS) and not options
        if is_fold and 1 <= len(node.args) <= 1 + (called is next):
            source, *default = node.args
            used = {inner.id for inner in ast.walk(source) if isinstance(inner, ast.Name)}
            # Numba cannot hand an inner function to another function.
            if isinstance(source, Comprehension) and not used & self._inner:
                return self._lift(called, source, sorted(used & self._locals), default)
        return self.generic_visit(node)

    def _product(self, node: ast.Call, repeat: ast.expr | None) -> ast.expr:
        times = 1 if repeat is None else getattr(repeat, "value", self._meaning(repeat))
        if not isinstance(times, int):
            return node
        parts = {f"_sp_of{next(self._numbers)}": factor for factor in node.args * times}
        items = "".join(f"{name}_item, " for name in parts)
        loops = " ".join(f"for {name}_item in {name}" for name in parts)
        return expression(f"[({items}) {loops}]", node, **parts)

    def _lift(
        self, fold: Any, source: Comprehension, used: list[str], default: list[ast.expr]
    ) -> ast.expr:
        self.generic_visit(source)
        arguments = [name for name in used if name not in local_names(source)]
        first, each, last = (fill(part, source, E=source.elt) for part in _FOLDS[fold])
        if default:
            arguments, last = [*arguments, "_sp_default"], fill("return _sp_default", source)
        call = f"_sp_{fold.__name__}{len(self.lifted)}({', '.join(arguments)})"
        function = fill(f"def {call}: pass", source)[0]
        function.body = first + as_loops(source, each) + last
        self.lifted.append(function)
        parts = {"_sp_default": self.visit(default[0])} if default else {}
        return expression(call, source, **parts)

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.SetComp) -> ast.expr:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        return expression("set(V)", node, V=self.visit_GeneratorExp(node))

    def visit_Expr(self, node: ast.Expr) -> Any:
        # Only the interpreted form prints: compiled code would do so millions of times.
        if isinstance(node.value, ast.Call) and self._meaning(node.value.func) is print:
            return fill("pass", node)
        self.generic_visit(node)
        if isinstance(node.value, ast.YieldFrom):
            return fill("for _sp_item in V: yield _sp_item", node, V=node.value.value)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        # A loop needs items of one type, and in `(board[0], 1)` the first is a byte.
        self.generic_visit(node)
        if isinstance(node.iter, ast.Tuple):
            node.iter.elts = [expression("_sp_widened(V)", item, V=item) for item in node.iter.elts]
        return node

    visit_comprehension = visit_For

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        # Numba loses the type of `n` in `if (n := a + b) > 0`.
        self.generic_visit(node)
        if not (isinstance(node.test, ast.Compare) and isinstance(node.test.left, ast.NamedExpr)):
            return [node]
        name, value = node.test.left.target.id, node.test.left.value
        node.test.left = expression(name, node)
        return [*fill(f"{name} = V", node, V=value), node]
