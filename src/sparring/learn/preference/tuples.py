"""Preference training for n-tuple models, by stochastic gradient ascent a turn at a time.

As in fitting to results, each weight is learnt as a part that all phases share plus a part of its
own phase.
"""

import numpy as np

from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Floats, IntRows, Positions, Scratch
from sparring.learn.preference.choices import CHOSEN, END, FIRST, Choices, likelihood_slopes
from sparring.models.kinds.ntuple import NTuple
from sparring.models.scorer import MAX_BATCH
from sparring.models.tuple_indices import TupleIndexer, index_positions, phase_offset

_RATE = 2.0
"""At the start, and shared among the placements."""
_OWN_RATE = 0.5
"""That of a weight's own part, as a share of the shared part's."""


def _ascend(
    indexer: TupleIndexer,
    children: Positions,
    signs: Floats,
    spans: IntRows,
    shared: Floats,
    own: Floats,
    rate: float,
    scratch: Scratch,
) -> None:
    for turn in range(len(spans)):
        first, end = spans[turn, FIRST], spans[turn, END]
        indices, rest = carve(scratch, (end - first, len(indexer.origin)), np.int32)
        values, rest = carve(rest, (end - first,), np.float32)
        for row in range(first, end, MAX_BATCH):
            batch = children[row : min(row + MAX_BATCH, end)]
            index_positions(indexer, batch, indices[row - first :], rest)
        for child in range(len(values)):
            selected, total = indices[child], np.float32(0)
            phase = own[phase_offset(indexer, selected) :]
            for unit in range(indexer.placements):
                total += shared[np.uint32(selected[unit])] + phase[np.uint32(selected[unit])]
            values[child] = total
        likelihood_slopes(values, signs[first:end], spans[turn, CHOSEN] - first)
        for child in range(len(values)):
            selected, step = indices[child], np.float32(rate * values[child])
            phase, own_step = own[phase_offset(indexer, selected) :], np.float32(_OWN_RATE * step)
            for unit in range(indexer.placements):
                shared[np.uint32(selected[unit])] += step
                phase[np.uint32(selected[unit])] += own_step


_learn = kernel(_ascend, fastmath={"reassoc", "nsz"})


class TupleStudent:
    batch_size = 1024

    def __init__(self, architecture: NTuple) -> None:
        self._indexer = architecture.indexer
        self._own = np.zeros(architecture.shapes()["weight"], np.float32)
        self._shared = np.zeros(self._own.shape[1], np.float32)

    def learn(self, choices: Choices, done: float, turns: int) -> None:
        rate = _RATE * (1 - done) / self._indexer.placements
        listed = choices.children, choices.signs, choices.spans
        with_scratch(_learn, self._indexer, *listed, self._shared, self._own.ravel(), rate)

    def weights(self) -> Floats:
        return (self._own + self._shared).ravel()
