"""Self-play in batches. The workers share both play and learning, and none waits for Python."""

import itertools
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.arena.game_loop import ANY_OPENING, BoardLoop
from sparring.arena.trajectory import Packed, Trajectories, new_trajectories
from sparring.arena.workers import TeamSize, run_together
from sparring.errors import InputError
from sparring.games.rules import Rules
from sparring.kernel.compile import compile_now, inline, kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import draw
from sparring.kernel.structs import Struct
from sparring.kernel.teamwork import NO_STAGE, JobBoard, finish_job, join_team, take_job
from sparring.kernel.types import Doubles, Floats, IntRows, Scratch
from sparring.learn.learner import Delivery, RemotePlayers
from sparring.learn.self_play.rounds import Rounds
from sparring.learn.self_play.stages import LEARNING, PLAYING, Job, Stage, lay_out
from sparring.learn.self_play.targets import MAX_BATCH_BYTES, Targets
from sparring.learn.trainer import Trainer
from sparring.models.trainable import Trainable
from sparring.players.player import CompiledPlayer

_MOST_STAGES = 50_000
"""The most stages of learning on one `JobBoard`."""
_PLAY, _REVIEW, _GATHER, _STEP, _PUBLISH, _COPY, _PUBLISH_COPY = map(int, Job)


class Copy(Struct):
    """Weights that play a round, and the player that moves by their scorer."""

    model: Trainable
    player: CompiledPlayer


class Opponent(Struct):
    """A fixed player that the learner meets, in either seat in turn."""

    player: CompiledPlayer
    loop: BoardLoop
    every: int = 1
    """The opponent plays one pair of games in `every`; the rest are self-play. 0 means none."""


class _Order(NamedTuple):
    weights: Floats
    delivery: Delivery


class Work(Struct):
    loop: BoardLoop
    even: Copy
    odd: Copy
    opponent: Opponent
    trainer: Trainer
    targets: Targets
    played: Trajectories
    key: int
    size: int


