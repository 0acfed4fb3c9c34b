"""Perfect tic-tac-toe: it picks evenly among the moves that keep the best result."""

import itertools
from functools import partial

import numpy as np

from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player

_CELLS = 9


class _Solution(Scorer):
    points: Floats
    """By `_number`: the points of the side to move, under best play."""


@inline
def _number(position: Position) -> int:
    number = seat_to_move(position)
    for cell in range(_CELLS):
        number = 3 * number + position[cell] + 1
    return number


@kernel
def _solve(rules: Rules, positions: Positions, points: Floats, scratch: Scratch) -> None:
    """Fill `points` by minimax. Each of `positions` must come after all its children."""
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    best, _ = carve(scratch, (1,), np.float32)
    for index in range(len(positions)):
        if not rules.outcomes(positions[index : index + 1], best):
            best[0] = -UNFINISHED
            for child in range(rules.moves(positions[index], 0, children)):
                best[0] = max(best[0], -points[_number(children[child])])
        points[_number(positions[index])] = best[0]


@kernel
def _score(
    scorer: _Solution, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    for index in range(len(children)):
        values[index] = -scorer.points[_number(children[index])]


def _new_scorer(points: Floats) -> Scorer:
    return _Solution(viewpoint=Viewpoint.WAITING, score=_score, load=fixed_weights, points=points)


def create(game: Game) -> Player:
    # Every board is solved, reachable or not, since a user may type any.
    boards = np.array(list(itertools.product(*[(-1, 0, 1)] * _CELLS, (0, 1))), np.int8)
    boards = boards[np.argsort(-np.count_nonzero(boards[:, :_CELLS], axis=1))]
    positions = np.zeros((len(boards), len(game.start())), np.int8)
    positions[:, :_CELLS], positions[:, -1] = boards[:, :_CELLS], boards[:, -1]
    points = np.zeros(len(positions), np.float32)
    with_scratch(_solve, game.rules, positions, points)
    return GreedyPlayer("perfect", game, partial(_new_scorer, points))
