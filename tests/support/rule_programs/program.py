"""A game file made of probes. A probe is a function that gives a digest of what it computes."""

import ast
import functools
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from .reference import SHAPE, VALUES

PRELUDE = Path(__file__).with_name("prelude.py").read_text(encoding="utf-8")
_RULES = """
VALUES = {values}

def start():
    return np.zeros({shape}, int)

def moves(board, player):
    return range(1 + board[2, 3] % 5 * 9)

def play(board, player, move):
{writing}    board[0, 0] = -1
    if move:
        board[1 + move % 2, move % 3] = move * board[2, 3] % 4

def outcome(board, player):
{reading}    return 0 if board[0, 0] == -1 else None
"""
_READING = "    if board[0, 0] == {0}:\n        return probe_{0}(board, player)\n"
_WRITING = """\
    if board[0, 0] == {0}:
        found = probe_{0}(board, player)
        board[0, 1], board[0, 2] = found % 10, found // 10 % 10
"""


@functools.cache
def _definitions():
    """The prelude's statements, each with the name that it defines, if it is no import."""
    lines, found = PRELUDE.splitlines(keepends=True), []
    for node in ast.parse(PRELUDE).body[1:]:
        name = node.targets[0].id if isinstance(node, ast.Assign) else getattr(node, "name", "")
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        found.append((name, "".join(lines[first - 1 : node.end_lineno])))
    return found


@dataclass(frozen=True)
class Program:
    bodies: dict[int, str]
    """Each probe's statements, by the number in the first cell that selects it."""
    writes: bool = False
    """Whether `play` calls the probes, with a board that they may change. Else `outcome` does."""

    @property
    def text(self):
        calls = "".join(map((_WRITING if self.writes else _READING).format, self.bodies))
        text = "".join(function_text(f"probe_{n}", body) for n, body in self.bodies.items())
        writing, reading = (calls, "") if self.writes else ("", calls)
        text += _RULES.format(values=VALUES, shape=SHAPE, writing=writing, reading=reading)
        used, before = set(re.findall(r"\w+", text)) | {""}, None
        while used != before:
            head = "".join(source for name, source in _definitions() if name in used)
            used, before = used | set(re.findall(r"\w+", head)), used
        return head + text


def function_text(name, body, result="log[0]"):
    lines = textwrap.indent(f"log = [0, 0]\n{body}\nreturn {result}", "    ")
    return f"\ndef {name}(board, player):\n{lines}\n"
