"""Room on Python's stack for deep syntax trees and for recursive rules."""

import ast
import contextlib
import sys
import threading
from collections.abc import Iterator

MAX_NESTING = 1000
"""The deepest syntax tree. Each `elif`, and each term of a sum, is one level."""
_TREE_FRAMES = 7 * MAX_NESTING
"""Copying a tree takes six frames for each level. Far more can overflow the C stack."""

_lock, _limits, _usual = threading.Lock(), list[int](), 0


@contextlib.contextmanager
def deep_stack(frames: int = _TREE_FRAMES) -> Iterator[None]:
    """Raise Python's limit on recursion, which all threads share, until the last one is done."""
    global _usual
    with _lock:
        _usual = _usual if _limits else sys.getrecursionlimit()
        _limits.append(frames)
        sys.setrecursionlimit(max(_usual, *_limits))
    try:
        yield
    finally:
        with _lock:
            _limits.remove(frames)
            sys.setrecursionlimit(max([_usual, *_limits]))


def too_deep(tree: ast.AST) -> int | None:
    """A line at which `tree` is nested more than `MAX_NESTING` levels deep, if there is one."""
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return next((node.lineno for node in level if hasattr(node, "lineno")), None)
