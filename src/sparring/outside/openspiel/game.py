"""A game of OpenSpiel's, played through Python.

A roll is the number of a chance outcome. If the seat to move then chooses an action, the roll and
the action make one ply. Any other roll, such as the first of two in a row, is a ply with a single
move.
"""

import itertools
import re
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.encoding import Encoding
from sparring.games.game import Game
from sparring.games.python_rules import python_rules
from sparring.games.rules import Rules
from sparring.kernel.types import Doubles, Position, Positions
from sparring.outside.openspiel.observation import observation_encoding
from sparring.outside.openspiel.states import States, sampled_states

PREFIX = "openspiel:"
MAX_PLIES = 2000
_MOVE_LIST_BYTES = 4 << 20
_PLIES_TO_READ = 10
_START = "start"
_NUMBERS = re.compile(r"[0-9]{1,9}(\s*,\s*[0-9]{1,9})*,?")


def _parameters_in_use(spiel: Any) -> dict[str, Any]:
    """A game lists a parameter's default only once it has read it, which may be after loading."""
    for state in itertools.islice(sampled_states(spiel), _PLIES_TO_READ):
        state.is_terminal()
    spiel.max_game_length()
    if spiel.get_type().provides_observation_tensor:
        spiel.observation_tensor_shape()
    return dict(sorted(spiel.get_parameters().items()))


class OpenSpielGame(Game):
    version = "1"

    def __init__(self, spiel: Any) -> None:
        self.spiel = spiel
        self.name = f"{PREFIX}{spiel.get_type().short_name}"
        self._parameters_on_loading = spiel.get_parameters()
        self.parameters = _parameters_in_use(spiel)
        self._has_dice = spiel.max_chance_outcomes() > 0
        # Some games outlast the length that they state, which also leaves out the rolls.
        self._max_plies = min(MAX_PLIES, 2 * spiel.max_game_length())

    @property
    def former_identity(self) -> dict[str, Any]:
        return self.identity | {"parameters": self._parameters_on_loading}

    @cached_property
    def states(self) -> States:
        return States(self.spiel, (self._max_plies + 1) * (2 if self._has_dice else 1))

    @cached_property
    def encodings(self) -> tuple[Encoding, ...]:  # type: ignore[override]
        has_tensor = self.spiel.get_type().provides_observation_tensor
        return (observation_encoding(self),) if has_tensor else ()

    def encoding(self, name: str | None = None) -> Encoding:
        if not self.encodings:
            raise InputError(f"{self.name} has no observation tensor, so a model has no inputs")
        return super().encoding(name)

    def _outcome(self, position: Position) -> float | None:
        state = self.states.state(position)
        if state.is_terminal():
            return float(state.returns()[position[-1]])
        is_full = state.move_number() + self._has_dice >= self.states.capacity
        return 0.0 if is_full else None

    def _chances(self, position: Position) -> Doubles:
        state = self.states.state(position)
        if not state.is_chance_node():
            return np.ones(1)
        rolls, probabilities = zip(*state.chance_outcomes(), strict=True)
        return np.bincount(rolls, probabilities).astype(np.float64)

    def _turn(self, position: Position, roll: int) -> tuple[Any, list[int]]:
        """The state in which this ply's last action is taken, and the actions to choose from."""
        state = self.states.state(position)
        if not state.is_chance_node():
            return state, state.legal_actions() if state.current_player() == position[-1] else []
        if roll not in state.legal_actions():
            raise InputError(f"the roll {roll} is impossible in this position")
        rolled = state.child(roll)
        is_choice = rolled.current_player() == position[-1]
        return (rolled, rolled.legal_actions()) if is_choice else (state, [roll])

    def _children(self, position: Position, roll: int) -> Positions:
        return self.states.children(position, *self._turn(position, roll))

    @property
    def is_interpreted(self) -> bool:
        return True

    def compile_rules(self) -> Rules:
        most_moves = _MOVE_LIST_BYTES // self.states.width
        return python_rules(
            self.states.position(self.spiel.new_initial_state()),
            max_moves=min(self.spiel.num_distinct_actions(), most_moves),
            max_rolls=max(1, self.spiel.max_chance_outcomes()),
            max_plies=self._max_plies,
            chances=self._chances,
            moves=self._children,
            outcome=self._outcome,
        )

    def points_ranges(self, positions: Positions) -> NDArray[np.float32]:
        ends = self.spiel.min_utility(), self.spiel.max_utility()
        return np.tile(np.array(ends, np.float32), (len(positions), 1))

    def own_board(self, position: Position, roll: int | None = None) -> Any:
        state = self.states.state(position) if roll is None else self._turn(position, roll)[0]
        return state.clone()

    def own_moves(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        state, actions = self._turn(position, roll)
        return list(zip(actions, self.states.children(position, state, actions), strict=True))

    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        state, _ = self._turn(position, roll)
        actions = map(self.states.last_action, children)
        return [state.action_to_string(state.current_player(), a).strip() for a in actions]

    def opening_line(self, position: Position) -> Positions | None:
        if self._has_dice:
            return None
        line, state = [self.start()], self.spiel.new_initial_state()
        for action in self.states.actions(position):
            line.append(self.states.position(state := state.child(action)))
        return np.array(line)

    def format_position(self, position: Position) -> str:
        return ",".join(map(str, self.states.actions(position))) or _START

    def _parse_names(self, text: str) -> Any:
        state = self.spiel.new_initial_state()
        while text := text.lstrip(", \t\r\n"):
            player, legal = state.current_player(), state.legal_actions()
            names = {state.action_to_string(player, action).strip(): action for action in legal}
            fitting = [name for name in names if re.match(rf"{re.escape(name)}([\s,]|$)", text)]
            if not fitting:
                listed = f"is one of {', '.join(list(names)[:30])}" if names else "follows the end"
                raise InputError(
                    f"cannot read {text[:20]!r}: action {state.move_number() + 1} {listed}. "
                    "A position is the actions so far, by name, or by number as in 0,3,1"
                )
            name = max(fitting, key=len)
            state.apply_action(names[name])
            text = text[len(name) :]
        return state

    def parse_position(self, text: str) -> Position:
        """`start`, or the actions so far: all by number, or all by name."""
        text = text.strip().removeprefix("[").removesuffix("]").strip()
        # With dice, a number after a space is the roll.
        listed = text if self._has_dice else re.sub(r"(?<=\d)\s+(?=\d)", ",", text)
        if _NUMBERS.fullmatch(listed):
            state = self.states.replay([int(n) for n in listed.split(",") if n])
        else:
            state = self._parse_names("" if text.lower() == _START else text)
        return self.states.position(state)

    def draw(self, position: Position) -> str:
        return str(self.states.state(position)).rstrip()
