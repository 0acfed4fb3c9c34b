"""Compiles a game file's functions into the three kernels of `Rules`.

These make the checks of `InterpretedRules` too, but say nothing: on any failure those rules repeat
the call and word the fault.
"""

from typing import Any

import numpy as np

from sparring.gamefile.compiler.runtime.intrinsics import fixed_view, stack_words, watched
from sparring.gamefile.compiler.runtime.rows import change_finder, copier, stray_finder
from sparring.gamefile.compiler.translation import Translation
from sparring.gamefile.interpreted import MAX_POINTS, MAX_ROLLS, TOLERANCE, InterpretedRules
from sparring.gamefile.layout import MAX_CELLS
from sparring.games.playout_rules import ONLY_MOVE
from sparring.games.rules import UNFINISHED, no_dice
from sparring.kernel.compile import inline, kernel
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles, Floats, Position, Positions

_FILTER_WORDS = 32
_MULTIPLIERS = np.array(
    [stream_key(0, "word", n) | 1 for n in range(MAX_CELLS // 8 + 1)], np.uint64
)
_filter = stack_words(_FILTER_WORDS)


def _or_else(result: Any, default: Any) -> Any:
    if result is None:
        return default
    return result + 0  # the sum tells Numba that this is not None


def _is_none(result: Any) -> bool:
    return result is None


def _numbered(count: int, item: Any) -> Any:
    """A roll and its probability, from the next item of a list or from an entry of a dict."""
    if isinstance(item, tuple):
        return item
    return count, item


@inline
def _same(first: Any, second: Any) -> bool:
    difference = 0
    for word in range(len(first)):
        difference |= first[word] ^ second[word]
    return difference == 0


@inline
def _drop_repeats(rows: Any, count: int) -> int:
    """Keep the first of each distinct row among the first `count`, and return how many remain."""
    seen, kept = _filter(), 0
    for index in range(count):
        row, mixed = rows[index], np.uint64(0)
        for word in range(len(row)):
            mixed += np.uint64(row[word]) * _MULTIPLIERS[word]
        top = np.int64(mixed >> np.uint64(53))
        slot, bit = top & (_FILTER_WORDS - 1), 1 << (top >> 5)
        # Rows are compared only when a bit of their hashes collides, which is seldom.
        is_new = True
        if seen[slot] & bit:
            for earlier in range(kept):
                is_new &= not _same(rows[earlier], row)
        seen[slot] |= bit
        if is_new:
            if kept < index:
                for word in range(len(row)):
                    rows[kept, word] = row[word]
            kept += 1
    return kept


def _moves_kernel(code: Translation, interpreted: InterpretedRules) -> Any:
    layout = interpreted.layout
    has_stray = stray_finder(layout.n_cells, layout.low, layout.high)
    seat, max_moves, has_dice = layout.width - 1, interpreted.max_moves, interpreted.has_dice
    as_row, as_rows = fixed_view((layout.width,)), fixed_view((max_moves, layout.width))
    copy_row, changes = copier(layout.width), change_finder(layout.n_cells)
    as_word_rows = fixed_view((max_moves, layout.width // 8), dtype=np.int64)
    to_read, to_change = fixed_view(layout.shape, writable=False), fixed_view(layout.shape)
    play, or_else = code.native("play"), code.jit(_or_else)

    @code.jit
    def add_child(state: Any, count: int, move: Any) -> int:
        position, roll, children, only = state
        if count >= max_moves:
            raise IndexError
        if only >= 0 and count != only:
            return count + 1
        child, player = children[np.uint64(count * (only < 0))], 1 - 2 * (position[seat] & 1)
        copy_row(position, child)
        if has_dice:
            following = or_else(play(to_change(child), player, roll, move), -player)
        else:
            following = or_else(play(to_change(child), player, move), -player)
        if following != 1 and following != -1:
            raise ValueError
        child[seat] = following < 0
        return count + 1

    each_move = code.native("moves", emit=add_child)

    @code.jit
    def expand(position: Position, request: int, children: Positions) -> int:
        roll, only = request % ONLY_MOVE, request // ONLY_MOVE - 1  # see PlayoutRules
        parent, rows = as_row(position), as_rows(children)
        board, player = to_read(position), 1 - 2 * (parent[seat] & 1)
        if has_dice:
            count = each_move((parent, roll, rows, only), board, player, roll)
        else:
            count = each_move((parent, roll, rows, only), board, player)
        if count == 0:
            copy_row(parent, rows[0])
            rows[0, seat] = 1 - parent[seat]
        if only >= 0:
            if only < count and has_stray(rows[0]):
                raise ValueError
            return int(count)
        # A move that changes a cell which no earlier move changed cannot repeat one of them.
        touched, may_repeat = 0, False
        for index in range(count):
            child = rows[np.uint64(index)]
            if has_stray(child):
                raise ValueError
            changed = changes(parent, child)
            may_repeat |= (changed & ~touched) == 0
            touched |= changed
        return _drop_repeats(as_word_rows(children), count) if may_repeat else int(count)

    attempt = watched(expand, code.key, "moves")

    def moves(position: Position, roll: int, children: Positions) -> int:
        # These views spare the call its reference counting.
        return int(attempt(as_row(position), roll, as_rows(children)))

    return kernel(moves, key=code.key)


def _outcomes_kernel(code: Translation, interpreted: InterpretedRules) -> Any:
    seat = interpreted.layout.width - 1
    to_read = fixed_view(interpreted.layout.shape, writable=False)
    outcome = code.native("outcome")
    or_else, is_none = code.jit(_or_else), code.jit(_is_none)

    @code.jit
    def judge(position: Position, index: int, points: Floats) -> int:
        player = 1 - 2 * (position[seat] & 1)
        result = outcome(to_read(position), player)
        if is_none(result):
            points[index] = UNFINISHED
            return 0
        won = float(or_else(result, 0))
        if not abs(won) <= MAX_POINTS:
            raise ValueError
        points[index] = won * player + 0.0
        return 1

    attempt = watched(judge, code.key, "outcome")

    def outcomes(positions: Positions, points: Floats) -> int:
        finished = 0
        for index in range(len(positions)):
            finished += attempt(positions[index], index, points)
        return finished

    return kernel(outcomes, key=code.key)


def _chances_kernel(code: Translation, interpreted: InterpretedRules) -> Any:
    seat = interpreted.layout.width - 1
    to_read, as_row = fixed_view(interpreted.layout.shape, writable=False), fixed_view((MAX_ROLLS,))
    numbered = code.jit(_numbered)

    @code.jit
    def add_roll(probabilities: Doubles, count: int, item: Any) -> int:
        roll, chance = numbered(count, item)
        if not (0 <= roll < MAX_ROLLS and chance >= 0):
            raise ValueError
        for skipped in range(count, roll):
            probabilities[skipped] = 0
        probabilities[roll] = chance
        return int(max(count, roll + 1))

    each_roll = code.native("dice", emit=add_roll)

    @code.jit
    def weigh(position: Position, unused: int, probabilities: Doubles) -> int:
        row = as_row(probabilities)
        count, total = each_roll(row, to_read(position), 1 - 2 * position[seat]), 0.0
        for roll in range(count):
            total += row[roll]
        if not abs(total - 1) <= TOLERANCE:
            raise ValueError
        # Rounding must never leave room for a last roll that cannot happen.
        while row[count - 1] == 0:
            count -= 1
        if total != 1:
            for roll in range(count):
                row[roll] /= total
        return int(count)

    attempt = watched(weigh, code.key, "dice")

    def chances(position: Position, probabilities: Doubles) -> int:
        return int(attempt(position, 0, probabilities))

    return kernel(chances, key=code.key)


def rule_kernels(code: Translation, interpreted: InterpretedRules) -> dict[str, Any]:
    """The kernels, still to be compiled, by their names in `Rules`."""
    return {
        "outcomes": _outcomes_kernel(code, interpreted),
        "moves": _moves_kernel(code, interpreted),
        "chances": _chances_kernel(code, interpreted) if interpreted.has_dice else no_dice,
    }
