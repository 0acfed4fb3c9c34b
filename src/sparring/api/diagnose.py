"""`diagnose`: how strong a run is, whether it still improves, and what holds it back."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.api.train import plan_task
from sparring.arena.match import pairs_for
from sparring.arena.workers import worker_count
from sparring.catalog.checkpoints import load_checkpoints
from sparring.catalog.games import GameLike, load_game, stored_game, typed_game
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import HELPER_SETTINGS
from sparring.catalog.openings import load_openings
from sparring.catalog.player_names import read_player
from sparring.catalog.players import PlayerLike
from sparring.diagnose.advice import Settings, Situation
from sparring.diagnose.allowance import DEFAULT_SECONDS, MAX_SECONDS, Allowance
from sparring.diagnose.answers import conclude, plausible_remedies, with_trial
from sparring.diagnose.branches import NewLearner, branch_seconds, try_on_branches
from sparring.diagnose.commands import Commands
from sparring.diagnose.detectors import DETECTORS
from sparring.diagnose.diagnosis import Diagnosis, Finding, examine, unmeasured
from sparring.diagnose.finding import CannotTell
from sparring.diagnose.history import History, checkpoint_history, run_history
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, SparringWarning, check_count
from sparring.games.domain import Domain
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.learn.automatic.survey import rating_defaults
from sparring.learn.learner import Learner
from sparring.models.file import check_rules
from sparring.outside.engines.player import engines_running
from sparring.players.failure import DEFAULT_TIMEOUT
from sparring.progress import Progress, silent
from sparring.runs.folder import Run, open_run
from sparring.runs.own_metrics import read_own_metrics

DEFAULT_GAMES, MAX_GAMES = 200, 100_000
RunLike = str | Path | Sequence[PlayerLike]
"""A run folder, or the checkpoints of any run, oldest first."""


@dataclass(frozen=True)
class Subject:
    """What is diagnosed, with every name resolved."""

    run: Run | None
    history: History | CannotTell
    """Or why the champions cannot play."""
    typed_game: str | None = None
    """As the user gave it, if that was as text."""


def _history(run: Run, game: Domain | None) -> History | CannotTell:
    if game is None:
        return CannotTell(
            f"The champions cannot play without the rules of {run.game.get('name')}, and a run "
            "folder never makes Sparring run code.",
            "Give the game with --game PATH.",
        )
    if len(run.champion_steps) < 2:
        return CannotTell("The run has kept no trained champion yet.", "Train for longer.")
    try:
        return run_history(run, game, load_openings(game, run.settings.get("openings")))
    except (InputError, OSError) as error:
        return CannotTell(
            f"The run's settings cannot be replayed: {error}.",
            "Put any file back, or diagnose from the folder in which the run was trained.",
        )


def open_subject(
    run: RunLike,
    game: GameLike | None,
    metrics: str | Path | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
) -> Subject:
    if isinstance(run, str | os.PathLike):
        if metrics is not None:
            raise InputError("metrics go with a list of checkpoints: a run folder has its own")
        if not (opened := open_run(run)).champion_steps:
            raise InputError(f"{run} has not reached its first checkpoint")
        rules = stored_game(opened.game) if game is None else load_game(game)
        if rules is not None:
            check_rules(opened.game, rules, f"the run {run}")
        typed = str(game) if isinstance(game, str | Path) else None
        return Subject(opened, _history(opened, rules), typed)
    checkpoints = list(run) if isinstance(run, Iterable) else [run]
    if game is None:
        raise InputError("say which game the checkpoints play: --game GAME, or game= in Python")
    log = {} if metrics is None else read_own_metrics(Path(metrics))
    rules = load_game(game)
    players, models = load_checkpoints(rules, checkpoints, engine_timeout)
    return Subject(None, checkpoint_history(rules, players, models, log))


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


def _method_defaults(run: Run, game: Domain) -> dict[str, Any]:
    """Nothing for a user's own method."""
    with contextlib.suppress(InputError):
        learner = find_learner(run.method)
        _, settings, _ = plan_task(game, learner, {"model": run.settings.get("model")}, 0, 1)
        ratings = rating_defaults(game, settings.rate_every)
        if ratings.get("benchmark") != run.settings["benchmark"]:
            ratings = {"benchmark": None} if game.source else {}
        return settings.model_dump(mode="json") | ratings
    return {}


def _branch_learners(run: Run, replay: Replay, seed: int) -> NewLearner:
    try:
        learner = find_learner(run.method)
    except InputError:
        raise InputError(
            f"{run.method} is not Sparring's own method, so it cannot be branched"
        ) from None
    for role in ("opponent", *HELPER_SETTINGS):
        if read_player(name := str(run.settings.get(role))).runs_code:
            raise InputError(f"the run's {role} is {name}, and a run folder starts no program")

    def new_learner(settings: Settings) -> Learner:
        # A branch is never rated, and the run's own benchmark might name a program.
        unrated = {**settings, "benchmark": "random"}
        with warnings.catch_warnings(action="ignore", category=SparringWarning):
            task, chosen, _ = plan_task(
                replay.game, learner, unrated, stream_key(seed, "branch") >> 1, replay.workers
            )
        return learner(task, chosen)

    return new_learner


def _situation(run: Run | None, replay: Replay) -> Situation:
    return Situation.of(run, replay, _method_defaults(run, replay.game)) if run else Situation({})


def findings_of(
    run: RunLike, game: GameLike | None, names: Iterable[str], games: int, seed: int = 0
) -> tuple[Finding, ...]:
    """Some findings alone, on one core and with no limit on time, as a study needs them."""
    subject = open_subject(run, game)
    if isinstance(subject.history, CannotTell):
        return tuple(unmeasured(name, subject.history) for name in names)
    replay = _replay(subject.history, games, MAX_SECONDS, seed, 1)
    return examine(replay, _situation(subject.run, replay), names)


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
    """`diagnose`, for what `open_subject` gives."""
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
    new_learner = _branch_learners(run, replay, seed) if try_seconds else None
    situation = _situation(run, replay)
    typed = subject.typed_game or typed_game(history.game)
    commands = Commands(run, typed, bool(history.game.source), situation)
    diagnosis = conclude(replay, examine(replay, situation, progress=progress), commands)
    if not (new_learner and try_seconds):
        return diagnosis
    remedies = plausible_remedies(diagnosis.findings, situation)
    tried = try_on_branches(replay, commands, remedies, new_learner, try_seconds, progress)
    return with_trial(diagnosis, tried)


def diagnose(
    run: RunLike,
    *,
    game: GameLike | None = None,
    games: int = DEFAULT_GAMES,
    seconds: float | None = None,
    metrics: str | Path | None = None,
    try_remedies: bool = False,
    try_seconds: float | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> Diagnosis:
    """Say how strong a run is, whether it still improves, what holds it back and what to do next.

    `run` is a run folder, which is left as it is, or a list of any run's checkpoints, oldest first:
    models, functions or engines. `metrics` is a CSV file that goes with such a list. Give `game`
    unless the run folder's is built in.

    Matches between champions have `games` games, or fewer if the whole would take over `seconds` of
    one core. That is 20 by default, but `games` other than 200 are then played in full.

    `try_remedies` trains a branch of the run for each plausible remedy, and one with no change, for
    `try_seconds` each: by default as long as the run took, but from 2 to 20.
    """
    subject = open_subject(run, game, metrics, engine_timeout)
    return diagnose_subject(
        subject, games, seconds, try_remedies, try_seconds, seed, workers, progress
    )


# Its name in `sparring`, where `diagnose` is taken by the layer.
diagnose_run = diagnose
