"""Lays out batches of self-play as stages of jobs: learning in one queue, play in the other."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sparring.kernel.teamwork import NO_STAGE, JobBoard, job_board
from sparring.kernel.types import IntRows
from sparring.learn.self_play.rounds import Rounds

LEARNING, PLAYING = range(2)
"""The queues."""


class Job(IntEnum):
    PLAY = 0
    """Play one game."""
    REVIEW = 1
    """Pass one game to `Targets.review`."""
    GATHER = 2
    """Gather the gradient of a share of the batch."""
    STEP = 3
    """Update a part of the weights."""
    PUBLISH = 4
    """Bring a part of the learner's own scorer up to date."""
    COPY = 5
    """At the end of a round, copy a part of the weights to the `Copy` that played it."""
    PUBLISH_COPY = 6
    """Bring a part of that copy's scorer up to date."""


class Stage(NamedTuple):
    job: Job
    jobs: int
    step: int = 0


def lay_out(
    rounds: Rounds, games: range, learning: Sequence[Stage], *, plays: bool
) -> tuple[JobBoard, IntRows]:
    """The board, and for each stage its job, step, first game, games, first row and copy.

    `learning` is the stages of each batch, in order. `games` begin a batch, unless none is learnt.
    """
    size = rounds.batch
    batches = np.arange(games.start // size, -(-games.stop // size))
    firsts, numbers = np.maximum(batches * size, games.start), rounds.number_of(batches)
    counts = np.minimum((batches + 1) * size, games.stop) - firsts
    rows = rounds.first_row(batches) + firsts % size
    facts = np.column_stack([firsts, counts, rows, numbers % rounds.copies])

    kinds, jobs, steps = np.array(learning, np.int64).reshape(-1, 3).T
    ends_round = (batches + 1 == rounds.first_batch(numbers + 1)) & (counts == size)
    batch, place = np.nonzero((kinds < Job.COPY) | ends_round[:, None])
    own_games = np.where((place == 0) & plays, len(batch) + batch, NO_STAGE)
    awaited = np.column_stack([np.arange(len(batch)) - 1, own_games])
    plan, jobs = np.column_stack([kinds[place], steps[place], facts[batch]]), jobs[place]
    if plays:
        # Round n is played once round n - 2 is learnt, or round n - 1 if there is no lag.
        overlapped = rounds.first_batch(numbers - rounds.copies + 1) - batches[0]
        last_stage = np.searchsorted(batch, overlapped) - 1
        awaited = np.vstack([awaited, np.column_stack([last_stage, last_stage])])
        plan = np.vstack([plan, np.column_stack([np.tile([Job.PLAY, 0], (len(facts), 1)), facts])])
        jobs = np.append(jobs, counts)
    return job_board(jobs, awaited, len(batch)), np.ascontiguousarray(plan, np.int64)
