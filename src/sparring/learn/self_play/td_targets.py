"""Learns from one game by its λ-returns (Sutton 1988).

A step descends the cross-entropy of a softmax or of a tanh, or half the squared error of a plain
output. In each case the slope at the outputs is the target less the estimate.
"""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.game import Game
from sparring.games.past import Ending
from sparring.games.rules import UNFINISHED, Rules, same_position, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch
from sparring.learn.learner import State
from sparring.learn.self_play.replay import Replay, add, new_replay, recall
from sparring.learn.self_play.solved_endings import Endings, solved_endings
from sparring.learn.self_play.targets import Targets
from sparring.learn.trainer import Trainer, softmax
from sparring.models.trainable import Trainable, favoured_seat
from sparring.players.player import MAX_ESTIMATE, WIN
from sparring.players.rolls import best_of_each_roll

_CUT_OFF = int(Ending.CUT_OFF)


class TDTargets(Targets):
    """How results and a model's outputs are turned into targets and estimates."""

    model: Trainable
    rules: Rules
    is_squashed: bool
    """Whether the estimate is the tanh of the model's one output."""
    margin: float
    endings: Endings
    discount: float
    """The factor on a result for each ply that it lies ahead."""
    averages_rolls: bool
    """If so, the luck of each roll is taken out of the returns."""
    replay: Replay
    has_opponent: bool
    """If so, it learns only the positions that player A's moves lead to. Values then mean what
    the side that has just moved can get from that opponent."""

    def memory(self) -> State:
        return self.replay.state()


