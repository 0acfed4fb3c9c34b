"""The syntax of the Smart Game Format, which is the same for every game.

A file is game trees, `(;GM[2]PB[Ann];B[f5];W[d6])`: nodes that each begin with a semicolon and hold
properties, with any variations in further brackets. See https://www.red-bean.com/sgf/.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sparring.errors import InputError
from sparring.records.titles import looks_like_data

TREE = re.compile(r"\(\s{0,8};\s{0,8}[A-Za-z]{1,2}\s?\[")
"""Matches the start of a game tree."""
NUMBERED_ROOT = (
    r"(?:\s{0,8}+[A-Za-z]{0,2}+\s?\[[^\]]{0,200}+\]){0,24}?\s{0,8}+(?i:GM|FF|SZ)\s?\[\s?\d"
)
"""Matches what follows `(;` in SGF but not in the similar GGF, which names its game in words."""

_VALUE = r"\[((?:[^\]\\]++|\\.?)*+)\]?"
_PART = re.compile(
    rf"(?P<name>[A-Za-z]++)\s*+(?P<values>(?:{_VALUE}\s*+)++)|[();]|(?P<stray>[A-Za-z]++|\S)", re.S
)


@dataclass(eq=False)
class Tree:
    """A game's main line."""

    properties: list[tuple[str, list[str]]] = field(default_factory=list)
    fault: str | None = None
    end: int = 0
    """The offset in the text at which this game ends."""

    def tags(self) -> dict[str, str]:
        """The first value of the last property of each name."""
        return {name: values[0] for name, values in self.properties}


def _tree(text: str, start: int, used: Collection[str], example: str) -> Tree:
    tree, depth, is_main_line = Tree(), 0, True
    for part in _PART.finditer(text, start):
        if part[0] == "(":
            depth, tree.end = depth + 1, part.start()
        elif part[0] == ")":
            depth, is_main_line = depth - 1, False
            if not depth:
                tree.end = part.end()
                return tree
        elif part["stray"]:
            stray = text[part.start() : part.start() + 12]
            tree.fault = tree.fault or f"cannot read {stray!r} as SGF, such as {example}"
        elif (name := (part["name"] or "").upper()) == "GM" and depth > 1:
            break  # the next game begins
        elif name in used and is_main_line:
            values = re.findall(_VALUE, part["values"], re.S)
            tree.properties.append((name, [re.sub(r"\\(.)", r"\1", v, flags=re.S) for v in values]))
    else:
        tree.end = len(text)
    tree.fault = tree.fault or "the game is cut off before its closing bracket"
    return tree


def trees(text: str, used: Collection[str], example: str) -> Iterator[Tree]:
    """Each game with the properties that are `used`. `example` is a move, for messages."""
    end = 0
    while True:
        mark = TREE.search(text, end)
        between = text[end : mark.start() if mark else None]
        if re.search(r"[WB]\[", between) or looks_like_data(between):
            yield Tree(fault=f"{between.strip()[:20]!r} stands outside the brackets of any game")
        if not mark:
            return
        yield (tree := _tree(text, mark.start(), used, example))
        end = tree.end


def check_game(tags: dict[str, str], name: str, number: int) -> None:
    """SGF knows each game by a number."""
    if tags.get("GM", str(number)).strip() != str(number):
        raise InputError(f"it is SGF for game {tags['GM'][:8]!r}, and {name} is {number}")
