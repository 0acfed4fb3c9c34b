"""Reads and runs a game file."""

import ast
import contextlib
import difflib
import hashlib
import importlib.util
import inspect
import io
import linecache
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from sparring.errors import InputError, check_count
from sparring.gamefile.faults import GameFault, fault_at, fault_from
from sparring.gamefile.guards import time_limit
from sparring.gamefile.helper_modules import HelperModules
from sparring.gamefile.nesting import MAX_NESTING, deep_stack, too_deep
from sparring.gamefile.prints import authors_print, prints_to_stderr
from sparring.games.parameters import check_parameters

MAX_FILE_BYTES = 1 << 20
MAX_SETUP_SECONDS = 60.0
_TOO_DEEP = (
    f"code is nested over {MAX_NESTING:,} levels deep, where each `elif` and each term of a sum is "
    "a level: use a table or a loop"
)


def _read(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is over {MAX_FILE_BYTES:,} bytes long")
    return importlib.util.decode_source(data)


def _parse(path: Path, text: str | None) -> tuple[str, ast.Module]:
    try:
        text = _read(path) if text is None else text
        # Messages quote the text that was run, even if the file is edited meanwhile.
        linecache.cache[str(path)] = len(text), None, io.StringIO(text).readlines(), str(path)
        tree = ast.parse(text, path)
        if not (line := too_deep(tree)):
            compile(text, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        if not error.lineno:
            raise GameFault(f"{path} is not Python text in UTF-8: {error.msg}") from None
        raise fault_at(str(path), error.lineno, f"syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):  # as Python's parser reports too deep a tree
        raise GameFault(f"{path}: {_TOO_DEEP}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the game file {path}: {reason}") from None
    if line:
        raise fault_at(str(path), line, _TOO_DEEP)
    return text, tree


def _assignments(tree: ast.Module) -> dict[str, list[ast.expr]]:
    """The values that the top level assigns to each name, also as in `ROWS, COLUMNS = 6, 7`."""
    values: dict[str, list[ast.expr]] = {}
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                pairs = [(target, node.value)]
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    pairs = list(zip(target.elts, node.value.elts, strict=False))
                for name, value in pairs:
                    values.setdefault(getattr(name, "id", ""), []).append(value)
    return values


class GameFile:
    """A file that has been run with its parameters."""

    @deep_stack()
    def __init__(self, path: Path, parameters: Mapping[str, Any], text: str | None = None) -> None:
        """`text` stands in for what the file holds now."""
        text, self.tree = _parse(path, text)
        self.path, self._recipe = str(path), (path.absolute(), dict(parameters), text)
        runnable = ast.parse(text)
        self.parameters = self._set_parameters(runnable, parameters)
        digest = hashlib.sha256(repr((text, self.parameters)).encode()).hexdigest()[:16]
        module = ModuleType(f"sparring_game_{digest}")
        self.names = vars(module)
        self.helpers = HelperModules(path)
        self.helpers.builtins["print"] = authors_print
        self.names.update(__file__=self.path, __builtins__=self.helpers.builtins)
        sys.modules[module.__name__] = module  # dataclasses look their module up
        code = compile(runnable, self.path, "exec", dont_inherit=True)
        with self.helpers.visible(), self.running():
            exec(code, self.names)

    def __reduce__(self) -> Any:
        """A copy runs the same text, even if the file has changed or is on another machine."""
        return GameFile, self._recipe

    def text_with_parameters(self) -> str:
        """The file's text with any given parameters written in, which loses its comments."""
        _, given, text = self._recipe
        if not given:
            return text
        self._set_parameters(tree := ast.parse(text), given)
        return ast.unparse(tree)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Turn the errors of the author's code into faults, and keep its prints out of results."""
        try:
            with prints_to_stderr(), time_limit(MAX_SETUP_SECONDS):
                yield
        except (Exception, SystemExit) as error:
            raise fault_from(error, [self.path]) from error

    def _literal(self, name: str, assigned: Mapping[str, list[ast.expr]]) -> Any:
        values = assigned.get(name, [])
        with contextlib.suppress(ValueError, TypeError):
            if len(values) == 1:
                return ast.literal_eval(values[0])
        cause = f"{name} must be set once at the top level, to a plain value such as 7 or [1, 2]"
        raise self.fault(name, cause)

    def _set_parameters(self, tree: ast.Module, given: Mapping[str, Any]) -> dict[str, Any]:
        """Put `given` in place of the values of the constants that `PARAMETERS` names."""
        assigned = _assignments(tree)
        listed = self._literal("PARAMETERS", assigned) if "PARAMETERS" in assigned else []
        listed = [listed] if isinstance(listed, str) else listed
        if not isinstance(listed, list | tuple) or not all(isinstance(n, str) for n in listed):
            raise self.fault("PARAMETERS", 'PARAMETERS lists constants, as in ["ROWS", "COLUMNS"]')
        defaults = {name.lower(): self._literal(name, assigned) for name in sorted(listed)}
        hints = {key: Any if value is None else type(value) for key, value in defaults.items()}
        values = check_parameters(self.path, {**defaults, **given}, hints)
        replaced = {}
        for name in listed:
            key = name.lower()
            if key in given:
                value = tuple(values[key]) if isinstance(defaults[key], tuple) else values[key]
                replaced[old := assigned[name][0]] = ast.parse(repr(value), mode="eval").body
                for node in ast.walk(replaced[old]):
                    ast.copy_location(node, old)

        class Replace(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> Any:
                return replaced[node] if node in replaced else self.generic_visit(node)

        Replace().visit(tree)
        return values

    def fault(self, name: str, cause: str) -> GameFault:
        """A fault at the line that defines the function or constant `name`."""
        lines = [value.lineno for value in _assignments(self.tree).get(name, [])]
        lines += [node.lineno for node in self.tree.body if getattr(node, "name", None) == name]
        return (
            fault_at(self.path, lines[-1], cause) if lines else GameFault(f"{self.path}: {cause}")
        )

    def count(self, name: str, default: int, *, least: int = 1, most: int) -> int:
        """The whole number that the constant `name` holds."""
        try:
            return check_count(name, self.names.get(name, default), least=least, most=most)
        except InputError as error:
            raise self.fault(name, str(error)) from None

    def near(self, name: str, cutoff: float = 0.6, known: Collection[str] = ()) -> str | None:
        """The name in the file that looks most like a misspelling of `name`."""
        names = {other.lower(): other for other in self.names if other not in (name, *known)}
        nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=cutoff)
        return names[nearest[0]] if nearest else None

    def function(self, name: str, arguments: str, why: str = "") -> FunctionType:
        """The function `name`, which must take `arguments`."""
        wanted, function = f"{name}({arguments})", self.names.get(name)
        function = getattr(function, "py_func", function)
        if name not in self.names:
            nearest = self.near(name)
            hint = (
                f" (is {nearest} meant to be it?)"
                if callable(self.names.get(nearest or ""))
                else ""
            )
            raise self.fault(
                nearest if hint and nearest else "", f"there is no function {wanted}{hint}"
            )
        if not isinstance(function, FunctionType):
            raise self.fault(name, f"{name} must be a plain function, {wanted}")
        signature = inspect.signature(function)
        try:
            signature.bind(*arguments.split())
        except TypeError:
            raise self.fault(name, f"{name}{signature} must be {wanted}{why}") from None
        return function