@inline
def _change_sides(values: Floats) -> None:
    if len(values) == 1:
        values[0] = -values[0]
    for low in range(len(values) // 2):
        high = len(values) - 1 - low
        values[low], values[high] = values[high], values[low]


@inline
def result_value(targets: TDTargets, points: float) -> float:
    """What a model with one output should estimate for a result of `points`."""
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


@inline
def _write_slopes(
    targets: TDTargets, target: Floats, estimate: Floats, rate: float, slopes: Floats
) -> float:
    """Write `rate` times each output's error into `slopes`, and give the error of the value."""
    error = 0.0
    for index in range(len(target)):
        gap = target[index] - estimate[index]
        error += gap * targets.model.scorer.outcomes[index] if len(target) > 1 else gap
        slopes[index] = rate * gap
    return error


@kernel
def _luck(targets: TDTargets, position: Position, roll: int, scratch: Scratch) -> float:
    """How much better than the average roll this one is, for the side that the model favours.

    Its mean is 0 whatever the model believes, so a return without it has the same mean, and far
    less noise: it is a control variate.
    """
    scorer, rules = targets.model.scorer, targets.rules
    by_roll, scratch = carve(scratch, (2, rules.max_rolls), np.float64)
    odds, best, luck = by_roll[0, : rules.chances(position, by_roll[0])], by_roll[1], 0.0
    best_of_each_roll(scorer, rules, position, odds, best, scratch)
    for each in range(len(odds)):
        value = best[each]
        if abs(value) > MAX_ESTIMATE:
            value = result_value(targets, value - WIN * np.sign(value))
        elif targets.is_squashed:
            value = np.tanh(np.float32(value))
        luck += ((each == roll) - odds[each]) * value
    return luck if favoured_seat(scorer, position) == seat_to_move(position) else -luck


@kernel
def _learn_returns(
    targets: TDTargets, played: Trajectories, row: int, gradient: Floats, rate: float,
    trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """Learn each position's return, from the last; give the sum of squared errors.

    The return goes into the replay buffer, if any, or else a step towards it is added to
    `gradient`. A random move says nothing of the position before it, so there the return starts
    afresh from the move that the player chose (Watkins 1989). It also starts afresh at each solved
    position.
    """
    model, scorer, rules = targets.model, targets.model.scorer, targets.rules
    vectors, scratch = carve(scratch, (3, 1, scorer.n_outputs), np.float32)
    number, scratch = carve(scratch, (1,), np.float32)
    targets_row, estimate, slopes = vectors[0], vectors[1], vectors[2]
    line, preferred, plies = played.positions[row], played.preferred[row], played.plies[row]
    target, side, squares = targets_row[0, : max(1, len(scorer.outcomes))], 0, 0.0
    slopes[:], endings, is_solved, ring = 0, targets.endings, True, row % len(targets.replay.added)
    # A model cannot see the turn limit, so with a discount a game cut off there is not a draw.
    goes_on = targets.discount < 1 and played.endings[row] == _CUT_OFF
    if len(targets.replay.positions) and rules.outcomes(line[plies : plies + 1], number):
        # Learn the final position too: a selective search sees an ending only if it scores well.
        _write_result(targets, line[plies], number[0], target)
        add(targets.replay, ring, line[plies], target)
    for ply in range(plies - 1, -1, -1):
        explored = played.was_random[row, ply] and not same_position(preferred[ply], line[ply + 1])
        is_solved = is_solved and endings.solve(endings, rules, line[ply], number, scratch)
        if is_solved:
            side = favoured_seat(scorer, line[ply])
            _write_result(targets, line[ply], number[0], target)
        elif explored or ply == plies - 1:
            after = preferred[ply : ply + 1] if explored else line[ply + 1 : ply + 2]
            side = favoured_seat(scorer, after[0])
            is_over = (ply + 1 == rules.max_plies or not explored) and not goes_on
            if rules.outcomes(after, number) or is_over:
                _write_result(targets, after[0], number[0], target)
            else:
                _estimate(targets, after, targets_row, number, scratch)
        if side != favoured_seat(scorer, line[ply]):
            side = 1 - side
            _change_sides(target)
        if targets.averages_rolls:
            target[0] -= _luck(targets, line[ply], played.rolls[row, ply], scratch)
        if targets.discount < 1:
            target[0] *= targets.discount
        if targets.has_opponent and (not ply or seat_to_move(line[ply - 1]) != played.a_seats[row]):
            continue
        _estimate(targets, line[ply : ply + 1], estimate, number, scratch)
        error = _write_slopes(targets, target, estimate[0], rate / number[0], slopes[0])
        if len(targets.replay.positions):
            add(targets.replay, ring, line[ply], target)
        else:
            model.backward(model, line[ply : ply + 1], slopes, gradient, scratch)
        for index in range(len(target)):
            gap = target[index] - estimate[0, index]
            target[index] = estimate[0, index] + (1.0 if is_solved else trace_decay) * gap
        squares += error * error
    return squares


@kernel
def _learn(
    targets: TDTargets, trainer: Trainer, share: int, played: Trajectories, row: int, step: int,
    rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """Step 0 finds the game's returns. Each step replays as many positions as the game had."""
    model, replay, gradient, squares = targets.model, targets.replay, trainer.gradients[share], 0.0
    if step == 0:
        squares = _learn_returns(targets, played, row, gradient, rate, trace_decay, scratch)
    position, scratch = carve(scratch, (1, played.positions.shape[2]), np.int8)
    vectors, scratch = carve(scratch, (2, 1, model.scorer.n_outputs), np.float32)
    size, scratch = carve(scratch, (1,), np.float32)
    estimate, slopes = vectors[0], vectors[1]
    ring = row % len(replay.added)
    slopes[:], key = 0, draw(draw(draw(replay.key, ring), replay.added[ring]), step)
    for sample in range(played.plies[row] if len(replay.positions) and replay.added[ring] else 0):
        target = replay.targets[recall(replay, ring, draw(key, sample), position[0])]
        _estimate(targets, position, estimate, size, scratch)
        _write_slopes(targets, target, estimate[0], rate / size[0], slopes[0])
        model.backward(model, position, slopes, gradient, scratch)
    return squares


def td_targets(
    model: Trainable, game: Game, *, is_squashed: bool, margin: float, solve: int = 0,
    discount: float = 1.0, replay: Replay | None = None, steps: int = 1, has_opponent: bool = False,
    averages_rolls: bool = False,
) -> TDTargets:  # fmt: skip
    """`solve` is the number of nodes within which an ending is solved."""
    return TDTargets(
        learn=_learn,
        steps=steps,
        needs_scorer=solve > 0 or averages_rolls,
        model=model,
        rules=game.rules,
        is_squashed=is_squashed,
        margin=margin,
        endings=solved_endings(game, model.scorer, solve),
        discount=discount,
        averages_rolls=averages_rolls,
        replay=replay or new_replay(game, 0, 1, 1, 0),
        has_opponent=has_opponent,
    )
