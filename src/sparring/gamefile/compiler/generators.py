"""Rewrites generators, which Numba runs slowly and cannot let recurse."""

import ast
import copy
from collections.abc import Callable, Iterator
from typing import Any

from sparring.gamefile.rewrite import fill, own_nodes

_MOST_YIELDS = 4
"""The body of the loop is copied for each."""
_NOT_INLINED = ast.Return | ast.YieldFrom | ast.FunctionDef | ast.Lambda


class _AtYields(ast.NodeTransformer):
    """Replaces each `yield` statement of one function."""

    def __init__(self, replace: Callable[[Any], list[ast.stmt]]) -> None:
        self._replace = replace

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        is_yield = isinstance(node.value, ast.Yield | ast.YieldFrom) and node.value.value
        return self._replace(node.value) if is_yield else node


def as_list_builder(tree: ast.FunctionDef) -> ast.FunctionDef:
    """A generator as a function that returns a list."""

    def collect(node: Any) -> list[ast.stmt]:
        method = "append" if isinstance(node, ast.Yield) else "extend"
        return fill(f"_sp_yielded.{method}(V)", node, V=node.value)

    _AtYields(collect).generic_visit(tree)
    tree.body = [*fill("_sp_yielded = []", tree), *tree.body, *fill("return", tree)]
    for node in own_nodes(tree):
        if isinstance(node, ast.Return):
            node.value = ast.copy_location(ast.Name("_sp_yielded", ast.Load()), node)
    return tree


def _jumps(statements: list[Any]) -> Iterator[ast.AST]:
    """The `break` and `continue` statements that belong to the loop with this body."""
    for node in statements:
        if isinstance(node, ast.Break | ast.Continue):
            yield node
        is_loop = isinstance(node, ast.For | ast.While)
        yield from _jumps(node.orelse if is_loop else list(ast.iter_child_nodes(node)))


def can_inline(generator: ast.FunctionDef, loop: ast.For) -> bool:
    """Whether the generator's code can stand in place of `loop`, with its body for each yield."""
    nodes = [node for statement in generator.body for node in ast.walk(statement)]
    yields = [node for node in nodes if isinstance(node, ast.Yield)]
    alone = [node.value for node in nodes if isinstance(node, ast.Expr)]
    return (
        1 <= len(yields) <= _MOST_YIELDS
        and all(node.value and node in alone for node in yields)
        and not any(isinstance(node, _NOT_INLINED) for node in nodes)
        and not (generator.args.vararg or generator.args.kwarg or loop.orelse)
        and not any(isinstance(node, ast.Break) for node in _jumps(loop.body))
    )


def with_loop_body(
    statements: list[ast.stmt], loop: ast.For, rewrite: Callable[[ast.stmt], list[ast.stmt]]
) -> list[ast.stmt]:
    """A generator's `statements`, with one round of `loop` in place of each yield."""

    def one_round(node: Any) -> list[ast.stmt]:
        body = copy.deepcopy(loop.body)
        if any(_jumps(body)):
            once = fill("for _sp_once in (0,): pass", loop)
            once[0].body, body = body, once
        first = ast.copy_location(ast.Assign([copy.deepcopy(loop.target)], node.value), loop)
        return [first, *(new for statement in body for new in rewrite(statement))]

    module = ast.Module(statements, [])
    _AtYields(one_round).generic_visit(module)
    return module.body
