"""How a game file says that it looks. None of it is part of the rules, or of their version."""

import ast
import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from sparring.errors import InputError
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.interpreted import shown
from sparring.kernel.types import Position

_LONGEST_PIECE, _LONGEST_NAME = 8, 40
T = TypeVar("T")


def _text(value: Any, longest: int) -> str:
    if not isinstance(value, str) or len(value) > longest:
        raise InputError(f"{shown(value)} is not text of up to {longest} characters")
    return value.strip()


def _items(given: Any) -> Any:
    if not isinstance(given, Mapping):
        raise InputError("it is not a dict")
    return given.items()


class Looks:
    """Cells are numbered row by row from 0."""

    def __init__(self, declared: Declarations) -> None:
        self._file, self._layout, self._rules = declared.file, declared.layout, declared.interpreted
        last = shown(tuple(size - 1 for size in self._layout.shape))
        last = last if len(self._layout.shape) > 1 else last.strip("()")
        self.pieces = self._constant("PIECES", self._pieces, '{1: "♙", -1: "♟"}') or {}
        """The text that stands for each value."""
        self.labels = self._constant("LABELS", self._labels, f'{{{last}: "in hand"}}') or {}
        """The caption of each counter. An empty caption hides it."""
        self.sides = self._constant("SIDES", self._sides, '("Goats", "Tigers")')
        self._move_cells, self._takes_roll = None, False
        if declared.declares("move_cells"):
            given = self._file.names["move_cells"]
            count = len(inspect.signature(given).parameters) if inspect.isfunction(given) else 0
            self._takes_roll = self._rules.has_dice and count > 3
            arguments = f"board, player, {'roll, ' * self._takes_roll}move"
            self._move_cells = self._file.function("move_cells", arguments)

    @property
    def has_clicks(self) -> bool:
        return self._move_cells is not None

    @property
    def is_declared(self) -> bool:
        return bool(self.pieces or self.labels or self.has_clicks)

    def _constant(self, name: str, read: Callable[[Any], T], example: str) -> T | None:
        """Read the constant `name`. A value of another form may be unrelated, like `SIDES = 6`."""
        if (given := self._file.names.get(name)) is None:
            return None
        try:
            return read(given)
        except InputError as error:
            uses = (n for n in ast.walk(self._file.tree) if getattr(n, "id", None) == name)
            is_only_set = {type(getattr(node, "ctx", None)) for node in uses} == {ast.Store}
            if not is_only_set or isinstance(given, numbers.Number):
                return None
            raise self._file.fault(name, f"{name} is written as {example}, but {error}") from None

    def _pieces(self, given: Any) -> dict[int, str]:
        low, high = self._layout.low, self._layout.high
        for value, _ in _items(given):
            if not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
                raise InputError(f"a cell holds {low} to {high}, and never {shown(value)}")
        return {int(value): _text(text, _LONGEST_PIECE) for value, text in given.items() if value}

    def _labels(self, given: Any) -> dict[int, str]:
        return {
            self._cell(cell): "" if text is None else _text(text, _LONGEST_NAME)
            for cell, text in _items(given)
        }

    def _sides(self, given: Any) -> tuple[str, str]:
        if not isinstance(given, list | tuple) or len(given) != 2:
            raise InputError("it is not a pair")
        first, second = (_text(name, _LONGEST_NAME) for name in given)
        if not first or not second or first == second:
            raise InputError("each side needs a name of its own")
        return first, second

    def _cell(self, given: Any) -> int:
        shape = self._layout.shape
        try:
            return int(np.ravel_multi_index(tuple(np.atleast_1d(given)), shape))
        except (TypeError, ValueError, OverflowError):
            size = " × ".join(map(str, shape))
            raise InputError(f"{shown(given)} is no cell of this board of {size}") from None

    def move_cells(self, position: Position, roll: int, move: Any) -> list[int]:
        """The cells that a person clicks for `move`, in order; none for a button."""
        assert self._move_cells is not None
        turn = self._rules.arguments(position, roll if self._takes_roll else None)
        with self._file.running():
            given = self._move_cells(*turn, move)
            cells = [] if given is None else list(given) if np.iterable(given) else [given]
        if len(self._layout.shape) > 1 and cells and not any(map(np.iterable, cells)):
            cells = [tuple(cells)]  # one cell, without a list around it
        try:
            cells = [self._cell(cell) for cell in cells]
            if any(self.labels.get(cell) == "" for cell in cells):
                raise InputError("LABELS hides one of them")
        except InputError as error:
            cause = f"move_cells must return a list of cells, or None for a button, but {error}"
            raise self._rules.call("moves", position, roll, move).placed(
                self._file.fault("move_cells", cause)
            ) from None
        return cells