@inline
def _copy_part(source: Floats, target: Floats, part: int, parts: int) -> None:
    first, last = len(source) * part // parts, len(source) * (part + 1) // parts
    source, target = source[first:last], target[first:last]
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def do_job(
    work: Work, stage: IntRows, job: int, parts: int, rate: float, trace_decay: float,
    tallies: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    """`stage` is one row of `lay_out`. `tallies` gain each game's plies and squared error."""
    loop, trainer, targets, played = work.loop, work.trainer, work.targets, work.played
    kind, step, first, count, row, is_odd = stage[0]
    copy = work.odd if is_odd else work.even
    if kind == _PLAY:
        key, seat, other = draw(work.key, first + job), 0, copy.player
        if work.opponent.every and (first + job) // 2 % work.opponent.every == 0:
            loop, seat, other = work.opponent.loop, (first + job) % 2, work.opponent.player
        loop.play(loop, copy.player, other, seat, key, ANY_OPENING, played, row + job, scratch)
    elif kind == _REVIEW and job < count:
        targets.review(targets, played, row + job, scratch)
    elif kind == _GATHER:
        trainer.clear(trainer, job)
        rate = 1.0 if trainer.uses_adam else rate
        for game in range(job, count, len(trainer.gradients)):
            tallies[2 * game] += played.plies[row + game] * (step == 0)
            tallies[2 * game + 1] += targets.learn(
                targets, trainer, job, played, row + game, step, rate, trace_decay, scratch
            )
    elif kind == _STEP:
        trainer.step(trainer, rate, first // work.size * targets.steps + step + 1, job, parts)
    elif kind == _PUBLISH:
        trainer.model.publish(trainer.model, job, parts)
    elif kind == _COPY:
        _copy_part(trainer.model.parameters, copy.model.parameters, job, parts)
    elif kind == _PUBLISH_COPY:
        copy.model.publish(copy.model, job, parts)


@kernel
def _serve(
    work: Work, board: JobBoard, plan: IntRows, queue: int, parts: int, rates: Doubles,
    trace_decays: Doubles, tallies: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    notes, scratch = join_team(board, scratch)
    while True:
        stage, job = take_job(board, notes, queue)
        if stage == NO_STAGE:
            return
        batch = plan[stage, 2] // work.size - plan[0, 2] // work.size
        row = plan[stage : stage + 1]
        do_job(work, row, job, parts, rates[batch], trace_decays[batch], tallies, scratch)
        finish_job(board, stage)


def game_bytes(rules: Rules, *, explores: bool, needs_findings: bool) -> int:
    """The bytes reserved for one game. Only the part that the game fills takes memory."""
    a_ply = len(rules.start) * (1 + explores) + 4 * rules.max_moves * needs_findings
    return (rules.max_plies + 1) * a_ply


class SelfPlay:
    """The `copies` of the trainer's weights meet themselves, or `opponent`.

    Without a `lag` there is one copy, the trainer's own model. With a lag there are two.
    """

    def __init__(
        self, loop: BoardLoop, copies: Sequence[Copy], trainer: Trainer, targets: Targets, *,
        size: int, key: int, lag: int = 0, workers: int = 1, opponent: Opponent | None = None,
    ) -> None:  # fmt: skip
        explores = bool(loop.epsilon or loop.random_plies or loop.random_opening)
        room = game_bytes(loop.rules, explores=explores, needs_findings=targets.needs_findings)
        most = max(1, MAX_BATCH_BYTES // room)
        for name in [name for name, games in (("batch", size), ("lag", lag)) if games > most]:
            raise InputError(f"{name} must be at most {most:,} in a game that can last so long")
        self.rounds, self.copies, self._workers = Rounds(size, lag), copies, workers
        rows = size * self.rounds.longest * self.rounds.copies
        self.played = new_trajectories(
            rows, loop.rules, preferred=explores, findings=targets.needs_findings
        )
        """The latest round of each copy."""
        self.work = Work(
            loop=loop, even=copies[0], odd=copies[-1], trainer=trainer, targets=targets,
            opponent=opponent or Opponent(player=copies[0].player, loop=loop, every=0),
            played=self.played, key=key, size=size,
        )  # fmt: skip
        self._team, self._orders = TeamSize(min(workers, size)), dict[int, _Order]()
        compile_now(_serve)

    def stages(self, threads: int) -> list[Stage]:
        """The stages of learning one batch."""
        trainer, targets, lags = self.work.trainer, self.work.targets, self.rounds.copies > 1
        stages = [Stage(Job.REVIEW, self.rounds.batch * targets.has_review())]
        for step in range(targets.steps):
            stages.append(Stage(Job.GATHER, len(trainer.gradients), step))
            stages.append(Stage(Job.STEP, trainer.parts(threads), step))
        stages.append(Stage(Job.PUBLISH, threads * (targets.needs_scorer or not lags)))
        stages += [Stage(Job.COPY, threads), Stage(Job.PUBLISH_COPY, threads)] * lags
        return [stage for stage in stages if stage.jobs]

    def _run(self, games: range, schedules: Doubles | None, *, plays: bool) -> Doubles:
        """Without `schedules` nothing is learnt. Give the plies and the squared error."""
        # Unless there is always a game to play, the threads often wait, and one may be quicker.
        waits = schedules is not None and not (plays and self.rounds.copies > 1)
        threads, started = self._team.choose() if waits else self._workers, time.perf_counter()
        learning = [] if schedules is None else self.stages(threads)
        board, plan = lay_out(self.rounds, games, learning, plays=plays)
        rates, decays = np.zeros((2, len(plan))) if schedules is None else schedules
        # One thread keeps to learning, so that the weights stay in its cache.
        queues, tallies = [PLAYING] * (threads - 1) + [LEARNING], np.zeros(2 * self.rounds.batch)

        def serve() -> None:
            queue = queues.pop()
            with_scratch(_serve, self.work, board, plan, queue, threads, rates, decays, tallies)

        if threads == 1:
            serve()
        else:
            run_together(serve, threads)
        if waits:
            self._team.record(threads, len(games), time.perf_counter() - started)
        return tallies.reshape(-1, 2).sum(axis=0)  # type: ignore[no-any-return]

    def _rows(self, games: range) -> slice:
        batch, place = divmod(games.start, self.rounds.batch)
        first = int(self.rounds.first_row(batch)) + place
        return slice(first, first + len(games))

    def play(self, games: range, weights: Floats) -> Packed:
        """Play some games of one round, for a learner on another machine."""
        model = self.copies[self.rounds.number_of(games.start // self.rounds.batch) % 2].model
        model.restore(weights)
        model.publish(model, 0, 1)
        self._run(games, None, plays=True)
        return self.played.packed(self._rows(games))

    def _fetch(self, number: int, remote: RemotePlayers) -> None:
        """Order this round and the next, unless that has been done, and wait for this one."""
        earlier, self._orders = self._orders, {}
        for each in (number, number + 1):
            weights, order = self.copies[each % 2].model.weights(), earlier.get(each)
            if order is None or not np.array_equal(order.weights, weights):
                weights = weights.copy()
                order = _Order(weights, remote.order(self.rounds.games(each), weights))
            self._orders[each] = order
        for games, packed in self._orders[number].delivery:
            if packed is None:
                self._run(games, None, plays=True)
            else:
                self.played.unpack(packed, self._rows(games))

    def learn(
        self, games: range, rates: Doubles, trace_decays: Doubles,
        remote: RemotePlayers | None = None,
    ) -> tuple[float, float]:  # fmt: skip
        """Learn `games` with a rate and a λ for each batch; give their plies and squared error."""
        for model in (self.work.trainer.model, *(copy.model for copy in self.copies)):
            model.publish(model, 0, 1)
        size, totals = self.rounds.batch, np.zeros(2)
        firsts = np.arange(games.start, games.stop, size)
        numbers = self.rounds.number_of(firsts // size)
        at_once = max(1, _MOST_STAGES // len(self.stages(1)))
        cuts = {*range(0, len(firsts), at_once), len(firsts)}
        if remote:  # its games come a round at a time
            cuts.update(np.flatnonzero(np.diff(numbers)) + 1)
        for first, last in itertools.pairwise(sorted(cuts)):
            if remote:
                self._fetch(int(numbers[first]), remote)
            schedules = np.array([rates[first:last], trace_decays[first:last]])
            totals += self._run(games[first * size : last * size], schedules, plays=not remote)
        return float(totals[0]), float(totals[1])
