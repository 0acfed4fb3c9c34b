"""Othello games that are written as squares with the passes left out, as most formats have them."""

from dataclasses import dataclass

import numpy as np

from sparring.games.game import Game
from sparring.games.rules import PASSED, UNFINISHED, Rules, copy_position, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Cells, Floats, Indices, Ints, Position, Positions, Scratch

SQUARES = 64
"""Squares are numbered 8 × row + column, with a1 as 0."""
NO_MOVE = 255
"""Pads a game's squares. Any other value from `SQUARES` up is off the board."""


@dataclass(frozen=True, eq=False)
class Followed:
    """Games as `Records` holds them. One with a fault has no plies."""

    starts: Positions
    lengths: Ints
    choices: Indices
    results: Floats
    faults: Ints
    """The number of a game's first illegal move, from 1; or 0."""

    def first(self, count: int) -> "Followed":
        lengths = self.lengths[:count]
        rest = self.choices[: lengths.sum()], self.results[:count], self.faults[:count]
        return Followed(self.starts[:count], lengths, *rest)


@inline
def _discs(position: Position) -> np.uint64:
    words = position.view(np.uint64)
    return np.uint64(words[0] | words[1])


@kernel
def _follow(
    rules: Rules,
    starts: Positions,
    squares: Cells,
    lengths: Ints,
    choices: Indices,
    results: Floats,
    faults: Ints,
    scratch: Scratch,
) -> None:
    current, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    position, ply = current[0], 0
    for game in range(len(squares)):
        copy_position(starts[game], position)
        first_ply, moves = ply, squares.shape[1]
        while moves and squares[game, moves - 1] == NO_MOVE:
            moves -= 1
        for move in range(moves):
            square, choice = squares[game, move], PASSED
            if square < SQUARES and not rules.outcomes(current, points):
                count = rules.moves(position, 0, children)
                if count == 0:
                    copy_position(children[0], position)
                    choices[ply] = PASSED
                    ply += 1
                    count = rules.moves(position, 0, children)
                before, disc = _discs(position), np.uint64(1) << np.uint64(square)
                for child in range(count):
                    if _discs(children[child]) ^ before == disc:
                        choice = child
            if choice == PASSED:
                faults[game], ply = move + 1, first_ply
                break
            copy_position(children[choice], position)
            choices[ply] = choice
            ply += 1
        lengths[game] = ply - first_ply
        rules.outcomes(current, points)
        if points[0] != UNFINISHED and not faults[game]:
            results[game] = -points[0] if seat_to_move(position) else points[0]


def follow_squares(game: Game, squares: Cells, starts: Positions | None = None) -> Followed:
    """Play each row of `squares` from its start, which is the usual one by default."""
    count = len(squares)
    starts = np.tile(game.start(), (count, 1)) if starts is None else starts
    lengths, faults = np.zeros((2, count), np.int64)
    choices = np.empty(2 * squares.size, np.int32)  # a pass may come before each move
    results = np.full(count, np.nan, np.float32)
    with_scratch(_follow, game.rules, starts, squares, lengths, choices, results, faults)
    return Followed(starts, lengths, choices[: lengths.sum()], results, faults)
