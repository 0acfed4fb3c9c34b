"""The one trainer: it moves any model's parameters along the gradients that a learner gathers."""

import numpy as np

from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros
from sparring.kernel.structs import Struct
from sparring.kernel.types import FloatRows, Floats
from sparring.models.first_layer import padded
from sparring.models.trainable import Trainable

_FAST_DECAY, _SLOW_DECAY, _FLOOR, _NEGLIGIBLE = 0.9, 0.999, 1e-4, 1e-20
_MOST_GRADIENTS, _MOST_GATHERED = 32, 1 << 22


class Trainer(Struct):
    model: Trainable
    uses_adam: bool
    gradients: FloatRows
    """What `model.backward` adds to. Under SGD the one row is the parameters, so that is a step.

    Under Adam each share of a batch has a row. They are summed in order, whoever filled them.
    """
    averages: FloatRows
    """Adam's running means of each gradient and of its square."""
    weight_decay: float

    def restore(self, weights: Floats, averages: FloatRows) -> None:
        places = self.model.layout(len(weights))
        if weights is not self.model.parameters:
            self.model.parameters[places] = weights
        if self.uses_adam:
            self.averages[:, places] = averages

    def saved_averages(self) -> FloatRows:
        places = self.model.layout(len(self.model.parameters))
        return self.averages[:, places].copy() if self.uses_adam else self.averages


def new_trainer(
    model: Trainable, optimizer: str, *, shares: int = 1, weight_decay: float = 0
) -> Trainer:
    """Up to `shares` threads may gather gradients for Adam at once."""
    size, uses_adam = len(model.parameters), optimizer == "adam"
    shape = max(1, min(shares, _MOST_GRADIENTS, _MOST_GATHERED // size)), padded(size)
    return Trainer(
        model=model,
        uses_adam=uses_adam,
        gradients=aligned_zeros(shape, np.float32) if uses_adam else model.parameters[None],
        averages=np.zeros((2, size * uses_adam), np.float32),
        weight_decay=weight_decay,
    )


@inline
def softmax(values: Floats) -> None:
    """In place."""
    highest, total = values[0], np.float32(0)
    for value in values:
        highest = max(highest, value)
    for index in range(len(values)):
        values[index] = np.exp(values[index] - highest)
        total += values[index]
    for index in range(len(values)):
        values[index] /= total


@kernel
def adam_step(trainer: Trainer, rate: float, step: int, part: int, parts: int) -> None:
    """Apply and clear a part of the gradients (Kingma & Ba 2015). `step` counts from 1."""
    count, zero = len(trainer.model.parameters), np.float32(0)
    first, last = count * part // parts, count * (part + 1) // parts
    parameters, total = trainer.model.parameters[first:last], trainer.gradients[0][first:last]
    mean, square = trainer.averages[0][first:last], trainer.averages[1][first:last]
    for share in range(1, len(trainer.gradients)):
        gathered = trainer.gradients[share][first:last]
        for index in range(len(total)):
            total[index] += gathered[index]
            gathered[index] = zero
    size = np.float32(rate * np.sqrt(1 - _SLOW_DECAY**step) / (1 - _FAST_DECAY**step))
    for index in range(len(total)):
        change = total[index] - np.float32(trainer.weight_decay) * parameters[index]
        fast = mean[index] + np.float32(1 - _FAST_DECAY) * (change - mean[index])
        slow = square[index] + np.float32(1 - _SLOW_DECAY) * (change * change - square[index])
        parameters[index] += size * fast / (np.sqrt(slow) + np.float32(_FLOOR))
        # An idle input's averages would decay into subnormal numbers, which are slow.
        mean[index] = fast if abs(fast) > np.float32(_NEGLIGIBLE) else zero
        square[index] = slow if slow > np.float32(_NEGLIGIBLE) else zero
        total[index] = zero
