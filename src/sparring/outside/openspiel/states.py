"""OpenSpiel's states as positions.

A state cannot be rebuilt from its board, so a position lists the actions that led to it, chance's
included: each as its number plus 1, then zeros, then the seat. Seat n is OpenSpiel's player n.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.kernel.types import Position, Positions

_REMEMBERED = 4096
_SAMPLED_STATES = 2000


def seat_of(state: Any) -> int:
    """The seat to act. Chance takes its first outcome. At the end: whoever did not act last."""
    while state.is_chance_node():
        state = state.child(state.legal_actions()[0])
    if not state.is_terminal():
        return int(state.current_player())
    return next((1 - s.player for s in reversed(state.full_history()) if s.player >= 0), 0)


def sampled_states(game: Any) -> Iterator[Any]:
    """The state after each action of a fixed random sample. States are reused, so keep none."""
    chance, state = random.Random(0), game.new_initial_state()
    for _ in range(_SAMPLED_STATES):
        if state.is_terminal():
            state = game.new_initial_state()
        if not (actions := state.legal_actions()):
            raise InputError(f"{game} reaches a turn with no legal action: check its parameters")
        state.apply_action(actions[int(chance.random() * len(actions))])
        yield state


class States:
    """Remembers recent states, which are shared and must not be changed."""

    def __init__(self, game: Any, capacity: int) -> None:
        self._game, self.capacity = game, capacity
        largest = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self._number = np.min_scalar_type(largest)
        self.width = capacity * self._number.itemsize // 8 * 8 + 8
        self._recent: dict[bytes, Any] = {}
        first = game.new_initial_state().current_player()
        self._alternates = first >= 0 and all(
            state.is_terminal() or state.current_player() == (first + state.move_number()) % 2
            for state in sampled_states(game)
        )
        """Whether the seats took turns throughout the sample.

        If so, `children` need not make each move to see who is next. Should a player move twice
        after all, the other passes in between.
        """

    def _numbers(self, position: Position) -> Any:
        numbers = position.view(self._number)[: self.capacity]
        return numbers[: np.count_nonzero(numbers)]

    def actions(self, position: Position) -> list[int]:
        actions: list[int] = (self._numbers(position).astype(int) - 1).tolist()
        return actions

    def last_action(self, position: Position) -> int:
        return int(self._numbers(position)[-1]) - 1

    def replay(self, actions: Sequence[int], state: Any = None) -> Any:
        """Apply `actions` to `state` or a new game. Each is checked, since OpenSpiel does not."""
        state = self._game.new_initial_state() if state is None else state
        for action in actions:
            if action not in (legal := state.legal_actions()):
                listed = ", ".join(map(str, legal[:30])) + ", …" * (len(legal) > 30)
                cause = f"is illegal. Legal: {listed}" if legal else "comes after the game's end"
                raise InputError(f"action {state.move_number() + 1}, {action}, {cause}")
            state.apply_action(action)
        return state

    def state(self, position: Position) -> Any:
        numbers = self._numbers(position)
        state = self._recent.get(numbers.tobytes())
        if state is None:
            parent = self._recent.get(numbers[:-1].tobytes())
            if parent is None:
                self._remember(numbers[:-1], parent := self.replay(self.actions(position)[:-1]))
            state = self.replay([int(n) - 1 for n in numbers[-1:]], parent.clone())
            self._remember(numbers, state)
        return state

    def _remember(self, numbers: Any, state: Any) -> None:
        if len(self._recent) >= _REMEMBERED:
            self._recent = {}
        self._recent[numbers.tobytes()] = state

    def position(self, state: Any) -> Position:
        actions = state.history()
        if len(actions) > self.capacity:
            raise InputError(f"a position of this game holds at most {self.capacity:,} actions")
        position = np.zeros(self.width, np.int8)
        position.view(self._number)[: len(actions)] = np.add(actions, 1)
        position[-1] = seat_of(state)
        return position

    def children(self, position: Position, state: Any, actions: Sequence[int]) -> Positions:
        """The position after each of `actions` in `state`, which is `position` or one roll on."""
        rows, length = np.tile(position, (len(actions), 1)), len(self._numbers(position))
        numbers = rows.view(self._number)
        if state.move_number() > length:
            numbers[:, length], length = state.history()[-1] + 1, length + 1
        numbers[:, length] = np.add(actions, 1)
        if self._alternates:
            rows[:, -1] = 1 - position[-1]
            return rows
        for index, action in enumerate(actions):
            child = state.child(action)
            rows[index, -1] = seat_of(child)
            self._remember(numbers[index, : length + 1], child)
        return rows
