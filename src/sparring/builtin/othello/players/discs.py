"""Othello's disc count: the more discs ahead, the better."""

import numpy as np

from sparring.builtin.othello.bitboard_scores import best_score, bitboard_player, score_each
from sparring.builtin.othello.board import Squares
from sparring.games.game import Game
from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.player import Player


@inline
def _rating(own: Squares, other: Squares) -> np.float32:
    return np.float32(popcount(own) - popcount(other))


@kernel
def _score(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    score_each(_rating, children, values)


@kernel
def _last_ply(position: Position, enough: float) -> float:
    return best_score(_rating, position, enough)


def create(game: Game) -> Player:
    return bitboard_player("discs", game, _score, _last_ply)
