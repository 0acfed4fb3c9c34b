"""A function's syntax tree, and which of its names belong to which function."""

import ast
import functools
import inspect
import itertools
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
FIRST_ITERABLE = ".0"
_Kind = inspect.Parameter


class Scope:
    """A `def`, a `lambda`, or a comprehension as the generator function that it amounts to."""

    def __init__(self, node: Any, path: str, parent: "Scope | None" = None) -> None:
        self.node, self.path, self.parent = node, path, parent
        self.is_comprehension = isinstance(node, Comprehension)
        self.name: str = getattr(node, "name", parent.name if parent else "")
        if self.is_comprehension:
            self.body = _as_loops(node)
            self.signature = inspect.Signature([_Kind("first", _Kind.POSITIONAL_ONLY)])
        else:
            is_lambda = isinstance(node, ast.Lambda)
            self.body = [ast.copy_location(ast.Return(node.body), node)] if is_lambda else node.body
            self.signature = _signature(node.args)
        names = [*self.signature.parameters]
        self.parameters = [FIRST_ITERABLE] if self.is_comprehension else names
        self.is_generator = False
        self.inner: dict[ast.AST, Scope] = {}
        self._clock = itertools.count()
        self._last_bound = dict.fromkeys(self.parameters, -1)
        self._used: set[str] = set()
        self._globals: set[str] = set()
        self._nonlocals: set[str] = set()
        self._made_at: dict[Scope, int] = {}
        """For each inner function, when the statement or outermost loop that makes it begins."""
        for statement in self.body:
            self._read(statement, None, 0)
        self.locals = self._last_bound.keys() - self._globals - self._nonlocals
        self._used = self._used.union(*(inner._used for inner in self.inner.values()))
        self._used = (self._used | self._nonlocals) - self.locals - self._globals
        self.shared = {n for inner in self.inner.values() for n in inner._nonlocals}
        """Variables that an inner function assigns to, or reads while `:=` may."""
        self._nonlocals |= self.shared - self.locals
        self.shared |= {n for i in self.inner.values() for n in i._used} & _walrus_targets(node)

    def _read(self, node: Any, loop_began: int | None, began: int) -> None:
        now = next(self._clock)
        began = now if isinstance(node, ast.stmt) else began
        if loop_began is None and isinstance(node, ast.For | ast.While):
            loop_began = now
        children = ast.iter_child_nodes(node)
        if isinstance(node, ast.FunctionDef | ast.Lambda | Comprehension):
            self.inner[node] = inner = Scope(node, self.path, self)
            self._made_at[inner] = began if loop_began is None else loop_began
            children = iter(inner.evaluated_outside)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            self._used.add(node.id)
        elif isinstance(node, ast.Name):
            self._last_bound[node.id] = now
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias):
            self._last_bound[getattr(node, "asname", None) or node.name.partition(".")[0]] = now
        elif isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            self._last_bound[node.name] = now
        elif isinstance(node, ast.Global | ast.Nonlocal):
            (self._globals if isinstance(node, ast.Global) else self._nonlocals).update(node.names)
        elif isinstance(node, ast.NamedExpr) and self.is_comprehension:
            self._nonlocals.add(node.target.id)
        if isinstance(node, Comprehension):  # `:=` within one binds a variable of its function
            bound = dict.fromkeys(self.inner[node]._nonlocals & _walrus_targets(node), now)
            self._last_bound |= {} if self.is_comprehension else bound
        self.is_generator |= isinstance(node, ast.Yield | ast.YieldFrom)
        for child in children:
            self._read(child, loop_began, began)

    @property
    def evaluated_outside(self) -> list[ast.expr]:
        """The defaults of the parameters, or a comprehension's first iterable."""
        if self.is_comprehension:
            return [self.node.generators[0].iter]
        return [*self.node.args.defaults, *filter(None, self.node.args.kw_defaults)]

    def owner(self, name: str) -> "Scope | None":
        """The function whose variable `name` is here, or None for a global."""
        if name in self.locals:
            return self
        return self.parent.owner(name) if self.parent and name not in self._globals else None

    @functools.cached_property
    def captured(self) -> list[str]:
        """The variables of the functions around it that it uses."""
        return sorted(filter(self.owner, self._used))

    def changing_captures(self) -> Iterator[tuple["Scope", str]]:
        """Those of `captured` that may be assigned to after this function is made."""
        for name in self.captured:
            inner = self
            while (outer := inner.parent) and name not in outer.locals:
                inner = outer
            if outer and outer._last_bound[name] >= outer._made_at[inner]:
                yield outer, name


