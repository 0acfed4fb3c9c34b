"""A game file's rules, run untouched by CPython: the one reference. All faults are worded here."""

import contextlib
import numbers
import reprlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparring.gamefile.compiler.runtime.entries import MAX_POINTS, MAX_ROLLS, TOLERANCE
from sparring.gamefile.faults import GameFault, fault_at, fault_from
from sparring.gamefile.guards import Notes, checked, guarding
from sparring.gamefile.layout import Layout, player_to_move
from sparring.gamefile.prints import printing
from sparring.gamefile.program import Program
from sparring.kernel.types import Doubles, Position, Positions


def is_number(value: Any) -> bool:
    return type(value) is int or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def shown(value: Any) -> str:
    """`value` as its author would write it."""
    if isinstance(value, tuple):
        return f"({', '.join(map(shown, value))})"
    return reprlib.repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)


@dataclass(frozen=True)
class Call:
    """One call of one of the author's functions, which any fault in it mentions."""

    program: Program
    name: str
    describe: Callable[[], str]
    allowed: range = range(0)
    """The values that a cell may hold."""

    def placed(self, fault: GameFault) -> GameFault:
        return GameFault(f"{fault}\n{self.describe()}")

    def fault(self, cause: str) -> GameFault:
        unit = self.program.entries[self.name]
        return self.placed(fault_at(unit.path, unit.tree.lineno, cause))

    @contextlib.contextmanager
    def running(self) -> Iterator[Notes]:
        """Whatever the code within raises becomes a fault, as does what the guards note."""
        notes = Notes()
        try:
            with guarding(self.allowed) as notes, printing(in_rule=True):
                yield notes
        except (Exception, SystemExit) as error:
            raise self.placed(notes.fault or fault_from(error, self.program.paths)) from error
        if notes.fault:
            raise self.placed(notes.fault)

    def __call__(self, *arguments: Any) -> Any:
        with self.running():
            result = self.program.functions[self.name](*arguments)
            return list(result) if isinstance(result, Iterator) else result

    def listed(self, what: str, result: Any) -> list[Any]:
        """The items of `result`, which should be a list of `what`."""
        if result is None:
            raise self.fault(f"{self.name} returned nothing, but must return a list of {what}")
        if not np.iterable(result) or isinstance(result, str | dict):
            raise self.fault(f"{self.name} must return a list of {what}, not {shown(result)}")
        # The order of a set can differ from one run of Python to the next.
        return sorted(result, key=str) if isinstance(result, set | frozenset) else list(result)


