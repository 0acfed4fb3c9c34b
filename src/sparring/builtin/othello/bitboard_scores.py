"""An Othello player whose score is a function of two bitboards.

Each such player wraps the two loops in kernels of its own. Closures made here would be cached
under this module's digest, which misses an edit to the rating, and would take longer to load.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from sparring.builtin.othello.board import (
    MOVER,
    WAITING,
    Squares,
    after_move,
    anchored_runs,
    discs_of,
    is_finished,
    run_ends,
)
from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.kernel.bits import lowest_bit, without_lowest
from sparring.kernel.compile import inline
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.kernel.vectors import word_at
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import GreedyPlayer
from sparring.search.last_ply import DECLINED, LastPlyScorer

Rating = Callable[[Squares, Squares], np.float32]
"""`(own, other)`: the value of a board for the side with the discs `own`."""


@inline
def score_each(rating: Rating, children: Positions, values: Floats) -> None:
    """`Scorer.score`, from the waiting side's view."""
    for index in range(len(children)):
        mover, waiting = discs_of(children, index)
        values[index] = rating(waiting, mover)


@inline
def best_score(rating: Rating, position: Position, enough: float) -> float:
    """`LastPlyScorer.last_ply`, which writes no positions."""
    own, other = word_at(position, MOVER), word_at(position, WAITING)
    above, below = anchored_runs(own, other)
    legal, best = run_ends(above, below) & ~(own | other), DECLINED
    while legal and best < enough:
        gained, left = after_move(own, other, above, below, lowest_bit(legal))
        if is_finished(gained, left):
            return DECLINED
        best, legal = max(best, np.float64(rating(gained, left))), without_lowest(legal)
    return best


def bitboard_player(
    name: str,
    game: Game,
    score: Callable[[Scorer, Position, Positions, Floats, Scratch], None],
    last_ply: Callable[[Position, float], float],
) -> GreedyPlayer:
    """The player of two kernels, which call `score_each` and `best_score` with one rating."""
    scorer = partial(
        LastPlyScorer,
        viewpoint=Viewpoint.WAITING,
        score=score,
        load=fixed_weights,
        last_ply=last_ply,
    )
    return GreedyPlayer(name, game, scorer)
