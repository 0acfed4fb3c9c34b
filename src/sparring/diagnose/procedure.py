"""The steps of a diagnosis, in order: replay, examine, confirm, conclude, and try the remedies."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sparring.arena.match import pairs_for
from sparring.arena.workers import worker_count
from sparring.diagnose.advice import Situation
from sparring.diagnose.allowance import DEFAULT_SECONDS, MAX_SECONDS, Allowance
from sparring.diagnose.answers import conclude, plausible_remedies, with_trial
from sparring.diagnose.branches import NewLearner, branch_seconds, try_on_branches
from sparring.diagnose.commands import Commands
from sparring.diagnose.confirmation import confirmed, is_short
from sparring.diagnose.detectors import DETECTORS
from sparring.diagnose.diagnosis import Diagnosis, Finding, examine, unmeasured
from sparring.diagnose.finding import CannotTell
from sparring.diagnose.history import History
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.kernel.random import MAX_SEED
from sparring.outside.engines.player import engines_running
from sparring.progress import Progress
from sparring.runs.folder import Run

DEFAULT_GAMES, MAX_GAMES = 200, 100_000


@dataclass(frozen=True)
class Subject:
    """What is diagnosed, with every name resolved. Only a run has the last three."""

    run: Run | None
    history: History | CannotTell
    """The run's players, or the reason why they cannot play."""
    typed_game: str = ""
    method_defaults: Callable[[Domain], dict[str, Any]] = lambda game: {}
    branch_learners: Callable[[Replay, int, int], NewLearner] | None = None
    """`(replay, seed, workers)`: makes learners for branches, or raises if the run allows none."""


def _replay(
    history: History, games: int, seconds: float | None, seed: int, workers: int | None
) -> Replay:
    return Replay(
        history,
        pairs=pairs_for(check_count("games", games, most=MAX_GAMES)),
        keeps_pairs=seconds == MAX_SECONDS or (seconds is None and games != DEFAULT_GAMES),
        allowance=Allowance(DEFAULT_SECONDS if seconds is None else seconds),
        seed=check_count("seed", seed, least=0, most=MAX_SEED),
        workers=worker_count(workers),
    )


def _situation(subject: Subject, replay: Replay) -> Situation:
    run = subject.run
    return Situation.of(run, replay, subject.method_defaults(replay.game)) if run else Situation({})


def some_findings(
    subject: Subject, names: Iterable[str], games: int, seed: int
) -> tuple[Finding, ...]:
    if isinstance(subject.history, CannotTell):
        return tuple(unmeasured(name, subject.history) for name in names)
    replay = _replay(subject.history, games, MAX_SECONDS, seed, 1)
    return examine(replay, _situation(subject, replay), names)


def diagnose_subject(
    subject: Subject,
    games: int,
    seconds: float | None,
    try_remedies: bool,
    try_seconds: float | None,
    seed: int,
    workers: int | None,
    progress: Progress,
) -> Diagnosis:
    """The arguments are those of `sparring.diagnose_run`."""
    run, history = subject.run, subject.history
    if try_remedies or try_seconds is not None:
        if run is None:
            raise InputError("only a run folder can be branched: Sparring cannot train checkpoints")
        try_seconds = branch_seconds(run, try_seconds)
    if isinstance(history, CannotTell):
        words = f"{history.reason} {history.advice}"
        if try_seconds:
            raise InputError(words)
        findings = tuple(unmeasured(name, history) for name in DETECTORS)
        return Diagnosis(
            run.path if run else None, f"Cannot tell whether the run is healthy. {words}", findings
        )
    replay = _replay(history, games, seconds, seed, workers)
    if run is None:
        with engines_running(*history.engines):
            return conclude(replay, examine(replay, Situation({}), progress=progress), None)
    assert subject.branch_learners
    new_learner = subject.branch_learners(replay, seed, replay.workers) if try_seconds else None
    situation = _situation(subject, replay)
    commands = Commands(run, subject.typed_game, bool(history.game.source), situation)
    for_trials = None
    with contextlib.suppress(InputError):  # the findings then stand as they are
        for_trials = subject.branch_learners(replay, seed, 1) if situation.rates else None
    replay.has_trials = bool(for_trials and situation.larger and is_short(replay))
    findings = examine(replay, situation, progress=progress)
    if for_trials:
        findings = confirmed(findings, replay, commands, for_trials, progress)
    diagnosis = conclude(replay, findings, commands)
    if not (new_learner and try_seconds):
        return diagnosis
    remedies = plausible_remedies(diagnosis, situation)
    tried = try_on_branches(replay, commands, remedies, new_learner, try_seconds, progress)
    return with_trial(diagnosis, tried)
