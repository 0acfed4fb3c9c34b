"""Depth-first search, without dice, of one question: can the attacker force more than `bar` points?

It is alpha-beta with a null window and no estimates: a game that outlasts the depth is a draw. The
bar is 0 or more, so a yes holds with any more turns left, and a no with any fewer. A quickest win
repeats no position, so the search need not know its own path. A guide only orders the moves.
"""

from collections.abc import Callable

import numpy as np

from sparring.games.encoding import Viewpoint
from sparring.games.past import Line, outcomes_after
from sparring.games.rules import UNFINISHED, Rules, copy_position, seat_to_move
from sparring.kernel.bits import highest_bit
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.prefetch import prefetch
from sparring.kernel.random import draw
from sparring.kernel.structs import Holder, State, Struct, carver
from sparring.kernel.types import Doubles, Floats, IntRows, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import word_at
from sparring.models.scorer import MAX_BATCH, Scorer
from sparring.search.searcher import expand
from sparring.solving.keys import pack
from sparring.solving.table import (
    LEAST,
    MOST,
    MOVE,
    NEEDED,
    NEVER,
    SAFE,
    WORK,
    Table,
    bound_at,
    bucket_of,
    claim_entry,
    find_entry,
    note_at,
    set_field,
)

MAX_DEPTH = 400
"""The stack must hold a call for each ply."""
QUESTIONS, HISTORY_SIZE = 4, 1 << 14
_WAITING = int(Viewpoint.WAITING)
_LOW_SEVEN = np.uint64(0x7F7F7F7F7F7F7F7F)
_ONES = np.uint64(0x0101010101010101)
_EXTRA_TURN = 1 << 22
"""Without a guide, a move that keeps the turn is tried first."""
_LOWEST = np.float32(-3e38)


class Inquiry(State):
    attacker: int
    bar: float
    question: int
    """From 1 to `QUESTIONS`, by attacker and kind of search. Each has its entries and history."""
    plies: int
    """For the latest answer: the turns that a yes needs, or the most for which a no holds."""
    nodes: int
    """Only finished nodes count, so that even the shortest spell of search makes progress."""
    most_nodes: int
    deadline: int
    is_stopped: bool


class ProofSearch(Struct):
    rules: Rules
    drawn: Line
    table: Table
    history: IntRows
    """By question and kind of move: how often it settled a position where others had not."""
    guide: Scorer
    is_guided: bool
    attack: Callable[[Holder, Inquiry, Position, int, Scratch], float]
    """The kernel `attack`, which calls itself through this field."""


_carve_inquiry = carver(Inquiry)


@inline
def _recall(table: Table, inquiry: Inquiry, entry: int, depth: int) -> float:
    """The answer that an entry gives, or -1."""
    if entry >= 0:
        note, least = note_at(table, entry), bound_at(table, entry, LEAST)
        if least > inquiry.bar and note >> NEEDED & NEVER <= depth:
            inquiry.plies = note >> NEEDED & NEVER
            return least
        if bound_at(table, entry, MOST) <= inquiry.bar and note >> SAFE & NEVER >= depth:
            inquiry.plies = note >> SAFE & NEVER
            return bound_at(table, entry, MOST)
    return -1.0


@inline
def _kind_of_move(position: Position, child: Position) -> int:
    """A hash of the side that moves, and of which cells change."""
    changed = np.uint64(seat_to_move(position))
    for word in range(len(position) >> 3):
        bits = word_at(position, word) ^ word_at(child, word)
        differing = ((bits & _LOW_SEVEN) + _LOW_SEVEN | bits) >> np.uint64(7) & _ONES
        changed = changed * np.uint64(1021) + differing
    return draw(int(np.int64(changed)), 0) & (HISTORY_SIZE - 1)


@inline
def _order_moves(
    search: ProofSearch, history: Ints, position: Position, children: Positions, kinds: Ints,
    order: Floats, scratch: Scratch,
) -> None:  # fmt: skip
    mover, guide = seat_to_move(position), search.guide
    if search.is_guided:
        for first in range(0, len(children), MAX_BATCH):
            last = min(first + MAX_BATCH, len(children))
            guide.score(guide, position, children[first:last], order[first:last], scratch)
    for index in range(len(children)):
        seat = seat_to_move(children[index])
        if search.is_guided:
            favoured = 1 - seat if guide.viewpoint == _WAITING else guide.viewpoint
            order[index] = order[index] if favoured == mover else -order[index]
        else:
            kinds[index] = _kind_of_move(position, children[index])
            order[index] = history[kinds[index]] + _EXTRA_TURN * (seat == mover)


@inline
def _fold(
    is_attacking: bool, value: float, plies: int, other: float, more: int
) -> tuple[float, int]:
    """Combine the points and plies of two moves that both fail for the side to move."""
    if is_attacking:
        return max(value, other), min(plies, more)
    return min(value, other), max(plies, more)


