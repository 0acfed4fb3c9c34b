"""Learns from one game by its λ-returns (Sutton 1988).

A step descends the cross-entropy of a softmax or of a tanh, or half the squared error of a plain
output. In each case the slope at the outputs is the target less the estimate.
"""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.game import Game
from sparring.games.rules import UNFINISHED, Rules, same_position, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch
from sparring.learn.self_play.batches import Targets
from sparring.learn.self_play.solved_endings import Endings, solved_endings
from sparring.learn.trainer import Trainer, softmax
from sparring.models.trainable import Trainable, favoured_seat


class TDTargets(Targets):
    """How results and a model's outputs are turned into targets and estimates."""

    model: Trainable
    rules: Rules
    is_squashed: bool
    """Whether the estimate is the tanh of the model's one output."""
    margin: float
    endings: Endings


@inline
def _change_sides(values: Floats) -> None:
    if len(values) == 1:
        values[0] = -values[0]
    for low in range(len(values) // 2):
        high = len(values) - 1 - low
        values[low], values[high] = values[high], values[low]


@inline
def result_value(targets: TDTargets, points: float) -> float:
    """What a model with one output should estimate for a result of so many `points`."""
    won = np.tanh(points / targets.margin) if targets.margin else np.sign(points)
    return float(won if targets.is_squashed else points)


@inline
def _write_result(targets: TDTargets, position: Position, points: float, target: Floats) -> None:
    """The target for a game that ends at `position` with `points` for its side to move."""
    scorer, points = targets.model.scorer, 0.0 if points == UNFINISHED else points
    points = points if favoured_seat(scorer, position) == seat_to_move(position) else -points
    if len(target) == 1:
        target[0] = result_value(targets, points)
        return
    # A game that is cut short is a draw, which the nearest outcomes share.
    nearest, ties = np.inf, 0
    for outcome in scorer.outcomes:
        nearest = min(nearest, abs(outcome - points))
    for outcome in scorer.outcomes:
        ties += abs(outcome - points) == nearest
    for index in range(len(target)):
        target[index] = (abs(scorer.outcomes[index] - points) == nearest) / ties


@inline
def _estimate(
    targets: TDTargets, position: Positions, estimate: FloatRows, size: Floats, scratch: Scratch
) -> None:
    size[0] = 1
    targets.model.forward(targets.model, position, estimate, size, scratch)
    if len(targets.model.scorer.outcomes):
        softmax(estimate[0])
    elif targets.is_squashed:
        estimate[0, 0] = np.tanh(estimate[0, 0])


@kernel
def _learn(
    targets: TDTargets, trainer: Trainer, share: int, played: Trajectories, row: int, step: int,
    rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """Add a step towards each position's return, from the last; give the sum of squared errors.

    A random move says nothing of the position before it, so there the return starts afresh from the
    move that the player chose (Watkins 1989). It does so too from each position of a solved ending.
    """
    model, scorer, rules = targets.model, targets.model.scorer, targets.rules
    vectors, scratch = carve(scratch, (3, 1, scorer.n_outputs), np.float32)
    number, scratch = carve(scratch, (1,), np.float32)
    targets_row, estimate, slopes = vectors[0], vectors[1], vectors[2]
    line, preferred, plies = played.positions[row], played.preferred[row], played.plies[row]
    target, side, squares = targets_row[0, : max(1, len(scorer.outcomes))], 0, 0.0
    slopes[:], endings, is_solved = 0, targets.endings, True
    for ply in range(plies - 1, -1, -1):
        explored = played.was_random[row, ply] and not same_position(preferred[ply], line[ply + 1])
        is_solved = is_solved and endings.solve(endings, rules, line[ply], number, scratch)
        if is_solved:
            side = favoured_seat(scorer, line[ply])
            _write_result(targets, line[ply], number[0], target)
        elif explored or ply == plies - 1:
            after = preferred[ply : ply + 1] if explored else line[ply + 1 : ply + 2]
            side = favoured_seat(scorer, after[0])
            is_over = ply + 1 == rules.max_plies or not explored
            if rules.outcomes(after, number) or is_over:
                _write_result(targets, after[0], number[0], target)
            else:
                _estimate(targets, after, targets_row, number, scratch)
        if side != favoured_seat(scorer, line[ply]):
            side = 1 - side
            _change_sides(target)
        _estimate(targets, line[ply : ply + 1], estimate, number, scratch)
        error = 0.0
        for index in range(len(target)):
            gap = target[index] - estimate[0, index]
            error += gap * scorer.outcomes[index] if len(target) > 1 else gap
            slopes[0, index] = rate * gap / number[0]
            target[index] = estimate[0, index] + (1.0 if is_solved else trace_decay) * gap
        model.backward(model, line[ply : ply + 1], slopes, trainer.gradients[share], scratch)
        squares += error * error
    return squares


def td_targets(
    model: Trainable, game: Game, *, is_squashed: bool, margin: float, solve: int = 0
) -> TDTargets:
    """`solve` is the number of nodes within which an ending is solved."""
    return TDTargets(
        learn=_learn,
        model=model,
        rules=game.rules,
        is_squashed=is_squashed,
        margin=margin,
        endings=solved_endings(game, model.scorer, solve),
    )