def _walrus_targets(node: ast.AST) -> set[str]:
    return {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}


def _signature(given: ast.arguments) -> inspect.Signature:
    """Each default is its number in `Scope.evaluated_outside`."""
    numbers, plain = itertools.count(), [*given.posonlyargs, *given.args]
    lacking = len(plain) - len(given.defaults)
    parameters = [
        _Kind(
            each.arg,
            _Kind.POSITIONAL_ONLY if each in given.posonlyargs else _Kind.POSITIONAL_OR_KEYWORD,
            default=next(numbers) if place >= lacking else _Kind.empty,
        )
        for place, each in enumerate(plain)
    ]
    parameters += [_Kind(given.vararg.arg, _Kind.VAR_POSITIONAL)] if given.vararg else []
    for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        number = next(numbers) if default else _Kind.empty
        parameters.append(_Kind(each.arg, _Kind.KEYWORD_ONLY, default=number))
    parameters += [_Kind(given.kwarg.arg, _Kind.VAR_KEYWORD)] if given.kwarg else []
    return inspect.Signature(parameters)


def _as_loops(node: Any) -> list[ast.stmt]:
    is_dict = isinstance(node, ast.DictComp)
    item = ast.Tuple([node.key, node.value], ast.Load()) if is_dict else node.elt
    body: ast.stmt = ast.Expr(ast.Yield(item))
    for clause in reversed(node.generators):
        for condition in reversed(clause.ifs):
            body = ast.If(condition, [body], [])
        is_first = clause is node.generators[0]
        items = ast.Name(FIRST_ITERABLE, ast.Load()) if is_first else clause.iter
        body = ast.For(clause.target, items, [body], [])
    return [ast.fix_missing_locations(ast.copy_location(body, node))]


class _PrivateNames(ast.NodeTransformer):
    """Within a class, Python reads `self.__x` as `self._Class__x`."""

    prefix = ""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer, self.prefix = self.prefix, node.name.lstrip("_") and f"_{node.name.lstrip('_')}"
        self.generic_visit(node)
        self.prefix = outer
        return node

    def _mangled(self, name: str) -> str:
        return self.prefix + name if name.startswith("__") and not name.endswith("__") else name

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = self._mangled(node.attr)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._mangled(node.id)
        return node


def written_parts(index: ast.expr) -> list[int]:
    """Which parts of an index are plain numbers, such as the `-1` of `board[-1, column]`."""
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    unsigned = [getattr(part, "operand", part) for part in parts]
    return [place for place, part in enumerate(unsigned) if isinstance(part, ast.Constant)]


def closure_of(function: Any) -> dict[str, Any]:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return dict(zip(function.__code__.co_freevars, cells, strict=True))


def is_body_of(node: ast.Lambda, code: CodeType) -> bool:
    """Whether all of `code` comes from the body of `node`."""
    body = node.body
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    starts = [(line or 0, column or 0) for line, _, column, end in code.co_positions() if end]
    return all(first <= start <= last for start in starts)


def code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[CodeType, Any]:
    """The node of each function in a module's text, by the code that Python makes of it."""
    codes: dict[tuple[int, str], list[CodeType]] = {}
    for code in code_within(compile(text, "", "exec", dont_inherit=True)):
        codes.setdefault((code.co_firstlineno, code.co_name), []).append(code)
    found: dict[CodeType, Any] = {}
    for node in ast.walk(_PrivateNames().visit(ast.parse(text))):  # the inner ones come last
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found.update(dict.fromkeys(codes.get((first, node.name), []), node))
        elif isinstance(node, ast.Lambda):
            on_its_line = codes.get((node.lineno, "<lambda>"), [])
            placed = [code for code in on_its_line if any(p[3] for p in code.co_positions())]
            found.update({code: node for code in placed if is_body_of(node, code)})
    return found


@functools.lru_cache(maxsize=1024)
def _scope(path: str, code: CodeType) -> Scope | None:
    node = _definitions("".join(linecache.getlines(path))).get(code)
    return Scope(node, path) if node else None


def scope_of(function: Any) -> Any:
    """Its `Scope`, or None unless the function's file still holds the very text that made it."""
    return _scope(function.__code__.co_filename, function.__code__)
