"""Where Sparring's kernels enter the rules: `(facts, given, number, output)`, giving a count.

These make the checks of `InterpretedRules` too, but give no message: Python repeats a failed call.
"""

from typing import Any

import numpy as np

from sparring.gamefile.compiler.memory import JUST_WRITTEN
from sparring.gamefile.compiler.primitives import (
    LANES,
    board_cells,
    cast,
    cells_at,
    class_of,
    copy_bytes,
    differing_bits,
    equal_lanes,
    mark,
    may_leave_range,
    new_cells,
    pack,
    shifted,
    size,
    unchecked,
)
from sparring.gamefile.compiler.runtime.arrays import FLOAT, INT
from sparring.gamefile.compiler.runtime.sequences import in_any_order
from sparring.games.playout_rules import ONLY_MOVE
from sparring.games.rules import UNFINISHED

MAX_ROLLS = 256
MAX_POINTS = 1e6
TOLERANCE = 1e-6
"""How far from 1 the probabilities of the dice may sum."""
MAX_FEATURE = 127
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_SLOT, _CODE = np.dtype(np.int16), np.dtype(np.uint32)


def _board(facts: Any, cells: Any, is_writable: Any) -> Any:
    return pack(np.ndarray, cells, facts.shape, facts.steps, True, is_writable, True, INT)


def _turn(facts: Any, position: Any) -> Any:
    """`board, player`."""
    seat = int(cells_at(position, np.int8, 0, 1)[facts.width - 1])
    return _board(facts, board_cells(position, facts.low, facts.high), False), 1 - 2 * seat


def _listed(result: Any) -> Any:
    if result is None or isinstance(result, (str, dict)):
        raise TypeError
    return result if isinstance(result, (list, tuple, range)) else list(in_any_order(result))


def _real(value: Any) -> Any:
    if class_of(value) is bool:
        raise TypeError
    return cast(value, float)


def _drop_repeats(facts: Any, children: Any, count: Any) -> Any:
    """Keep the first of each distinct row, and return how many remain."""
    words, length, kept = cells_at(children, np.int64), facts.width // 8, size(0)
    bits = count.bit_length() + 1
    slots = new_cells(_SLOT, 1 << bits, True)
    for index in range(count):
        row, code = shifted(words, index * length), 0
        for word in range(length):
            code = unchecked("mul", code ^ unchecked("lshr", code, 29) ^ row[word], _GOLDEN)
        at = size(unchecked("lshr", code, 64 - bits))
        while slots[at] and any(
            row[n] != words[(int(slots[at]) - 1) * length + n] for n in range(length)
        ):
            at = size((at + 1) & ((1 << bits) - 1))
        if not slots[at]:
            for word in range(length):
                words[kept * length + word] = row[word]
            kept = size(kept + 1)
            slots[at] = np.int16(kept)
    return kept


def _may_repeat(facts: Any, position: Any, children: Any, count: Any) -> Any:
    """Two moves that change different cells cannot have the same result."""
    parent, rows = cells_at(position, np.int8), cells_at(children, np.int8)
    touched, is_covered = 0, False
    for index in range(count):
        changed = differing_bits(parent, shifted(rows, index * facts.width), facts.n_cells)
        is_covered |= changed & ~touched == 0
        touched |= changed
    if not is_covered or count > 8 * LANES:
        return is_covered
    codes = new_cells(_CODE, count + LANES, False)
    for index in range(count):
        changed = differing_bits(parent, shifted(rows, index * facts.width), facts.n_cells)
        mixed = unchecked("mul", changed, _GOLDEN)
        codes[index] = np.uint32(unchecked("lshr", mixed, 32) & 0xFFFFFFFF)
    equal = 0
    for first in range(0, count, LANES):
        for index in range(first + 1, count):
            earlier = (1 << min(size(index - first), LANES)) - 1
            equal |= equal_lanes(shifted(codes, first), codes[index]) & earlier
    return equal != 0


