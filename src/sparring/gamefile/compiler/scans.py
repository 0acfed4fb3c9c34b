"""Loops over a fixed range, made quick. Without this module they would mean the same.

Most rules scan the board for cells of one kind, and the processor cannot predict which those are.
So the test is made for all cells at once, in vector instructions, and the loop then makes only the
rounds that pass it. A very short loop is written out instead.
"""

import ast
import contextlib
import itertools
import math
import operator
import re
from collections.abc import Sequence
from typing import Any

from sparring.gamefile.compiler.expressions import Expressions
from sparring.gamefile.compiler.flow import Block, Merge, Unreachable, Value, literal, number
from sparring.gamefile.compiler.primitives import BOARD
from sparring.gamefile.compiler.types import BOOL, MERGED, whole

_MOST_WRITTEN_OUT, _FEWEST_SCANNED, _MOST_SCANNED = 6, 9, 128
_SIMPLE = ast.Name, ast.Constant, ast.Subscript, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare
_HARMLESS = re.compile(
    r"(%v\d+) = (?:add|sub|mul|and|or|xor|icmp|trunc|[sz]ext|select|getelementptr|load i\d+,) "
)


def _fixed_range(items: Value) -> range | None:
    is_fixed = items.type.cls is range and not items.words
    return range(*(part.low for part in items.type.items)) if is_fixed else None


def _names(nodes: Sequence[ast.AST], context: type) -> set[str]:
    """The names that are read if `context` is `ast.Load`, and else those bound or deleted."""
    inner = [each for node in nodes for each in ast.walk(node)]
    names = [each for each in inner if isinstance(each, ast.Name)]
    found = {each.id for each in names if isinstance(each.ctx, ast.Load) == (context is ast.Load)}
    others = {getattr(each, "asname", None) or getattr(each, "name", None) for each in inner}
    return found if context is ast.Load else found | {n.partition(".")[0] for n in others if n}


def _contains(node: ast.AST, cls: type) -> bool:
    return any(isinstance(each, cls) for each in ast.walk(node))


def _is_simple(node: ast.expr) -> bool:
    """Whether it has no call, and so no effect."""
    inner = [each for each in ast.walk(node) if isinstance(each, ast.expr)]
    return all(isinstance(each, _SIMPLE) for each in inner)


def _leading_assignments(body: list[ast.stmt]) -> list[Any]:
    return list(itertools.takewhile(lambda line: isinstance(line, ast.Assign), body))


def _leading_test(body: list[ast.stmt]) -> tuple[list[Any], ast.expr, bool, bool] | None:
    """Split a loop's body that opens with simple assignments and an `if`; None for any other.

    It returns the assignments, the test, the truth value with which a round passes the test, and
    whether a round that passes ends the loop.
    """
    plain = _leading_assignments(body)
    first, *rest = body[len(plain) :] or [ast.Pass()]
    if not isinstance(first, ast.If) or first.orelse:
        return None
    skips = isinstance(first.body[0], ast.Continue)
    test, joins = first.test, ast.Or if skips else ast.And
    if isinstance(test, ast.BoolOp) and isinstance(test.op, joins):
        test, rest = test.values[0], rest or [ast.Pass()] * skips
    is_plain = all(
        isinstance(t, ast.Name) and _is_simple(line.value) for line in plain for t in line.targets
    )
    if not (is_plain and _is_simple(test)) or (rest and not skips):
        return None
    goes_on = _contains(first, ast.Continue)
    ends = test is first.test and isinstance(first.body[-1], ast.Return | ast.Break) and not goes_on
    return plain, test, not skips, ends


