"""Tells a board's squares, which hold pieces, from its counters, by what sampled moves do."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.gamefile.layout import Layout
from sparring.kernel.types import Ints, Positions

_MOST_PLACED_KINDS = 8
"""If more values than this occur all over the board, only those that travel are pieces."""
_COUNTING_SHARE = 1 / 3
"""A cell is a counter if over this share of its changes are between values of the same sign."""
_OWN_SHARE = 0.9
"""A counter is a seat's own if that seat makes at least this share of its changes."""
_TEXT = re.compile(r"(-?\d{1,3})\.\.(\d{1,3})(?::([\d,=]+))?")


@dataclass(frozen=True)
class CellRoles:
    low: int
    high: int
    """Squares hold `low` to `high`."""
    counters: tuple[int, ...] = ()
    twins: tuple[tuple[int, int], ...] = ()
    """Pairs of counters, the first seat's and the second's, that mean the same, as scores do."""

    def __str__(self) -> str:
        """As in `-1..1:49=50,51`. A stored encoding's name holds it."""
        paired = {cell for twin in self.twins for cell in twin}
        parts = [f"{first}={second}" for first, second in self.twins]
        parts += [str(cell) for cell in self.counters if cell not in paired]
        return f"{self.low}..{self.high}:{','.join(parts)}".rstrip(":")

    @classmethod
    def parse(cls, text: str, layout: Layout) -> Self:
        if found := _TEXT.fullmatch(text):
            groups = [
                tuple(map(int, re.findall(r"\d{1,9}", g))) for g in (found[3] or "").split(",")
            ]
            cells = sorted({cell for group in groups for cell in group})
            twins = tuple((group[0], group[1]) for group in groups if len(group) == 2)
            roles = cls(int(found[1]), int(found[2]), tuple(cells), twins)
            fits = layout.low <= roles.low <= 0 <= roles.high <= layout.high
            is_once = len(cells) == sum(map(len, groups))
            if fits and is_once and max(cells, default=0) < layout.n_cells and str(roles) == text:
                return roles
        raise InputError(f"{text[:40]!r} does not describe this game's squares and counters")

    def squares(self, n_cells: int) -> Ints:
        return np.setdiff1d(np.arange(n_cells), self.counters)


def _mostly_among(moves: Ints, values: Ints, others: Ints) -> Ints:
    """Those of `values` that usually occur among the `others` of the same move."""
    is_among = np.isin(moves * 256 + values, moves * 256 + others)
    distinct, which = np.unique(values, return_inverse=True)
    return distinct[2 * np.bincount(which, is_among) > np.bincount(which)]


def _are_counters(layout: Layout, before: Positions, after: Positions) -> NDArray[np.bool_]:
    moves, cells = np.nonzero(before != after)
    old, new = before[moves, cells].astype(np.int64), after[moves, cells].astype(np.int64)
    holds = np.zeros((layout.n_cells, 256), bool)
    holds[cells, old] = holds[cells, new] = True
    holds[:, 0] = False
    is_piece = 2 * holds.sum(axis=0) >= max(1, len(np.unique(cells)))
    is_piece &= is_piece.sum() <= _MOST_PLACED_KINDS
    # A piece that travels leaves one cell as it turns up in another.
    is_piece[_mostly_among(moves, old, new)] = is_piece[_mostly_among(moves, new, old)] = True
    changes, counts = (np.bincount(cells, each, layout.n_cells) for each in (None, old * new > 0))
    found = (holds & ~is_piece).any(axis=1) | (counts > _COUNTING_SHARE * changes)
    # A last row that is unlike the rest holds no squares, though its flags may look like pieces.
    rows = found.reshape(layout.shape[0], -1)
    if len(layout.shape) > 1 and rows[-1].any() and not rows[:-1].any():
        rows[-1] = changes.reshape(rows.shape)[-1] > 0
    return np.asarray(found, bool)


def find_roles(layout: Layout, before: Positions, after: Positions) -> CellRoles:
    """The roles that many moves show, each given as the positions `before` and `after` it."""
    by_first = before[:, -1] == 0
    before, after = before[:, : layout.n_cells], after[:, : layout.n_cells]
    is_counter = _are_counters(layout, before, after)
    counters, held = np.flatnonzero(is_counter), np.concatenate([before, after])[:, ~is_counter]
    low, high = int(held.min(initial=0)), int(held.max(initial=0))
    # Without counters, an allowed value that the sample missed is taken to be a rare piece.
    if not len(counters) and layout.high - layout.low <= 2 * (high - low):
        low, high = layout.low, layout.high
    changed = before[:, counters] != after[:, counters]
    share = changed[by_first].sum(axis=0) / np.maximum(changed.sum(axis=0), 1)
    firsts, seconds = counters[share >= _OWN_SHARE], counters[share <= 1 - _OWN_SHARE]
    twins = (
        zip(firsts.tolist(), seconds.tolist(), strict=True) if len(firsts) == len(seconds) else ()
    )
    return CellRoles(low, high, tuple(counters.tolist()), tuple(twins))
