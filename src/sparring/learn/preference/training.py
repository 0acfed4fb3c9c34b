"""The loop of preference training."""

import math
from typing import Protocol

import numpy as np

from sparring.errors import InputError
from sparring.kernel.random import stream_key
from sparring.kernel.types import Floats
from sparring.learn.preference.choices import Choices, RecordedTurns
from sparring.learn.preference.network import NetworkStudent
from sparring.learn.preference.tuples import TupleStudent
from sparring.models.architecture import Architecture, Evaluator
from sparring.models.kinds.linear import Linear
from sparring.models.kinds.mlp import Network
from sparring.models.kinds.ntuple import NTuple
from sparring.models.model import Model
from sparring.progress import Progress, silent

_TURNS_SEEN = 1_500_000
_MOST_EPOCHS, _MOST_TUPLE_EPOCHS = 100, 4
_STEPS = 1000


class Student(Protocol):
    """The weights of one kind of model while they are learnt."""

    batch_size: int

    def learn(self, choices: Choices, done: float, turns: int) -> None:
        """Take a step, when the share `done` of the training on so many `turns` lies behind."""

    def weights(self) -> Floats: ...


def _student(architecture: Architecture, generator: np.random.Generator) -> Student:
    if isinstance(architecture, NTuple):
        return TupleStudent(architecture)
    if isinstance(architecture, Linear | Network) and not getattr(architecture, "outcomes", ()):
        return NetworkStudent(architecture, generator)
    raise InputError("only a linear, mlp or ntuple model with one output can learn from moves")


def usual_epochs(architecture: Architecture, turns: int) -> int:
    """Enough to see 1.5 million turns; n-tuples would learn a few games by heart before that."""
    most = _MOST_TUPLE_EPOCHS if isinstance(architecture, NTuple) else _MOST_EPOCHS
    return min(most, math.ceil(_TURNS_SEEN / max(turns, 1)))


def learn_preferences(
    architecture: Architecture,
    turns: RecordedTurns,
    *,
    seed: int,
    epochs: int | None = None,
    symmetry: bool = True,
    progress: Progress = silent,
) -> Model:
    """The model under which `turns`, as in `RecordedTurns.of(records)`, are most likely.

    Its values are log-odds of being played, not points. `symmetry` shows each turn under a random
    symmetry of the game.
    """
    from threadpoolctl import threadpool_limits

    generator = np.random.default_rng(stream_key(seed, "preference"))
    student, epochs = (
        _student(architecture, generator),
        epochs or usual_epochs(architecture, len(turns)),
    )
    assert isinstance(architecture, Evaluator)
    # Shared tables make a position's images alike already.
    turned = symmetry and not getattr(architecture, "symmetries", ())
    seen, total, has_learnt = 0, epochs * len(turns), False
    # One thread, so that the weights do not depend on the number of cores.
    with threadpool_limits(1):
        for part in turns.shuffled(epochs, generator, turned=turned) if total else ():
            progress(_STEPS * seen // total, _STEPS, f"epoch {seen // len(turns) + 1} of {epochs}")
            within = 0
            for choices in part.choices(architecture.encoding.viewpoint, student.batch_size):
                student.learn(choices, (seen + within) / total, len(turns))
                within, has_learnt = within + len(choices.spans), True
            seen += len(part)
    if not has_learnt:
        raise InputError("these games have no turn with a choice of moves to learn from")
    return Model(turns.game, architecture, student.weights())
