"""Othello's standard heuristic, a weighted count of discs: the Othello League's opponent."""

import numpy as np

from sparring.builtin.othello.bitboard_scores import best_score, bitboard_player, score_each
from sparring.builtin.othello.board import Squares
from sparring.games.game import Game
from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.player import Player

# The published weights of the a1 quadrant, in hundredths so that equal sums are exactly equal.
_QUADRANT = (
    (100, -25, 10, 5),
    (-25, -25,  1, 1),
    ( 10,   1,  5, 2),
    (  5,   1,  2, 1),
)  # fmt: skip
_BY_SQUARE = np.pad(_QUADRANT, (0, 4), "symmetric").ravel()
_WEIGHTS = np.unique(_BY_SQUARE)
_SQUARES = np.packbits(_WEIGHTS[:, None] == _BY_SQUARE, bitorder="little").view(np.uint64)


@inline
def _rating(own: Squares, other: Squares) -> np.float32:
    total = 0
    for group in range(len(_WEIGHTS)):
        lead = popcount(own & _SQUARES[group]) - popcount(other & _SQUARES[group])
        total += _WEIGHTS[group] * lead
    return np.float32(total * 0.01)


@kernel
def _score(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    score_each(_rating, children, values)


@kernel
def _last_ply(position: Position, enough: float) -> float:
    return best_score(_rating, position, enough)


def create(game: Game) -> Player:
    return bitboard_player("heuristic", game, _score, _last_ply)
