"""The Othello study's main table: each entrant's measurements, summed up over the seeds."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.measure.knowledge import SearchStep
from sparring.report.document import percent
from sparring.statistics.intervals import Interval, shares_interval
from sparring.studies.recipes.othello_linearity.entrants import (
    ENTRANTS,
    PAPER_GAMES,
    PAPER_RANDOM,
    Entrant,
    Published,
)
from sparring.studies.recipes.othello_linearity.experiment import Experiment, Knowledge, Trial

TIME_LIMIT = 10e-6
"""Seconds a move at which the players are compared: about a disc count at four plies."""


@dataclass(frozen=True)
class Row:
    """Means over the seeds, but the median time a move. Wins and draws are shares at one ply."""

    model: str
    name: str
    group: str
    games: int
    """For each seed."""
    wins: float
    interval: Interval
    wins_by_seed: list[float]
    draws: float
    seconds_per_move: float
    paper_wins: float | None
    paper: Published | None
    knowledge: Knowledge | None
    score_in_equal_time: float | None
    fitted_by: str | None = None
    generated_games: bool | None = None
    """Whether it learnt from generated games, for want of records."""
    positions: float | None = None
    learning_seconds: float | None = None
    test_error: float | None = None
    move_match: float | None = None

    @property
    def ours(self) -> str:
        return percent(self.wins, self.interval)


def score_at(steps: Sequence[SearchStep], seconds: float) -> float | None:
    """The score at that time a move, between two depths on a log scale; None outside them."""
    times = [step.seconds_per_move or 0.0 for step in steps]
    if not 0 < times[0] <= seconds <= times[-1]:
        return None
    return float(np.interp(np.log(seconds), np.log(times), [step.result.score for step in steps]))


def _mean_of_fits(trials: Sequence[Trial], measure: str) -> float | None:
    values = [trial.fit[measure] for trial in trials if trial.fit]
    return None if None in values else float(np.mean(values))


def _row(entrant: Entrant, experiment: Experiment) -> Row:
    trials, knowledge = experiment.trials[entrant.key], experiment.knowledge.get(entrant.key)
    games, paper, fit = trials[0].result.games, entrant.published, trials[0].fit
    wins = [trial.result.wins / games for trial in trials]
    unpublished = PAPER_RANDOM if entrant.key == "random" else None
    row = Row(
        model=entrant.key,
        name=entrant.name,
        group=entrant.group,
        games=games,
        wins=float(np.mean(wins)),
        interval=shares_interval(wins, games),
        wins_by_seed=wins,
        draws=float(np.mean([trial.result.draws / games for trial in trials])),
        seconds_per_move=float(np.median([trial.seconds_per_move or 0 for trial in trials])),
        paper_wins=paper.wins / PAPER_GAMES if paper else unpublished,
        paper=paper,
        knowledge=knowledge,
        score_in_equal_time=score_at(knowledge.search, TIME_LIMIT) if knowledge else None,
    )
    if fit is None:
        return row
    return dataclasses.replace(
        row,
        fitted_by=fit["method"],
        generated_games=experiment.generated,
        positions=_mean_of_fits(trials, "positions"),
        learning_seconds=_mean_of_fits(trials, "cpu_seconds"),
        test_error=_mean_of_fits(trials, "test_error"),
        move_match=_mean_of_fits(trials, "move_match"),
    )


def make_rows(experiment: Experiment) -> dict[str, Row]:
    return {entrant.key: _row(entrant, experiment) for entrant in ENTRANTS}
