"""Reads a move in any of the ways that people and programs write one."""

import itertools
import re
from functools import lru_cache

import numpy as np

from sparring.builtin.backgammon.board import BAR, MOVER, OFF, WAITING
from sparring.builtin.backgammon.notation import name_moves
from sparring.errors import InputError
from sparring.kernel.types import Position, Positions

_POINT = r"(?:bar|off|2[0-5]|1?[0-9])\*?"
_ROUTE = re.compile(rf"({_POINT}(?:[-/]{_POINT}){{1,4}})(?:\(([1-4])\))?\*?")
_NAMED = {"bar": BAR, "off": OFF}
_SIDE = BAR + 1
_MAX_ROUTES = 4


@lru_cache(maxsize=1 << 16)
def _effect(text: str) -> tuple[Position, frozenset[int]]:
    """What each of the mover's points gains, and the points at which the text names a landing."""
    gains, landings = np.zeros(_SIDE, np.int8), set()
    words = re.sub(r" ?([-/(]) ?| (?=[*)])", r"\1", " ".join(text.lower().split()))
    for count, word in enumerate(words.replace(",", " ").split()):
        if not (route := _ROUTE.fullmatch(word)) or count >= _MAX_ROUTES:
            raise InputError(f"cannot read the move {text[:40]!r}: write it as in bar/22 13/11(2)")
        points = [_NAMED[p] if p in _NAMED else int(p) for p in re.findall(r"\w+", route[1])]
        if any(start <= end for start, end in itertools.pairwise(points)):
            raise InputError(f"{word} does not move forwards, from 24 towards 1")
        gains[points[0]] -= int(route[2] or 1)
        gains[points[-1]] += int(route[2] or 1)
        landings.update(points[1:])
    return gains, frozenset(landings)


def _blots_hit(position: Position, child: Position) -> set[int]:
    before, after = position.tolist(), child.tolist()
    return {p for p in range(1, BAR) if before[WAITING + BAR - p] > after[MOVER + BAR - p]}


def find_move(position: Position, children: Positions, text: str) -> int | None:
    """The index of the child that `text` leads to, or None if that move is illegal.

    Stars are optional. A checker hits wherever the text has it land, and at a point that the text
    does not name only if the move cannot be played otherwise.
    """
    gains, landings = _effect(text)
    wanted = (position[MOVER : MOVER + _SIDE] + gains).tobytes()
    sides, matches, offset = children[:, WAITING : WAITING + _SIDE].tobytes(), [], -1
    while (offset := sides.find(wanted, offset + 1)) >= 0:
        if offset % _SIDE == 0:
            matches.append(offset // _SIDE)
    if len(matches) < 2:
        return matches[0] if matches else None
    hits = {index: _blots_hit(position, children[index]) for index in matches}
    named = landings & set().union(*hits.values())
    unnamed = {index: len(hit - named) for index, hit in hits.items() if named <= hit}
    best = [index for index, count in unnamed.items() if count == min(unnamed.values())]
    if len(best) > 1:
        raise InputError(f"{text[:40]} can hit in several ways: name the point on its way")
    return best[0] if best else None


def name_move(position: Position, roll: int, child: Position) -> str:
    """One move's name, which is much quicker than naming them all."""
    return name_moves(position, roll, child[None])[0]
