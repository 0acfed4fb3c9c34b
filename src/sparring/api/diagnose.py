"""`diagnose_run`: how strong a run is, whether it still improves, and what holds it back."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sparring.arena.survey import rating_defaults
from sparring.catalog.checkpoints import load_checkpoints
from sparring.catalog.games import GameLike, load_game, stored_game, typed_game
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import HELPER_SETTINGS
from sparring.catalog.openings import load_openings
from sparring.catalog.player_names import read_player
from sparring.catalog.players import PlayerLike
from sparring.catalog.tasks import plan_task
from sparring.diagnose.advice import Settings
from sparring.diagnose.branches import NewLearner
from sparring.diagnose.diagnosis import Diagnosis, Finding
from sparring.diagnose.finding import CannotTell
from sparring.diagnose.history import History, checkpoint_history, run_history
from sparring.diagnose.procedure import DEFAULT_GAMES, Subject, diagnose_subject, some_findings
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, SparringWarning
from sparring.games.domain import Domain
from sparring.kernel.random import stream_key
from sparring.learn.learner import Learner
from sparring.models.file import check_rules
from sparring.players.failure import DEFAULT_TIMEOUT
from sparring.progress import Progress, silent
from sparring.runs.folder import Run, open_run
from sparring.runs.own_metrics import read_own_metrics

RunLike = str | Path | Sequence[PlayerLike]
"""A run folder, or the checkpoints of any run, oldest first."""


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


def _method_defaults(run: Run, game: Domain) -> dict[str, Any]:
    """The default settings of the run's method in `game`; empty for a user's own method."""
    with contextlib.suppress(InputError):
        learner = find_learner(run.method)
        _, settings, _ = plan_task(game, learner, {"model": run.settings.get("model")}, 0, 1)
        ratings = rating_defaults(game, settings.rate_every)
        if ratings.get("benchmark") != run.settings["benchmark"]:
            ratings = {"benchmark": None} if game.source else {}
        return settings.model_dump(mode="json") | ratings
    return {}


def _branch_learners(run: Run, replay: Replay, seed: int, workers: int) -> NewLearner:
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
        unrated = {**learner.settings_class.kept, **settings, "benchmark": "random"}
        with warnings.catch_warnings(action="ignore", category=SparringWarning):
            task, chosen, _ = plan_task(
                replay.game, learner, unrated, stream_key(seed, "branch") >> 1, workers
            )
        return learner(task, chosen)

    return new_learner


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
        typed = str(game) if isinstance(game, str | Path) else typed_game(rules) if rules else ""
        method = partial(_method_defaults, opened), partial(_branch_learners, opened)
        return Subject(opened, _history(opened, rules), typed, *method)
    checkpoints = list(run) if isinstance(run, Iterable) else [run]
    if game is None:
        raise InputError("say which game the checkpoints play: --game GAME, or game= in Python")
    log = {} if metrics is None else read_own_metrics(Path(metrics))
    rules = load_game(game)
    players, models = load_checkpoints(rules, checkpoints, engine_timeout)
    return Subject(None, checkpoint_history(rules, players, models, log))


def findings_of(
    run: RunLike, game: GameLike | None, names: Iterable[str], games: int, seed: int = 0
) -> tuple[Finding, ...]:
    """Only the findings in `names`, on one core and with no time limit, as a study needs them."""
    return some_findings(open_subject(run, game), names, games, seed)


def diagnose_run(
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
    models, functions or engines. `metrics` is a CSV file that goes with such a list. Give `game`,
    unless `run` is a folder that was trained on a built-in game.

    Matches between champions have `games` games, or fewer if the diagnosis would take more than
    `seconds` on one core, by default 20. If you change `games` and give no `seconds`, all the games
    are played.

    `try_remedies` trains a branch of the run for each plausible remedy, and one with no change, for
    `try_seconds` each. The default is as long as the run took, within 2 to 20 seconds.
    """
    subject = open_subject(run, game, metrics, engine_timeout)
    return diagnose_subject(
        subject, games, seconds, try_remedies, try_seconds, seed, workers, progress
    )
