"""The cells that a person clicks to make each move of a game file."""

import numbers
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sparring.boards.board import NOBODY
from sparring.boards.inferred.habits import Habits
from sparring.boards.inferred.naming import Example
from sparring.gamefile.game import FileGame
from sparring.kernel.types import Position

_SAMPLED_MOVES, _SAMPLED_TURNS = 2500, 150
_MOST_BUTTONS = 16


class Move(NamedTuple):
    own: Any
    """As the file's `moves` gives it."""
    name: str
    child: Position


class Effect(NamedTuple):
    """The cells of the board that a move changes."""

    left: list[int]
    """The cells that a piece of the mover's, or of nobody's, leaves."""
    reached: list[int]
    """The cells that the mover's pieces reach."""
    placed: list[int]
    """The cells that gain a piece of nobody's."""
    captured: list[int]
    adds: bool
    """Whether the mover has more pieces on the board after it."""


def _numbers_in(move: Any) -> Iterator[int]:
    if isinstance(move, numbers.Integral):
        yield int(move)
    elif isinstance(move, list | tuple):
        for part in move:
            yield from _numbers_in(part)


class Clicks:
    """Each move's clicks: from the file's `move_cells`, or else from what the move changes."""

    def __init__(self, game: FileGame, habits: Habits) -> None:
        self._game, self._habits = game, habits
        turns = list(self._sample())
        changed = [
            position[cells[0]] != move.child[cells[0]]
            for position, _, moves in turns
            for move in moves
            if (cells := self._named_cells(move.own))
        ]
        self._moves_name_cells = sum(changed) > len(changed) / 2
        words = {m.name for *_, moves in turns for m in moves if m.name.isalpha() and m.name[1:]}
        self._words = words if len(words) <= _MOST_BUTTONS else set()
        """Move names such as "swap" or "hold", which are buttons whatever they change."""
        self.examples: list[Example] = [
            (cells, move.name)
            for position, roll, moves in turns
            for cells, move in zip(self._cells(position, roll, moves), moves, strict=True)
        ]
        placeless = sorted({name for cells, name in self.examples if not cells})
        if len(placeless) > _MOST_BUTTONS:
            placeless = [name for name in placeless if name in self._words]
        self.buttons = tuple(placeless)

    def _moves(self, position: Position, roll: int) -> list[Move]:
        own = self._game.interpreted.moves(position, roll)
        return [Move(move, self._game.move_name(position, roll, move), end) for move, end in own]

    def _sample(self) -> Iterator[tuple[Position, int, list[Move]]]:
        habits, count = self._habits, 0
        # A stride that is prime to most games' lengths meets every stage of them.
        for turn in dict.fromkeys(step * 101 % len(habits.rolls) for step in range(_SAMPLED_TURNS)):
            position, roll = habits.positions[turn], habits.rolls[turn]
            yield position, roll, (moves := self._moves(position, roll))
            if (count := count + len(moves)) > _SAMPLED_MOVES:
                return

    def by_child(self, position: Position, roll: int) -> dict[bytes, list[int]]:
        moves = self._moves(position, roll)
        found = zip(moves, self._cells(position, roll, moves), strict=True)
        return {move.child.tobytes(): cells for move, cells in found}

    def _cells(self, position: Position, roll: int, moves: list[Move]) -> list[list[int]]:
        if (looks := self._game.looks).has_clicks:
            return [looks.move_cells(position, roll, move.own) for move in moves]
        effects = [self._effect(position, move.child) for move in moves]
        picks = [self._picks(position, *each) for each in zip(moves, effects, strict=True)]
        # Where moves differ only in what they capture, the captured cells are clicked too.
        alike = Counter(map(tuple, picks))
        takers = Counter(
            (tuple(cells), cell)
            for cells, effect in zip(picks, effects, strict=True)
            for cell in effect.captured
        )
        return [
            cells + [c for c in effect.captured if takers[tuple(cells), c] < alike[tuple(cells)]]
            if cells
            else []
            for cells, effect in zip(picks, effects, strict=True)
        ]

    def _named_cells(self, move: Any) -> list[int]:
        """The cells of the board that the move's first numbers are the indices of."""
        shape, cells = self._game.layout.shape, []
        for index in zip(*[_numbers_in(move)] * len(shape), strict=False):
            if not all(0 <= at < size for at, size in zip(index, shape, strict=True)):
                break
            if self._habits.is_counter[cell := int(np.ravel_multi_index(index, shape))]:
                break
            cells.append(cell)
        return cells

    def _effect(self, position: Position, child: Position) -> Effect:
        habits, seat, cells = self._habits, int(position[-1]), len(self._habits.used)
        left, arrived, filled, placed, captured = (list[int]() for _ in range(5))
        is_shifted = False  # whether the opponent's pieces move, as when part of the board turns
        changed = (position[:cells] != child[:cells]) & ~habits.is_counter
        for cell in np.flatnonzero(changed).tolist():
            old, new = int(position[cell]), int(child[cell])
            had, has = (habits.owner(cell, value) if value else None for value in (old, new))
            is_less = has != had or abs(new) < abs(old)
            if (had == seat and is_less) or (had == NOBODY and abs(new) < abs(old)):
                left.append(cell)
            elif had == 1 - seat and not new:
                captured.append(cell)
            if has == seat and (had != seat or not is_less):
                (arrived if old else filled).append(cell)
            elif has == NOBODY and abs(new) >= abs(old):
                placed.append(cell)
            is_shifted |= has == 1 - seat and had != has
        adds = len(filled) + len(arrived) > len(left)
        return Effect(left, filled or arrived, placed, [] if is_shifted else captured, adds)

    def _picks(self, position: Position, move: Move, effect: Effect) -> list[int]:
        left, reached, placed, captured, adds = effect
        if move.name in self._words:
            return []
        if self._habits.sows:
            return left if len(left) == 1 else []
        named = self._named_cells(move.own) if self._moves_name_cells else []
        if adds and named and not position[named[0]]:
            return named[:1]
        if len(left) == len(reached) == 1 and len(placed) <= 1:
            return left + self._hops(position, left[0], reached[0], named) + reached + placed
        if not left and (placed or reached):
            return (placed or reached)[:1]  # one piece may cover several cells, as a wall does
        if named and (left or captured):
            return named if named[0] == named[-1] else named[:2]
        return [] if reached or placed else left

    @staticmethod
    def _hops(position: Position, start: int, end: int, named: list[int]) -> list[int]:
        """The empty cells at which a piece stops on its way, if the move lists them."""
        if named[:1] != [start] or end not in named[1:]:
            return []
        hops = named[1 : len(named) - 1 - named[::-1].index(end)]
        return hops if all(cell == start or not position[cell] for cell in hops) else []
