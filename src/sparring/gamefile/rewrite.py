"""Rewrites an author's syntax tree: to guard it, and to list moves without building a list.

New nodes take the line of the code that they stand for, and new names begin with `_sp_`.
"""

import ast
import copy
import itertools
from collections.abc import Iterator
from typing import Any

MAX_ROUNDS = 100_000
"""A loop that goes round more often than this counts as endless."""
MAX_TOTAL_ROUNDS = 20_000_000
"""Likewise for all the loops of one call of a rule together."""
ROUNDS_A_CALL = 10
"""What a call of a recursive function counts for."""
MAX_DEPTH = 500
"""How many calls of recursive functions may be under way at once."""
TOO_LONG = (
    "this loop takes too long: with those within and before it, it has gone round "
    f"{MAX_TOTAL_ROUNDS:,} times in one call"
)

Comprehension = ast.ListComp | ast.GeneratorExp
_LOOPS = ast.For | ast.While | ast.comprehension
_NAMED = ast.FunctionDef | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar


def fill(template: str, at: ast.AST, **parts: ast.AST) -> list[Any]:
    """The statements of `template` on the line of `at`, with `parts` in place of those names."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return copy.deepcopy(parts.get(node.id, node))

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return list(Fill().visit(tree).body)


def expression(template: str, at: ast.AST, **parts: ast.AST) -> ast.expr:
    value: ast.expr = fill(template, at, **parts)[0].value
    return value


def local_names(tree: ast.AST) -> set[str]:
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


def own_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, without those of functions inside it."""
    for child in ast.iter_child_nodes(tree):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from own_nodes(child)


def is_generator(tree: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(tree))


