"""What one search keeps for itself: its nodes, its clock, and a hash table.

These are the words of one array, which a search carves from scratch memory and starts empty. So
nothing passes from one move to the next, or between threads, and a node budget repeats exactly.
"""

import numpy as np

from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.interrupt import allow_interrupt
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.types import Ints, Position, Scratch
from sparring.kernel.vectors import word_at

UNLIMITED = 2**62
NODES, STOPPED, ESTIMATES = range(3)
"""The nodes so far; 1 once the budget is spent; how often a value has relied on an estimate."""
_MAX_NODES, _DEADLINE, _LAST_LOOK, _STRIDE, _COUNTDOWN, _SLOTS, _FILLED, _TABLE = range(3, 11)

_LOOK_NANOSECONDS, _LONGEST_STRIDE = 20_000, 256
_INTERRUPT_BITS = 24  # Ctrl-C gets in whenever the clock passes a multiple of 17 ms

_KEY, _VALUE, _NOTE, _ENTRY_WORDS = range(4)
_FIRST_SLOTS, _MOST_SLOTS = 64, 1 << 20
CONTEXT_BYTES = 8 * (_TABLE + _ENTRY_WORDS * _MOST_SLOTS)


@inline
def new_context(max_nodes: int, max_nanoseconds: int, scratch: Scratch) -> tuple[Ints, Scratch]:
    context, scratch = carve(scratch, (CONTEXT_BYTES // 8,), np.int64)
    context[: _TABLE + _ENTRY_WORDS * _FIRST_SLOTS] = 0
    now = nanoseconds()
    context[_MAX_NODES], context[_DEADLINE] = max_nodes, now + max_nanoseconds
    context[_LAST_LOOK], context[_STRIDE], context[_SLOTS] = now, 1, _FIRST_SLOTS
    return context, scratch


@kernel
def _look_at_clock(context: Ints) -> None:
    now, last = nanoseconds(), context[_LAST_LOOK]
    # Steps take nanoseconds in one game and milliseconds in another, so the stride adapts.
    if now - last < _LOOK_NANOSECONDS:
        context[_STRIDE] = min(2 * context[_STRIDE], _LONGEST_STRIDE)
    else:
        context[_STRIDE] = max(1, context[_STRIDE] * _LOOK_NANOSECONDS // (now - last))
    context[_COUNTDOWN], context[_LAST_LOOK] = context[_STRIDE], now
    if now >= context[_DEADLINE]:
        context[STOPPED] = 1
    if now >> _INTERRUPT_BITS != last >> _INTERRUPT_BITS:
        allow_interrupt()


@inline
def take_step(context: Ints) -> bool:
    """Whether there is time for another step. Every so often this lets Ctrl-C in."""
    context[_COUNTDOWN] -= 1
    if context[_COUNTDOWN] <= 0:
        _look_at_clock(context)
    return not context[STOPPED]


@inline
def has_nodes(context: Ints, count: int) -> bool:
    return bool(context[NODES] + count <= context[_MAX_NODES])


@inline
def take_node(context: Ints) -> bool:
    """Whether the budget has room for another node, which is then counted."""
    if not has_nodes(context, 1):
        context[STOPPED] = 1
    if not take_step(context):
        return False
    context[NODES] += 1
    return True


@inline
def halve_budget(context: Ints) -> tuple[int, int]:
    """Set aside half of the nodes and the nanoseconds that are left, and return them."""
    nodes = (context[_MAX_NODES] - context[NODES]) // 2
    time = (context[_DEADLINE] - nanoseconds()) // 2
    context[_MAX_NODES] -= nodes
    context[_DEADLINE] -= time
    return nodes, time


@inline
def restore_budget(context: Ints, nodes: int, time: int) -> None:
    """Give back what `halve_budget` set aside."""
    context[_MAX_NODES] += nodes
    context[_DEADLINE] += time
    context[STOPPED], context[_COUNTDOWN] = 0, 0


@inline
def table_key(position: Position, salt: int) -> int:
    """63 bits of hash, and never the 0 of an empty slot."""
    key = int(salt)
    for word in range(len(position) >> 3):
        key = draw(key ^ int(np.int64(word_at(position, word))), word)
    return max(key, 1)


@inline
def _entry(context: Ints, key: int) -> int:
    return int(_TABLE + _ENTRY_WORDS * (key & (context[_SLOTS] - 1)))


@inline
def recall(context: Ints, key: int) -> tuple[float, int]:
    """The value and the note last stored under `key`; the note is -1 if there are none."""
    entry = _entry(context, key)
    if context[entry + _KEY] != key:
        return 0.0, -1
    return np.int64(context[entry + _VALUE]).view(np.float64), context[entry + _NOTE]


@kernel
def _double_table(context: Ints) -> None:
    """The table starts tiny and grows, so that a short search has next to nothing to clear."""
    slots = context[_SLOTS]
    for slot in range(slots):
        low, high = _TABLE + _ENTRY_WORDS * slot, _TABLE + _ENTRY_WORDS * (slot + slots)
        for word in range(_ENTRY_WORDS):
            context[high + word] = context[low + word]
        context[(low if context[low + _KEY] & slots else high) + _KEY] = 0
    context[_SLOTS] = 2 * slots


@inline
def remember(context: Ints, key: int, value: float, note: int) -> None:
    """Store a value and a note of 0 or more, in place of whatever had that slot."""
    if 2 * context[_FILLED] > context[_SLOTS] and context[_SLOTS] < _MOST_SLOTS:
        _double_table(context)
    entry = _entry(context, key)
    context[_FILLED] += context[entry + _KEY] == 0
    context[entry + _KEY], context[entry + _NOTE] = key, note
    context[entry + _VALUE] = np.float64(value).view(np.int64)
