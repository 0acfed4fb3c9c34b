"""The text of a game file, and of the modules beside it that it imports."""

import ast
import importlib.util
import sys
from pathlib import Path


def _imports(text: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return [name.partition(".")[0] for name in names]


def neighbours(text: str, folder: Path) -> tuple[dict[str, str], list[str]]:
    """The modules of `folder` that `text` needs, each after its own needs; and other packages."""
    found: dict[str, str] = {}
    seen, packages = {"numpy", *sys.stdlib_module_names}, []

    def visit(source: str) -> None:
        for name in _imports(source):
            if name not in seen:
                seen.add(name)
                if (path := folder / f"{name}.py").is_file():
                    visit(own := importlib.util.decode_source(path.read_bytes()))
                    found[name] = own
                else:
                    packages.append(name)

    visit(text)
    return found, packages


def as_literal(text: str) -> str:
    """A string literal for `text` that keeps its lines."""
    escaped = text.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    return f"'''\\\n{escaped.rstrip()}\n'''"
