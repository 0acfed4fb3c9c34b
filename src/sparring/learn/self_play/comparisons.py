"""Learns how the best moves of each turn differ, from a teacher's values of them.

Only those gaps decide a move. TD sees one of the moves, through the luck of the next roll; a search
sees each of them, over every roll. The idea is that of comparison training (Tesauro 1989). The
teacher has to stay fixed: values that came from a search of the changing model drifted apart.
"""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.interface.rules import seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import (
    FloatRows,
    Floats,
    IndexRows,
    Position,
    PositionLists,
    Positions,
    Scratch,
)
from sparring.learn.self_play.batches import MAX_BATCH_BYTES, Targets
from sparring.learn.self_play.td_targets import TDTargets, result_value
from sparring.learn.self_play.teacher import Teacher
from sparring.learn.trainer import Trainer, softmax
from sparring.models.scorer import Scorer
from sparring.models.trainable import favoured_seat
from sparring.players.greedy import ScreenedScorer, keep_best, rate_moves, shortlisted
from sparring.players.player import WIN
from sparring.players.search.ranks import is_proven
from sparring.players.search.searcher import expand

_MOST_TURNS = 256
"""Of a longer game, only the last turns are compared."""
_LEVEL_WEIGHT, _TD_WEIGHT = 0.05, 0.015
"""Beside the gaps: the weight of the mean value of a turn's moves, and that of TD's own errors."""


class _Comparisons(Targets):
    """The tables have a row for each game of the batch, which lists its moves turn after turn."""

    td: TDTargets
    teacher: Teacher
    scorer: Scorer
    """The learner's, which picks the moves to compare."""
    is_screened: bool
    most: int
    within: float
    minibatch: int
    minibatches: int
    moves: PositionLists
    wanted: FloatRows
    """Each move's value for the side that makes it, on the scale of `_value`."""
    signs: FloatRows
    """1 where the model's outputs are seen from that side, or else -1."""
    counts: IndexRows
    """At a turn's first move: how many it has. 0 ends the row."""


@inline
def _ask_about_turn(
    targets: _Comparisons, position: Position, roll: int, moves: Positions, wanted: Floats,
    scratch: Scratch,
) -> int:  # fmt: skip
    """Write the best moves and their values. Give their number, or 0 if there is no choice."""
    rules, scorer = targets.td.rules, targets.scorer
    children, _, scratch = expand(rules, position, roll, scratch)
    if targets.is_screened and len(children) > 1:
        children, _, scratch = shortlisted(scorer, rules, position, children, scratch)
    values, scratch = carve(scratch, (len(children),), np.float64)
    places, scratch = carve(scratch, (len(children),), np.int64)
    rate_moves(scorer, rules, position, children, values, scratch)
    count = keep_best(values, targets.most, targets.within, children, moves, places)
    # The rules value a move that ends the game, so the model has nothing to learn of it.
    if count < 2 or rules.outcomes(moves[:count], wanted):
        return 0
    targets.teacher.ask(targets.teacher, rules, position, moves[:count], values[:count], scratch)
    for index in range(count):
        value = values[index]
        if is_proven(value):
            wanted[index] = result_value(targets.td, value - WIN * np.sign(value))
        else:
            wanted[index] = np.tanh(value) if targets.td.is_squashed else value
    return count


@kernel
def _review(targets: _Comparisons, played: Trajectories, row: int, scratch: Scratch) -> None:
    moves, first, plies = targets.moves[row], 0, played.plies[row]
    for ply in range(max(0, plies - len(moves) // targets.most), plies):
        position, wanted = played.positions[row, ply], targets.wanted[row, first:]
        roll = played.rolls[row, ply]
        count = _ask_about_turn(targets, position, roll, moves[first:], wanted, scratch)
        for move in range(first, first + count):
            is_own = favoured_seat(targets.scorer, moves[move]) == seat_to_move(position)
            targets.signs[row, move] = 1 if is_own else -1
        targets.counts[row, first], first = count, first + count
    targets.counts[row, first] = 0


@inline
def _value(td: TDTargets, outputs: Floats) -> float:
    """The estimate that `outputs` stand for. Each is replaced by the estimate's slope there."""
    outcomes = td.model.scorer.outcomes
    if len(outcomes):
        softmax(outputs)
        value = np.float32(0)
        for index in range(len(outcomes)):
            value += outputs[index] * outcomes[index]
        for index in range(len(outcomes)):
            outputs[index] *= outcomes[index] - value
    else:
        value = np.tanh(outputs[0]) if td.is_squashed else outputs[0]
        outputs[:] = 0
        outputs[0] = 1 - value * value if td.is_squashed else 1
    return float(value)


@kernel
def _learn(
    targets: _Comparisons, trainer: Trainer, share: int, played: Trajectories, row: int, step: int,
    rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """The errors are TD's, which learns in the first epoch alone."""
    if row // targets.minibatch != step % targets.minibatches:
        return 0.0
    td, model, first = targets.td, trainer.model, 0
    slopes, scratch = carve(scratch, (targets.most, model.scorer.n_outputs), np.float32)
    numbers, scratch = carve(scratch, (2, targets.most), np.float32)
    sizes, gaps = numbers[0], numbers[1]
    while targets.counts[row, first]:
        count = targets.counts[row, first]
        moves, mean = targets.moves[row, first : first + count], 0.0
        signs, wanted = targets.signs[row, first:], targets.wanted[row, first:]
        sizes[:] = 1
        model.forward(model, moves, slopes[:count], sizes, scratch)
        for index in range(count):
            gaps[index] = wanted[index] - signs[index] * _value(td, slopes[index])
            mean += gaps[index] / count
        for index in range(count):
            step_size = rate * signs[index] * (gaps[index] - (1 - _LEVEL_WEIGHT) * mean)
            for output in range(slopes.shape[1]):
                slopes[index, output] *= step_size / sizes[index]
        model.backward(model, moves, slopes[:count], trainer.gradients[share], scratch)
        first += count
    if step >= targets.minibatches:
        return 0.0
    return td.learn(td, trainer, share, played, row, 0, rate * _TD_WEIGHT, trace_decay, scratch)


def comparisons(
    td: TDTargets, scorer: Scorer, teacher: Teacher, *, most: int, within: float, batch: int,
    minibatch: int, epochs: int,
) -> Targets:  # fmt: skip
    """`td`, and the `most` best moves of each turn `within` so much of the best one's score."""
    width, minibatches = len(td.rules.start), -(-batch // minibatch)
    turns = min(td.rules.max_plies, _MOST_TURNS, MAX_BATCH_BYTES // (batch * most * width))
    shape = batch, turns * most + 1
    return _Comparisons(
        learn=_learn,
        review=_review,
        steps=epochs * minibatches,
        td=td,
        teacher=teacher,
        scorer=scorer,
        is_screened=isinstance(scorer, ScreenedScorer),
        most=most,
        within=within,
        minibatch=minibatch,
        minibatches=minibatches,
        moves=np.zeros((*shape, width), np.int8),
        wanted=np.zeros(shape, np.float32),
        signs=np.zeros(shape, np.float32),
        counts=np.zeros(shape, np.int32),
    )
