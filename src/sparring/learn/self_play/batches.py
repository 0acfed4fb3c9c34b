"""Self-play in batches. The workers share each stage of one, and none waits for Python."""

import time
from collections.abc import Callable

import numpy as np

from sparring.arena.game_loop import ANY_OPENING, BoardLoop
from sparring.arena.trajectory import Trajectories, new_trajectories
from sparring.arena.workers import TeamSize, run_together
from sparring.errors import InputError
from sparring.kernel.compile import compile_now, kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import draw
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.teamwork import NO_JOB, JobBoard, finish_job, job_board, take_job
from sparring.kernel.types import Doubles, Scratch
from sparring.learn.learner import State
from sparring.learn.trainer import Trainer, adam_step
from sparring.players.player import CompiledPlayer

MAX_BATCH_BYTES = 4 << 30
_PUBLISH, _PLAY, _LEARN = range(3)
"""The stages of a batch. From `_LEARN` on, gathering gradients and stepping take turns."""


@kernel
def _no_review(targets: "Targets", played: Trajectories, row: int, scratch: Scratch) -> None:
    pass


class Targets(Struct):
    """Says where a learner's targets come from."""

    learn: Callable[[Holder, Trainer, int, Trajectories, int, int, float, float, Scratch], float]
    """`(targets, trainer, share, played, row, step, rate, λ, scratch)`: learns from one game.

    It adds to row `share` of the trainer's gradients, and returns its values' squared errors.
    """
    review: Callable[[Holder, Trajectories, int, Scratch], None] = _no_review
    """`(targets, played, row, scratch)`: looks at a game under the weights that played it."""
    steps: int = 1
    """How many steps Adam takes for each batch."""
    needs_findings: bool = False
    """Whether the player is a `ReportingMover`, whose findings it reads."""

    def memory(self) -> State:
        """Its own arrays that carry something from batch to batch."""
        return {}


class _Work(Struct):
    loop: BoardLoop
    player: CompiledPlayer
    opponent: CompiledPlayer
    has_opponent: bool
    trainer: Trainer
    targets: Targets
    played: Trajectories
    key: int


@kernel
def _serve(
    work: _Work, board: JobBoard, parts: int, first_game: int, last_game: int, rates: Doubles,
    trace_decays: Doubles, squares: Doubles, plies: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    loop, trainer, played, size = work.loop, work.trainer, work.played, len(work.played.plies)
    while True:
        batch, stage, job = take_job(board)
        if batch == NO_JOB:
            return
        first, shares = first_game + batch * size, len(trainer.gradients)
        count, targets = min(size, last_game - first), work.targets
        step, is_gathered = divmod(stage - _LEARN, 2)
        if stage == _PUBLISH:
            trainer.model.publish(trainer.model, job, parts)
        elif stage == _PLAY:
            if job < count:
                key, seat = draw(work.key, first + job), (first + job) % 2 * work.has_opponent
                a, b = work.player, work.opponent
                loop.play(loop, a, b, seat, key, ANY_OPENING, played, job, scratch)
                targets.review(targets, played, job, scratch)
                plies[job] += played.plies[job]
        elif is_gathered:
            adam_step(trainer, rates[batch], first // size * targets.steps + step + 1, job, parts)
        else:
            rate, decay = 1.0 if trainer.uses_adam else rates[batch], trace_decays[batch]
            for row in range(job, count, shares):
                squares[row] += targets.learn(
                    targets, trainer, job, played, row, step, rate, decay, scratch
                )
        finish_job(board)


class SelfPlay:
    """`player` must play by the scorer of the trainer's model. It meets itself, or `opponent`."""

    def __init__(
        self, loop: BoardLoop, player: CompiledPlayer, trainer: Trainer, targets: Targets, *,
        size: int, key: int, workers: int, opponent: CompiledPlayer | None = None,
    ) -> None:  # fmt: skip
        ply_bytes = 2 * len(loop.rules.start) + 4 * loop.rules.max_moves * targets.needs_findings
        most = max(1, MAX_BATCH_BYTES // ((loop.rules.max_plies + 1) * ply_bytes))
        if size > most:
            raise InputError(f"batch must be at most {most:,} in a game that can last so long")
        self.played = new_trajectories(
            size, loop.rules, preferred=True, findings=targets.needs_findings
        )
        """The latest batch."""
        self._work = _Work(
            loop=loop, player=player, opponent=opponent or player, has_opponent=bool(opponent),
            trainer=trainer, targets=targets, played=self.played, key=key,
        )  # fmt: skip
        self._size, self._team = size, TeamSize(min(workers, size))
        compile_now(_serve)

    def learn(self, games: range, rates: Doubles, trace_decays: Doubles) -> tuple[float, float]:
        """Learn `games` with a rate and a λ for each batch; give their plies and squared error."""
        trainer, (squares, plies) = self._work.trainer, np.zeros((2, self._size))
        threads = self._team.choose()
        learning = len(trainer.gradients), threads * trainer.uses_adam
        stages = threads, self._size, *learning * self._work.targets.steps
        board, started = job_board(len(rates), stages), time.perf_counter()

        def serve() -> None:
            span = games.start, games.stop, rates, trace_decays
            with_scratch(_serve, self._work, board, threads, *span, squares, plies)

        if threads == 1:
            serve()
        else:
            run_together(serve, threads)
        self._team.record(threads, len(games), time.perf_counter() - started)
        return float(plies.sum()), float(squares.sum())
