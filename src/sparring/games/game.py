"""A board game as Python sees it: rules, encodings and notation."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError, check_count, unknown_name
from sparring.games.domain import Domain
from sparring.games.encoding import Encoding
from sparring.games.patterns import Patterns
from sparring.games.positions import PositionCheck
from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.types import Doubles, Indices, IntRows, Position, Positions

PASS = "pass"
MoveFinder = Callable[[Position, Positions, str, int], int | None]
"""As `Game.find_move`."""


def distinct_name(names: Sequence[str], index: int) -> str:
    """A user's game may give two moves one name; the second then gains ` #2`."""
    name = names[index]
    return name if names.index(name) == index else f"{name} #{names[:index].count(name) + 1}"


class Game(Domain, ABC):
    """Two seats take turns. A subclass gives the abstract methods; see `Rules` for positions."""

    encodings: tuple[Encoding, ...]
    """The first is the default."""
    fitting_encoding: str | None = None
    """The encoding that suits fitting to records, if that is not the first."""
    patterns: Patterns | None = None
    """Patterns designed for this game. With them, n-tuples are the default model for TD."""
    results: tuple[float, ...] = ()
    """The points that a game can end with, for a network that predicts the chance of each."""
    dice_explore: bool = False
    """Whether the dice give self-play enough exploration without random moves. Not so in Pig."""
    has_gammons: bool = False
    """Whether wins of 2 and 3 points are called gammons and backgammons."""
    gtp_greeting: tuple[str, ...] = ()
    """The commands that tell a GTP engine which game this is. It may refuse them."""

    @abstractmethod
    def compile_rules(self) -> Rules: ...

    @abstractmethod
    def parse_position(self, text: str) -> Position:
        """The position that `text` writes, or an `InputError` if the rules cannot handle it."""

    @abstractmethod
    def format_position(self, position: Position) -> str:
        """Text that `parse_position` reads back."""

    @abstractmethod
    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        """What players call the move to each of `children`, which are all the legal ones."""

    @abstractmethod
    def draw(self, position: Position) -> str:
        """The board, for a terminal."""

    def name_move(self, position: Position, roll: int, child: Position) -> str:
        """The name of one legal move, as records write it: no other from `position` has it."""
        children = self.children(position, roll)
        index = int((children == child).all(axis=1).argmax())
        return self._distinct_names(position, roll, children)[index]

    def find_move(
        self, position: Position, children: Positions, text: str, roll: int = 0
    ) -> int | None:
        """The reverse of `name_move`: an index among all the legal `children`, or None."""
        names = self._distinct_names(position, roll, children)
        return names.index(text) if text in names else None

    def name_choices(
        self, positions: Positions, rolls: Indices, choices: Indices, counts: Indices
    ) -> list[str]:
        """`name_move` for many legal moves, each given as an index among `counts` children."""
        return [
            distinct_name(self.name_moves(position, roll, children), choice)
            for (position, roll, children), choice in zip(
                self._with_children(positions, rolls), choices.tolist(), strict=True
            )
        ]

    def finding_moves(self) -> contextlib.AbstractContextManager[MoveFinder]:
        """Gives `find_move`, or a quicker form of it for reading whole games."""
        return contextlib.nullcontext(self.find_move)

    def _with_children(
        self, positions: Positions, rolls: Indices
    ) -> Iterator[tuple[Position, int, Positions]]:
        """Each position with its roll and children. The next item overwrites those children."""
        children = np.empty((self.rules.max_moves, positions.shape[1]), np.int8)
        for position, roll in zip(positions, rolls.tolist(), strict=True):
            yield position, roll, children[: self.rules.moves(position, roll, children)]

    def _distinct_names(self, position: Position, roll: int, children: Positions) -> list[str]:
        names = self.name_moves(position, roll, children)
        if len(set(names)) == len(names):
            return names
        return [distinct_name(names, index) for index in range(len(names))]

    def own_board(self, position: Position, roll: int | None = None) -> Any:
        """The board as a user's function sees it, and may keep; after `roll`, if one is given."""
        return self.format_position(position)

    def own_moves(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        """Each move as a user's function sees it, with its result. A pass is not listed."""
        children, legal = self._expand(position, roll)
        names = self._distinct_names(position, roll, children) if legal else []
        return list(zip(names, children, strict=False))

    def opening_line(self, position: Position) -> Positions | None:
        """The positions of a game from the start to `position`, if the game can find one."""
        return None

    def line_to(self, position: Position, known: Positions, /) -> Positions | None:
        """As `opening_line`, but searching harder. It may reuse the start of the game `known`."""
        return self.opening_line(position)

    def parse_roll(self, text: str) -> int:
        """The number of the roll that `text` writes."""
        if self.rules.max_rolls == 1:
            raise InputError(f"{self.name} has no dice, so the roll {text!r} cannot be used")
        if not text.strip().isdecimal():
            raise InputError(f"a roll in {self.name} is a whole number, not {text!r}")
        return int(text)

    def format_roll(self, roll: int) -> str:
        return str(roll)

    def roll_within(self, text: str) -> int | None:
        """The roll that a position's text includes, where the notation allows one."""
        return None

    def split_roll(self, text: str) -> tuple[str, str | None]:
        """The two parts of `POSITION [DICE]`, where either may hold spaces."""
        words, has_dice = text.split(), self.rules.max_rolls > 1
        for end in range(len(words), max(0, len(words) - 3), -1) if has_dice else ():
            try:
                self.parse_position(position := " ".join(words[:end]))
            except InputError:
                continue
            return position, " ".join(words[end:]) or None
        # No position is valid, so this only decides what the error will quote.
        return (words[0], words[1]) if has_dice and len(words) == 2 else (text.strip(), None)

    def symmetric_positions(self, positions: Positions) -> NDArray[np.int8]:
        """Shape (symmetries, positions, width): the images of each, which have the same value.

        The identity comes first, and by default it is the only one.
        """
        return np.array([positions], np.int8)

    def byte_symmetries(self) -> IntRows:
        """The symmetries that only reorder bytes, a row each: `position[row]` is an image."""
        return np.arange(len(self.rules.start))[None]

    def near_symmetries(self) -> IntRows:
        """`byte_symmetries`, and others that hold in nearly every position. For learning only."""
        return self.byte_symmetries()

    def points_ranges(self, positions: Positions) -> NDArray[np.float32]:
        """Shape (positions, 2): the least and the most that the side to move can still get."""
        return np.tile(np.array([-np.inf, np.inf], np.float32), (len(positions), 1))

    def with_ending_solver(self, search: Any) -> Any:
        """The `AlphaBeta` `search`, or one with the same results that solves endgames faster."""
        return search

    def phases(self, positions: Positions) -> NDArray[np.str_]:
        """The name of the phase that each unfinished position is in, such as "race"."""
        return np.full(len(positions), "play")

    @cached_property
    def check_positions(self) -> PositionCheck:
        """Converts a user's positions to the rows that kernels take, or raises `InputError`."""
        return PositionCheck(self.name, len(self.rules.start))

    def check_position(self, position: Position) -> None:
        """Raise an `InputError` for an array that the kernels must not be given."""
        if not isinstance(position, np.ndarray):
            raise InputError(f"a {self.name} position is an int8 array, not {position!r:.40}")
        self.check_positions(position[None])

    @cached_property
    def rules(self) -> Rules:
        return self.compile_rules()

    def start(self) -> Position:
        return self.rules.start.copy()

    def encoding(self, name: str | None = None) -> Encoding:
        """The encoding called `name`, or the default one."""
        for encoding in self.encodings:
            if name in (None, encoding.name):
                return encoding
        raise unknown_name(f"{self.name} encoding", str(name), (e.name for e in self.encodings))

    def richest_encoding(self) -> Encoding:
        """The encoding that learners do best with."""
        return max(self.encodings or [self.encoding()], key=lambda encoding: encoding.n_inputs)

    def pattern_sets(self, encoding: Encoding) -> Patterns:
        """For n-tuple models: the game's own patterns, or else each cell paired with the next."""
        count = len(encoding.cells)
        pairs = [[cell, cell + 1] for cell in range(count - 1)]
        return self.patterns or Patterns(count, {"pairs": pairs or [[0]]})

    def outcome(self, position: Position) -> float | None:
        """The points of the side to move if the game is over, else None."""
        self.check_position(position)
        points = np.empty(1, np.float32)
        self.rules.outcomes(np.array([position]), points)
        return None if points[0] == UNFINISHED else float(points[0])

    def chances(self, position: Position) -> Doubles:
        """The probability of each roll."""
        self.check_position(position)
        probabilities = np.empty(self.rules.max_rolls)
        return probabilities[: self.rules.chances(position.copy(), probabilities)]

    def children(self, position: Position, roll: int = 0) -> Positions:
        """The result of each move: one for a pass, and none in a finished game."""
        return self._expand(position, roll)[0]

    def named_moves(self, position: Position, roll: int = 0) -> tuple[list[str], Positions]:
        """`children`, with the name of the move to each."""
        children, legal = self._expand(position, roll)
        names = self.name_moves(position, roll, children) if legal else [PASS] * len(children)
        return names, children

    def _expand(self, position: Position, roll: int) -> tuple[Positions, int]:
        """The children, and how many of them are legal moves and not a pass."""
        if self.outcome(position) is not None:
            return np.empty((0, len(position)), np.int8), 0
        check_count("the roll", roll, least=0, most=len(self.chances(position)) - 1)
        children = np.empty((self.rules.max_moves, len(position)), np.int8)
        legal = self.rules.moves(position.copy(), roll, children)
        return children[: max(legal, 1)].copy(), legal
