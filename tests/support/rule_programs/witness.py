"""Shows what a probe's statements really do under CPython: what they call, and on what."""

import ast
from types import ModuleType

from .program import PRELUDE, function_text
from .reference import Reference, turns

_SUBSCRIPTS = {ast.Load: "__getitem__", ast.Store: "__setitem__", ast.Del: "__delitem__"}


class Witness(ast.NodeTransformer):
    def __init__(self):
        self.called = set()
        self.used = set()
        """`(class, name)` for each attribute that is read, and each way of indexing."""
        self._reference = Reference(PRELUDE)
        self._reference.names["witness"] = self._note

    def _note(self, value, name):
        if name:
            self.used.add((type(value), name))
        elif not hasattr(value, "__self__") or isinstance(value.__self__, ModuleType | type | None):
            self.called.add(value)
        return value

    def _noted(self, node, name):
        return ast.Call(ast.Name("witness", ast.Load()), [node, ast.Constant(name)], [])

    def visit_Call(self, node):
        node.func = self._noted(self.generic_visit(node).func, None)
        return node

    def visit_Attribute(self, node):
        node.value = self._noted(self.generic_visit(node).value, node.attr)
        return node

    def visit_Subscript(self, node):
        node.value = self._noted(self.generic_visit(node).value, _SUBSCRIPTS[type(node.ctx)])
        return node

    def visit_MatchValue(self, node):
        return node  # a pattern cannot hold a call

    def run(self, body):
        tree = ast.fix_missing_locations(self.visit(ast.parse(function_text("probe", body, "0"))))
        exec(compile(tree, "<probe>", "exec"), names := self._reference.names)
        self._reference.call(names["probe"], *next(turns(1)))
