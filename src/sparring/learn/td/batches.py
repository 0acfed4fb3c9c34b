"""Self-play in batches. The workers share each stage of one, and none waits for Python."""

import time

import numpy as np

from sparring.arena.game_loop import ANY_OPENING, BoardLoop
from sparring.arena.trajectory import Trajectories, new_trajectories
from sparring.arena.workers import run_together
from sparring.errors import InputError
from sparring.kernel.compile import compile_now, kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import draw
from sparring.kernel.structs import Struct
from sparring.kernel.teamwork import NO_JOB, JobBoard, finish_job, job_board, take_job
from sparring.kernel.types import Doubles, Scratch
from sparring.learn.td.targets import Targets, learn_game
from sparring.learn.trainer import Trainer, adam_step
from sparring.players.player import CompiledPlayer

MAX_BATCH_BYTES = 4 << 30
_PUBLISH, _PLAY, _LEARN, _STEP = range(4)
_CALLS_BETWEEN_TRIALS = 32


class _Work(Struct):
    loop: BoardLoop
    player: CompiledPlayer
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
        count = min(size, last_game - first)
        if stage == _PUBLISH:
            trainer.model.publish(trainer.model, job, parts)
        elif stage == _PLAY and job < count:
            key = draw(work.key, first + job)
            loop.play(loop, work.player, work.player, 0, key, ANY_OPENING, played, job, scratch)
        elif stage == _LEARN:
            rate, decay = 1.0 if trainer.uses_adam else rates[batch], trace_decays[batch]
            for row in range(job, count, shares):
                gradient = trainer.gradients[job]
                squares[row] += learn_game(
                    work.targets, played, row, rate, decay, gradient, scratch
                )
                plies[row] += played.plies[row]
        elif stage == _STEP:
            adam_step(trainer, rates[batch], first // size + 1, job, parts)
        finish_job(board)


class SelfPlay:
    """`player` must play by the scorer of the trainer's model."""

    def __init__(
        self, loop: BoardLoop, player: CompiledPlayer, trainer: Trainer, targets: Targets, *,
        size: int, key: int, workers: int,
    ) -> None:  # fmt: skip
        most = max(1, MAX_BATCH_BYTES // (2 * (loop.rules.max_plies + 1) * len(loop.rules.start)))
        if size > most:
            raise InputError(f"batch must be at most {most:,} in a game that can last so long")
        self.played = new_trajectories(size, loop.rules, preferred=True)
        """The latest batch."""
        self._work = _Work(
            loop=loop, player=player, trainer=trainer, targets=targets, played=self.played, key=key
        )
        self._size, self._calls = size, 0
        self._seconds_a_game = dict.fromkeys((min(workers, size), 1), 0.0)
        """The latest, by the number of threads."""
        compile_now(_serve)

    def _quicker_team(self) -> int:
        """One thread beats several if games are very quick, or other programs hold the cores."""
        self._calls += 1
        pick = min if self._calls % _CALLS_BETWEEN_TRIALS else max
        return pick(self._seconds_a_game, key=self._seconds_a_game.__getitem__)

    def learn(self, games: range, rates: Doubles, trace_decays: Doubles) -> tuple[float, float]:
        """Learn `games` with a rate and a λ for each batch; give their plies and squared error."""
        trainer, (squares, plies) = self._work.trainer, np.zeros((2, self._size))
        threads = self._quicker_team()
        stages = threads, self._size, len(trainer.gradients), threads * trainer.uses_adam
        board, started = job_board(len(rates), stages), time.perf_counter()

        def serve() -> None:
            span = games.start, games.stop, rates, trace_decays
            with_scratch(_serve, self._work, board, threads, *span, squares, plies)

        if threads == 1:
            serve()
        else:
            run_together(serve, threads)
        self._seconds_a_game[threads] = (time.perf_counter() - started) / len(games)
        return float(plies.sum()), float(squares.sum())
