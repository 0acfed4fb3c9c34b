"""Raises the likelihood of recorded moves, a turn at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.rules import Rules, same_position
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles, Indices, Positions, Scratch
from sparring.learn.trainer import Trainer, adam_step, learn_choice, new_trainer
from sparring.models.architecture import Architecture, Evaluator
from sparring.models.model import Model
from sparring.progress import Progress, silent
from sparring.records.records import Records
from sparring.records.replay import replay

_RATES = {"adam": 0.02, "sgd": 2.0}
"""The first learning rates, which fall linearly to 0."""
_BATCH = 128
"""The number of turns in each step of Adam."""
_PRIOR = 3.0
"""The precision of a Gaussian prior on each weight under Adam. It matters when turns are few."""
_TURNS_SEEN, _TURNS_AT_ONCE, _PROGRESS_STEPS = 1_500_000, 16_384, 1000


@dataclass(frozen=True, eq=False)
class RecordedTurns:
    """Recorded moves, a row each."""

    game: Game
    before: Positions
    after: Positions
    rolls: Indices

    @classmethod
    def of(cls, records: Records) -> Self:
        moves = replay(records, after=False)
        return cls(records.game, moves.positions, replay(records).positions, moves.rolls)

    def __len__(self) -> int:
        return len(self.rolls)

    def take(self, rows: NDArray[Any]) -> Self:
        before, after = (part.take(rows, axis=0) for part in (self.before, self.after))
        return type(self)(self.game, before, after, self.rolls[rows])

    def _turned(self, generator: np.random.Generator) -> Self:
        """Each turn under a random one of the game's symmetries."""
        before, after = map(self.game.symmetric_positions, (self.before, self.after))
        images = generator.integers(len(before), size=len(self)), np.arange(len(self))
        return type(self)(self.game, before[images], after[images], self.rolls)

    def shuffled(
        self, epochs: int, generator: np.random.Generator, *, turned: bool
    ) -> Iterator[Self]:
        """All the turns in random order, `epochs` times over, a part at a time."""
        for _ in range(epochs if len(self) else 0):
            order = generator.permutation(len(self))
            for rows in np.array_split(order, -(-len(self) // _TURNS_AT_ONCE)):
                yield self.take(rows)._turned(generator) if turned else self.take(rows)


@kernel
def learn_turns(
    trainer: Trainer, rules: Rules, before: Positions, after: Positions, rolls: Indices,
    rates: Doubles, learnt: int, scratch: Scratch,
) -> int:  # fmt: skip
    """Returns `learnt`, the number of turns that have taught something, with these added."""
    moves, scratch = carve(scratch, (rules.max_moves, before.shape[1]), np.int8)
    wanted, scratch = carve(scratch, (rules.max_moves,), np.float32)
    for turn in range(len(before)):
        children = moves[: rules.moves(before[turn], rolls[turn], moves)]
        # A player values a finished game by the rules, so such a turn teaches the model nothing.
        if len(children) < 2 or rules.outcomes(children, wanted):
            continue
        for row in range(len(children)):
            wanted[row] = same_position(children[row], after[turn])
        learn_choice(trainer, 0, before[turn], children, wanted, 0, rates[turn], scratch)
        learnt += 1
        if trainer.uses_adam and learnt % _BATCH == 0:
            adam_step(trainer, rates[turn], learnt // _BATCH, 0, 1)
    return learnt


def usual_epochs(architecture: Architecture, turns: int) -> int:
    """Enough to see 1.5 million turns, unless the model would learn them by heart before that."""
    assert isinstance(architecture, Evaluator)
    return min(architecture.most_epochs, math.ceil(_TURNS_SEEN / max(turns, 1)))


def learn_preferences(
    architecture: Architecture,
    turns: RecordedTurns,
    *,
    seed: int,
    epochs: int | None = None,
    symmetry: bool = True,
    progress: Progress = silent,
) -> Model:
    """The model under which `turns` are most likely.

    Its values are log-odds of being played, not points. `symmetry` shows each turn under a random
    symmetry of the game.
    """
    assert isinstance(architecture, Evaluator)
    if architecture.result_points():
        raise InputError("only a model with one output can learn from moves")
    generator = np.random.default_rng(stream_key(seed, "preference"))
    model, rate = architecture.new_trainable(few_examples=True), _RATES[architecture.optimizer]
    decay = _PRIOR * _BATCH / max(len(turns), 1)
    trainer = new_trainer(model, architecture.optimizer, weight_decay=decay)
    model.parameters[model.layout(architecture.n_weights)] = architecture.random_weights(generator)
    epochs, seen, learnt = epochs or usual_epochs(architecture, len(turns)), 0, 0
    total, turned = epochs * len(turns), symmetry and not architecture.is_symmetric()
    for part in turns.shuffled(epochs, generator, turned=turned):
        status = f"epoch {seen // len(turns) + 1} of {epochs}"
        progress(_PROGRESS_STEPS * seen // total, _PROGRESS_STEPS, status)
        rates = rate * (1 - np.arange(seen, seen + len(part)) / total)
        moves = part.before, part.after, part.rolls
        learnt = with_scratch(learn_turns, trainer, turns.game.rules, *moves, rates, learnt)
        seen += len(part)
    if not learnt:
        raise InputError("these games have no turn with a choice of moves to learn from")
    if trainer.uses_adam and learnt < _BATCH:
        adam_step(trainer, rate, 1, 0, 1)
    return Model(turns.game, architecture, model.weights())