class Scans(Expressions):
    def one_round(self, body: Sequence[ast.stmt], done: Merge) -> None:
        following: Merge = []
        self.frame.loops.append((done, following))
        self.path(following, self.statements, body)
        self.frame.loops.pop()
        self.land(following)

    def scan(self, node: Any, items: Value, done: Merge) -> bool:
        """Emit the loop, if it is of a kind that this is quicker for."""
        outer = _fixed_range(items)
        if outer is None or self.frame.function.is_runtime or not isinstance(node.target, ast.Name):
            return False
        is_small = self.frame.function.scope.is_comprehension and len([*ast.walk(node)]) < 40
        if len(outer) <= _MOST_WRITTEN_OUT and is_small and isinstance(node.body[0], ast.Expr):
            for index in outer:
                self.set_variable(node.target.id, literal(index))
                self.one_round(node.body, done)
            return True
        axes, body = {node.target.id: outer}, node.body
        if inner := self._inner_range(node):
            axes[node.body[0].target.id], body = inner, node.body[0].body
        passing = self._passing_rounds(axes, body)
        if passing:
            self._each_passing(node, passing, axes, body, done)
        return bool(passing)

    def _inner_range(self, node: Any) -> range | None:
        """The range of an inner loop that is the whole body, and that only `return` ends early."""
        inner, scope = node.body[0], self.frame.function.scope
        if node.body[1:] or not isinstance(inner, ast.For) or inner.orelse:
            return None
        call, stored = inner.iter, _names([node], ast.Store)
        if _contains(inner, ast.Break) or not isinstance(call, ast.Call):
            return None
        is_plain = isinstance(inner.target, ast.Name) and inner.target.id != node.target.id
        read = _names([call], ast.Load)
        if not is_plain or stored & read or any(self.is_in_cell(scope, name) for name in read):
            return None
        if call.keywords or not all(map(_is_simple, [call.func, *call.args])):
            return None
        with self._on_trial() as lines:
            if self.value(call.func).known is range:
                found = _fixed_range(self.value(call))
                return None if lines else found
        return None

    @contextlib.contextmanager
    def _on_trial(self) -> Any:
        """Discard the code that is emitted within. Yields the lines of its first block."""
        outer, count = (self.blocks, self.block, self.variables), len(self.obstacles)
        self.blocks, self.variables = [Block("")], dict(self.variables)
        self.block = self.blocks[0]
        with contextlib.suppress(Unreachable):
            yield self.block.lines
        self.blocks, self.block, self.variables = outer
        del self.obstacles[count:]

    def _passing_rounds(self, axes: dict[str, range], body: list[ast.stmt]) -> str | None:
        """A bit for each round that has to be made."""
        count = math.prod(map(len, axes.values()))
        if not _FEWEST_SCANNED <= count <= _MOST_SCANNED or not (found := _leading_test(body)):
            return None
        plain, test, truth, ends_loop = found
        known, scope = set(axes), self.frame.function.scope
        changed = _names(body, ast.Store)
        for line in [*plain, test]:
            if _names([line], ast.Load) & changed - known:
                return None
            known |= _names([line], ast.Store)
        # A variable that the loop sets again later would lose that value after the last round.
        is_set_again = known & _names(body[len(plain) :], ast.Store) or set(axes) & changed
        if is_set_again or any(self.is_in_cell(scope, name) for name in known):
            return None
        result = None
        with self._on_trial() as lines:
            for place, (name, axis) in enumerate(axes.items()):
                self.set_variable(name, number(whole(min(axis), max(axis)), f"%axis{place}"))
            self.statements(plain)
            result = self.truth(self.value(test))
        board = self.site(BOARD).root
        constant = set() if MERGED in board.marks else {self.alias_tags.get((board, "item"))}
        loads = [line for line in lines if " load " in line]
        loaded = {int((re.findall(r"tbaa !(\d+)", line) or [0])[0]) for line in loads}
        # If the first round that passes ends the loop, nothing changes between the tests.
        is_steady = loaded <= constant or ends_loop
        if not (result and result.words and is_steady and all(map(_HARMLESS.match, lines))):
            return None
        return self._all_at_once(lines, result.operand, [*itertools.product(*axes.values())], truth)

    def _all_at_once(self, lines: list[str], result: str, rounds: list[Any], truth: bool) -> str:
        """Repeats `lines` for each round. LLVM then makes vector instructions of the copies."""

        def renamed(name: re.Match[str]) -> str:
            return names.get(name[0], name[0] + suffix)

        own = re.compile("|".join([r"%axis\d", *(rf"{line.split()[0]}\b" for line in lines)]))
        bits, lanes = "poison", f"<{len(rounds)} x i1>"
        for lane, indices in enumerate(rounds):
            names = {f"%axis{place}": str(index) for place, index in enumerate(indices)}
            suffix = self.name("_")
            *copies, passes = own.sub(renamed, "\n".join([*lines, result])).split("\n")
            self.block.lines += copies
            bits = self.emit(f"insertelement {lanes} {bits}, i1 {passes}, i64 {lane}")
        word = f"i{len(rounds)}"
        bits = self.emit(f"bitcast {lanes} {bits} to {word}")
        return bits if truth else self.emit(f"xor {word} {bits}, -1")

    def _each_passing(
        self, node: ast.For, bits: str, axes: dict[str, range], body: list[ast.stmt], done: Merge
    ) -> None:
        count = math.prod(map(len, axes.values()))
        word, ended = f"i{count}", list[Any]()

        def one_round(left: str) -> str:
            onward: Merge = []
            has_more = Value(BOOL, (self.emit(f"icmp ne {word} {left}, 0"),))
            self.path([], self.branch, has_more, onward, ended)
            self.land(onward)
            first = self.external(word, f"llvm.cttz.{word}", f"{word} {left}", "i1 1")
            if count != 64:
                first = self.emit(f"{'zext' if count < 64 else 'trunc'} {word} {first} to i64")
            rest = number(whole(0, count - 1), first)
            for name, axis in reversed(axes.items()):
                place = self.binary(operator.mod, rest, literal(len(axis)))
                rest = self.binary(operator.floordiv, rest, literal(len(axis)))
                steps = self.plain(operator.mul, place, literal(axis.step))
                self.set_variable(name, self.plain(operator.add, steps, literal(axis.start)))
            self.one_round(body, done)
            return self.emit(f"and {word} {left}, {self.emit(f'add {word} {left}, -1')}")

        self.at(node)
        self.path([], self.loop, (self.spot, Scans), one_round, f"{word} {bits}")
        self.land(ended)
        for name, axis in axes.items():  # as the last round leaves them
            self.set_variable(name, literal(axis[-1]))
        self.statements(_leading_assignments(body))
