"""Rewrites a function's containers, comprehensions and built-in calls as compiled operations.

`kernel.user_code` has the operations. Here they are called `_sp_op_NAME`, and take `_sp_run` first.
"""

import ast
import collections
import copy
import enum
import heapq
import itertools
import operator
from abc import ABC, abstractmethod
from types import ModuleType
from typing import Any

import numpy as np

from sparring.gamefile.rewrite import (
    Comprehension,
    as_loops,
    expression,
    fill,
    local_names,
    own_nodes,
)

# Before the loop, for each item E, and after the loop. T is a variable, and D the second argument.
_FOLDS = {
    any: ("pass", "if E: return True", "return False"),
    all: ("pass", "if not E: return False", "return True"),
    sum: ("{T} = D", "{T} = {T} + E", "return {T}"),
    next: ("pass", "return E", "return D"),
}
_TABLES: dict[Any, str] = {kind: kind.__name__ for kind in (set, frozenset, dict)}
_TABLES |= {collections.Counter: "Counter", collections.OrderedDict: "dict"}
_FACTORIES = (int, float, bool, list, set)
_OPERATIONS: dict[Any, str] = {list: "list", collections.deque: "list", tuple: "tuple"}
_OPERATIONS |= {any: "any", all: "all", sum: "sum", reversed: "reversed"}
_OPERATIONS |= {copy.copy: "copy", copy.deepcopy: "deepcopy"}
_OPERATIONS |= {getattr(heapq, name): name for name in ("heapify", "heappush", "heappop")}
_METHODS = {"appendleft", "popleft", "extend", "insert", "pop", "remove", "clear", "reverse"}
_METHODS |= {"index", "count", "copy", "sort", "join", "bit_count", "bit_length"}
_METHODS |= {"add", "discard", "update", "union", "intersection", "difference", "isdisjoint"}
_METHODS |= {"issubset", "issuperset", "get", "setdefault", "keys", "values", "items"}
_STACKERS = (np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack)


def _among(value: Any, choices: Any) -> bool:
    """As `in`, for a value that may be an array or have no hash."""
    return any(value is choice for choice in choices)


def _has_star(items: list[ast.expr]) -> bool:
    return any(isinstance(item, ast.Starred) for item in items)


def _as_truth(value: ast.expr) -> ast.expr:
    is_truth = isinstance(value, ast.Compare)
    return value if is_truth else expression("True if V else False", value, V=value)


def _loop(item: ast.expr, target: ast.expr, items: ast.expr, *tests: ast.expr) -> ast.expr:
    target = copy.deepcopy(target)
    target.ctx = ast.Store()  # type: ignore[attr-defined]
    clause = ast.comprehension(target, items, list(tests), 0)
    return ast.copy_location(ast.GeneratorExp(item, [clause]), items)


def _applied(function: Any, items: ast.expr) -> ast.expr:
    """The results of a lambda on each of the `items`."""
    return _loop(function.body, expression(function.args.args[0].arg, items), items)


def with_named_variables(function: ast.FunctionDef) -> list[ast.stmt]:
    """Its body, after a first value for each variable of a `:=`, which `nonlocal` needs."""
    nodes = list(own_nodes(function))
    # A comprehension becomes a function of its own, and Numba's `nonlocal` reaches only one level.
    apart = {n for node in nodes if hasattr(node, "generators") for n in ast.walk(node)}
    names = {n.target.id for n in nodes if isinstance(n, ast.NamedExpr) and n not in apart}
    unset = sorted(names - local_names(function.args))
    return fill("\n".join(f"{name} = None" for name in unset), function) + function.body


