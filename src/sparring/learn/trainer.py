"""The one trainer: it moves any model's parameters along the gradients that a learner gathers."""

from collections.abc import Callable

import numpy as np

from sparring.games.rules import seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch
from sparring.models.first_layer import padded
from sparring.models.trainable import Trainable, favoured_seat

_FAST_DECAY, _SLOW_DECAY, _FLOOR, _NEGLIGIBLE = 0.9, 0.999, 1e-4, 1e-20
_MOST_GRADIENTS = 32
_SUMMED_A_GAME = 1 << 14
"""The gradient entries that can be summed in a small part of even a quick game's time."""


@kernel
def _nothing_to_clear(trainer: "Trainer", share: int) -> None:
    pass


class Trainer(Struct):
    model: Trainable
    uses_adam: bool
    step: Callable[[Holder, float, int, int, int], None]
    """`(trainer, rate, step, part, parts)`: applies a part of what a batch's shares gathered."""
    clear: Callable[[Holder, int], None] = _nothing_to_clear
    """`(trainer, share)`: comes before a share gathers anything for a step."""
    gradients: FloatRows
    """What `model.backward` adds to. Under SGD the one row is the parameters, so that is a step.

    Under Adam each share of a batch has a row. They are summed in order, whoever filled them.
    """
    averages: FloatRows
    """Adam's running means of each gradient and of its square."""
    weight_decay: float

    def parts(self, threads: int) -> int:
        """The number of parts that a `step` is split into. Plain SGD has no separate step, so 0."""
        return threads * self.uses_adam

    def restore(self, weights: Floats, averages: FloatRows) -> None:
        self.model.restore(weights)
        if self.uses_adam:
            self.averages[:, self.model.layout(len(weights))] = averages

    def saved_averages(self) -> FloatRows:
        places = self.model.layout(len(self.model.parameters))
        return self.averages[:, places].copy() if self.uses_adam else self.averages


def new_trainer(
    model: Trainable, optimizer: str, *, games: int = 1, weight_decay: float = 0
) -> Trainer:
    """Adam gets as many rows of gradients as are worth summing for a batch of `games` games."""
    size, uses_adam = len(model.parameters), optimizer == "adam"
    worthwhile = max(2, games * _SUMMED_A_GAME // size)
    shape = min(games, worthwhile, _MOST_GRADIENTS), padded(size)
    return Trainer(
        model=model,
        uses_adam=uses_adam,
        step=adam_step,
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


@inline
def learn_choice(
    trainer: Trainer, share: int, position: Position, children: Positions, wanted: Floats,
    output: int, rate: float, scratch: Scratch,
) -> float:  # fmt: skip
    """Move the softmax of one `output` over `children` towards the chances `wanted`.

    It returns the squared distance between the two.
    """
    model = trainer.model
    slopes, scratch = carve(scratch, (len(children), model.scorer.n_outputs), np.float32)
    numbers, scratch = carve(scratch, (3, len(children)), np.float32)
    sizes, signs, chances = numbers[0], numbers[1], numbers[2]
    sizes[:] = 1
    model.forward(model, children, slopes, sizes, scratch)
    for row in range(len(children)):
        is_own = favoured_seat(model.scorer, children[row]) == seat_to_move(position)
        signs[row] = 1 if is_own else -1
        chances[row] = signs[row] * slopes[row, output]
    softmax(chances)
    slopes[:], squares = 0, 0.0
    for row in range(len(children)):
        step, gap = 1.0 if trainer.uses_adam else rate / sizes[row], wanted[row] - chances[row]
        slopes[row, output], squares = step * signs[row] * gap, squares + gap * gap
    model.backward(model, children, slopes, trainer.gradients[share], scratch)
    return squares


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
