"""What generated rules may name. A program gets a copy of the definitions that it uses."""

import copy  # noqa: F401
import enum
import functools
import heapq  # noqa: F401
import itertools  # noqa: F401
import math
import operator  # noqa: F401
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace  # noqa: F401
from typing import NamedTuple

import numpy as np


class Point(NamedTuple):
    row: int
    column: int = 2

    def moved(self, step):
        return Point(self.row + step, self.column)


class Color(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = "blue"


class Side(enum.IntEnum):
    LEFT = -1
    MIDDLE = 0
    RIGHT = 1


@dataclass(frozen=True, order=True)
class Key:
    rank: int
    suit: int = 0


@dataclass
class Piece:
    rank: int
    path: list = field(default_factory=list)
    age: int = field(default=0, compare=False)


class Box:
    rank = 5

    def __init__(self, held):
        self.held = held

    @property
    def twice(self):
        return self.held, self.held

    def swap(self, held):
        old, self.held = self.held, held
        return old

    def __getitem__(self, index):
        return [self.held, self.rank][index]

    def __add__(self, other):
        return Box((self.rank, other))


class Crate(Box):
    rank = 6

    def swap(self, held):
        return Box.swap(self, (held,))


HIGHEST = 2**63 - 1
LOWEST = -(2**63)
LIST = [3, 1, 4, 1, 5]
MIXED = [1, 2.0, None, "ab", (0, 1), True]
ROWS = [[1, 2], [], [3, 0, 3]]
LONG = tuple(range(20, 0, -1))
STEPS = ((0, 1), (1, 0), (-1, 1), (0, -1))
QUEUE = deque([2, 7, 1])
SET = {8, 0, 16, 3, -1, 64}
WORN = set(range(0, 90, 3)) - set(range(9, 80))
FROZEN = frozenset([(0, 1), (2, 2), (1, 0)])
TABLE = {0: 4, 1: -2, -1: 7, 3: 0}
NAMES = {"a": (0, 1), "b": None, (0, 1): 3, 2.0: "ab", None: 1}
COUNTS = Counter([1, 1, 2, 0])
LISTS = defaultdict(list, {0: [1], 1: [2, 3]})
VECTOR = np.array([2, -1, 0, 5])
GRID = np.arange(12).reshape(4, 3).T
BOX = Box(3)


@functools.cache
def cached_pair(n):
    return [n, n + n]


def same(value):
    return value


def spread(first, second=2, *rest, last=None):
    return first, second, rest, last


def depth(n, found):
    return found if n <= 0 else depth(n - 1, [*found, n])


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return None if n == 0 else is_even(n - 1)


def paths(n, path=()):
    if n <= 0:
        yield path
        return
    for step in (1, 2):
        yield from paths(n - step, (*path, step))


def noisy(log, items):
    """The log shows when each item is asked for."""
    note(log, 1, None)
    for item in items:
        if is_spent(log):
            return
        yield note(log, 2, item)
    note(log, 3, None)


def is_spent(log):
    """It ends every loop that may feed itself."""
    log[1] += 1
    return log[1] > 12


def note(log, number, value):
    log[0] = (log[0] * 31 + number) % 999_983
    return value


def see(log, value):
    return note(log, digest(value), value)


def digest_of_leaf(value):
    if isinstance(value, (bool, np.bool_)):
        return 2 + int(value)
    if isinstance(value, (int, np.integer)):
        return int(value) % 999_979 + 4
    if isinstance(value, (float, np.floating)):
        size, sign = min(abs(float(value)), 1e300), 1 if value < 0 else 6
        return (int(math.fmod(size, 997)) + int(math.fmod(size, 1) * 2.0**60) + sign) % 999_961
    if isinstance(value, str):
        return sum((at + 7) * ord(letter) for at, letter in enumerate(value))
    if isinstance(value, Color):
        return 17 + len(value.name)
    return int(value is None)


def one_level_more(inner):
    """Were the digest recursive, the compiler would merge the types of all that it is given."""

    def digest(value):
        if isinstance(value, (set, frozenset)):  # a loop would make the compiler keep its order
            return 4 * len(value) + 2 * (1 in value) + isinstance(value, set)
        if isinstance(value, (Key, Piece)):
            return inner(value.rank) + inner(value.suit if isinstance(value, Key) else value.path)
        if isinstance(value, Box):
            return inner(value.held) + 3 * inner(value.rank)
        if isinstance(value, dict):
            return sum(n * (inner(k) + 3 * inner(v)) for n, (k, v) in enumerate(value.items(), 2))
        if not isinstance(value, (list, tuple, deque, range, np.ndarray)):
            return digest_of_leaf(value)
        found = 5 + isinstance(value, list) + 2 * isinstance(value, tuple)
        for item in value:
            found = (found * 37 + inner(item) + 4 * isinstance(value, Point)) % 999_953
        return found

    return digest


digest = one_level_more(one_level_more(one_level_more(digest_of_leaf)))
