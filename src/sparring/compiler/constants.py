"""A file's constants: in forms that Numba can compile in."""

import ast
import enum
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeGuard

import numpy as np

from sparring.compiler.rewrite import expression

_SMALL = 64
"""A tuple of up to so many numbers stays a tuple; a longer one compiles slowly."""
# By the method or function, and how many more arguments it has. K holds the keys and V the values.
_DICT_USES = {
    ("keys", 0): "K",
    ("values", 0): "V",
    ("items", 0): "zip(K, V)",
    ("_sp_entries", 0): "zip(K, V)",
    ("len", 0): "len(K)",
    ("get", 1): "V[_sp_place(K, KEY)] if KEY in K else None",
    ("get", 2): "V[_sp_place(K, KEY)] if KEY in K else DEFAULT",
}


def _numbers(value: Any) -> Any:
    """`value` as an array, if it is a regular block of numbers."""
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "bif" else None


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def native_constant(value: Any) -> Any:
    """Numba takes tuples and arrays as constants, but no lists, sets or ranges."""
    if isinstance(value, enum.IntEnum):
        return int(value)
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, np.ndarray):
        # Only a board may be int8.
        return np.array(value, np.int64 if value.dtype == np.int8 else None, order="C")
    if hasattr(value, "_fields") or not isinstance(value, list | tuple | set | frozenset | range):
        return value
    items = [float(item) if isinstance(item, Fraction) else item for item in value]
    if not items:
        return np.zeros(0, np.int64)
    array = _numbers(items)
    if array is None:
        # Rows of unequal length, as in a table of neighbours, must share one type to be indexed.
        rows: list[Any] = [_numbers(item) if np.iterable(item) else None for item in items]
        if any(row is None for row in rows):
            return tuple(map(native_constant, items))
        full = max(rows, key=len)
        return tuple(row if len(row) else full[:0].copy() for row in rows)
    has_tuples = isinstance(value, tuple) or isinstance(items[0], tuple)
    return _as_tuples(array.tolist()) if has_tuples and array.size <= _SMALL else array


def place_of(keys: Any, key: Any) -> int:
    """Where `key` is among the keys of a constant dict."""
    for place in range(len(keys)):
        if keys[place] == key:
            return place
    raise KeyError


class ConstantLookups(ast.NodeTransformer):
    """Rewrites `key in TABLE` and the uses of a dict, and adds the tables they need to `names`."""

    def __init__(self, constants: Mapping[str, Any], names: dict[str, Any]) -> None:
        self._constants, self._names = constants, names

    def _keys(self, node: ast.Name) -> ast.expr:
        # An array would look for each number of a pair by itself, so pairs stay tuples.
        keys = list(self._constants[node.id])
        is_nested = any(isinstance(key, tuple | list | str) for key in keys)
        self._names[f"_sp_keys_{node.id}"] = (_as_tuples if is_nested else native_constant)(keys)
        return expression(f"_sp_keys_{node.id}", node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        table = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(table, ast.Name):
            value = self._constants.get(table.id)
            if isinstance(value, list | tuple | set | frozenset | dict):
                node.comparators[-1] = self._keys(table)
        return node

    def _is_dict(self, node: ast.expr) -> TypeGuard[ast.Name]:
        return isinstance(node, ast.Name) and isinstance(self._constants.get(node.id), dict)

    def _with_tables(self, template: str, table: ast.Name, *given: ast.expr) -> ast.expr:
        name = f"_sp_values_{table.id}"
        self._names[name] = native_constant(list(self._constants[table.id].values()))
        parts = dict(zip(("KEY", "DEFAULT"), given, strict=False))
        return expression(template, table, K=self._keys(table), V=expression(name, table), **parts)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not self._is_dict(node.value):
            return node
        return self._with_tables("V[_sp_place(K, KEY)]", node.value, node.slice)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._keys(node.iter) if self._is_dict(node.iter) else node.iter
        return node

    visit_comprehension = visit_For

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute):
            table, use, given = node.func.value, node.func.attr, node.args
        elif node.args:
            table, use, given = node.args[0], ast.unparse(node.func), node.args[1:]
        else:
            return node
        template = _DICT_USES.get((use, len(given)))
        return (
            self._with_tables(template, table, *given)
            if template and self._is_dict(table)
            else node
        )
