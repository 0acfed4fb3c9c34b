"""Expressions, in Python's order of evaluation."""

import ast
import builtins
import dis
import functools
import itertools
import operator
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from sparring.gamefile.compiler.arithmetic import Operation
from sparring.gamefile.compiler.calls import Calls, Cell, Function
from sparring.gamefile.compiler.flow import NOTHING, UNKNOWN, Merge, Reason, Value, literal, record
from sparring.gamefile.compiler.objects import Spread
from sparring.gamefile.compiler.primitives import USED_AS_OBJECT
from sparring.gamefile.compiler.runtime import sequences, tables, text
from sparring.gamefile.compiler.scopes import closure_of, code_within, written_parts
from sparring.gamefile.compiler.types import UNBOUND, Static, Union

OPERATIONS: dict[type, Operation] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.Pow: operator.pow, ast.MatMult: operator.matmul, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_,
    ast.BitXor: operator.xor, ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge, ast.USub: operator.neg,
    ast.UAdd: operator.pos, ast.Invert: operator.invert,
}  # fmt: skip
_FOLDED = ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.operator, ast.unaryop, ast.Load
_LONGEST_RECORD = 32


@functools.cache
def _folded(node: ast.expr) -> Any:
    """The constant that Python itself makes of an expression, or `UNKNOWN`."""
    if not all(isinstance(inner, _FOLDED) for inner in ast.walk(node)):
        return UNKNOWN
    steps = list(dis.get_instructions(compile(ast.Expression(node), "", "eval")))
    loads = [step for step in steps if step.opname not in ("RESUME", "RETURN_VALUE")]
    return loads[0].argval if len(loads) == 1 and "CONST" in loads[0].opname else UNKNOWN


@functools.cache
def _literal_items(node: Any) -> tuple[Any, ...] | None:
    """The items of a list, tuple or set of literals, or None. It is always the same tuple."""
    items = _folded(ast.copy_location(ast.Tuple(node.elts, ast.Load()), node))
    return None if items is UNKNOWN else items


@functools.cache
def _literal_list(node: ast.List) -> list[Any]:
    return list(_literal_items(node) or ())


