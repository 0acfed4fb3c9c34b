"""How self-play gains from a second worker, and how much of it no number of workers can share."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import sparring
from benchmarks.timing import ROUNDS, Row, Work, rates
from sparring.catalog.learners import find_learner
from sparring.catalog.tasks import plan_task
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.teamwork import NO_STAGE, JobBoard, finish_job, join_team, take_job
from sparring.kernel.types import Doubles, IntRows, Scratch
from sparring.learn.self_play.batches import Work as SelfPlayWork
from sparring.learn.self_play.batches import do_job
from sparring.learn.self_play.stages import LEARNING, Job, lay_out

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"
CORES = 16
CASES = {
    "Backgammon network": ("backgammon", "td", {}, 3000),
    "Connect Four n-tuples": (CONNECT_FOUR, "td", {"model": "ntuple"}, 20_000),
    "The same with random openings": (
        CONNECT_FOUR,
        "td",
        {"model": "ntuple", "random_opening": 6},
        20_000,
    ),
    "Othello n-tuples": ("othello", "td", {}, 4000),
    "Connect Four alphazero": (CONNECT_FOUR, "alphazero", {}, 1280),
}
"""The game, the method, its settings beside the defaults, and the games that are timed."""
MANY_WORKERS = {"batch": 40, "lag": 250}
_ROUNDS = 20
"""The pace of two shared cores wanders more than that of one."""
_LATE = 96_000
"""The games that are timed begin here, where rounds have their full length."""


def learner_for(name: str | Path, method: str, settings: dict, workers: int):
    kind = find_learner(method)
    return kind(*plan_task(sparring.load_game(name), kind, settings, 0, workers)[:2])


def learning(learner, games: int, ends: list[bytes]) -> Work:
    """So many more games each time, with nothing rated or saved. `ends` gets the weights."""
    learner.advance(state := learner.start(), range(_LATE - games, _LATE))

    def work() -> int:
        first = _LATE + len(ends) * games
        learner.advance(state, range(first, first + games))
        ends.append(state["weights"][::97].tobytes())
        return games

    return work


def gain(label: str, learners: Sequence, games: int, rounds: int = ROUNDS) -> list[float]:
    """The games a second of each, by the clock."""
    ends: list[list[bytes]] = [[] for _ in learners]
    works = [learning(each, games, own) for each, own in zip(learners, ends, strict=True)]
    found = rates(*works, clock=time.perf_counter, rounds=rounds)
    if ends[0] != ends[1]:
        raise RuntimeError(f"{label}: the weights depend on who plays")
    return found


@kernel
def _time_jobs(
    work: SelfPlayWork, board: JobBoard, plan: IntRows, tallies: Doubles, spans: IntRows,
    scratch: Scratch,
) -> None:  # fmt: skip
    """`spans` get the nanoseconds of all of each stage's jobs, and of its longest."""
    notes, scratch = join_team(board, scratch)
    while True:
        stage, job = take_job(board, notes, LEARNING)
        if stage == NO_STAGE:
            return
        started = nanoseconds()
        do_job(work, plan[stage : stage + 1], job, CORES, 1e-4, 0.7, tallies, scratch)
        span = nanoseconds() - started
        spans[stage, 0], spans[stage, 1] = spans[stage, 0] + span, max(spans[stage, 1], span)
        finish_job(board, stage)


def serial_share(learner, games: int) -> float:
    """The critical path: each stage of learning lasts as long as its longest job, at the least.

    Python's part of a call counts whole.
    """
    state, self_play = learner.start(), learner.self_play
    learner.advance(state, range(_LATE - games, _LATE))
    started = time.perf_counter_ns()
    learner.advance(state, range(_LATE, _LATE + self_play.rounds.batch))
    timed = range(_LATE, _LATE + games)
    board, plan = lay_out(self_play.rounds, timed, self_play.stages(CORES), plays=True)
    in_python, spans = time.perf_counter_ns() - started, np.zeros((len(plan), 2), np.int64)
    with_scratch(_time_jobs, self_play.work, board, plan, np.zeros(2 * len(timed)), spans)
    return (spans[plan[:, 0] != Job.PLAY, 1].sum() + in_python) / (spans[:, 0].sum() + in_python)


def measure() -> Iterator[Row]:
    for label, (name, method, settings, games) in CASES.items():
        learners = [learner_for(name, method, settings, n) for n in (1, 2)]
        one, two = gain(label, learners, games, _ROUNDS)
        yield Row(f"{label}, two workers", two, "games/s", "one worker", one)
        is_tuples = learners[0].task.architecture.kind == "ntuple"
        many = settings | MANY_WORKERS | ({"optimizer": "split-sgd"} if is_tuples else {})
        serial = serial_share(learner_for(name, method, many, 1), 4 * games)
        yield Row(f"  serial share, with the settings for {CORES} workers", 100 * serial, "%")
        yield Row("  Amdahl's bound for them", 1 / (serial + (1 - serial) / CORES), "×")
