"""Learns a policy and a value from what a tree search found in one game, as AlphaZero does."""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.rules import Rules, same_position, seat_to_move
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Scratch
from sparring.learn.self_play.targets import Targets
from sparring.learn.trainer import Trainer, learn_choice
from sparring.models.trainable import favoured_seat
from sparring.players.reporting import POLICY, VALUE

_MINIBATCHES = 4
"""The number of steps in which a batch is learnt. With n steps, each takes every nth position."""


class _SearchTargets(Targets):
    rules: Rules


@kernel
def _learn(
    targets: _SearchTargets, trainer: Trainer, share: int, played: Trajectories, row: int,
    step: int, rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """A value's target is the λ-return of the searches' values; with λ = 1, the game's result."""
    model, rules, line = trainer.model, targets.rules, played.positions[row]
    moves, scratch = carve(scratch, (rules.max_moves, line.shape[1]), np.int8)
    outputs, scratch = carve(scratch, (1, model.scorer.n_outputs), np.float32)
    size, scratch = carve(scratch, (1,), np.float32)
    target, squares = np.float64(np.sign(played.points[row])), 0.0  # for seat 0
    for ply in range(played.plies[row] - 1, -1, -1):
        position, found = line[ply], played.findings[row * len(line) + ply]
        children = moves[: rules.moves(position, played.rolls[row, ply], moves)]
        if len(children) > 1:
            searched = found[VALUE] * (1.0 - 2 * seat_to_move(position))
            strayed = played.was_random[row, ply] and not same_position(
                played.preferred[row, ply], line[ply + 1]
            )
            target = searched + (0.0 if strayed else trace_decay) * (target - searched)
        if (ply + row + step) % _MINIBATCHES:
            continue
        model.forward(model, line[ply : ply + 1], outputs, size, scratch)
        gap = target * (1 - 2 * favoured_seat(model.scorer, position)) - np.tanh(outputs[0, VALUE])
        outputs[:] = 0
        outputs[0, VALUE] = gap
        model.backward(model, line[ply : ply + 1], outputs, trainer.gradients[share], scratch)
        squares += gap * gap * (step < _MINIBATCHES)
        if len(children) > 1:
            learn_choice(trainer, share, position, children, found[POLICY:], POLICY, rate, scratch)
    return squares


def search_targets(rules: Rules, epochs: int) -> Targets:
    """For Adam, and a model whose two outputs are the value and the policy's logit."""
    return _SearchTargets(
        learn=_learn, steps=_MINIBATCHES * epochs, needs_findings=True, rules=rules
    )
