"""Pieces of everyday Python. Each function `of_…(n, board)` must give the same number compiled.

The test makes a game file of this text. `board` is [[0, 1, 2], [3, 0, 5]], and `n` is 3.
"""
# ruff: noqa: C408, RUF005

import copy
import enum
import heapq
import itertools
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace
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


def of_truth_and_text(n, board):
    words = f" a{n}-b2\tc1 ".strip().replace("-", " ").split()
    truths = bool(words), bool(words[n:]), bool(NAMES.keys()), bool(None), bool(range(n - 3))
    return digest([*truths, *map(len, words), words[0].isalpha(), words[0][0].isalpha()])


def of_patterns_with_a_rest(n, board):
    found = []
    for move in (1, 2, n), [n], "ab", ():
        match move:
            case (first, *rest):
                found += [first, len(rest)]
            case _:
                found.append(type(move) is str)
    match 1, 2, n:
        case (*_, last):
            found.append(last)
    return digest(found)


def first_two(*sources):
    return next(sources[0]), next(sources[0])


def listed(*functions):
    return [*functions]


def of_generators_that_are_handed_on(n, board):
    found = [*first_two(cell for cell in range(n))]
    for _, cells in enumerate(map(count_from, [n, 9])):
        found += [next(cells), next(cells)]
    (later,) = listed(lambda: n)
    n += 1
    return digest([*found, later()])


def count_from(start):
    yield from range(start, 99)


class Token:
    pass


TOKENS = [Token(), Token()]


class Side(enum.IntEnum):
    WHITE, BLACK = 1, -1

    @property
    def other(self):
        return Side(-self)


class Row:
    def __init__(self, cells):
        self.cells = cells

    def __len__(self):
        return len(self.cells)

    def __iter__(self):
        yield from self.cells


class Rest(Row):
    def __init__(self, cells, start):
        super().__init__(cells[start:])


class Shift(NamedTuple):
    rows: int
    columns: int

    def __add__(self, other):
        return Shift(self.rows + other[1], self.columns)


def of_special_methods_and_identity(n, board):
    tokens = [Token() for _ in range(n)] + TOKENS
    pairs = sum(a is b for a in tokens for b in tokens)
    rests = [Rest([1, 2, 4], start) for start in (1, n)]
    side = Side(board[0, 1]).other
    return digest([pairs, *rests[0], *map(bool, rests), side + 1, *(Shift(1, n) + board[1, 1:])])


@dataclass(frozen=True)
class Stack:
    owner: int
    height: int = 1


def of_records_and_rays(n, board):
    move = dict(source=(0, n), stack=replace(Stack(n), height=2))
    ray = itertools.takewhile(lambda column: column < n, itertools.count(board[0, 1]))
    cells = [*board[range(2), range(2)], *board[(0, 1), (n - 1, 1)]]
    stack = move["stack"]
    return digest([stack.owner, stack.height, *ray, *cells, isinstance(n, str | float | int)])
