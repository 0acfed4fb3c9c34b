"""Makes a player of a Python function that picks moves."""

import contextlib
import inspect
import numbers
import reprlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.gamefile.layout import player_to_move
from sparring.kernel.types import Position, Positions
from sparring.outside.functions.user_function import UserFunction, call_with
from sparring.outside.openspiel.bots import bot_to_move
from sparring.outside.picking import PickingPlayer
from sparring.players.failure import failure_at

_LISTED_MOVES = 30


def _plain(move: Any) -> Any:
    """`move` without the differences between lists, tuples, arrays and tensors."""
    move = move.tolist() if hasattr(move, "tolist") else move
    if isinstance(move, list | tuple):
        return tuple(map(_plain, move))
    return repr(move) if isinstance(move, bool) else move  # or True would pass for 1


class MoveFunctionPlayer(PickingPlayer):
    def __init__(self, function: UserFunction, parameters: Sequence[inspect.Parameter]) -> None:
        super().__init__(function.name, function.game)
        self._function, self._parameters = function, parameters
        self._names = {parameter.name for parameter in parameters}
        self.watches, self.fresh_luck = "history" in self._names, "rng" in self._names

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        if self.fresh_luck:
            raise self.no_exact_result("takes rng, and so makes random choices")
        if self.watches:
            raise self.no_exact_result("takes the history, and not only the position")
        return [self.choose(position, roll, children, key=0)]

    def _shown_roll(self, roll: int) -> int | None:
        return int(self.game.format_roll(roll)) if self.game.rules.max_rolls > 1 else None

    def describe_move(self, position: Position, roll: int, child: Position) -> Any:
        options = self.game.own_moves(position, roll)
        move = next((move for move, result in options if np.array_equal(result, child)), None)
        return move if self.game.rules.max_rolls == 1 else (self._shown_roll(roll), move)

    def _extras(self, position: Position, roll: int, key: int) -> dict[str, Any]:
        extras: dict[str, Any] = {"roll": self._shown_roll(roll)}
        if "rng" in self._names:
            extras["rng"] = np.random.default_rng(key % 2**64)
        if self.watches:
            history = self.history(position)
            if history.first is not None:
                cause = f"{self.name} takes the history, but no moves were found that lead here"
                raise failure_at(self.game, history.first, cause)
            extras["history"] = history.moves
        return extras

    def question(
        self, board: Any, player: int, moves: list[Any], extras: dict[str, Any]
    ) -> Callable[[], Any]:
        """The call that gives the move."""
        turn = board, player, moves
        return partial(call_with, self._function.target, self._parameters, turn, **extras)

    def pick(self, position: Position, roll: int, children: Positions, key: int) -> int:
        game, extras = self.game, self._extras(position, roll, key)
        options, board = game.own_moves(position, roll), game.own_board(position, roll)
        legal, player = [move for move, _ in options], player_to_move(position)
        # Worked out first, since the function may change the moves that it is given.
        plain = list(map(_plain, legal))
        ask = self.question(board, player, legal, extras)
        answer = self._function.run(lambda: _plain(ask()), position, roll, "to pick a move")
        if answer in plain:
            return int((children == options[plain.index(answer)][1]).all(axis=1).argmax())
        if isinstance(answer, str) and not isinstance(plain[0], numbers.Number):
            with contextlib.suppress(InputError):
                if (index := game.find_move(position, children, answer, roll)) is not None:
                    return index
        listed = ", ".join(map(repr, plain[:_LISTED_MOVES])) + ", …" * (len(plain) > _LISTED_MOVES)
        cause = f"played the illegal move {reprlib.repr(answer)}: it must return one of {listed}"
        raise failure_at(game, position, f"{self.name} {cause}", roll)


class BotPlayer(MoveFunctionPlayer):
    """A `pyspiel` bot, or a function of OpenSpiel's state alone."""

    def question(
        self, board: Any, player: int, moves: list[Any], extras: dict[str, Any]
    ) -> Callable[[], Any]:
        bot = self._function.target
        return partial(bot if callable(bot) else bot_to_move(bot, board).step, board)
