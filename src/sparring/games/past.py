"""The rules that depend on a game's history: repetitions, and the limit on its length.

`Rules.outcomes` sees one position. A game is also drawn when it reaches `Rules.max_plies`, and when
a position occurs `Rules.repeats` times.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.compile import inline, kernel
from sparring.kernel.random import draw
from sparring.kernel.types import Floats, Ints, Position, Positions
from sparring.kernel.vectors import word_at

Past = Sequence[Position] | Positions
"""The positions of a game before the present one, from its first. Their number is the ply."""
Line = Ints
"""A `Past` for kernels: the `position_key` of each position, ending with the present one.

It is empty if nothing is known. The keys are 0 where the game does not `need_keys`.
"""
_RETURN_SHARE = 2.0**-20


class Ending(IntEnum):
    """Why a game stopped. All but the first score as a draw."""

    BY_RULES = 0
    CUT_OFF = 1
    """At the limit on turns."""
    REPEATED = 2
    """A position occurred `Rules.repeats` times."""


@inline
def position_key(position: Position) -> int:
    """63 bits of hash."""
    key = 0
    for word in range(len(position) >> 3):
        key ^= draw(int(np.int64(word_at(position, word))), word)
    return key


@inline
def need_keys(rules: Rules) -> bool:
    """Whether repetitions matter. With dice they are mere chance, unless the rules count them."""
    return rules.max_rolls == 1 or rules.repeats > 0


@inline
def occurrences(line: Line, key: int) -> int:
    count = 0
    for index in range(len(line)):
        count += line[index] == key
    return count


@inline
def may_be_drawn(rules: Rules, line: Line) -> bool:
    """Whether `is_drawn` can hold for any position that follows `line`."""
    return rules.repeats > 0 or len(line) >= rules.max_plies


@inline
def is_drawn(rules: Rules, line: Line, position: Position) -> bool:
    """Whether the game ends at an unfinished `position` that follows `line`."""
    if len(line) >= rules.max_plies:
        return True
    return rules.repeats > 0 and occurrences(line, position_key(position)) + 1 >= rules.repeats


@inline
def mark_draws(rules: Rules, line: Line, children: Positions, points: Floats) -> int:
    """Set `points` to 0 for each unfinished child that `is_drawn`, and return how many are."""
    drawn = 0
    for index in range(len(children) if may_be_drawn(rules, line) else 0):
        if points[index] == UNFINISHED and is_drawn(rules, line, children[index]):
            points[index], drawn = 0, drawn + 1
    return drawn


@kernel
def outcomes_after(rules: Rules, line: Line, children: Positions, points: Floats) -> int:
    """As `Rules.outcomes`, with the draws by repetition or length after `line`."""
    return rules.outcomes(children, points) + mark_draws(rules, line, children, points)


@inline
def without_circles(rules: Rules, line: Line, child: Position, estimate: float) -> float:
    """The `estimate` of a move for the mover, shrunk nearly to 0 if it is positive and repeats.

    A move repeats if `child` is in `line`. So a player that is ahead prefers any new position that
    keeps a lead, but still prefers a repetition to a draw.
    """
    if estimate <= 0 or rules.max_rolls > 1:
        return estimate
    returns = occurrences(line, position_key(child))
    return estimate * _RETURN_SHARE / returns if returns else estimate


@kernel
def _write_keys(positions: Positions, line: Line) -> None:
    for index in range(len(positions)):
        line[index] = position_key(positions[index])


def line_of(positions: Positions) -> Line:
    """The `Line` of `positions`, which must have been checked already."""
    line = np.empty(len(positions), np.int64)
    _write_keys(positions, line)
    return line


def ending_at(rules: Rules, past: Past, position: Position) -> Ending | None:
    """How the game ends at a checked `position`, as in the game loop; None if it goes on."""
    points = np.empty(1, np.float32)
    rules.outcomes(np.array([position]), points)
    if points[0] != UNFINISHED:
        return Ending.BY_RULES
    if (
        rules.repeats
        and len(past)
        and (np.asarray(past) == position).all(1).sum() + 1 >= rules.repeats
    ):
        return Ending.REPEATED
    return Ending.CUT_OFF if len(past) >= rules.max_plies else None
