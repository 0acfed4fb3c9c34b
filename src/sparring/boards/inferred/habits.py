"""What a game file's cells hold and whose they are, as random games show."""

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.boards.board import NOBODY
from sparring.boards.inferred.counters import board_area
from sparring.gamefile.game import FileGame
from sparring.games.shapes import Mask
from sparring.kernel.random import stream_key
from sparring.kernel.types import Positions
from sparring.players import random

_GAMES, _PLIES = 60, 8000
_MOSTLY = 0.9
_FEW_CELLS = 8
"""Up to this number of piles are shown as counters and not as a board, unless they are sown."""


def _doer(counts: np.ndarray) -> np.ndarray:
    """The seat that did nearly all of something, given a row of counts for each, or `NOBODY`."""
    total = counts.sum(axis=0)
    return np.where(counts.max(axis=0) > _MOSTLY * total, counts.argmax(axis=0), NOBODY)


class Habits:
    """An array here has an item for each cell, or a row of them for each turn of the games."""

    def __init__(self, game: FileGame) -> None:
        cells = game.layout.n_cells
        self.positions, self.rolls, after = self._sample(game)
        before, after = self.positions[:, :cells].astype(int), after[:, :cells].astype(int)
        self.used: Mask = np.count_nonzero(before | after, axis=0) > 0
        self.usual = after[np.abs(np.sign(after)).argmax(axis=0), range(cells)]
        """A value other than 0 that each cell holds at times."""

        # A cell belongs to the only side that moves from it, or else to the only one that fills it.
        grew, shrank = np.abs(after) > np.abs(before), np.abs(after) < np.abs(before)
        left = self._by_seat(shrank & (shrank.sum(axis=1, keepdims=True) == 1))
        self.is_source = np.asarray(left.any(axis=0))
        self.keepers = np.where(self.is_source, _doer(left), _doer(self._by_seat(grew)))

        self.is_counter = np.isin(range(cells), list(game.looks.labels))
        self._read_pieces(before, after)
        self.area = self._find_area(game.layout.shape, before, after)
        """The numbers of the board's own cells, in their rows. A few may yet be counters."""
        self.is_counter |= ~np.isin(range(cells), self.area)
        self._read_pieces(before, after)
        self.pit_rows = self._pit_rows(game.layout.shape, shrank, grew) if self.sows else None
        """Each side's pits in the order of sowing, if they make one row a side."""
        self.drops = self.area.ndim == 2 and self._drops(before[:, self.area], after[:, self.area])
        """Whether every move fills the lowest free cell of a column."""

    def _by_seat(self, events: np.ndarray) -> np.ndarray:
        return np.array([events[self.positions[:, -1] == seat].sum(axis=0) for seat in (0, 1)])

    def _read_pieces(self, before: np.ndarray, after: np.ndarray) -> None:
        """What the values mean in the cells that are not known to be counters."""
        before, after = before * ~self.is_counter, after * ~self.is_counter
        changed, values = before != after, np.union1d(before, after)
        self.holders = {
            value: ((before == value) | (after == value)).any(axis=0)
            for value in values[values != 0].tolist()
        }
        """For each value, the cells that hold it at times."""
        made = {v: self._by_seat((changed & (after == v)).sum(axis=1)) for v in self.holders}
        makers = {value: int(_doer(counts)) for value, counts in made.items()}
        owned = sum(made[value].sum() for value, seat in makers.items() if seat != NOBODY)
        self._is_signed = bool(values[0] < 0)
        is_coded = {0, 1} <= set(makers.values()) and owned > np.sum([*made.values()]) / 2
        is_coded = is_coded and not self._is_signed

        self._owners: dict[int, int] = makers if is_coded else {}
        """The owner of each value. It is empty where only a piece's cell tells whose it is."""
        for value in makers if self._is_signed else ():
            is_neutral = makers[value] == NOBODY and made[value].any() and -value not in makers
            self._owners[value] = NOBODY if is_neutral else int(value < 0)
        self._is_signed_cell = (np.minimum(before, after) < 0).any(axis=0)
        self._is_shared = self._by_seat(changed & (after > 0)).all(axis=0) & ~self._is_signed_cell

        recounted = changed & (before * after > 0) & (not is_coded)
        self.counts: Mask = np.count_nonzero(recounted, axis=0) > 0
        """For each cell, whether it is a pile of things and does not hold one piece."""
        if self._is_most(self.counts):
            # A piece that leaves a block of nobody's behind it, as in Amazons, is not a pile.
            neutral = [value for value, owner in self._owners.items() if owner == NOBODY]
            recounted &= np.isin(before, neutral) == np.isin(after, neutral)
            self.counts = np.count_nonzero(recounted, axis=0) > 0
        if self._is_most(self.counts):
            self.counts = ~self.is_counter
        is_piles = bool((self.counts | self.is_counter).all())
        self.sows = is_piles and bool(((np.abs(after) > np.abs(before)).sum(axis=1) > 2).any())
        """Whether moves share out the contents of one cell, as in mancala."""

    def _is_most(self, cells: Mask) -> bool:
        return bool(cells.sum() > (self.used & ~self.is_counter).sum() / 2)

    def _find_area(
        self, shape: tuple[int, ...], before: np.ndarray, after: np.ndarray
    ) -> np.ndarray:
        changed, is_piles = before != after, self._is_most(self.counts)
        if is_piles and not self.sows and self.counts.sum() <= _FEW_CELLS:
            return np.zeros(0, int)
        unlike, misused = ~changed.any(axis=0), np.zeros(len(self.used), bool)
        for seat in (0, 1) if self._owners else ():
            own = [value for value, owner in self._owners.items() if owner == seat]
            unlike |= ~np.any([self.holders[value] for value in own], axis=0)
            # As when a count of passes takes the value of the other side's piece.
            misused |= self._by_seat(changed & np.isin(after, own))[1 - seat] > 0
        signs = [cells for cells in (self.counts, misused) if not self._is_most(cells)]
        counting = np.any([self.is_counter, *signs], axis=0)
        return board_area(shape, counting, unlike, changed.any(axis=0))

    @staticmethod
    def _drops(before: np.ndarray, after: np.ndarray) -> bool:
        changed, is_lowest = before != after, np.ones(before.shape, bool)
        is_lowest[:, :-1] = before[:, 1:] != 0
        changes = changed.sum(axis=(1, 2))
        is_drop = (changes == 1) & (changed & (before == 0) & is_lowest).any(axis=(1, 2))
        return before.shape[1] > 1 and bool(is_drop.any() and is_drop[changes > 0].all())

    @staticmethod
    def _sample(game: FileGame) -> tuple[Positions, list[int], Positions]:
        agent, before, rolls, after = random.create(game).agent, [], [], []
        games = list_games([stream_key(0, "board", number) for number in range(_GAMES)])
        for played in watch_games(make_loop(game), agent, agent, games):
            before.append(played.positions[:-1][:_PLIES])
            after.append(played.positions[1:][:_PLIES])
            rolls += played.rolls[:_PLIES].tolist()
            if len(rolls) >= _PLIES:
                break
        return np.concatenate(before), rolls, np.concatenate(after)

    def _pit_rows(
        self, shape: tuple[int, ...], shrank: np.ndarray, grew: np.ndarray
    ) -> list[list[int]] | None:
        rows = []
        for seat in (0, 1):
            pits = np.flatnonzero((self.keepers == seat) & self.is_source & self.counts)
            if sum(len(set(along)) > 1 for along in np.unravel_index(pits, shape)) != 1:
                return None
            onwards = (shrank[:, pits[:-1]] & grew[:, pits[1:]]).sum()
            backwards = (shrank[:, pits[1:]] & grew[:, pits[:-1]]).sum()
            rows.append(pits[:: 1 if onwards >= backwards else -1].tolist())
        return rows if len(rows[0]) == len(rows[1]) else None

    def owner(self, cell: int, value: int) -> int:
        """Whose pieces a cell holds when it has `value`, which is not 0."""
        if not self._owners or (self.counts[cell] and not self._is_signed_cell[cell]):
            return int(self.keepers[cell])
        if not self._is_signed:
            return self._owners.get(value, NOBODY)
        if value > 0 and self._is_shared[cell] and self._is_most(self._is_shared):
            return NOBODY
        return self._owners.get(value, int(value < 0))

    def is_plain(self, value: int) -> bool:
        """Whether a piece needs no number to tell it from its owner's other kinds."""
        owner = self._owners.get(value)
        kinds = {each for each in self.holders if self._owners.get(each) == owner}
        return kinds == {value} or (abs(value) == 1 and owner != NOBODY)
