"""A game file's names for moves and phases, and its drawing of the board."""

import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.gamefile.declarations import Declarations
from sparring.gamefile.prints import printing
from sparring.games.game import Game, MoveFinder, distinct_name
from sparring.games.playout_rules import ONLY_MOVE, PlayoutRules
from sparring.games.random_play import random_turns
from sparring.kernel.types import Indices, Position, Positions

_COMPARED_PLIES = 40
_BOARDS_AT_ONCE = 1024
_NO_NAME = str(None)
"""The name that results when `move_name` returns nothing."""


def _usual_name(*arguments: Any) -> str:
    """`move_name` for a file that has none."""
    move = arguments[-1]
    return ",".join(map(str, move)) if isinstance(move, tuple) else str(move)


class Notation:
    def __init__(self, declared: Declarations) -> None:
        self._file, self._rules, self._own = declared.file, declared.interpreted, declared.notation

    def _text(self, name: str, position: Position, roll: int | None = None, *move: Any) -> str:
        with self._file.running():
            text = self._own[name](*self._rules.arguments(position, roll), *move)
        if text is None:
            raise self._file.fault(name, f"{name} must return its text")
        return str(text)

    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        moves = {child.tobytes(): move for move, child in self._rules.moves(position, roll)}
        names = []
        for child in children:
            if child.tobytes() not in moves:
                call = self._rules.call("moves", position, roll)
                raise call.fault("the moves or their results differ once compiled")
            names.append(self.move_name(position, roll, moves[child.tobytes()]))
        return names

    def move_name(self, position: Position, roll: int, move: Any) -> str:
        if "move_name" in self._own:
            return self._text("move_name", position, roll, move)
        return _usual_name(move)

    def phase(self, position: Position) -> str:
        return self._text("phase", position) if "phase" in self._own else "play"

    def draw(self, position: Position) -> str:
        if "draw" in self._own:
            return self._text("draw", position)
        return self._rules.layout.draw(position)


class ListedNames:
    """Names moves by their place in the author's list, and plays none of them in Python.

    The rules give their children in the order of that list, less those that repeat an earlier one.
    So a name costs one call of `moves`, and one of `move_name` for each move up to its own, since
    an earlier one may have the same. Where that cannot tell, as when `moves` returns a set or
    either function fails, the slower methods of `Game` answer, and report any fault.
    """

    def __init__(self, game: Game, declared: Declarations) -> None:
        self._game, self._rules, self._layout = game, game.rules, declared.layout
        self._moves: Callable[..., Any] = declared.file.names["moves"]
        self._move_name = declared.notation.get("move_name", _usual_name)
        self._has_dice = declared.interpreted.has_dice
        # Whatever else might order the two lists differently shows in one random game.
        turns = random_turns(game, declared.start, _COMPARED_PLIES, np.random.default_rng(0))
        self._keeps_order = all(
            np.array_equal(turn.children, declared.interpreted.children(turn.position, turn.roll))
            for turn in turns
            if len(turn.children)
        )

    def _boards(self, positions: Positions) -> NDArray[np.int64]:
        cells = positions[..., : self._layout.n_cells].astype(np.int64)
        cells.setflags(write=False)
        return cells.reshape(positions.shape[:-1] + self._layout.shape)

    def _without_repeats(self, position: Position, roll: int, moves: Sequence[Any]) -> list[Any]:
        """The first move to each result, as the compiled rules find them."""
        firsts: dict[bytes, Any] = {}
        results = np.empty((self._rules.max_moves, len(position)), np.int8)
        for number, move in enumerate(moves if isinstance(self._rules, PlayoutRules) else ()):
            if self._rules.moves(position, roll + (number + 1) * ONLY_MOVE, results) != len(moves):
                return []
            firsts.setdefault(results[0].tobytes(), move)
        return list(firsts.values())

    def _names(self, board: Any, position: Position, roll: int, count: int) -> Iterator[str]:
        """The names of the `count` children, made lazily; none if they may not match the moves."""
        player = -1 if position.item(-1) else 1
        turn = (board, player, roll) if self._has_dice else (board, player)
        moves = self._moves(*turn) if self._keeps_order else ()
        if type(moves) is not list:
            moves = [] if isinstance(moves, set | frozenset) else list(moves)
        if len(moves) > count:
            moves = self._without_repeats(position, roll, moves)
        return map(str, map(partial(self._move_name, *turn), moves if len(moves) == count else ()))

    def name_choices(
        self, positions: Positions, rolls: Indices, choices: Indices, counts: Indices
    ) -> list[str]:
        """As `Game.name_choices`."""
        parts = range(0, len(positions), _BOARDS_AT_ONCE)
        boards = (self._boards(positions[first : first + _BOARDS_AT_ONCE]) for first in parts)
        numbers = rolls.tolist(), choices.tolist(), counts.tolist()
        rows, found = zip(chain.from_iterable(boards), positions, *numbers, strict=True), []
        with printing(in_rule=True):
            for board, position, roll, choice, count in rows:
                try:
                    names = list(islice(self._names(board, position, roll, count), choice + 1))
                except (Exception, SystemExit):
                    names = []
                if len(names) <= choice or _NO_NAME in names:
                    names = self._game.named_moves(position, roll)[0]
                found.append(distinct_name(names, choice))
        return found

    def _find(self, position: Position, children: Positions, text: str, roll: int) -> int | None:
        try:
            names = self._names(self._boards(position), position, roll, len(children))
            if " #" not in text:  # so it is the first move of that name
                return operator.indexOf(names, text)
            every = list(names)
            return [distinct_name(every, index) for index in range(len(children))].index(text)
        except (Exception, SystemExit):  # as when no move has that name
            return self._game.find_move(position, children, text, roll)

    @contextlib.contextmanager
    def finding_moves(self) -> Iterator[MoveFinder]:
        """As `Game.finding_moves`."""
        with printing(in_rule=True):
            yield self._find
