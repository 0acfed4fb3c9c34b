"""Finds a game that leads to an Othello position, for a protocol that cannot set up a board."""

import numpy as np

from sparring.builtin.othello.board import (
    MOVER,
    SEAT,
    WAITING,
    WIDTH,
    Squares,
    after_move,
    anchored_runs,
    discs_of,
    legal_moves,
    start_position,
)
from sparring.games.rules import copy_position
from sparring.kernel.bits import lowest_bit, without_lowest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Position, Positions, Scratch
from sparring.kernel.vectors import lane_union, set_word, word_at

MAX_NODES = 50_000_000
"""About a second, and enough for some 20 unknown plies."""
_MAX_PLIES = 128
_OTHER_SEAT = np.uint64(1 << 56)
_PASS_ONLY = ~np.uint64(0)  # in place of a set of moves


@inline
def _may_turn(to_play: Squares, filled: Squares) -> Squares:
    """The discs that moves on `to_play` might still turn, if only `filled` is ever occupied."""
    above, below = anchored_runs(to_play, filled)
    backed_below, backed_above = anchored_runs(filled, filled)
    return np.uint64(lane_union((above & backed_above) | (below & backed_below)))


@kernel
def _search(start: Position, goal: Position, line: Positions, scratch: Scratch) -> int:
    """Depth first, on the squares that `goal` has filled. Returns the length of `line`, or 0."""
    untried, scratch = carve(scratch, (len(line),), np.uint64)
    goal_own, goal_other = word_at(goal, MOVER), word_at(goal, WAITING)
    filled, ply = goal_own | goal_other, 0
    copy_position(start, line[0])
    for _ in range(MAX_NODES):
        own, other = discs_of(line, ply)
        in_turn = word_at(line, 3 * ply + SEAT) == word_at(goal, SEAT)
        wrong = (own & goal_other) | (other & goal_own)
        if not in_turn:
            wrong ^= own | other
        to_play, legal = filled ^ (own | other), legal_moves(own, other)
        if in_turn and not wrong | to_play:
            return ply + 1
        untried[ply] = _PASS_ONLY if not legal and legal_moves(other, own) else legal & to_play
        if wrong & ~_may_turn(to_play, filled):
            untried[ply] = 0
        while not untried[ply]:
            if ply == 0:
                return 0
            ply -= 1
        own, other = discs_of(line, ply)
        if untried[ply] == _PASS_ONLY:
            untried[ply] = 0
        else:
            above, below = anchored_runs(own, other)
            own, other = after_move(own, other, above, below, lowest_bit(untried[ply]))
            untried[ply] = without_lowest(untried[ply])
        ply += 1
        set_word(line, 3 * ply + MOVER, other)
        set_word(line, 3 * ply + WAITING, own)
        set_word(line, 3 * ply + SEAT, word_at(line, 3 * (ply - 1) + SEAT) ^ _OTHER_SEAT)
    return 0


def _before(line: Positions, goal: Position) -> Positions:
    """`line`, up to its last position that has no disc on a square which is empty in `goal`."""
    words, (own, other, _) = line.view(np.uint64), goal.view(np.uint64)
    return line[: np.count_nonzero((words[:, MOVER] | words[:, WAITING]) & ~(own | other) == 0)]


def line_to(goal: Position, *known: Positions) -> Positions | None:
    """Every position of a game from the start to `goal`, passes included; None if none is found.

    It follows one of the `known` games, which have the same form, as far as it can.
    """
    stems = [_before(line, goal) for line in (*known, start_position()[None])]
    rest = np.empty((_MAX_PLIES + 1, WIDTH), np.int8)
    by_length = {len(stem): stem for stem in reversed(stems) if len(stem)}
    for _, stem in sorted(by_length.items(), reverse=True):
        if length := with_scratch(_search, stem[-1], goal, rest):
            return np.concatenate([stem[:-1], rest[:length]])
    return None