@kernel
def attack(
    search: ProofSearch, inquiry: Inquiry, position: Position, depth: int, scratch: Scratch
) -> float:
    """The attacker's points at an unfinished `position`, with `depth` turns left, 1 or more.

    A result above the bar is a lower bound, and any other an upper bound. It is void once stopped.
    """
    table, question, bar, begun = search.table, inquiry.question, inquiry.bar, inquiry.nodes
    key, scratch = carve(scratch, (table.packing.words,), np.int64)
    pack(table.packing, position, key)
    bucket = bucket_of(table, key, question)
    entry = find_entry(table, bucket, key, question)
    known = _recall(table, inquiry, entry, depth)
    if known >= 0:
        return known
    choice = note_at(table, entry) >> MOVE & NEVER if entry >= 0 else NEVER
    children, _, scratch = expand(search.rules, position, 0, scratch)
    points, scratch = carve(scratch, (len(children),), np.float32)
    moves, scratch = carve(scratch, (len(children),), np.int64)
    places, scratch = carve(scratch, (len(children),), np.int64)
    keys, _ = carve(scratch, (len(children), len(key)), np.int64)
    outcomes_after(search.rules, search.drawn, children, points)

    # One move that suits its side settles the position. Those that end the game come first.
    is_attacking, is_settled, count = seat_to_move(position) == inquiry.attacker, False, 0
    value, plies = (0.0, NEVER) if is_attacking else (np.inf, 0)
    for index in range(len(children)):
        found, lasting = 0.0, 0
        if points[index] != UNFINISHED:
            is_own = seat_to_move(children[index]) == inquiry.attacker
            found = max(0.0, np.float64(points[index] if is_own else -points[index]))
            lasting = 0 if found > bar else NEVER
        elif depth > 1:
            pack(table.packing, children[index], keys[count])
            moves[count], places[count] = index, bucket_of(table, keys[count], question)
            prefetch(table.entries, places[count] * table.entries.shape[1])
            prefetch(table.entries, (places[count] + 2) * table.entries.shape[1] - 1)
            count += 1
            continue
        if (found > bar) == is_attacking:
            value, plies, is_settled, count, choice = found, lasting, True, 0, index
            break
        value, plies = _fold(is_attacking, value, plies, found, lasting)

    # Then those that the table answers. The others move to the front of `children`.
    count, listed = 0, count
    for index in range(listed):
        entry = find_entry(table, places[index], keys[index], question)
        found = _recall(table, inquiry, entry, depth - 1)
        if found < 0:
            copy_position(children[moves[index]], children[count])
            moves[count], count = moves[index], count + 1
        elif (found > bar) == is_attacking:
            value, plies, is_settled, count, choice = found, inquiry.plies, True, 0, moves[index]
            break
        else:
            value, plies = _fold(is_attacking, value, plies, found, inquiry.plies)

    # Then the rest, the likeliest first. A move that was chosen here before leads.
    history, order, kinds = search.history[question - 1], points[:count], places
    if count > 1:
        _order_moves(search, history, position, children[:count], kinds, order, scratch)
    for index in range(count):
        # Written so that even NaN stays above the moves that have been tried.
        order[index] = order[index] if order[index] > _LOWEST else _LOWEST
        order[index] = np.inf if moves[index] == choice else order[index]
    for tried in range(count):
        best = 0
        for index in range(1, count):
            best = index if order[index] > order[best] else best
        found = search.attack(search, inquiry, children[best], depth - 1, scratch)
        if inquiry.is_stopped or (found > bar) == is_attacking:
            value, plies, is_settled, choice = found, inquiry.plies, True, moves[best]
            if tried and not search.is_guided and not inquiry.is_stopped:
                for index in range(count):
                    history[kinds[index]] -= order[index] == -np.inf
                history[kinds[best]] += tried
            break
        value, plies = _fold(is_attacking, value, plies, found, inquiry.plies)
        order[best] = -np.inf

    # A search that was stopped keeps its move, so that the next one goes on with the same.
    entry = claim_entry(table, bucket, key, question)
    work = max(highest_bit(inquiry.nodes - begun + 1) + 1, note_at(table, entry) >> WORK & 0xFF)
    set_field(table, entry, WORK, work)
    if is_settled:
        set_field(table, entry, MOVE, choice)
    if inquiry.is_stopped:
        return 0.0
    inquiry.plies = min(plies + 1, NEVER)
    table.bounds[entry, table.bounds.shape[1] - (LEAST if value > bar else MOST)] = value
    set_field(table, entry, NEEDED if value > bar else SAFE, inquiry.plies)
    inquiry.nodes += 1
    if inquiry.nodes >= inquiry.most_nodes or (
        inquiry.nodes % 64 == 0 and nanoseconds() > inquiry.deadline
    ):
        inquiry.is_stopped = True
    return value


@kernel
def ask(
    search: ProofSearch, position: Position, attacker: int, bar: float, is_shallow: bool,
    depth: int, most_nodes: int, deadline: int, answer: Doubles, scratch: Scratch,
) -> int:  # fmt: skip
    """Write `attack`'s points and plies, or -1 if it was stopped. Returns the number of nodes."""
    inquiry, scratch = _carve_inquiry(scratch)
    inquiry.attacker, inquiry.bar, inquiry.question = attacker, bar, 1 + attacker + 2 * is_shallow
    inquiry.most_nodes, inquiry.deadline = most_nodes, deadline
    points = search.attack(search, inquiry, position, depth, scratch)
    answer[0], answer[1] = -1 if inquiry.is_stopped else points, inquiry.plies
    return inquiry.nodes
