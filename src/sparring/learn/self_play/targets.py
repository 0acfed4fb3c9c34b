"""What a learner of self-play supplies: the way from a game to steps of the weights."""

from collections.abc import Callable

from sparring.arena.trajectory import Trajectories
from sparring.kernel.compile import kernel
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Scratch
from sparring.learn.learner import State
from sparring.learn.trainer import Trainer

MAX_BATCH_BYTES = 4 << 30


@kernel
def _no_review(targets: "Targets", played: Trajectories, row: int, scratch: Scratch) -> None:
    pass


class Targets(Struct):
    """A game's place in its batch is its `row` modulo the batch's size."""

    learn: Callable[[Holder, Trainer, int, Trajectories, int, int, float, float, Scratch], float]
    """`(targets, trainer, share, played, row, step, rate, λ, scratch)`: learns from one game.

    It adds to row `share` of the trainer's gradients, and returns its values' squared errors.
    """
    review: Callable[[Holder, Trajectories, int, Scratch], None] = _no_review
    """`(targets, played, row, scratch)`: looks at a game before any of its batch is learnt."""
    steps: int = 1
    """How many steps Adam takes for each batch."""
    needs_findings: bool = False
    """Whether `learn` reads the findings of the player, which must be a `ReportingMover`."""
    needs_scorer: bool = False
    """Whether these targets read the scorer of the trainer's model, which must then be current."""

    def has_review(self) -> bool:
        return self.review is not _no_review

    def memory(self) -> State:
        """The arrays in which these targets carry something from batch to batch."""
        return {}