def list_moves(facts: Any, position: Any, request: Any, children: Any) -> Any:
    """As `PlayoutRules.moves`."""
    (board, player), width = _turn(facts, position), facts.width
    rolled = (request % ONLY_MOVE,) if facts.has_dice else ()
    moves = _listed(facts.moves(board, player, *rolled))
    count, only = len(moves), request // ONLY_MOVE - 1
    if count > facts.max_moves:
        raise ValueError
    rows = cells_at(children, np.int8, facts.low, facts.high)
    seats = cells_at(children, np.int8, 0, 1)
    mark(rows, JUST_WRITTEN)
    if not count:
        copy_bytes(rows, position, width)
        seats[width - 1] = np.int64(player > 0)
    first, end = (0, count) if only < 0 else (only, min(only + 1, count))
    # All are copied first, since reading what has just been written can stall the processor.
    for index in range(end - first):
        copy_bytes(shifted(rows, index * width), position, width)
    for index in range(first, end):
        child = shifted(rows, (index - first) * width)
        following = facts.play(_board(facts, child, True), player, *rolled, moves[index])
        following = -player if following is None else following
        if class_of(following) is bool or not (following == 1 or following == -1):
            raise ValueError
        seats[(index - first) * width + width - 1] = np.int64(following < 0)
    if may_leave_range(rows, facts.low, facts.high):
        cells, is_stray = cells_at(children, np.int8), False
        for index in range(end - first):
            for cell in range(facts.n_cells):
                value = cells[index * width + cell]
                is_stray |= bool(value < facts.low) | bool(value > facts.high)
        if is_stray:
            raise ValueError
    if only < 0 and _may_repeat(facts, position, children, count):
        return _drop_repeats(facts, children, count)
    return count


def judge(facts: Any, position: Any, unused: Any, points: Any) -> Any:
    """As `Rules.outcomes`, for one position."""
    board, player = _turn(facts, position)
    result = facts.outcome(board, player)
    if result is not None and not abs(_real(result)) <= MAX_POINTS:
        raise ValueError
    cells_at(points, np.float32)[0] = UNFINISHED if result is None else _real(result) * player + 0.0
    return int(result is not None)


def _by_roll(chances: Any) -> Any:
    listed: Any = []
    for roll, chance in chances.items():
        if not isinstance(roll, (int, np.integer)) or not 0 <= roll < MAX_ROLLS:
            raise ValueError
        while len(listed) <= roll:
            listed.append(0.0)
        listed[roll] = _real(chance)
    return listed


def weigh_rolls(facts: Any, position: Any, unused: Any, output: Any) -> Any:
    """As `Rules.chances`."""
    chances, row = facts.dice(*_turn(facts, position)), cells_at(output, np.float64)
    listed = _by_roll(chances) if isinstance(chances, dict) else _listed(chances)
    count, total = size(0), 0.0
    if len(listed) > MAX_ROLLS:
        raise ValueError
    for chance in listed:
        if not _real(chance) >= 0:
            raise ValueError
        row[count], count, total = _real(chance), size(count + 1), total + _real(chance)
    if not abs(total - 1) <= TOLERANCE:
        raise ValueError
    # Rounding must never leave room for a last roll that cannot happen.
    while row[count - 1] == 0:
        count = size(count - 1)
    if total != 1:
        for roll in range(count):
            row[roll] /= total
    return count


def write_features(facts: Any, position: Any, unused: Any, output: Any) -> Any:
    """A byte for each feature, after the board's encoding."""
    values, row = _listed(facts.features(*_turn(facts, position))), cells_at(output, np.int8)
    if len(values) != facts.count:
        raise ValueError
    for index, value in enumerate(values):
        if cast(value, float) % 1:
            raise ValueError
        row[facts.first + index] = np.int64(max(-MAX_FEATURE, min(MAX_FEATURE, int(value))))
    return 0


def decide_contest(facts: Any, numbers: Any, unused: Any, points: Any) -> Any:
    """`numbers` holds both players' weights, and then the luck."""

    def part(start: Any, count: Any) -> Any:
        cells = shifted(cells_at(numbers, np.float64), start)
        return pack(np.ndarray, cells, (count,), (1,), False, False, True, FLOAT)

    luck = (part(2 * facts.n_weights, facts.n_luck),) if facts.n_luck else ()
    first, second = part(0, facts.n_weights), part(facts.n_weights, facts.n_weights)
    result = _real(facts.contest(first, second, *luck))
    if not abs(result) <= MAX_POINTS:
        raise ValueError
    cells_at(points, np.float64)[0] = result
    return 0
