"""What a game file's cells hold, whose they are, and which of them a move touches."""

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.boards.board import NOBODY
from sparring.gamefile.game import FileGame
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.players import random

_GAMES, _PLIES = 60, 8000
_MOSTLY = 0.9


def _doer(counts: np.ndarray) -> np.ndarray:
    """The seat that did nearly all of something, given a row of counts for each, or `NOBODY`."""
    total = counts.sum(axis=0)
    return np.where(counts.max(axis=0) > _MOSTLY * total, counts.argmax(axis=0), NOBODY)


class Habits:
    def __init__(self, game: FileGame) -> None:
        self.shape, cells = game.layout.shape, game.layout.n_cells
        self.positions, self.rolls, after = self._sample(game)
        """Turns of the random games."""
        before, after = self.positions[:, :cells].astype(int), after[:, :cells].astype(int)
        seats = self.positions[:, -1]
        self.used = (before != 0).any(axis=0) | (after != 0).any(axis=0)
        self.is_signed = bool((before < 0).any() or (after < 0).any())
        self.largest = int(max(np.abs(before).max(), np.abs(after).max()))

        def by_seat(events: np.ndarray) -> np.ndarray:
            return np.array([events[seats == seat].sum(axis=0) for seat in (0, 1)])

        changed, grew = before != after, np.abs(after) > np.abs(before)
        shrank = np.abs(after) < np.abs(before)
        made = [by_seat(changed & (after == value)).sum(axis=1) for value in (1, 2)]
        makers = _doer(np.transpose(made)).tolist()
        self._is_coded = not self.is_signed and self.largest == 2 and sorted(makers) == [0, 1]
        """Whether 1 and 2 are the players' pieces."""
        self._makers = makers

        self.counts = (changed & (before * after > 0)).any(axis=0) & (not self._is_coded)
        """For each cell, whether it counts things and does not hold one piece."""
        if self.counts.sum() > self.used.sum() / 2:
            self.counts[:] = True
        self.sows = bool(self.counts.all() and (grew.sum(axis=1) > 2).any())
        """Whether moves share out the contents of one cell, as in mancala."""

        # A cell is that side's which alone moves from it, or else which alone fills it.
        left = by_seat(shrank & (shrank.sum(axis=1, keepdims=True) == 1))
        self.is_source = left.any(axis=0)
        self.keepers = np.where(self.is_source, _doer(left), _doer(by_seat(grew)))
        self.pit_rows = self._pit_rows(shrank, grew) if self.sows else None
        """Each side's pits in the order of sowing, if they make one row a side."""
        self._is_signed_cell = (np.minimum(before, after) < 0).any(axis=0)
        self._is_shared = (by_seat(changed & (after > 0)) > 0).all(axis=0) & ~self._is_signed_cell
        one_way = {v: _doer(by_seat(changed & (after == v)).sum(axis=1)) for v in np.unique(after)}
        self._neutral_values = {
            int(v) for v, maker in one_way.items() if v and maker == NOBODY and -v not in one_way
        }

        moves = changed.any(axis=1)
        is_lowest = np.ones(before.shape, bool)
        is_lowest[:, : -self.shape[-1]] = before[:, self.shape[-1] :] != 0
        is_drop = (changed.sum(axis=1) == 1) & (changed & (before == 0) & is_lowest).any(axis=1)
        self.drops = len(self.shape) == 2 and self.shape[0] > 1 and bool(is_drop[moves].all())
        """Whether every move fills the lowest free cell of a column."""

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

    def _pit_rows(self, shrank: np.ndarray, grew: np.ndarray) -> list[list[int]] | None:
        rows = []
        for seat in (0, 1):
            pits = np.flatnonzero((self.keepers == seat) & self.is_source)
            if sum(len(set(along)) > 1 for along in np.unravel_index(pits, self.shape)) != 1:
                return None
            onwards = (shrank[:, pits[:-1]] & grew[:, pits[1:]]).sum()
            backwards = (shrank[:, pits[1:]] & grew[:, pits[:-1]]).sum()
            rows.append(pits[:: 1 if onwards >= backwards else -1].tolist())
        return rows if len(rows[0]) == len(rows[1]) else None

    def owner(self, cell: int, value: int) -> int:
        """Whose pieces a cell holds when it has `value`, which is not 0."""
        if self._is_coded:
            return int(self._makers[value - 1]) if value in (1, 2) else NOBODY
        if not self.is_signed or (self.counts[cell] and not self._is_signed_cell[cell]):
            return int(self.keepers[cell])
        is_neutral = value in self._neutral_values or (value > 0 and self._is_shared[cell])
        return NOBODY if is_neutral else int(value < 0)

    def rank(self, value: int) -> int:
        """1 for a plain piece, and more for a king or the like."""
        return 1 if self._is_coded else abs(value)

    def touched(self, position: Position, child: Position) -> tuple[list[int], list[int]]:
        """The cells that a hand would pick in turn to make a move, and those that it captures."""
        seat, cells = int(position[-1]), len(self.used)
        left, arrived, filled, placed, captured = (list[int]() for _ in range(5))
        for cell in np.flatnonzero(position[:cells] != child[:cells]).tolist():
            old, new = int(position[cell]), int(child[cell])
            had, has = (self.owner(cell, value) if value else None for value in (old, new))
            is_less = has != had or abs(new) < abs(old)
            if (had == seat and is_less) or (had == NOBODY and abs(new) < abs(old)):
                left.append(cell)
            elif had == 1 - seat and not new:
                captured.append(cell)
            if has == seat and (had != seat or not is_less):
                (arrived if old else filled).append(cell)
            elif has == NOBODY and abs(new) >= abs(old):
                placed.append(cell)
        if self.sows:
            return left if len(left) == 1 else [], []
        targets = filled or arrived
        if len(left) > 1:
            return [] if targets or placed else left, captured
        if not left and len(placed) == 1:
            return placed, captured
        if len(targets) > 1 or len(placed) > 1:
            return [], captured
        return left + targets + placed, captured