class Idioms(ast.NodeTransformer, ABC):
    """A comprehension becomes loops in an inner function, which Numba inlines where it is called.

    `any`, `all`, `sum` and `next` of one stop as early as Python does, and make no list.
    """

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._before: list[ast.stmt] = []

    @abstractmethod
    def meaning(self, node: ast.expr) -> Any:
        """The global object that `node` names, if any."""

    @abstractmethod
    def site(self, at: ast.AST, detail: Any = None) -> ast.expr:
        """A new `Site`."""

    @abstractmethod
    def constant(self, value: Any, at: ast.AST, name: str) -> ast.expr:
        """Rewritten code that gives `value`."""

    @abstractmethod
    def authors_call(self, node: ast.Call) -> ast.expr | None:
        """`node` rewritten, if it calls one of the author's functions, methods or classes."""

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self._before = self._before, []
        result = super().visit(node)
        before, self._before = self._before, outer
        # Where the whole value is an inner function with one return, its body can stand in line.
        if before and isinstance(result, ast.Assign | ast.Return):
            last: Any = before[-1]
            is_whole = getattr(getattr(result.value, "func", None), "id", "") == last.name
            returns = [
                node for node in ast.walk(last) if isinstance(node, ast.Return | ast.Nonlocal)
            ]
            if is_whole and returns == last.body[-1:]:
                before[-1:], result.value = last.body[:-1], last.body[-1].value
        return before + (result if isinstance(result, list) else [result])

    def _variable(self, kind: str = "value") -> str:
        return f"_sp_{kind}{next(self._numbers)}"

    def _computed(self, body: list[ast.stmt], at: ast.AST) -> ast.expr:
        """An expression for what the statements `body` return."""
        function = fill(f"def {self._variable('inner')}(): pass", at)[0]
        function.body = body
        visited = self.visit(function)
        self._before += visited
        return expression(f"{function.name}()", at)

    def _as(self, template: str, at: ast.AST, **parts: ast.AST) -> Any:
        return self.visit(expression(template, at, **parts))

    def operation(self, name: str, at: ast.AST, *arguments: ast.expr) -> ast.expr:
        """A call with `arguments` that are already rewritten."""
        call: Any = expression(f"_sp_op_{name}(_sp_run)", at)
        call.args += arguments
        return call  # type: ignore[no-any-return]

    def _collected(self, node: Any, empty: ast.expr, step: str, **parts: ast.AST) -> ast.expr:
        name = self._variable("items")
        loops = as_loops(node, fill(step.format(name), node, **parts))
        first, last = fill(f"{name} = V", node, V=empty), fill(f"return {name}", node)
        return self._computed([*first, *loops, *last], node)

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        return self._collected(node, expression("[]", node), "_sp_push({}, E)", E=node.elt)

    visit_GeneratorExp = visit_ListComp

    def _new_table(self, flavour: str, at: ast.AST) -> ast.expr:
        return expression("_sp_table(_sp_run, S)", at, S=self.site(at, flavour))

    def visit_SetComp(self, node: ast.SetComp | Comprehension, flavour: str = "set") -> ast.expr:
        empty = self._new_table(flavour, node)
        return self._collected(node, empty, "_sp_op_add(_sp_run, {}, E)", E=node.elt)

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        empty = self._new_table("dict", node)
        return self._collected(node, empty, "{}[K] = V", K=node.key, V=node.value)

    def visit_List(self, node: ast.List | ast.Tuple, flavour: str = "list") -> Any:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if _has_star(node.elts):
            parts = [
                expression("_sp_op_list(_sp_run, V)", node, V=item.value)
                if isinstance(item, ast.Starred)
                else expression("[V]", node, V=item)
                for item in node.elts
            ]
            names = {f"V{index}": part for index, part in enumerate(parts)}
            joined = self._as(" + ".join(names), node, **names)
            return joined if flavour == "list" else self.operation("tuple", node, joined)
        items = ast.copy_location(ast.Tuple(list(map(self.visit, node.elts)), ast.Load()), node)
        return expression("_sp_listed(_sp_run, S, V)", node, S=self.site(node, flavour), V=items)

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        if _has_star(node.elts) or getattr(node, "grows", False):
            return self.visit_List(node, "tuple")
        return self.generic_visit(node)

    def _table_of(self, flavour: str, items: ast.expr) -> ast.expr:
        return self.operation("filled", items, self._new_table(flavour, items), self.visit(items))

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return self._table_of("set", ast.copy_location(ast.List(node.elts, ast.Load()), node))

    def visit_Dict(self, node: ast.Dict) -> Any:
        if not node.keys:
            return self._new_table("dict", node)
        name = self._variable("items")
        body = fill(f"{name} = {{}}", node)
        for key, value in zip(node.keys, node.values, strict=True):
            step = f"{name}[K] = V" if key else f"_sp_op_update(_sp_run, {name}, V)"
            body += fill(step, value, K=key or value, V=value)
        return self._computed(body + fill(f"return {name}", node), node)

    def _read_only(self, items: ast.expr) -> ast.expr:
        """What is only searched or looped over needs no memory."""
        if isinstance(items, ast.List | ast.Set | ast.Tuple) and items.elts:
            return ast.copy_location(ast.Tuple(items.elts, ast.Load()), items)
        return items

    def visit_For(self, node: ast.For) -> ast.AST:
        looped = self.meaning(node.iter)
        node.iter = self._read_only(node.iter) if not isinstance(node.iter, ast.Set) else node.iter
        if isinstance(looped, enum.EnumType):
            node.iter = self.constant(list(looped), node.iter, looped.__name__)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            node.comparators[-1] = self._read_only(node.comparators[-1])
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        called, options = self.meaning(node.func), {key.arg: key.value for key in node.keywords}
        self._name_dtypes(node, called)
        maker = node.func if isinstance(node.func, ast.Call) else None
        if maker and self.meaning(maker.func) is operator.itemgetter and len(maker.args) == 1:
            return self._as("V[I]", node, V=node.args[0], I=maker.args[0])
        found = self.authors_call(node)
        if found is None and called is not None and not _has_star(node.args):
            found = self._built_in(node, called, options) or self._iteration(node, called, options)
        if found is None and isinstance(node.func, ast.Attribute):
            found = self.method(node, node.func, options)
        return found or self.generic_visit(node)

    def _name_dtypes(self, node: ast.Call, called: Any) -> None:
        """Numba takes `dtype=np.int64`, but not `dtype=int`."""

        def named(given: ast.expr) -> ast.expr:
            kind = self.meaning(given)
            is_plain = _among(kind, (int, float, bool))
            return expression(f"_sp_{kind.__name__}", given) if is_plain else given

        is_numpy = str(getattr(called, "__module__", "")).startswith("numpy")
        if is_numpy or getattr(node.func, "attr", "") == "astype":
            node.args = list(map(named, node.args))
            for option in node.keywords:
                option.value = named(option.value)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        # `items and items[0] == 1` would be a list or a truth value.
        last = node.values[-1]
        is_test = isinstance(last, ast.Compare) or isinstance(getattr(last, "op", None), ast.Not)
        if isinstance(node.op, ast.And) and is_test:
            node.values[:-1] = map(_as_truth, node.values[:-1])
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        target, value = node.targets[0], node.value
        if len(node.targets) > 1 or not isinstance(target, ast.Tuple | ast.List):
            return self.generic_visit(node)
        items, count = self._variable("items"), len(target.elts)
        zipped = (
            value.args if isinstance(value, ast.Call) and self.meaning(value.func) is zip else []
        )
        if _has_star(target.elts):  # first, *rest = items
            star = next(n for n, part in enumerate(target.elts) if isinstance(part, ast.Starred))
            parts = [f"{items}[{n if n < star else n - count}]" for n in range(count)]
            parts[star] = f"{items}[{star}:{star + 1 - count or None}]"
            target.elts[star] = target.elts[star].value  # type: ignore[attr-defined]
        elif len(zipped) == 1 and isinstance(zipped[0], ast.Starred):  # rows, columns = zip(*cells)
            column = f"_sp_op_tuple(_sp_run, [{items}_row[{{}}] for {items}_row in {items}])"
            parts, value = [column.format(n) for n in range(count)], zipped[0].value
        else:
            return self.generic_visit(node)
        body = fill(f"{items} = _sp_op_list(_sp_run, V)", node, V=value)
        body += fill(f"T = {', '.join(parts)},", node, T=target)
        return [new for statement in body for new in self.visit(statement)]

    def _built_in(self, node: ast.Call, called: Any, options: dict[Any, ast.expr]) -> Any:
        given = node.args
        if called is bool and len(given) == 1 and isinstance(given[0], ast.BoolOp):
            return self.visit(_as_truth(given[0]))
        if _among(called, (sorted, min, max)) and given and (options or len(given) == 1):
            return self._ordered(node, called, options)
        if _among(called, (np.any, np.all)) and len(given) + len(options.keys() & {"axis"}) == 2:
            parts = map(self.visit, [*given, *options.values()])
            return self.operation(f"{called.__name__}_along", node, *parts)
        if called is np.array and given and options.keys() <= {"dtype"}:
            made = expression("_sp_op_array(_sp_run, V)", node, V=given[0])
            kinds = [*given[1:], *options.values()]
            return self._as("A.astype(T)", node, A=made, T=kinds[0]) if kinds else self.visit(made)
        if _among(called, _STACKERS) and given:
            given[0] = self._read_only(given[0])
        if called is enumerate or called is zip:
            node.args, node.keywords = (
                given + ([options["start"]] if "start" in options else []),
                [],
            )
        if options:
            return None
        factory: Any = self.meaning(given[0]) if len(given) == 1 else None
        if called is collections.defaultdict and _among(factory, _FACTORIES):
            return self._new_table(f"defaultdict {factory.__name__}", node)
        if _among(called, _TABLES) and len(given) < 2:
            if given and isinstance(given[0], Comprehension) and _among(called, (set, frozenset)):
                return self.visit_SetComp(given[0], _TABLES[called])
            flavour = _TABLES[called]
            return self._table_of(flavour, *given) if given else self._new_table(flavour, node)
        is_fold = _among(called, _FOLDS) and 1 <= len(given) <= 1 + _among(called, (sum, next))
        if is_fold and (folded := self._folded(node, called)):
            return folded
        is_list = not given or (len(given) == 1 and isinstance(given[0], Comprehension | ast.List))
        if _among(called, (list, collections.deque)) and is_list:
            return self.visit(given[0] if given else expression("[]", node))
        if _among(called, _OPERATIONS) and len(given) == 1 + (called is heapq.heappush):
            return self.operation(_OPERATIONS[called], node, *map(self.visit, given))
        return None

    def _folded(self, node: ast.Call, fold: Any) -> ast.expr | None:
        source, *default = node.args
        if not isinstance(source, Comprehension):
            # The first item of a new iterator, or a sum with a start.
            if not (isinstance(source, ast.Call) if fold is next else fold is sum and default):
                return None
            if isinstance(source, ast.Call) and self.meaning(source.func) is iter:
                source = source.args[0]
            item = expression(self._variable(), node)
            source = _loop(item, item, source)
        assert isinstance(source, Comprehension)
        parts = {"E": source.elt, "D": default[0] if default else expression("0", node)}
        name = self._variable()
        first, each, last = (fill(part.format(T=name), source, **parts) for part in _FOLDS[fold])
        if fold is next and not default:
            last = fill("raise _sp_fault", source)
        return self._computed(first + as_loops(source, each) + last, node)

    def _ordered(self, node: ast.Call, called: Any, options: dict[Any, ast.expr]) -> ast.expr:
        items, keys = self._variable("items"), self._variable("keys")
        source = node.args[0] if len(node.args) == 1 else ast.List(node.args, ast.Load())
        is_new = isinstance(source, Comprehension | ast.List)
        copied = "V" if is_new else "_sp_op_list(_sp_run, V)"
        body = fill(f"{items} = {copied}", node, V=ast.copy_location(source, node))
        ranks = expression(items, node)
        body += fill(
            f"{keys} = V", node, V=_applied(options["key"], ranks) if "key" in options else ranks
        )
        if "default" in options:
            body += fill(f"if not {items}: return V", node, V=options["default"])
        downward = options.get("reverse", expression(str(called is max), node))
        name = "sort_by" if called is sorted else "pick"
        body += fill(f"return _sp_op_{name}(_sp_run, {keys}, {items}, V)", node, V=downward)
        return self._computed(body, node)

    def _iteration(self, node: ast.Call, called: Any, options: dict[Any, ast.expr]) -> Any:
        given: list[Any] = node.args
        if _among(called, (map, filter)) and len(given) == 2 and isinstance(given[0], ast.Lambda):
            item = expression(given[0].args.args[0].arg, node)
            kept = _loop(item, item, given[1], given[0].body)
            return self.visit(_applied(*given) if called is map else kept)
        if called is itertools.product:
            repeat = options.get("repeat", ast.Constant(1))
            times = repeat.value if isinstance(repeat, ast.Constant) else self.meaning(repeat)
            if isinstance(times, int):
                parts = {self._variable(): factor for factor in given * times}
                items = "".join(f"{name}_item, " for name in parts)
                loops = " ".join(f"for {name}_item in {name}" for name in parts)
                return self._as(f"[({items}) {loops}]", node, **parts)
        if _among(called, (itertools.combinations, itertools.permutations)) and len(given) == 2:
            return self.operation(called.__name__, node, self.site(node), *map(self.visit, given))
        if called is itertools.chain:
            starred: list[ast.expr] = [ast.Starred(part, ast.Load()) for part in given]
            return self.visit(ast.copy_location(ast.List(starred, ast.Load()), node))
        if called is itertools.pairwise and isinstance(given[0], ast.Name):
            return self._as("zip(V, V[1:])", node, V=given[0])
        return None

    def method(self, node: ast.Call, func: ast.Attribute, options: dict[Any, ast.expr]) -> Any:
        """`node` rewritten, if it calls a method of a container."""
        name, given = func.attr, [func.value, *node.args]
        if isinstance(owner := self.meaning(func.value), ModuleType | type):
            if owner is dict and name == "fromkeys" and len(given) == 3:
                key = self._variable()
                return self._as(f"{{{key}: V for {key} in K}}", node, K=given[1], V=given[2])
            return None
        if name in ("any", "all") and len(given) + len(options.keys() & {"axis"}) == 2:
            return self.operation(
                f"{name}_along", node, *map(self.visit, [*given, *options.values()])
            )
        if name == "sort" and options:
            items = self._variable("items")
            ordered: Any = expression(f"sorted({items})", node)
            ordered.keywords = node.keywords
            body = fill(f"{items} = V\n{items}[:] = S", node, V=func.value, S=ordered)
            return self._computed(body, node)
        if options:
            return None
        if name == "append" and len(given) == 2:
            return self._as("_sp_push(L, V)", node, L=given[0], V=given[1])
        is_binary = isinstance(func.value, ast.Call) and self.meaning(func.value.func) is bin
        if is_binary and name == "count" and ast.unparse(given[-1]) == "'1'":
            return self.operation("bit_count", node, self.visit(func.value.args[0]))  # type: ignore[attr-defined]
        if name == "tolist":
            return self.operation(name, node, self.site(node), self.visit(func.value))
        return self.operation(name, node, *map(self.visit, given)) if name in _METHODS else None

    def visit_Expr(self, node: ast.Expr) -> Any:
        # Only the interpreted form prints: compiled code would do so millions of times.
        if isinstance(node.value, ast.Call) and self.meaning(node.value.func) is print:
            return fill("pass", node)
        if isinstance(node.value, ast.YieldFrom):
            item = self._variable()
            return self.visit(fill(f"for {item} in V: yield {item}", node, V=node.value.value)[0])
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.body = with_named_variables(node)
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        # Python repeats the call, and so words the error.
        return fill("raise _sp_fault", node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        node.msg = None
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        # Numba loses the type of `n` in `(n := a + b) > 0`. See also `with_named_variables`.
        name = node.target.id
        body = fill(f"nonlocal {name}\n{name} = V\nreturn {name}", node, V=node.value)
        return self._computed(body, node)
