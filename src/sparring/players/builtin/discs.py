"""Othello's disc count: the more discs ahead, the better."""

from sparring.games.interface.encoding import Viewpoint
from sparring.games.interface.game import Game
from sparring.games.othello.board import discs_of
from sparring.kernel.bits import popcount
from sparring.kernel.compile import kernel
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player

GAMES = ("othello",)


@kernel
def _score(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    for index in range(len(children)):
        mover, waiting = discs_of(children, index)
        values[index] = popcount(waiting) - popcount(mover)


def _new_scorer() -> Scorer:
    return Scorer(viewpoint=Viewpoint.WAITING, score=_score, load=fixed_weights)


def create(game: Game) -> Player:
    return GreedyPlayer("discs", game, _new_scorer)
