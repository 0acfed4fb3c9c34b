"""Labelled positions from recorded games, and the split of the games into training and test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.encoding import Encoding, Viewpoint
from sparring.games.game import Game
from sparring.kernel.types import Floats, Indices, Positions
from sparring.records.records import Records
from sparring.records.replay import replay

LABELS = ("result", "theoretical", "moves")
BATCH = 16_384


@dataclass(frozen=True, eq=False)
class Examples:
    """The position after each move, which is what a player scores."""

    game: Game
    positions: Positions
    labels: Floats
    """Final points, from the encoding's viewpoint."""
    numbers: Indices
    """Each move's number within its game, from 1."""

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[Any]) -> Self:
        positions = self.positions.take(rows, axis=0)
        return type(self)(self.game, positions, self.labels[rows], self.numbers[rows])

    def sample(self, count: int, generator: np.random.Generator) -> Self:
        """`count` of them at random, or all if there are no more."""
        if count >= len(self):
            return self
        return self.take(generator.choice(len(self), count, replace=False))

    def turned(self, generator: np.random.Generator) -> Self:
        """Each position under a random one of the game's symmetries."""
        positions = np.empty_like(self.positions)
        for first in range(0, len(self), BATCH):
            images = self.game.symmetric_positions(self.positions[first : first + BATCH])
            kinds, count = images.shape[:2]
            chosen = generator.integers(kinds, size=count)
            positions[first : first + BATCH] = images[chosen, np.arange(count)]
        return type(self)(self.game, positions, self.labels, self.numbers)

    def batches(self, epochs: int, generator: np.random.Generator) -> Iterator[tuple[float, Self]]:
        """Shuffled batches, each with the share of the whole that has come before it."""
        count = math.ceil(len(self) / BATCH)
        for epoch in range(epochs):
            for number, rows in enumerate(np.array_split(generator.permutation(len(self)), count)):
                yield (epoch + number / count) / epochs, self.take(rows)


def labelled_games(records: Records, label: str) -> Records:
    """The games that have such a label. One that stops early never has a result."""
    known = records.finished if label == "result" else ~np.isnan(records.theoretical)
    known = known & ((records.lengths > 0) | (label == "theoretical"))
    if not known.any():
        lacking = "is finished" if label == "result" else "has a theoretical score"
        raise InputError(
            f"none of the games {lacking}, so there is nothing to fit"
            + ". --label moves learns from the moves alone" * bool(records.moves)
        )
    return records.where(known)


def split_games(
    records: Records, test_share: float, generator: np.random.Generator
) -> tuple[Records, Records]:
    """Training games and test games. The copies of a repeated game stay on one side."""
    courses = records.courses()
    distinct = int(courses.max()) + 1
    held_out = min(math.ceil(test_share * distinct), distinct - 1)
    is_test = generator.permutation(distinct)[courses] < held_out
    return records.where(~is_test), records.where(is_test)


def from_viewpoint(points: Floats, positions: Positions, encoding: Encoding) -> Floats:
    """Turn the first seat's `points` into those of the side that `encoding` sees each row from."""
    is_waiting = encoding.viewpoint == Viewpoint.WAITING
    return np.where(1 - positions[:, -1] if is_waiting else encoding.viewpoint, -points, points)


def make_examples(records: Records, encoding: Encoding, label: str) -> Examples:
    """A theoretical score holds up to the move where it was solved; the result takes over there."""
    moves = replay(records)
    positions, numbers, labels = moves.positions, moves.numbers, records.results[moves.games]
    if label == "theoretical":
        foreseen = numbers <= records.solved_after[moves.games]
        labels[foreseen] = records.theoretical[moves.games[foreseen]]
        if (bare := records.lengths == 0).any():  # solved positions, as in an OBF file
            positions = np.concatenate([positions, records.starts[bare]])
            numbers = np.concatenate([numbers, np.ones(bare.sum(), np.int32)])
            labels = np.concatenate([labels, records.theoretical[bare]])
    labels = from_viewpoint(labels, positions, encoding)
    examples, known = Examples(records.game, positions, labels, numbers), ~np.isnan(labels)
    return examples if known.all() else examples.take(np.flatnonzero(known))
