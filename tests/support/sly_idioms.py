"""Idioms that a careless compiler would get wrong, each with a comment that says how.

Each `of_NAME(board, n)` gets a writable int64 board [[0, 1, 2], [3, 0, 5]] and the int 3.
"""

import copy
import heapq
import itertools
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

WEIGHTS = np.array([100, 50, 120], dtype=np.int8)


def fold(values):
    """One number that depends on every value and on their order."""
    total = 7
    for value in values:
        total = (total * 31 + int(value)) % 999_983
    return total


def take(board, row, column):
    seeds = board[row, column]
    board[row, column] = 0
    return seeds


def drain(stack):
    while stack:
        yield stack.pop()


def walk(path, depth):
    if depth == 0:
        yield path
        return
    for step in (1, 2):
        path.append(step)
        yield from walk(path, depth - 1)
        path.pop()


@cache
def triple(size):
    return size + size + size


class Piece(IntEnum):
    EMPTY = 0
    MAN = 1
    KING = 3


class Square(NamedTuple):
    row: int
    column: int


@dataclass(order=True)
class Entry:
    cost: int
    tag: int = field(compare=False)


class Hand:
    def __init__(self, cards):
        self.cards = cards

    def __len__(self):
        return len(self.cards)


class Purse:
    coins = 10

    def spend(self, price):
        self.coins -= price
        return price


def of_mixed_bool_sums(board, n):
    # NumPy's bools add as "or", but Python's count, and so does a sum that starts from 0.
    a, b = board[0, 1] > 0, board[0, 2] > 0
    return fold([a + b, a + (n > 0), (n > 0) + (n > 1), sum([a, b]), 0 + a + b, a + b + 0])


def of_bool_kind_by_branch(board, n):
    # `or` hands on an operand, so only the run decides which kind of bool gets added.
    out = []
    for column in range(3):
        edge = column == n - 3 or board[0, column] > 0
        out.append(edge + edge)
    return fold(out)


def of_inverted_flag(board, n):
    # A flag turns from Python's bool into NumPy's in the loop, and ~ changes its meaning.
    found = False
    out = []
    for column in range(n):
        out.append(int(~found))
        found |= board[0, column] == 1
    return fold(out)


def of_is_true(board, n):
    # NumPy's true is not True, and max hands on whichever kind came first.
    a = board[0, 1] == 1
    return fold([a is True, bool(a) is True, max(n > 0, a) is True, max(a, n > 0) is True])


def of_wide_bitboard(board, n):
    # Python's ints go past 64 bits and come back.
    bits = 0
    for square in range(n, 81, 13):
        bits |= 1 << square
    return (bits >> 60) + bits.bit_count()


def of_wrapped_or_wide(board, n):
    # The maximum is NumPy's int or Python's, and only the first shifts its bit away.
    return fold([(max(board[1, 0], n) << 63) > 0, (max(n, board[1, 0]) << 63) > 0])