def _has_call(node: ast.AST) -> bool:
    calls = (inner.func for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(getattr(called, "id", "") not in ("_sp_index", "_sp_load") for called in calls)


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


class LoopGuard(ast.NodeTransformer):
    """Makes each loop count its rounds, and fail after `limit`."""

    def __init__(self, limit: int = MAX_ROUNDS) -> None:
        self._limit, self._numbers = limit, itertools.count()

    def visit_While(self, node: ast.While | ast.For) -> list[ast.stmt]:
        self.generic_visit(node)
        rounds = f"_sp_rounds{next(self._numbers)}"
        message = f"this loop never ends: it has gone round {self._limit:,} times"
        guard = f"{rounds} += 1\nif {rounds} > {self._limit}: raise _sp_fault({message!r})"
        node.body[:0] = fill(guard, node)
        return [*fill(f"{rounds} = 0", node), node]

    visit_For = visit_While


class _SliceCalls(ast.NodeTransformer):
    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        given = {"A": node.lower, "B": node.upper, "C": node.step}
        parts = {name: part or ast.Constant(None) for name, part in given.items()}
        return expression("slice(A, B, C)" if node.step else "slice(A, B)", node, **parts)


class AccessGuard(ast.NodeTransformer):
    """Passes each computed index through `checked_index`, and each store `checked_value`."""

    def __init__(self, as_python: bool) -> None:
        self._as_python, self._numbers = as_python, itertools.count()

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if _has_call(node.value) and not self._as_python and isinstance(node.ctx, ast.Load):
            parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if not all(_is_literal(part) or isinstance(part, ast.Slice) for part in parts):
                index = _SliceCalls().visit(node.slice)
                return expression("_sp_op_at(A, I)", node, A=node.value, I=index)
        if not _has_call(node.value):  # the container is evaluated twice
            indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            for axis, index in enumerate(indices):
                if isinstance(index, ast.Starred) or getattr(index, "value", 0) in (None, ...):
                    break
                if not (_is_literal(index) or isinstance(index, ast.Slice)):
                    check = f"_sp_index(A, I, {axis})"
                    indices[axis] = expression(check, node, A=node.value, I=index)
            if not isinstance(node.slice, ast.Tuple):
                node.slice = indices[0]
        return node

    def _held(self, value: ast.expr, before: list[ast.stmt]) -> ast.expr:
        """`value`, or a name that holds it if evaluating it twice could have an effect."""
        if isinstance(value, ast.Tuple):
            value.elts = [self._held(part, before) for part in value.elts]
        elif _has_call(value) and not isinstance(value, ast.Slice | ast.Starred):
            name = f"_sp_held{next(self._numbers)}"
            before += fill(f"{name} = V", value, V=value)
            return expression(name, value)
        return value

    def _store(self, target: ast.Subscript, value: ast.expr) -> list[ast.stmt]:
        before: list[ast.stmt] = []
        target.value = self._held(target.value, before)
        store = fill("T = _sp_value(A, V)", target, T=target, A=target.value, V=value)
        return [self.generic_visit(statement) for statement in before + store]  # type: ignore[misc]

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target = node.target
        if not isinstance(target, ast.Subscript):
            return self.generic_visit(node)
        before: list[ast.stmt] = []
        target.value = self._held(target.value, before)
        target.slice = self._held(target.slice, before)
        old = ast.copy_location(ast.Subscript(target.value, target.slice, ast.Load()), node)
        new = ast.copy_location(ast.BinOp(old, node.op, node.value), node)
        return [*map(self.generic_visit, before), *self._store(target, new)]

    def visit_Assign(self, node: ast.Assign) -> Any:
        stores: list[ast.stmt] = []

        def divert(target: ast.expr) -> ast.expr:
            if isinstance(target, ast.Tuple | ast.List):
                target.elts = [divert(part) for part in target.elts]
            elif isinstance(target, ast.Subscript):
                name = f"_sp_stored{next(self._numbers)}"
                stores.extend(self._store(target, expression(name, target)))
                return ast.copy_location(ast.Name(name, ast.Store()), target)
            return target

        node.targets = [divert(target) for target in node.targets]
        return [self.generic_visit(node), *stores]


def calls_itself(function: ast.FunctionDef) -> bool:
    return any(getattr(node, "id", "") == function.name for node in ast.walk(function))


class WorkGuard(ast.NodeTransformer):
    """After `LoopGuard`: adds each loop's rounds to `_sp_run.rounds`, and limits that total.

    A loop adds its rounds as it ends, and only one with more work inside looks at the total, so
    that innermost loops stay free to be unrolled.
    """

    def __init__(self) -> None:
        self._counters: list[str] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self._counters = self._counters, []
        self.generic_visit(node)
        self._counters = outer
        return node

    def visit_While(self, node: Any) -> list[ast.stmt]:
        inside = [inner for part in node.body[2:] for inner in ast.walk(part)]
        counter = node.body[0].target.id
        self._counters.append(counter)
        self.generic_visit(node)
        self._counters.pop()
        if _has_call(ast.Module(node.body[2:], [])) or any(isinstance(n, _LOOPS) for n in inside):
            check = f"if _sp_run.rounds > {MAX_TOTAL_ROUNDS}: raise _sp_fault({TOO_LONG!r})"
            node.body[2:2] = fill(check, node)
        return [node, *fill(f"_sp_run.rounds += {counter}", node)]

    visit_For = visit_While

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        self.generic_visit(node)
        spent = " + ".join(self._counters)
        return [*(fill(f"_sp_run.rounds += {spent}", node) if spent else []), node]


class _PythonGuard(ast.NodeTransformer):
    """Limits what stays as it is only in the interpreted form: comprehensions, inner functions."""

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = expression("_sp_run.counted(V)", node.iter, V=node.iter)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if calls_itself(node):
            node.decorator_list.append(expression("_sp_depth_limited", node))
        return self.generic_visit(node)


def guarded(tree: ast.FunctionDef, *, as_python: bool = False) -> ast.FunctionDef:
    """A copy of the function with every guard."""
    result: ast.FunctionDef = LoopGuard().visit(AccessGuard(as_python).visit(copy.deepcopy(tree)))
    WorkGuard().visit(result)
    if as_python:
        _PythonGuard().generic_visit(result)
    return result


def depth_guarded(tree: ast.FunctionDef) -> ast.FunctionDef:
    """A compiled recursive function, which is given `_sp_caller` in place of `_sp_run`."""
    guard = f"""\
_sp_run = _sp_deeper(_sp_caller)
_sp_run.rounds += {ROUNDS_A_CALL}
if _sp_run.depth > {MAX_DEPTH} or _sp_run.rounds > {MAX_TOTAL_ROUNDS}: raise _sp_fault"""
    tree.body[:0] = fill(guard, tree)
    return tree


def as_loops(
    source: Comprehension | ast.SetComp | ast.DictComp, body: list[ast.stmt]
) -> list[ast.stmt]:
    for clause in reversed(source.generators):
        for condition in reversed(clause.ifs):
            body = [ast.copy_location(ast.If(condition, body, []), condition)]
        body = [ast.copy_location(ast.For(clause.target, clause.iter, body, []), clause.iter)]
    return body


def _is_list(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _is_list(node.left) or _is_list(node.right)
    return isinstance(node, ast.List | ast.ListComp)


class _Streamer(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef) -> None:
        self._function, self._yields = function, is_generator(function)

    def _emit(self, item: ast.expr) -> list[ast.stmt]:
        return fill("_sp_count = _sp_emit(_sp_state, _sp_count, V)", item, V=item)

    def _emit_all(self, items: ast.expr) -> list[ast.stmt]:
        if isinstance(items, Comprehension):
            return as_loops(items, self._emit(items.elt))
        if isinstance(items, ast.List | ast.Tuple):
            emitted = [
                self._emit_all(item.value) if isinstance(item, ast.Starred) else self._emit(item)
                for item in items.elts
            ]
            return list(itertools.chain(*emitted)) or fill("pass", items)
        if isinstance(items, ast.BinOp) and isinstance(items.op, ast.Add) and _is_list(items):
            return self._emit_all(items.left) + self._emit_all(items.right)
        if isinstance(items, ast.IfExp):
            branches = self._emit_all(items.body), self._emit_all(items.orelse)
            return [ast.copy_location(ast.If(items.test, *branches), items)]
        if isinstance(items, ast.Dict) and all(items.keys):
            pairs = zip(filter(None, items.keys), items.values, strict=True)
            entries = [expression("K, V", value, K=key, V=value) for key, value in pairs]
            return self._emit_all(ast.copy_location(ast.List(entries), items))
        loop = fill("for _sp_item in _sp_op_entries(_sp_run, V): pass", items, V=items)
        loop[0].body = self._emit(expression("_sp_item", items))
        return loop

    def end(self, at: ast.AST) -> list[ast.stmt]:
        return fill("return _sp_count" if self._yields else "raise _sp_fault('no result')", at)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self.generic_visit(node) if node is self._function else node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if self._yields or node.value is None or _is_literal(node.value):
            return self.end(node)
        return self._emit_all(node.value) + fill("return _sp_count", node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(node.value, ast.YieldFrom):
            return self._emit_all(node.value.value)
        if isinstance(node.value, ast.Yield) and node.value.value:
            return self._emit(node.value.value)
        return node


def streamed(tree: ast.FunctionDef) -> ast.FunctionDef:
    """A function that returns or yields items, as one that builds no list.

    It takes `state` first, calls `count = _sp_emit(state, count, item)` for each item, and returns
    the count. The items of a dict are its (key, value) pairs.
    """
    tree = copy.deepcopy(tree)
    streamer = _Streamer(tree)
    streamer.visit(tree)
    tree.body = [*fill("_sp_count = 0", tree), *tree.body, *streamer.end(tree)]
    tree.args.posonlyargs.insert(0, ast.copy_location(ast.arg("_sp_state"), tree))
    tree.name = f"_sp_each_{tree.name}"
    return tree