class Expressions(Calls):
    def at(self, node: Any) -> None:
        """The next operation is that of `node`."""
        function, self.spot = self.frame.function, (self.frame.context, node)
        if not function.is_runtime:
            self.place = Reason(function.scope.path, node.lineno, function.scope.name, "")

    def fresh(self, node: ast.expr) -> Value:
        """Evaluate `node` for a single, immediate use. The result may be a generator to inline."""
        if not (visit := getattr(self, f"_{type(node).__name__}", None)):
            self.at(node)
            self.refuse(f"`{ast.unparse(node)[:40]}` is not compiled where it stands")
        found: Value = visit(node)
        return found

    def value(self, node: ast.expr) -> Value:
        found = self.fresh(node)
        return found if self.frame.function.is_runtime else self.kept(found)

    def iterable(self, node: ast.expr) -> Value:
        """Evaluate `node` only to loop over it, so that a literal need not be built anew."""
        if isinstance(node, ast.List):
            return self._Tuple(node)
        if isinstance(node, ast.Set) and (folded := self._folded_set(node)):
            return self.constant(folded)
        return self.fresh(node)

    def _Constant(self, node: ast.Constant) -> Value:
        return self.constant(node.value)

    def variable(self, name: str) -> Value:
        """What the frame holds for `name`: its value, its cell, or `UNBOUND`."""
        if (key := (self.frame.context, name)) not in self.variables:
            self.note(self.maybe_unbound, (self.frame.function.scope, name))
        return self.variables.get(key) or Value(UNBOUND)

    def _Name(self, node: ast.Name) -> Value:
        scope, host = self.frame.function
        if scope.owner(node.id):
            value = self.variable(node.id)
            if self.is_in_cell(scope, node.id):
                value = self.load(self._cell(node.id), "value")
            if value.type.cls is not object or UNBOUND not in value.type.members:
                return value
            return self.dispatch(value, lambda each: self.fail() if each.type == UNBOUND else each)
        self.at(node)
        for names in (closure_of(host), host.__globals__, vars(builtins)):
            if node.id in names:
                return self.constant(names[node.id])
        self.fail()

    def set_variable(self, name: str, value: Value) -> None:
        scope = self.frame.function.scope
        if not scope.owner(name):
            self.refuse(f"`{name}` outlives the call, and so cannot be changed by compiled code")
        if not self.is_in_cell(scope, name):
            self.variables[self.frame.context, name] = value
        else:
            self.store(self._cell(name), "value", value)

    def _cell(self, name: str) -> Value:
        """The cell of `name`. Its type may still include a plain value from an early pass."""
        return self.dispatch(
            self.variable(name), lambda each: each if each.type.cls is Cell else self.fail()
        )

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.set_variable(node.target.id, value := self.value(node.value))
        return value

    def _Attribute(self, node: ast.Attribute) -> Value:
        if (cls := self._class_for_super(node.value)) is not None:
            owner = self._Name(ast.Name(self.frame.function.scope.parameters[0]))
            return self.dispatch(owner, lambda each: self.inherited(each, cls, node.attr))
        owner = self.value(node.value)
        self.at(node)
        return self.attribute(owner, node.attr, self.frame.function.is_runtime)

    def _class_for_super(self, node: Any) -> Any:
        """If `node` is `super()` directly within a method, the class that defines the method."""
        scope, host = self.frame.function
        is_bare = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "super"
        if is_bare and not (node.args or scope.parent) and self.value(node.func).known is super:
            return closure_of(host).get("__class__")
        return None

    def container(self, node: ast.expr) -> Value:
        """Evaluate `node` in order to index it. Anywhere else, `board.flat` is an iterator."""
        if isinstance(node, ast.Attribute) and node.attr == "flat":
            owner = self.value(node.value)
            self.at(node)
            is_array = owner.type.cls is np.ndarray
            return record(np.flatiter, [owner]) if is_array else self.attribute(owner, "flat")
        return self.value(node)

    def _Subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.container(node.value), self.value(node.slice)
        self.at(node)
        return self.get_item(owner, index, written_parts(node.slice))

    def _Slice(self, node: ast.Slice) -> Value:
        parts = node.lower, node.upper, node.step
        return record(slice, [self.value(part) if part else NOTHING for part in parts])

    def _BinOp(self, node: ast.BinOp) -> Value:
        if isinstance(node.right, ast.Constant) and type(whole := _folded(node)) is int:
            return self.constant(whole)  # its parts may be too large, as in `2**63 - 1`
        a, b = self.value(node.left), self.value(node.right)
        self.at(node)
        return self.binary(OPERATIONS[type(node.op)], a, b)

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            test = functools.partial(self.condition, node.operand)
            return self.either(test, lambda: literal(False), lambda: literal(True))
        value = self.value(node.operand)
        self.at(node)
        return self.unary(OPERATIONS[type(node.op)], value)

    def _IfExp(self, node: ast.IfExp) -> Value:
        test = functools.partial(self.condition, node.test)
        return self.either(test, lambda: self.fresh(node.body), lambda: self.fresh(node.orelse))

    def _leave_if(self, value: Value, truth: bool, end: Merge) -> None:
        """Jump to `end` with `value` if its truth is as given. None never leaves as true."""

        def arm(value: Value) -> None:
            arms = [lambda: self.jump(end, value), lambda: None]
            self.either(functools.partial(self.test, value), *(arms if truth else arms[::-1]))

        self.dispatch(value, arm)

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        def chain() -> Value:
            for part in node.values[:-1]:
                if isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.Is | ast.IsNot):
                    # As a condition, it narrows the type of its variable for the parts after it.
                    self.either(functools.partial(self.condition, part), *arms)
                else:
                    self._leave_if(self.value(part), is_or, end)
            return self.value(node.values[-1])

        end: Merge = []
        is_or = isinstance(node.op, ast.Or)
        arms = [lambda: self.jump(end, literal(is_or)), lambda: None][:: 1 if is_or else -1]
        self.path(end, chain)
        return self.land(end)

    def _Compare(self, node: ast.Compare) -> Value:
        def chain() -> Value:
            a = self.value(node.left)
            for how, part in zip(node.ops, node.comparators, strict=True):
                is_last, is_in = part is node.comparators[-1], isinstance(how, ast.In | ast.NotIn)
                b = self.iterable(part) if is_in and is_last else self.value(part)
                self.at(part)
                if is_in:
                    result = self.truth(self.send(b, "__contains__", "`in`", a))
                elif isinstance(how, ast.Is | ast.IsNot):
                    result = self.identical(a, b)
                else:
                    result = self.binary(OPERATIONS[type(how)], a, b)
                result = self.negated(result) if isinstance(how, ast.NotIn | ast.IsNot) else result
                if not is_last:
                    self._leave_if(result, False, end)
                a = b
            return result

        end: Merge = []
        self.path(end, chain)
        return self.land(end)

    def condition(self, node: ast.expr, yes: Merge, no: Merge) -> NoReturn:
        """Branch on `node`. In each branch, the tested variable's type is narrowed to fit."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.condition(node.operand, no, yes)
        if isinstance(node, ast.BoolOp):
            for part in node.values[:-1]:
                onward: Merge = []
                ways = (onward, no) if isinstance(node.op, ast.And) else (yes, onward)
                self.path([], self.condition, part, *ways)
                self.land(onward)
            self.condition(node.values[-1], yes, no)
        subject = node.left if isinstance(node, ast.Compare) else node
        subject = subject.args[0] if isinstance(subject, ast.Call) and subject.args else subject
        key = self.frame.context, getattr(subject, "id", "")
        held = self.variables.get(key)

        def arm(member: Value | None) -> NoReturn:
            if member:
                self.variables[key] = member
            value = self.value(node)
            self.at(node)
            self.test(value, yes, no)

        self.at(node)
        if held and isinstance(held.type, Union) and sum(1 for _ in ast.walk(node)) < 16:
            self.dispatch(held, arm)
        arm(None)

    def _Tuple(self, node: ast.Tuple | ast.List) -> Value:
        if (items := _literal_items(node)) is not None:
            return self.constant(items)
        found: list[Value] = []
        for place, part in enumerate(node.elts):
            if not isinstance(part, ast.Starred):
                found.append(self.value(part))
                continue
            spread = self.spread(part)
            if spread and isinstance(spread[0], Spread):
                self.at(node)
                listed = self.sequence(list, self.site(self.spot), found)
                self.run(sequences.List.extend, listed, spread[0].items)
                self._add_items(listed, node.elts[place + 1 :], "append", "extend")
                self.at(node)
                return self.run(tuple, listed)
            found += spread
        self.at(node)
        whole = record(tuple, found)
        return self.in_memory(whole) if len(found) > _LONGEST_RECORD else whole

    def spread(self, node: ast.Starred) -> list[Any]:
        """The arguments that `*value` gives."""
        value = self.fresh(node.value)
        self.at(node)
        if value.is_fixed:
            return value.items
        return [Spread(self.dispatch(value, functools.partial(self.run, tuple)))]

    def _add_items(self, owner: Value, parts: Sequence[ast.expr], one: str, many: str) -> Value:
        for part in parts:
            is_many = isinstance(part, ast.Starred)
            item = self.fresh(part.value) if isinstance(part, ast.Starred) else self.value(part)
            self.at(part)
            self.send(owner, many if is_many else one, "", item)
        return owner

    def _List(self, node: ast.List) -> Value:
        if _literal_items(node) and not self.frame.function.is_runtime:
            # If nothing changes it or asks which list it is, one constant does for all.
            shared = self.constant(_literal_list(node))
            if USED_AS_OBJECT not in shared.type.site.root.marks:
                return Value(shared.type, shared.words)
        plain = itertools.takewhile(lambda part: not isinstance(part, ast.Starred), node.elts)
        items = [*map(self.value, plain)]
        self.at(node)
        made = self.sequence(list, self.site(self.spot), items)
        return self._add_items(made, node.elts[len(items) :], "append", "extend")

    def _folded_set(self, node: ast.Set) -> frozenset[Any] | None:
        """CPython's constant for a set of literals, whose order may differ from a built set's."""
        if (items := _literal_items(node)) is None:
            return None
        codes, wanted = code_within(self.frame.function.host.__code__), {*map(repr, {*items})}
        held = [each for code in codes for each in code.co_consts if type(each) is frozenset]
        return next((each for each in held if {*map(repr, each)} == wanted), None)

    def _Set(self, node: ast.Set) -> Value:
        folded = self._folded_set(node) if len(node.elts) > 2 else None
        self.at(node)
        made = self.run(set, self.constant(folded)) if folded else self.run(set)
        return made if folded else self._add_items(made, node.elts, "add", "update")

    def _Dict(self, node: ast.Dict) -> Value:
        self.at(node)
        made = self.run(dict)
        for key, part in zip(node.keys, node.values, strict=True):
            pair = [self.value(each) for each in (key, part) if each]
            self.at(part)
            self.run(tables.Dict.__setitem__ if key else tables.merge, made, *pair)
        return made

    def closure(self, node: Any) -> Value:
        """An inner function, as a record of what it captures and then its defaults."""
        scope = self.frame.function.scope.inner[node]
        evaluate = self.iterable if scope.is_comprehension else self.value
        outside = [*map(evaluate, scope.evaluated_outside)]
        self.at(node)
        outside = [self.opened(outside[0])] if scope.is_comprehension else outside
        held = [*map(self.variable, scope.captured), *outside]
        made = record(FunctionType, held, Function(scope, self.frame.function.host))
        self.at(node)
        return self.call(made, outside, {}) if scope.is_comprehension else made

    _Lambda = _GeneratorExp = closure

    def _ListComp(self, node: ast.expr) -> Value:
        cls = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}[type(node)]
        return self.run(cls, self.closure(node))

    _SetComp = _DictComp = _ListComp

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        result = self.constant("")
        for part in node.values:
            if isinstance(part, ast.FormattedValue) and (part.format_spec or part.conversion > 0):
                self.at(node)
                self.refuse("an f-string with a format is not compiled: keep that for move_name")
            piece = self.value(part.value if isinstance(part, ast.FormattedValue) else part)
            self.at(part)
            result = self.binary(operator.add, result, self.run(text.to_text, piece))
        return result

    def _Call(self, node: ast.Call) -> Value:
        callee = self.value(node.func)
        if callee.type == Static(print):
            return self._skip_print([*node.args, *(each.value for each in node.keywords)])
        arguments: list[Any] = []
        for part in node.args:
            arguments += self.spread(part) if isinstance(part, ast.Starred) else [self.fresh(part)]
        options = {each.arg or "": self.fresh(each.value) for each in node.keywords}
        self.at(node)
        if "" in options:
            self.refuse("`**` in a call is not compiled")
        return self.call(callee, arguments, options)

    def _skip_print(self, parts: Sequence[ast.expr]) -> Value:
        """Nothing is printed, but the arguments may have effects of their own."""
        for part in parts:
            for piece in part.values if isinstance(part, ast.JoinedStr) else [part]:
                if isinstance(piece, ast.Starred):
                    self.spread(piece)
                elif isinstance(piece, ast.FormattedValue):
                    self.fresh(piece.value)
                    self._skip_print([piece.format_spec] if piece.format_spec else [])
                else:
                    self.fresh(piece)
        return NOTHING
