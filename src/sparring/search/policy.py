"""Reads a model's policy, where it has one, as the priors of a tree search."""

import numpy as np

from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.compile import inline
from sparring.kernel.memory import carve
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.models.scorer import MAX_BATCH, Scorer
from sparring.models.trainable import favoured_seat
from sparring.players.greedy import finished_value
from sparring.players.reporting import POLICY, VALUE


@inline
def has_policy(scorer: Scorer) -> bool:
    return scorer.n_outputs > max(1, len(scorer.outcomes))


@inline
def rate_with_policy(
    scorer: Scorer, rules: Rules, position: Position, children: Positions, values: Doubles,
    logits: Doubles, points: Floats, scratch: Scratch,
) -> int:  # fmt: skip
    """As `rate_outcomes`, with the log-odds of each move from the same pass through the model."""
    outputs, scratch = carve(scratch, (len(children), scorer.n_outputs), np.float32)
    for first in range(0, len(children), MAX_BATCH):
        batch = children[first : first + MAX_BATCH]
        scorer.outputs(scorer, position, batch, outputs[first:], scratch)
    finished, mover = rules.outcomes(children, points), seat_to_move(position)
    for index in range(len(children)):
        sign = 1.0 if favoured_seat(scorer, children[index]) == mover else -1.0
        values[index], logits[index] = sign * outputs[index, VALUE], sign * outputs[index, POLICY]
        if points[index] != UNFINISHED:
            value = finished_value(np.float64(points[index]))
            values[index] = value if seat_to_move(children[index]) == mover else -value
    return finished
