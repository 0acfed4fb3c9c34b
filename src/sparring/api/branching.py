"""What advice needs from a run's method: its defaults, and learners to try changes with."""

import contextlib
import dataclasses
import warnings
from typing import Any

from sparring.api.train import plan_task
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import HELPER_SETTINGS
from sparring.catalog.player_names import read_player
from sparring.diagnose.advice import Settings, Situation
from sparring.diagnose.branches import NewLearner
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, SparringWarning
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.learn.automatic.survey import ladder_defaults
from sparring.learn.learner import Learner
from sparring.models.architecture import Evaluator
from sparring.runs.folder import Run


def _defaults(run: Run, replay: Replay) -> dict[str, Any]:
    """Nothing for a user's own method."""
    with contextlib.suppress(InputError):
        learner, game = find_learner(run.method), replay.game
        _, settings, _ = plan_task(game, learner, {"model": run.settings.get("model")}, 0, 1)
        ratings = {}
        if isinstance(game, Game) and game.source and not game.is_interpreted:
            ratings = ladder_defaults(game, settings.rate_every)
        if ratings.get("benchmark") != run.settings["benchmark"]:
            ratings = {"benchmark": None} if game.source else {}
        return settings.model_dump(mode="json") | ratings
    return {}


def situation_of(run: Run, replay: Replay) -> Situation:
    game, architecture = replay.game, run.champion(replay.game).architecture
    has_moves = isinstance(game, Game) and isinstance(architecture, Evaluator)
    situation = Situation(
        run.settings, replay.steps[-1], has_moves, replay.has_luck, _defaults(run, replay)
    )
    if not (isinstance(game, Game) and isinstance(architecture, Evaluator)):
        return situation
    return dataclasses.replace(
        situation, larger=architecture.larger(game), richest_encoding=game.richest_encoding().name
    )


def branch_learners(run: Run, replay: Replay, seed: int) -> NewLearner:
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
