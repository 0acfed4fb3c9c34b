"""SGD for n-tuples that several threads share, each stepping some of the tables.

The games of a batch are first judged on frozen weights, and a step is noted for each position. Each
part of the tables then goes through all those notes in order. A part assumes that the others have
moved as far as it has, and shortens each step by the error that this would have removed. So a
position that comes up many times is not learnt many times over. The idea is that of CoCoA+ (Ma and
others 2015). It is for models that predict wins, whose tanh keeps every step small.
"""

from dataclasses import fields
from typing import Any

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve, sparse_zeros
from sparring.kernel.types import FloatRows, Floats, Ints, Positions, Scratch
from sparring.learn.trainer import Trainer
from sparring.models.first_layer import padded
from sparring.models.kinds.ntuple import NTuple, TrainableTuples
from sparring.models.trainable import Trainable
from sparring.models.tuple_indices import phase_offset

PARTS, _MOST_SHARES = 8, 256
_STEP, _OUTPUT, _PART_SUMS = range(3)
_WEIGHTS = _PART_SUMS + PARTS
"""A note is the step of each weight, the model's output, each part's sum, and the weights' places.

A share's row of `Trainer.gradients` holds the length in use, and then its notes.
"""


class _NotingTuples(TrainableTuples):
    bounds: Ints
    """The first placement of each part, and then their number."""


class _SplitTrainer(Trainer):
    model: _NotingTuples
    spare: FloatRows
    """A row for each part to work in."""

    def parts(self, threads: int) -> int:
        return len(self.model.bounds) - 1


@kernel
def _note_steps(
    model: _NotingTuples, positions: Positions, slopes: FloatRows, notes: Floats, scratch: Scratch
) -> None:
    indexer, words = model.indexer, notes.view(np.int32)
    indices, _ = carve(scratch, (len(positions), len(indexer.origin)), np.int32)
    for index in range(len(positions)):
        selected, note, places = indices[index], notes[1 + words[0] :], words[1 + words[0] :]
        offset, places = np.int32(phase_offset(indexer, selected)), places[_WEIGHTS:]
        for unit in range(indexer.placements):
            places[unit] = selected[unit] + offset
        output = np.float32(0)
        for part in range(len(model.bounds) - 1):
            own = np.float32(0)
            for place in places[model.bounds[part] : model.bounds[part + 1]]:
                own += model.parameters[np.uint32(place)]
            note[_PART_SUMS + part], output = own, output + own
        note[_STEP], note[_OUTPUT] = slopes[index, 0], output
        words[0] += _WEIGHTS + indexer.placements


@inline
def _squashed(output: float) -> Any:
    """A Padé approximant stands in for tanh, since only its changes are used."""
    x: Any = min(max(output, np.float32(-3)), np.float32(3))
    return x * (np.float32(27) + x * x) / (np.float32(27) + np.float32(9) * x * x)


@kernel
def _step(trainer: _SplitTrainer, rate: float, step: int, part: int, parts: int) -> None:
    model, weights = trainer.model, trainer.model.parameters
    first, last, count = model.bounds[part], model.bounds[part + 1], model.indexer.placements
    scale, each = np.float32(count / (last - first)), np.float32(rate / count)
    before = trainer.spare[part]
    for notes in trainer.gradients:
        words = notes.view(np.int32)
        for start in range(1, words[0], _WEIGHTS + count):
            note, places = notes[start:], words[start + _WEIGHTS :]
            own, now = places[first:last], np.float32(0)
            for unit in range(len(own)):
                before[unit] = weights[np.uint32(own[unit])]
                now += before[unit]
            moved = scale * (now - note[_PART_SUMS + part])
            removed = _squashed(note[_OUTPUT] + moved) - _squashed(note[_OUTPUT])
            change = note[_STEP] - each * removed
            # A weight that several placements read moves once, or the step would overshoot.
            for unit in range(len(own)):
                weights[np.uint32(own[unit])] = before[unit] + change


@kernel
def _clear(trainer: _SplitTrainer, share: int) -> None:
    trainer.gradients[share, 0] = 0


def part_bounds(architecture: NTuple) -> Ints:
    """The `bounds` of parts that hold whole tables, with about as many placements in each."""
    ends = np.cumsum([len(placements) for placements in architecture.placements])
    wanted = np.linspace(0, ends[-1], PARTS + 1)[1:, None]
    return np.unique([0, *ends[abs(ends - wanted).argmin(axis=1)]]).astype(np.int64)


def note_bytes(architecture: NTuple) -> int:
    return 4 * (_WEIGHTS + architecture.indexer.placements)


def split_trainer(model: Trainable, architecture: NTuple, *, games: int, plies: int) -> Trainer:
    """A trainer for batches of `games` games, each with at most `plies` positions to learn."""
    shares = min(games, _MOST_SHARES)
    room = -(-games // shares) * plies * note_bytes(architecture) // 4 + 1
    own = {field.name: getattr(model, field.name) for field in fields(model)}
    own["backward"] = _note_steps
    return _SplitTrainer(
        model=_NotingTuples(**own, bounds=part_bounds(architecture)),
        uses_adam=False,
        step=_step,
        clear=_clear,
        gradients=sparse_zeros((shares, room), np.float32),
        averages=np.zeros((2, 0), np.float32),
        weight_decay=0,
        spare=aligned_zeros((PARTS, padded(architecture.indexer.placements)), np.float32),
    )
