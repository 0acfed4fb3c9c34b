"""OpenSpiel's states as positions.

A state cannot be rebuilt from its board, so a position lists the actions that led to it, chance's
included: each as its number plus 1, then zeros, then the seat. Seat n is OpenSpiel's player n.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.kernel.types import Position

_REMEMBERED = 4096


def seat_of(state: Any) -> int:
    """Who acts next; before a roll, after its first outcome; at the end, who did not act last."""
    while state.is_chance_node():
        state = state.child(state.legal_actions()[0])
    if not state.is_terminal():
        return int(state.current_player())
    return next((1 - s.player for s in reversed(state.full_history()) if s.player >= 0), 0)


class States:
    """Remembers recent states, which are shared and must not be changed."""

    def __init__(self, game: Any, capacity: int) -> None:
        self._game, self.capacity = game, capacity
        largest = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self._number = np.min_scalar_type(largest)
        self.width = capacity * self._number.itemsize // 8 * 8 + 8
        self._recent: dict[bytes, Any] = {}

    def actions(self, position: Position) -> list[int]:
        numbers = position[: self.capacity * self._number.itemsize].view(self._number)
        actions: list[int] = (numbers[: np.count_nonzero(numbers)].astype(int) - 1).tolist()
        return actions

    def replay(self, actions: Sequence[int]) -> Any:
        """Each is checked, since OpenSpiel takes an illegal action on trust."""
        state = self._game.new_initial_state()
        for number, action in enumerate(actions, 1):
            if state.is_terminal():
                raise InputError(f"action {number}, {action}, comes after the end of the game")
            if action not in (legal := state.legal_actions()):
                listed = ", ".join(map(str, legal[:30])) + ", …" * (len(legal) > 30)
                raise InputError(f"action {number}, {action}, is illegal. Legal: {listed}")
            state.apply_action(action)
        return state

    def state(self, position: Position) -> Any:
        state = self._recent.get(position.tobytes())
        if state is None:
            state = self.replay(self.actions(position))
            self._remember(position, state)
        return state

    def _remember(self, position: Position, state: Any) -> None:
        if len(self._recent) >= _REMEMBERED:
            self._recent = {}
        self._recent[position.tobytes()] = state

    def position(self, state: Any) -> Position:
        actions = state.history()
        if len(actions) > self.capacity:
            raise InputError(f"a position of this game holds at most {self.capacity:,} actions")
        position = np.zeros(self.width, np.int8)
        position.view(self._number)[: len(actions)] = np.add(actions, 1)
        position[-1] = seat_of(state)
        self._remember(position, state)
        return position

    def children(self, state: Any, actions: Sequence[int]) -> list[Position]:
        """The position after each of `actions`. Quicker than `position` for each."""
        history = state.history()
        rows = np.zeros((len(actions), self.width), np.int8)
        numbers = rows.view(self._number)
        numbers[:, : len(history)], numbers[:, len(history)] = (
            np.add(history, 1),
            np.add(actions, 1),
        )
        for row, action in zip(rows, actions, strict=True):
            child = state.child(action)
            row[-1] = seat_of(child)
            self._remember(row, child)
        return list(rows)
