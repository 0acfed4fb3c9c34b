"""Statements."""

import ast
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from sparring.gamefile.compiler.expressions import OPERATIONS
from sparring.gamefile.compiler.flow import NOTHING, ONE, Merge, Value, literal, record
from sparring.gamefile.compiler.runtime import sequences
from sparring.gamefile.compiler.scans import Scans
from sparring.gamefile.compiler.scopes import written_parts
from sparring.gamefile.compiler.types import UNBOUND

_INSTEAD = {
    ast.Try: "`try` cannot be compiled: test with `if` instead",
    ast.With: "`with` cannot be compiled",
    ast.ClassDef: "a class within a function cannot be compiled: move it to the top level",
}


class Statements(Scans):
    def statements(self, body: Sequence[Any]) -> None:
        for node in body:
            self.at(node)
            if not (visit := getattr(self, f"_{type(node).__name__}", None)):
                self.refuse(_INSTEAD.get(type(node), "this statement cannot be compiled"))
            visit(node)

    def _Pass(self, node: ast.stmt) -> None:
        pass

    _Global = _Nonlocal = _Pass

    def _Expr(self, node: ast.Expr) -> None:
        inner, on_yield = node.value, self.frame.on_yield
        if isinstance(inner, ast.Yield) and on_yield:
            on_yield(self.value(inner.value) if inner.value else NOTHING)
        elif isinstance(inner, ast.YieldFrom) and on_yield:
            items = self.iterable(inner.value)
            self.at(node)
            self.iterate(items, on_yield)
        elif not isinstance(inner, ast.Constant):
            self.fresh(inner)

    def assign(self, target: ast.expr, value: Value) -> None:
        self.at(target)
        if isinstance(target, ast.Name):
            self.set_variable(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            star = next((n for n, e in enumerate(target.elts) if isinstance(e, ast.Starred)), None)
            items = self._unpack_around(value, len(target.elts), star)
            for part, item in zip(target.elts, items, strict=True):
                self.assign(part.value if isinstance(part, ast.Starred) else part, item)
        else:
            self._access(target)[1](value)

    def _unpack_around(self, value: Value, count: int, star: int | None) -> list[Value]:
        """The item at `star`, if there is one, is a list of those that the others leave."""
        if star is not None:
            before, after = literal(star), literal(count - star - 1)
            value = self.run(sequences.unpacked_with_rest, value, before, after)
        return self.unpack(value, count)

    def _access(self, target: Any) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read and to write an item or an attribute. Its owner is evaluated once, now."""
        is_runtime, is_item = self.frame.function.is_runtime, isinstance(target, ast.Subscript)
        owner = self.container(target.value) if is_item else self.value(target.value)
        index = self.value(target.slice) if is_item else NOTHING

        def read() -> Value:
            self.at(target)
            if is_item:
                return self.get_item(owner, index, written_parts(target.slice))
            return self.attribute(owner, target.attr, is_runtime)

        def write(value: Value) -> None:
            self.at(target)
            value = self.kept(value)
            if is_item:
                self.set_item(owner, index, value, written_parts(target.slice))
            else:
                (self.store if is_runtime else self.set_attribute)(owner, target.attr, value)

        return read, write

    def _Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        write: Callable[[Value], None]
        if isinstance(target, ast.Name):
            old, write = self._Name(target), functools.partial(self.set_variable, target.id)
        else:
            read, write = self._access(target)
            old = read()
        operand = self.fresh(node.value)
        self.at(node)
        write(self.binary(OPERATIONS[type(node.op)], old, operand, in_place=True))

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._Name(target)
                self.set_variable(target.id, Value(UNBOUND))
            elif isinstance(target, ast.Subscript):
                owner, index = self.value(target.value), self.value(target.slice)
                self.at(target)
                self.send(owner, "__delitem__", "`del`", index)
            else:
                self.refuse("`del` is compiled only for a variable or an item")

    def _Return(self, node: ast.Return) -> None:
        value = self.fresh(node.value) if node.value else NOTHING
        self.jump(self.frame.returns, NOTHING if self.frame.on_yield else value)

    def _Raise(self, node: ast.Raise) -> None:
        self.fail()

    def _Assert(self, node: ast.Assert) -> None:
        if __debug__:
            self.either(functools.partial(self.condition, node.test), lambda: None, self.fail)

    def _If(self, node: ast.If) -> None:
        arms = [functools.partial(self.statements, body) for body in (node.body, node.orelse)]
        self.either(functools.partial(self.condition, node.test), *arms)

    def _Break(self, node: ast.Break) -> None:
        self.jump(self.frame.loops[-1][0])

    def _Continue(self, node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1][1])

    def _For(self, node: ast.For) -> None:
        def one_round(item: Value) -> None:
            self.assign(node.target, item if self.frame.function.is_runtime else self.kept(item))
            self.one_round(node.body, done)

        def whole_loop() -> None:
            if not self.scan(node, items, done):
                self.iterate(items, one_round)
            self.statements(node.orelse)

        done: Merge = []
        items = self.iterable(node.iter)
        if not (self.frame.function.is_runtime or self.frame.function.scope.is_comprehension):
            self.share_captures(items.type)
        self.at(node)
        self.path(done, whole_loop)
        self.land(done)

    def _While(self, node: ast.While) -> None:
        def one_round(counter: str) -> None:
            onward: Merge = []
            self.path([], self.condition, node.test, onward, ended)
            self.land(onward)
            if not self.frame.function.is_runtime:
                self.at(node)
                self.spend(ONE)
            self.one_round(node.body, done)

        done: Merge = []
        ended: Merge = []
        self.path([], self.loop, self.spot, one_round)
        if ended:
            self.land(ended)
            self.path(done, self.statements, node.orelse)
        self.land(done)

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            self.refuse("a decorator on an inner function cannot be compiled")
        self.set_variable(node.name, self.kept(self.closure(node)))

    def _Import(self, node: ast.Import | ast.ImportFrom) -> None:
        """The import is made now, once."""
        names: dict[str, Any] = {}
        code = compile(ast.Module([node], []), "", "exec")
        try:
            exec(code, self.frame.function.host.__globals__, names)
        except ImportError:
            self.fail()
        for name, value in names.items():
            self.set_variable(name, self.constant(value))

    _ImportFrom = _Import

    def _Match(self, node: ast.Match) -> None:
        def try_cases() -> None:
            for case in node.cases:
                failed: Merge = []
                self.path(done, try_case, case, failed)
                self.land(failed)

        def try_case(case: ast.match_case, failed: Merge) -> None:
            for name, value in self._matched(case.pattern, subject, failed).items():
                self.set_variable(name, value)
            if case.guard:
                self._require(functools.partial(self.condition, case.guard), failed)
            self.statements(case.body)

        done: Merge = []
        subject = self.value(node.subject)
        self.path(done, try_cases)
        self.land(done)

    def _require(self, test: Callable[[Merge, Merge], Any], failed: Merge) -> None:
        onward: Merge = []
        self.path([], test, onward, failed)
        self.land(onward)

    def _matched(self, pattern: ast.pattern, subject: Value, failed: Merge) -> dict[str, Value]:
        """What `pattern` captures. The code goes on only if it matches."""

        def require(truth: Value) -> None:
            self._require(functools.partial(self.test, truth), failed)

        def try_option(option: ast.pattern, others: Merge) -> None:
            self._matched(option, subject, others)

        self.at(pattern)
        if isinstance(pattern, ast.MatchValue):
            require(self.binary(operator.eq, subject, self.value(pattern.value)))
        elif isinstance(pattern, ast.MatchSingleton):
            require(self.identical(subject, self.constant(pattern.value)))
        elif isinstance(pattern, ast.MatchStar):
            return {pattern.name: subject} if pattern.name else {}
        elif isinstance(pattern, ast.MatchAs):
            found = self._matched(pattern.pattern, subject, failed) if pattern.pattern else {}
            return found | ({pattern.name: subject} if pattern.name else {})
        elif isinstance(pattern, ast.MatchSequence):
            parts, count = pattern.patterns, len(pattern.patterns)
            star = next((n for n, e in enumerate(parts) if isinstance(e, ast.MatchStar)), None)

            def arm(each: Value) -> Value:
                require(self.run(sequences.fits, each, literal(count), literal(star is not None)))
                return record(tuple, self._unpack_around(each, count, star))

            pairs = zip(parts, self.dispatch(subject, arm).items, strict=True)
            return {n: v for pair in pairs for n, v in self._matched(*pair, failed).items()}
        elif isinstance(pattern, ast.MatchOr) and not any(
            getattr(n, "name", None) for n in ast.walk(pattern)
        ):
            matched: Merge = []
            for option in pattern.patterns:
                others = failed if option is pattern.patterns[-1] else []
                self.path(matched, try_option, option, others)
                if others is failed or not others:
                    break
                self.land(others)
            self.land(matched)
        else:
            self.refuse("`case` is compiled only for constants, names, and tuples of them")
        return {}
