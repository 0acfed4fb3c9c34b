"""Pieces of everyday Python. Each function `of_…(n, board)` must give the same number compiled.

The test makes a game file of this text. `board` is [[0, 1, 2], [3, 0, 5]], and `n` is 3.
"""
# ruff: noqa: RUF005

import copy
import enum
import heapq
import itertools
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

NEAR = {(r, c): [(r, d) for d in range(3) if abs(d - c) == 1] for r in range(2) for c in range(3)}
RAGGED = ((1,), (0, 2), ())
NAMES = {"north": (-1, 0), "east": (0, 1)}
CORNERS = {(0, 0), (0, 2), (1, 0), (1, 2), (5, 5)}
WEIGHTS = [[1, 2, 3], [4, 5, 6]]
MASKS = [np.eye(2, 3) > 0, np.ones((2, 3)) > 0]
SUCCESSOR = [1, None, 0]


def digest(numbers):
    total = 0
    for number in numbers:
        total = (total * 31 + number + 1) % 99991
    return total


def of_list_methods(n, board):
    items = list(range(40))
    items.insert(-n, 7)
    items.remove(n)
    del items[n]
    items[1:n] = [9] * 5
    items.reverse()
    items += items[::-n] + [items.pop(0), items.pop(), items.pop(n), items.index(9)]
    return digest([*items, items.count(9), n in items, items == items[:], [n] < [n, 0]])


def of_aliases_and_nested_lists(n, board):
    rows = [[] for _ in range(n)]
    alias, copied = rows[1], None
    fill_in(alias, n)
    copied = copy.deepcopy(rows)
    alias.append((0, 0))
    return digest(len(row) for row in rows + copied) + rows[1][0][1]


def fill_in(items, n):
    items.append((n, -n))


def of_ordering(n, board):
    pairs = [(value % n, value) for value in board.flat]
    pairs.sort(key=lambda pair: pair[0], reverse=True)
    heap = []
    for pair in pairs:
        heapq.heappush(heap, pair)
    firsts = [heapq.heappop(heap)[1], min(pairs)[1], max(range(5), key=lambda v: v % n)]
    return digest(firsts + [value for _, value in pairs] + sorted(map(abs, (n, -7, 1))))


def of_breadth_first_search(n, board):
    parent, queue = {(0, 0): None}, deque([(0, 0)])
    while queue:
        cell = queue.popleft()
        for other in NEAR[cell]:
            if other not in parent:
                parent[other] = cell
                queue.append(other)
    cell, steps = (0, 2), 0
    while parent[cell] is not None:
        cell, steps = parent[cell], steps + 1
    return steps


def of_sets(n, board):
    many, few = {(v % 50, v % n) for v in range(300)}, {(1, 1), (n, 0), (99, 0)}
    many.discard((1, 1))
    many -= {(2, 2)}
    grown = set()
    grown |= few
    sizes = [len(many), len(many & few), len(many | few), len(few - many), grown == few]
    return digest(sizes + [few <= many, (n, 0) in many, (1, board[0, 2]) in CORNERS])


def of_dicts(n, board):
    groups, counts = defaultdict(list), Counter(board.flatten().tolist())
    for value in range(10):
        groups[value % n].append(value)
    sizes = {key: len(values) for key, values in groups.items()}
    del sizes[1]
    sizes[1] = sizes.get(9, 7) + sizes.setdefault(8, n) + sizes.pop(0)
    return digest([*sizes, *sizes.values(), counts[0], counts[4], max(counts, key=counts.get)])


def of_constants(n, board):
    found = [len(RAGGED[n - 2]), NAMES["east"][1], SUCCESSOR[n - 2] is None, sum(RAGGED[1])]
    return digest(found + [(board * WEIGHTS)[1, 2], MASKS[0][1, 1]])


def walks(path, n):
    if len(path) == n:
        yield path
        return
    for step in (0, 1):
        yield from walks(path + (step,), n)


def is_even(number, *, less=1):
    return number == 0 or is_odd(number - less)


def is_odd(number):
    return number != 0 and is_even(number - 1)


def of_recursion(n, board):
    seen, calls = set(), 0

    def visit(cell):
        nonlocal calls
        calls += 1
        if cell not in seen:
            seen.add(cell)
            for other in NEAR[cell]:
                visit(other)

    visit((1, 1))
    return digest([calls, is_even(number=n), is_odd(401)] + [sum(path) for path in walks((), n)])


def of_itertools(n, board):
    sums = [digest(chosen) for chosen in itertools.combinations(range(5), n)]
    return digest(itertools.chain(sums, [a - b for a, b in itertools.permutations(sums[:n], 2)]))


class Way(enum.Enum):
    UP = (-1, 0)
    RIGHT = (0, 1)


class Step(NamedTuple):
    cell: int
    worth: int = 2

    def doubled(self):
        return Step(self.cell, worth=2 * self.worth)


@dataclass
class Bag:
    limit: int
    items: list = field(default_factory=list)

    def add(self, step):
        self.items.append(step)

    @property
    def size(self):
        return sum(step.worth for step in self.items)


class Forest:
    ROOTS = 6

    def __init__(self):
        self.parent = list(range(self.ROOTS))

    @classmethod
    def joined(cls, first, second):
        forest = cls()
        forest.parent[forest.find(first)] = second
        return forest

    def find(self, node):
        return node if self.parent[node] == node else self.find(self.parent[node])


def of_classes(n, board):
    bag = Bag(limit=n)
    bag.add(Step(board[0, 1]).doubled())
    bag.limit += board.size
    return digest([bag.size, bag.limit, Forest.joined(1, n).find(1), *(w.value[1] for w in Way)])


def of_arrays_and_text(n, board):
    copies = [board + shift for shift in range(n)]
    words = [name for name in NAMES if len(name) > n]
    found = [copies[2][1, 2], board.all(axis=0).sum(), np.array([n, 1]).sum(), n.bit_length()]
    return digest(found + [len("-".join(words)), board.tolist()[1].count(0), bin(n).count("1")])


def beside(r, c):
    for step in (-1, 1):
        if 0 <= c + step < 3:
            yield r, c + step
    yield 1 - r, c


def of_generators(n, board):
    step = found = 0
    for r, c in beside(0, n - 2):
        if c == 0:
            continue
        found = 10 * found + board[r, c] + step
    for cell in beside(1, 1):
        if isinstance(cell, tuple) and cell[1] == 2:
            break
        found += 100
    return found + len(list(beside(0, 0))) + next(beside(1, 2))[1]


def of_unpacking_and_none(n, board):
    first, *middle, last = range(n + 2)
    rows, columns = zip(*NEAR[0, 1], strict=True)
    best = None
    for cell in NEAR:
        if best is None or board[cell] > board[best]:
            best = cell
    while (last := last - 1) > 2 and (total := sum(middle)):
        first += total
    first += sum(twice for value in middle if (twice := 2 * value) > 2)
    holds = middle and middle[0] == 1
    marks = np.zeros(n, dtype=bool)
    return digest([first, last, *middle, *rows, *columns, board[best], holds, marks[0]])


def of_large_lists(n, board):
    rows = [list(range(900)) for _ in range(100 * n)]
    return sum(row[-n] for row in rows)