@dataclass(frozen=True)
class InterpretedRules:
    program: Program
    layout: Layout
    max_moves: int

    @property
    def has_dice(self) -> bool:
        return "dice" in self.program.entries

    def call(
        self, name: str, position: Position, roll: int | None = None, move: Any = None
    ) -> Call:
        def describe() -> str:
            words = f"Position: {self.layout.format(position)}"
            words += f", roll {roll}" if self.has_dice and roll is not None else ""
            words += f", move {shown(move)}" if move is not None else ""
            return f"{words}\n{self.layout.draw(position)}"

        return Call(self.program, name, describe, range(self.layout.low, self.layout.high + 1))

    def arguments(self, position: Position, roll: int | None = None) -> tuple[Any, ...]:
        """`board, player`, and `roll` if there are dice."""
        rolled = (roll,) if self.has_dice and roll is not None else ()
        return self.layout.board(position), player_to_move(position), *rolled

    def outcome(self, position: Position) -> float | None:
        """The points of the side to move if the game is over, else None."""
        call = self.call("outcome", position)
        points = call(*self.arguments(position))
        if points is None:
            return None
        if not is_number(points) or not abs(points) <= MAX_POINTS:
            raise call.fault(
                f"outcome must return None while the game goes on, and then player 1's points "
                f"(a number within ±{MAX_POINTS:,.0f}), not {shown(points)}"
            )
        return float(np.float32(points * player_to_move(position)))

    def chances(self, position: Position) -> Doubles:
        """The probability of each roll, up to the last that can happen."""
        if not self.has_dice:
            return np.ones(1)
        call = self.call("dice", position)
        chances = call(*self.arguments(position))
        if isinstance(chances, dict):
            for roll in chances:
                if not isinstance(roll, numbers.Integral) or not 0 <= int(roll) < MAX_ROLLS:
                    cause = f"a roll is a whole number from 0 to {MAX_ROLLS - 1}, not {shown(roll)}"
                    raise call.fault(cause)
            chances = [chances.get(roll, 0) for roll in range(max(chances, default=0) + 1)]
        chances = call.listed("probabilities", chances)
        if len(chances) > MAX_ROLLS:
            raise call.fault(f"dice gave {len(chances):,} rolls, but the limit is {MAX_ROLLS}")
        for roll, chance in enumerate(chances):
            if not is_number(chance) or not chance >= 0:
                raise call.fault(f"dice gave roll {roll} the probability {shown(chance)}")
        total = float(np.cumsum(np.array([0, *chances], np.float64))[-1])  # as compiled code adds
        if not abs(total - 1) <= TOLERANCE:
            raise call.fault(f"the probabilities of the dice sum to {total:.7g}, not to 1")
        return np.trim_zeros(np.array(chances, np.float64) / total, "b")

    def listed_moves(self, position: Position, roll: int) -> list[Any]:
        """Each move that the file lists. A pass is not listed."""
        call = self.call("moves", position, roll)
        moves = call.listed("moves ([] to pass)", call(*self.arguments(position, roll)))
        if len(moves) > self.max_moves:
            raise call.fault(
                f"too many moves: there are {len(moves):,}, but MAX_MOVES is {self.max_moves:,}. "
                "If so many are legal, set MAX_MOVES higher in the file"
            )
        return moves

    def every_move(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        """Each of `listed_moves`, with its result."""
        moves = self.listed_moves(position, roll)
        return list(zip(moves, self._play_each(position, roll, moves), strict=True))

    def moves(self, position: Position, roll: int) -> list[tuple[Any, Position]]:
        """As `every_move`, but with only the first move that leads to each distinct result."""
        results: dict[bytes, tuple[Any, Position]] = {}
        for move, child in self.every_move(position, roll):
            results.setdefault(child.tobytes(), (move, child))
        return list(results.values())

    def children(self, position: Position, roll: int) -> list[Position]:
        """The result of each move, or of a pass."""
        return [child for _, child in self.moves(position, roll)] or [self.passed(position)]

    def passed(self, position: Position) -> Position:
        return self.layout.position(position[: self.layout.n_cells], -player_to_move(position))

    def _play_each(self, position: Position, roll: int, moves: list[Any]) -> Positions:
        """Setting up a call costs more than most moves do, so they share one."""
        (board, *turn), following = self.arguments(position, roll), list[Any]()
        boards, play = (
            np.repeat(np.asarray(board)[None], len(moves), axis=0),
            self.program.functions["play"],
        )

        def describe() -> str:
            return self.call("play", position, roll, moves[len(following)]).describe()

        with replace(self.call("play", position), describe=describe).running() as notes:
            for move, child in zip(moves, boards, strict=True):
                player = play(checked(child), *turn, move)
                if notes.fault:
                    break
                following.append(player)
        cells = np.asarray(boards).reshape(len(moves), self.layout.n_cells)
        n_strays = ((cells < self.layout.low) | (cells > self.layout.high)).sum(axis=1).tolist()
        for index, player in enumerate(following):
            if n_strays[index] or not (player is None or (is_number(player) and player in (1, -1))):
                call = self.call("play", position, roll, moves[index])
                raise self._play_fault(call, boards[index], player, notes)
        children = np.zeros((len(moves), self.layout.width), np.int8)
        children[:, : self.layout.n_cells] = cells
        children[:, -1] = [(player or -turn[0]) < 0 for player in following]
        return children

    def _play_fault(self, call: Call, board: Any, following: Any, notes: Notes) -> GameFault:
        if (stray := self.layout.stray(board)) is None:
            return call.fault(
                "play must change the board in place, and return either nothing or the player who "
                f"moves next (1 or -1), not {shown(following)}"
            )
        cause = (
            f"a cell now holds {stray}, but VALUES allows {self.layout.low} to {self.layout.high}. "
            "If that is meant, set VALUES = range(lowest, highest + 1) in the file"
        )
        if not -127 <= stray <= 127:
            cause = f"{stray} overflows a cell, which holds -127 to 127 at most"
        place = notes.written_at.get(stray)
        return call.placed(fault_at(*place[:2], cause, place[2])) if place else call.fault(cause)
