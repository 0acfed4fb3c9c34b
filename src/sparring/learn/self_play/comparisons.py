"""Learns how the best moves of each turn differ, from a teacher's values of them.

Only those gaps decide a move. TD sees one of the moves, through the luck of the next roll; a search
sees each of them, over every roll. The idea is that of comparison training (Tesauro 1989). The
teacher has to stay fixed: values that came from a search of the changing model drifted apart.

A search compares the positions after a reply, which learning the gaps between moves does not
improve. With `with_replies` the model learns those gaps too, and so makes a better teacher later.
"""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.rules import seat_to_move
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
from sparring.learn.self_play.targets import MAX_BATCH_BYTES, Targets
from sparring.learn.self_play.td_targets import TDTargets, result_value
from sparring.learn.self_play.teacher import Teacher
from sparring.learn.trainer import Trainer, softmax
from sparring.models.scorer import Scorer
from sparring.models.trainable import favoured_seat
from sparring.players.greedy import ScreenedScorer, keep_best, rate_moves, shortlisted
from sparring.players.player import WIN
from sparring.search.ranks import is_proven
from sparring.search.searcher import expand

_MOST_TURNS = 256
"""Of a longer game, only the last turns are compared."""
_LEVEL_WEIGHT = 0.05
"""The weight of the error in the mean value of a turn's moves, where the gaps have weight 1."""
_TD_WEIGHT = 0.015
"""The weight of TD's own errors, on the same scale."""


class _Comparisons(Targets):
    """The tables have a row for each game of the batch, which lists its moves turn after turn.

    The replies to a turn's moves follow them as if they were another turn of the same side.
    """

    td: TDTargets
    teacher: Teacher
    scorer: Scorer
    """The learner's scorer, which picks the moves to compare."""
    is_screened: bool
    most: int
    within: float
    with_replies: bool
    turns: int
    minibatch: int
    minibatches: int
    moves: PositionLists
    wanted: FloatRows
    """Each move's value for the side whose turn it is, on the scale of `_value`."""
    signs: FloatRows
    """1 where the model's outputs are seen from that side, or else -1."""
    counts: IndexRows
    """At the index of a turn's first move: the number of its moves. 0 ends the row."""


@kernel
def _best_moves(
    targets: _Comparisons, position: Position, roll: int, moves: Positions, scratch: Scratch
) -> int:
    """Write as many of the learner's best moves as `moves` holds, and give their number."""
    rules, scorer = targets.td.rules, targets.scorer
    children, _, scratch = expand(rules, position, roll, scratch)
    if targets.is_screened and len(children) > 1:
        children, _, scratch = shortlisted(scorer, rules, position, children, scratch)
    values, scratch = carve(scratch, (len(children),), np.float64)
    places, scratch = carve(scratch, (len(children),), np.int64)
    rate_moves(scorer, rules, position, children, values, scratch)
    return keep_best(values, len(moves), targets.within, children, moves, places)


@kernel
def _ask(
    targets: _Comparisons, position: Position, moves: Positions, wanted: Floats, scratch: Scratch
) -> None:
    """Write the teacher's values of unfinished `moves`, for the side to move in `position`."""
    values, scratch = carve(scratch, (len(moves),), np.float64)
    targets.teacher.ask(targets.teacher, targets.td.rules, position, moves, values, scratch)
    for index in range(len(moves)):
        value = values[index]
        if is_proven(value):
            wanted[index] = result_value(targets.td, value - WIN * np.sign(value))
        else:
            wanted[index] = np.tanh(value) if targets.td.is_squashed else value


@inline
def _ask_about_replies(
    targets: _Comparisons, seat: int, moves: Positions, roll: int, replies: Positions,
    wanted: Floats, scratch: Scratch,
) -> int:  # fmt: skip
    """Write the best reply to each move with the same roll, and its value for `seat`.

    Give their number, or 0 if they cannot all be compared.
    """
    rules, count = targets.td.rules, len(moves)
    chances, scratch = carve(scratch, (rules.max_rolls,), np.float64)
    for index in range(count):
        if roll >= rules.chances(moves[index], chances) or chances[roll] == 0:
            return 0
        _best_moves(targets, moves[index], roll, replies[index : index + 1], scratch)
    if rules.outcomes(replies[:count], wanted):
        return 0
    for index in range(count):
        _ask(targets, moves[index], replies[index : index + 1], wanted[index:], scratch)
        wanted[index] *= 1 if seat_to_move(moves[index]) == seat else -1
    return count


@kernel
def _review(targets: _Comparisons, played: Trajectories, row: int, scratch: Scratch) -> None:
    game, first, plies = row % len(targets.moves), 0, played.plies[row]
    moves, wanted = targets.moves[game], targets.wanted[game]
    for ply in range(max(0, plies - targets.turns), plies):
        position, room = played.positions[row, ply], moves[first : first + targets.most]
        count = _best_moves(targets, position, played.rolls[row, ply], room, scratch)
        # The rules value a move that ends the game, so the model has nothing to learn of it.
        if count < 2 or targets.td.rules.outcomes(room[:count], wanted[first:]):
            continue
        _ask(targets, position, room[:count], wanted[first:], scratch)
        seat, end = seat_to_move(position), first + count
        targets.counts[game, first] = count
        if targets.with_replies and ply + 1 < plies:
            roll = played.rolls[row, ply + 1]
            targets.counts[game, end] = _ask_about_replies(
                targets, seat, room[:count], roll, moves[end:], wanted[end:], scratch
            )
            end += targets.counts[game, end]
        for move in range(first, end):
            is_own = favoured_seat(targets.scorer, moves[move]) == seat
            targets.signs[game, move] = 1 if is_own else -1
        first = end
    targets.counts[game, first] = 0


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
    """Learn the gaps, and in the first epoch TD's targets too. Give TD's squared errors."""
    game = row % len(targets.moves)
    if game // targets.minibatch != step % targets.minibatches:
        return 0.0
    td, model, first = targets.td, trainer.model, 0
    slopes, scratch = carve(scratch, (targets.most, model.scorer.n_outputs), np.float32)
    numbers, scratch = carve(scratch, (2, targets.most), np.float32)
    sizes, gaps = numbers[0], numbers[1]
    while targets.counts[game, first]:
        count = targets.counts[game, first]
        moves, mean = targets.moves[game, first : first + count], 0.0
        signs, wanted = targets.signs[game, first:], targets.wanted[game, first:]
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
    minibatch: int, epochs: int, with_replies: bool = False,
) -> Targets:  # fmt: skip
    """`td`, plus the gaps among each turn's `most` best moves, up to `within` below the best."""
    width, minibatches = len(td.rules.start), -(-batch // minibatch)
    a_turn = most * (1 + with_replies)
    turns = min(td.rules.max_plies, _MOST_TURNS, MAX_BATCH_BYTES // (batch * a_turn * width))
    shape = batch, turns * a_turn + 1
    return _Comparisons(
        learn=_learn,
        review=_review,
        needs_scorer=True,
        steps=epochs * minibatches,
        td=td,
        teacher=teacher,
        scorer=scorer,
        is_screened=isinstance(scorer, ScreenedScorer),
        most=most,
        within=within,
        with_replies=with_replies,
        turns=turns,
        minibatch=minibatch,
        minibatches=minibatches,
        moves=np.zeros((*shape, width), np.int8),
        wanted=np.zeros(shape, np.float32),
        signs=np.zeros(shape, np.float32),
        counts=np.zeros(shape, np.int32),
    )