def of_rounding(board, n):
    # Halves round to even, and a float's floor division is not the floor of its quotient.
    five = board[1, 2]
    return fold([round(five / 2), round(-n / 2), round(n * 5 + 10, -1), n // 0.1, -five % n])


def of_float_sum_order(board, n):
    # NumPy adds eight or more floats in pairs, and Python adds them one by one.
    odds = np.full(n + 7, 0.1)
    return fold([odds.sum() == 1, sum(odds) == 1, 0.1 * n == 0.3, n / 10 == 0.3])


def of_small_table(board, n):
    # An int8 wraps beside Python's ints and in Python's sum, but not beside a cell.
    return fold([WEIGHTS[0] * n, WEIGHTS[0] * board[1, 0], sum(WEIGHTS[:n]), WEIGHTS.sum()])


def of_total_changes_type(board, n):
    # The total starts as Python's int, becomes an int8 and wraps, then widens.
    total = 0
    for column in range(n):
        total += WEIGHTS[column]
        if column == 1:
            total += board[0, column]
    return int(total)


def of_unsigned_distance(board, n):
    # A difference of unsigned arrays wraps before abs sees it.
    heights = board.astype(np.uint8)
    return fold(np.abs(heights[0] - heights[1])) + int((heights - n).max())


def of_mask_arithmetic(board, n):
    # Masks add as "or", their diff is "xor", and their dot product is a bool.
    a, b = board[0] > 0, board[1] >= n
    return fold([(a + b).sum(), np.diff(b).sum(), np.dot(a, a), sum(board > 0).sum()])


def of_like_keeps_dtype(board, n):
    # An array made like a mask holds bools, whatever is stored in it.
    counts = np.zeros_like(board > 0)
    counts[0, 1] += n > 0
    counts[1, 1] = n
    return fold(counts.ravel())


def of_row_swap(board, n):
    # Rows are views, so the swap copies one over the other.
    board[0], board[n - 2] = board[n - 2], board[0]
    return fold(board.ravel())


def of_overlapping_slices(board, n):
    # NumPy reads an overlapping source as it was before the first write.
    cells = board.ravel()
    cells[1:] += cells[:-1]
    cells[n - 2 :] = cells[: 8 - n]
    board[:, ::-1] -= board
    return fold(board.ravel())


def of_repeated_indices(board, n):
    # An index that is repeated is added to once, and the last store wins.
    pits = np.arange(n + 2) % 3
    board[0, pits] += 1
    board[1, pits] = np.arange(n + 2)
    return fold(board.ravel())


def of_ravel_view_or_copy(board, n):
    # ravel copies a column, reshape does not, and two transposes are a view again.
    board[:, 1].ravel()[0] = 10 + n
    board[:, 2].reshape(-1)[0] = 20 + n
    board.T.ravel()[1] = 30 + n
    board.T.T.ravel()[0] = 40 + n
    return fold(board.ravel())


def of_copy_keeps_layout(board, n):
    # A sum and np.copy keep a transposed layout, in which ravel makes a copy.
    a, b, c = board.T + 0, np.copy(board.T), board.T.copy()
    a.ravel()[1] = n + 10
    b.ravel()[1] = n + 20
    c.ravel()[1] = n + 30
    return fold([a.sum(), b.sum(), c.sum()])


def of_live_cells(board, n):
    # A loop over a row sees later writes, but one over its nonzero cells does not.
    for column, seeds in enumerate(board[0]):
        board[0, (column + 1) % n] += seeds
    for row, column in zip(*np.nonzero(board), strict=True):
        board[1, 1] += row + column + 1
    return fold(board.ravel())


def of_rows_in_place(board, n):
    # += changes a row in place, but only rebinds a cell.
    for row in board:
        row += n
        for cell in row:
            cell += 1
        row = row * 2
        row[0] = 0
    return fold(board.ravel())


def of_target_read_first(board, n):
    # += reads its target before the call empties it, and = finds its target last.
    board[1, 0] += take(board, 1, 0) + n
    board[0, take(board, 0, 1)] = board[0, 1] + 7
    return fold(board.ravel())


def of_view_read_late(board, n):
    # A view on the left of + is read after the call on the right, a product before it.
    late = board[1] + take(board, 1, n - 1)
    early = board[0] * 1 + take(board, 0, n - 1)
    return fold(late) + fold(early) // 1000


def of_targets_in_order(board, n):
    # Each target sees the names that earlier targets bound.
    links = [1, 2, 0, n]
    at = 0
    at, links[at] = links[at], 9
    at = links[at] = n
    links[0], links[links[0]] = links[links[0] - 1] + 1, 5
    return fold(links)


def of_chained_comparison(board, n):
    # The middle is evaluated once, and the end only if it is needed.
    stack = [1, 2, n, 4, 5]
    a = 0 < stack.pop() < stack.pop()
    b = 9 < stack.pop() < stack.pop()
    return fold([a, b, len(stack), n == 3 != board[1, 0]])


def of_shared_rows(board, n):
    # Repeated rows are one list, and a deep copy keeps them one list.
    grid = [[0] * 2] * n
    other = copy.deepcopy(grid)
    other[0][1] = int(board[1, 2])
    grid[:][1][0] = 4
    return fold(grid[2] + other[2])


def of_remove_in_loop(board, n):
    # Removing from a list makes its loop skip, and appending makes it go on.
    pieces = [2, 2, n, 4, 4, 5]
    for piece in pieces:
        if piece % 2 == 0:
            pieces.remove(piece)
        elif piece == n:
            pieces.append(7)
    return fold(pieces)


def of_rebound_in_loop(board, n):
    # A loop keeps its list when the name is rebound, and reversed keeps a live index.
    todo = [1, 2, n]
    seen = []
    for item in todo:
        todo = [*todo, item]
        seen.append(item)
    for item in reversed(todo):
        seen.append(item)
        if item == 2:
            todo.pop(0)
    return fold(seen)


def of_minus_zero_slice(board, n):
    # The last 0 items are all of them, and slices and insert clamp their bounds.
    pile = [1, 2, 3, 4, 5]
    pile.insert(-n * 3, 9)
    pile[n:1] = [7, 8]
    return fold(pile[-(n - 3) :] + pile[n : n - 4 : -1] + pile[: -n * 4] + pile[n * 9 :: -n])


def of_list_plus_row(board, n):
    # A list times a cell repeats, but a list plus a row adds.
    steps = [1, n] * board[0, 2]
    shifted = [1, 1, n] + board[1]
    return fold(steps) // 2 + fold(shifted) // 2


def of_stable_ties(board, n):
    # A reversed sort keeps ties in order, and max and min both take the first.
    moves = list(range(n + 3))
    ranked = sorted(moves, key=lambda m: board.flat[m] % 2, reverse=True)
    return fold([*ranked, max(moves, key=lambda m: m % n), min(moves, key=lambda m: m % 2)])


def of_bounded_deque(board, n):
    # extendleft reverses, and a full deque drops from its other end.
    recent = deque([1, 2], maxlen=n + 1)
    recent.extendleft([5, 6, 7])
    recent.rotate(-n - 2)
    recent.append(int(board[1, 0]))
    return fold(recent)


def of_set_order(board, n):
    # A set's order comes from its hashes, its collisions and the holes that removal left.
    squares = set()
    for square in (8 * n, 8, -1, -2, 16, n):
        squares.add(square)
    squares.discard(8)
    squares.add(40)
    first = squares.pop()
    squares.add(first + 32)
    return fold([first, *squares])


def of_set_algebra_order(board, n):
    # An intersection walks the smaller set, and a copy may have another table size.
    a = {(row, column) for row in range(n) for column in range(n)}
    b = {(board[0, 2], 1), (0, n - 1), (1, 1), (n, n)}
    return fold([r * 4 + c for group in (a & b, a - b, b ^ a, set(b)) for r, c in group])


def of_constant_set_order(board, n):
    # CPython builds a display of constants from a frozenset, which changes its order.
    a = {24, 16, 8, 0, 32}
    b = {8 * n, 16, 8, 0, 32}
    return fold([*a, *b, *[step + n for step in {-9, -8, -7, -1, 1, 7, 8, 9}]])


def of_dict_order(board, n):
    # A key keeps its place when overwritten and loses it when removed; True is the key 1.
    owners = {n: 1, 1: 2, 5: 3}
    owners[board[1, 0]] = 4
    owners[n > 0] = owners.pop(1) + 5
    owners[5] = 6
    key, value = owners.popitem()
    return fold([*owners, *owners.values(), key, value])


def of_reading_inserts(board, n):
    # Reading a defaultdict adds the key, which a view of its keys sees; a Counter does not.
    groups = defaultdict(list)
    keys = groups.keys()
    counts = Counter(board[1])
    if groups[n] or counts[9]:
        return -1
    groups[1].append(n)
    return fold([len(keys), len(counts), *keys])


def of_counter_ties(board, n):
    # Ties stay in order of arrival, subtract keeps zeros, and minus drops them.
    counts = Counter([5, n, 1, n, 5, 2])
    counts.subtract([1, 7])
    left = counts - Counter([n])
    return fold([*[card for card, _ in counts.most_common(n)], len(counts), *left])


def of_shared_default(board, n):
    # fromkeys shares one list, and get evaluates a default that it does not need.
    hands = dict.fromkeys(range(n), [])  # noqa: RUF024
    hands[0].append(4)
    deck = [1, 2, n]
    hands.get(1, [deck.pop()]).append(6)
    return fold(hands[2] + deck)


def of_generator_binding(board, n):
    # A generator takes its first iterable at once, and everything else late.
    limit = n
    cells = (board[0, c] + k + limit for c in range(limit) for k in range(limit))
    limit = 2
    board[0, 0] = 9
    return fold(cells)


def of_partly_consumed(board, n):
    # any and `in` stop at a match, and zip loses one item of its first argument.
    cells = (cell for cell in range(n * 4))
    a = any(cell > 1 for cell in cells)
    b = 4 in cells
    pairs = list(zip(cells, range(2), strict=False))
    return fold([a, b, len(pairs), *cells, sum(cells)])


def of_extend_sees_itself(board, n):
    # extend appends as its generator runs, so the filter sees the new items.
    seen = [n]
    seen.extend(int(cell) % 4 for cell in board.flat if cell % 4 not in seen)
    stack = [1, n]
    for item in drain(stack):
        seen.append(item)
        if item > 1:
            stack.append(item - 1)
    return fold(seen)


def of_yielded_path(board, n):
    # A recursive generator yields one list again and again, and leaves it empty.
    kept = list(walk([n], 2))
    copied = [path[:] for path in walk([n], 2)]
    return fold([sum(path) for path in kept + copied])


def of_late_closures(board, n):
    # Lambdas share the loop's variable, while a default is fixed when it is defined.
    late = [lambda x: x + step for step in range(n)]  # noqa: B023
    early = [lambda x, step=step: x + step for step in range(n)]
    return fold([f(10) for f in late] + [f(10) for f in early])


def of_nonlocal_order(board, n):
    # A name is read before a later call rebinds it, and an inner default list persists.
    score = n

    def capture(points, log=[]):  # noqa: B006
        nonlocal score
        log.append(points)
        score += points
        return len(log)

    score += capture(10)
    return fold([score, score + capture(20), capture(1) + score])


def of_loop_scopes(board, n):
    # An empty loop keeps its variable, a comprehension hides it, and a walrus escapes.
    step = last = 7
    for step in range(n - 3):
        last = step
    kept = [last := step * 2 for step in range(n)]
    for k in range(n):
        k += 5
    else:
        step += k
    return fold([step, last, k, *kept])


def of_cache_and_kinds(board, n):
    # Equal arguments of another type hit the entry that the first call made.
    return fold([triple(board[0, 1] > 0), triple(n > 0), triple(n - 2)])


def of_objects(board, n):
    # An empty hand is false, and -= on a class's attribute makes one of the instance.
    cards = [n]
    hand = Hand(cards)
    cards.pop()
    mine, yours = Purse(), Purse()
    mine.coins += mine.spend(n)
    return fold([1 if hand else 2, mine.coins, yours.coins, Purse.coins])


def of_heap_ties(board, n):
    # Entries that tie leave a heap in the order that its sifting gives.
    heap = []
    for tag in range(n + 4):
        heapq.heappush(heap, Entry(tag % 2, tag))
    return fold([heapq.heappop(heap).tag for _ in range(n + 3)] + [Entry(n, 1) == Entry(3, 2)])


def of_named_values(board, n):
    # Named tuples join and equal tuples, a list never does, and an enum is not its cell.
    square = Square(1, n)
    cell = board[1, 0]
    same = [square == (1, 3), [1, n] == (1, 3), cell is Piece.KING, Piece(cell) is Piece.KING]
    return fold([*same, len(square + square), square < (1, n, 0), bool(Piece(n - 3))])


def of_text_lines(board, n):
    # count does not overlap, text sorts by character, and groupby shares its iterator.
    line = "".join(str(cell - 1) for cell in board.flat) + "1" * n
    runs = [len(list(run)) for _, run in itertools.groupby(line)]
    stale = [len(list(run)) for _, run in list(itertools.groupby(line))]
    return fold([line.count("11"), line.find("7"), str(n * 4) < str(n), *runs, *stale])


# What the refused idioms hide: their other traps, without the part that is refused.


def of_plain_rounding(board, n):
    # Halves round to even, and a float's floor division is not the floor of its quotient.
    five = board[1, 2]
    return fold([round(five / 2), round(-n / 2), n // 0.1, -five % n, int(-n / 2), -five >> 1])


def of_mask_sums(board, n):
    # Masks add as "or", but Python's sum of their rows starts from 0 and counts.
    a, b = board[0] > 0, board[1] >= n
    return fold([(a + b).sum(), (a * 1 + b).sum(), sum(board > 0).sum()])


def of_turned_deque(board, n):
    # extendleft reverses, and a rotation may be longer than the deque.
    recent = deque([1, 2])
    recent.extendleft([5, 6, 7])
    recent.rotate(-n - 4)
    return fold(recent)


def of_dict_places(board, n):
    # The value is popped before the key is stored, which moves the key to the end.
    owners = {n: 1, 1: 2, 5: 3, 3: 8}
    owners[board[1, 0]] += 4
    owners[1] = owners.pop(1) + 5
    owners[5] = 6
    return fold([*owners, *owners.values()])


def of_counter_zeros(board, n):
    # Ties stay in order of arrival, and a count of zero stays in the Counter.
    counts = Counter([5, n, 1, n, 5, 2])
    counts[1] -= 1
    counts[7] -= 1
    return fold([*[card for card, _ in counts.most_common(n)], len(counts), 1 in counts])


def of_class_default(board, n):
    # -= on a class's attribute makes one of the instance, and += reads it before the call.
    mine, yours = Purse(), Purse()
    mine.coins += mine.spend(n)
    return fold([mine.coins, yours.coins, Purse.coins])


def of_plain_text(board, n):
    # count does not overlap, and text sorts by character.
    line = "".join(str(cell - 1) for cell in board.flat) + "1" * n
    return fold([line.count("11"), line.find("7"), str(n * 4) < str(n), len(line)])


def of_merged_set_constants(board, n):
    # CPython merges equal constants, so the second display takes the order of the first.
    if n in {32, 0, 8, 16, 24}:
        return -1
    return fold([step + n for step in {24, 16, 8, 0, 32}])
