"""Room on Python's stack for deep syntax trees and for recursive rules."""

import ast
import contextlib
import sys
import threading
from collections.abc import Iterator

MAX_NESTING = 1000
"""The deepest syntax tree. Each `elif`, and each term of a sum, is one level."""
_FRAMES = 12 * MAX_NESTING
"""Copying a tree takes six frames for each level."""

_lock, _users, _usual = threading.Lock(), 0, 0


@contextlib.contextmanager
def deep_stack() -> Iterator[None]:
    """Raise Python's limit on recursion, which all threads share, until the last one is done."""
    global _users, _usual
    with _lock:
        if not _users:
            _usual = sys.getrecursionlimit()
            sys.setrecursionlimit(max(_usual, _FRAMES))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                sys.setrecursionlimit(_usual)


def too_deep(tree: ast.AST) -> int | None:
    """A line at which `tree` is nested more than `MAX_NESTING` levels deep, if there is one."""
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return next((node.lineno for node in level if hasattr(node, "lineno")), None)
