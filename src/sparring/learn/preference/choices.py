"""Recorded moves, each beside the moves that were passed over."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sparring.games.interface.encoding import Viewpoint
from sparring.games.interface.game import Game
from sparring.games.interface.rules import Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Floats, Indices, IntRows, Positions, Scratch
from sparring.kernel.vectors import word_at
from sparring.records.records import Records
from sparring.records.replay import replay

FIRST, CHOSEN, END = range(3)
"""The columns of `Choices.spans`."""
_WAITING = int(Viewpoint.WAITING)
_MAX_ROWS = 8192
_TURNED_AT_ONCE = 16_384


@dataclass(frozen=True, eq=False)
class Choices:
    """The legal moves of several turns, end to end."""

    children: Positions
    signs: Floats
    """For each child, 1 if a high output is good for the side that moves, and else -1."""
    spans: IntRows
    """For each turn, the rows of its first child, of the chosen one, and just after its last."""


@kernel
def _list_choices(
    rules: Rules,
    viewpoint: int,
    before: Positions,
    after: Positions,
    rolls: Indices,
    children: Positions,
    signs: Floats,
    spans: IntRows,
    scratch: Scratch,
) -> int:
    """Returns how many turns had room. One with nothing to teach gets an empty span."""
    points, scratch = carve(scratch, (rules.max_moves,), np.float32)
    first = 0
    for turn in range(len(before)):
        if first + rules.max_moves > len(children):
            return turn
        count = rules.moves(before[turn], rolls[turn], children[first:])
        mover, chosen = seat_to_move(before[turn]), -1
        for row in range(first, first + count):
            difference = np.uint64(0)
            for word in range(children.shape[1] >> 3):
                difference |= word_at(children[row], word) ^ word_at(after[turn], word)
            chosen = chosen if difference else row
            favoured = 1 - seat_to_move(children[row]) if viewpoint == _WAITING else viewpoint
            signs[row] = 1 if favoured == mover else -1
        # A player values a finished game by the rules, so the model has no say in such a turn.
        if count < 2 or chosen < 0 or rules.outcomes(children[first : first + count], points):
            count = 0
        spans[turn, FIRST], spans[turn, CHOSEN], spans[turn, END] = first, chosen, first + count
        first += count
    return len(before)


@inline
def likelihood_slopes(values: Floats, signs: Floats, chosen: int) -> None:
    """Replace one turn's outputs by the slope, in each, of the chosen move's log-probability."""
    highest, total = np.float32(-np.inf), np.float32(0)
    for row in range(len(values)):
        highest = max(highest, values[row] * signs[row])
    for row in range(len(values)):
        values[row] = np.exp(values[row] * signs[row] - highest)
        total += values[row]
    for row in range(len(values)):
        values[row] = ((row == chosen) - values[row] / total) * signs[row]


@dataclass(frozen=True, eq=False)
class RecordedTurns:
    """Recorded moves, a row each."""

    game: Game
    before: Positions
    after: Positions
    rolls: Indices

    @classmethod
    def of(cls, records: Records) -> Self:
        moves = replay(records, after=False)
        return cls(records.game, moves.positions, replay(records).positions, moves.rolls)

    def __len__(self) -> int:
        return len(self.rolls)

    def take(self, rows: NDArray[Any]) -> Self:
        before, after = (part.take(rows, axis=0) for part in (self.before, self.after))
        return type(self)(self.game, before, after, self.rolls[rows])

    def _turned(self, generator: np.random.Generator) -> Self:
        """Each under a random one of the game's symmetries."""
        before, after = map(self.game.symmetric_positions, (self.before, self.after))
        images = generator.integers(len(before), size=len(self)), np.arange(len(self))
        return type(self)(self.game, before[images], after[images], self.rolls)

    def choices(self, viewpoint: Viewpoint, size: int) -> Iterator[Choices]:
        """In order, up to `size` turns at a time. Each batch's memory is reused for the next."""
        rules, first = self.game.rules, 0
        children = np.empty((_MAX_ROWS + rules.max_moves, len(rules.start)), np.int8)
        signs, spans = np.empty(len(children), np.float32), np.empty((size, 3), np.int64)
        while first < len(self):
            batch = slice(first, first + size)
            turns = self.before[batch], self.after[batch], self.rolls[batch]
            count = with_scratch(
                _list_choices, rules, int(viewpoint), *turns, children, signs, spans
            )
            first += count
            if rows := spans[count - 1, END]:
                filled = spans[:count, END] > spans[:count, FIRST]
                yield Choices(children[:rows], signs[:rows], spans[:count][filled])

    def shuffled(
        self, epochs: int, generator: np.random.Generator, *, turned: bool
    ) -> Iterator[Self]:
        """All the turns in random order, `epochs` times over, a part at a time."""
        for _ in range(epochs):
            order = generator.permutation(len(self))
            for rows in np.array_split(order, -(-len(self) // _TURNED_AT_ONCE)):
                yield self.take(rows)._turned(generator) if turned else self.take(rows)
