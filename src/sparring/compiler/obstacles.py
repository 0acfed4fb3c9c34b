"""Valid Python that compiled rules cannot hold."""

import ast
from collections.abc import Collection

from sparring.compiler.units import Unit

_UNCHECKED = {"flat", "ctypes", "as_strided"}


def refuse_obstacles(unit: Unit, recursive: Collection[Unit]) -> None:
    if unit in recursive:
        raise unit.obstacle(unit.tree, "recursion cannot be compiled: use a loop and a list")
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.Try):
            raise unit.obstacle(node, "`try` cannot be compiled: test with `if` instead")
        if isinstance(node, ast.Attribute) and node.attr in _UNCHECKED:
            raise unit.obstacle(node, f"`.{node.attr}` checks no index: index the array itself")
