"""`train`: learn a player in a run folder."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.learners import find_learner
from sparring.catalog.models import load_model
from sparring.catalog.named_files import (
    FILE_SETTINGS,
    HELPER_SETTINGS,
    digest_of,
    find_files,
    path_text,
)
from sparring.catalog.openings import load_openings
from sparring.catalog.players import load_player
from sparring.errors import InputError, check_count, warn
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.learn.automatic.survey import ladder_defaults
from sparring.learn.learner import Learner, Task
from sparring.learn.settings import MAX_STEPS, Settings
from sparring.learn.training import TrainResult, run_training
from sparring.models.architecture import Architecture, make_architecture
from sparring.models.model import Model
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.runs.folder import DESCRIPTION, LATEST_MODEL, champion_path, read_description

_MODEL_OPTIONS = ("hidden", "encoding", "activation", "patterns", "phases")
Locate = Callable[[str], str]
"""Turns a setting that may name a file into one that is valid from the working folder."""


def _given_options(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(include=set(_MODEL_OPTIONS), exclude_none=True)


def _new_architecture(game: Domain, settings: Settings) -> Architecture:
    kind = settings.model or settings.default_model(game)
    options = settings.model_defaults(game, kind) | _given_options(settings)
    return make_architecture(kind, game, options)


def _starting_model(start: Model, settings: Settings, seed: int) -> Model:
    """`start`, grown to the size that `settings` ask for."""
    game, kind, options = start.game, start.architecture.kind, start.architecture.options()
    if settings.model not in (None, kind):
        raise InputError(f"{settings.start} is a {kind} model, not {settings.model}")
    asked = make_architecture(kind, game, options | _given_options(settings))
    changed = [name for name, value in asked.options().items() if value != options[name]]
    if not changed:
        return start
    generator = np.random.default_rng(stream_key(seed, "train/growth"))
    if (weights := start.architecture.grow(start.weights, asked, generator)) is None:
        raise InputError(
            f"{settings.start} was made with other {changed[0]}: leave {changed[0]} out. A model "
            "can only grow: by wider layers, by further relu layers that are no narrower than its "
            "last, or by splitting its phases"
        )
    return Model(game, asked, weights)


def _with_defaults(game: Domain, settings: Settings, architecture: Architecture) -> Settings:
    """Spell out the defaults that depend on the game, so that the run records what it used."""
    used = {name: architecture.options().get(name) for name in ("hidden", "encoding")}
    used |= {"model": architecture.kind, "benchmark": settings.benchmark or game.benchmark}
    return settings.completed(game, architecture).model_copy(update=used)


def _digests(settings: Settings, locate: Locate) -> dict[str, str]:
    """The model to start from is left out, since only step 0 reads it."""
    names = settings.model_dump(include=set(FILE_SETTINGS) - {"start"}, exclude_none=True)
    files = {key: find_files([locate(name)], Path()) for key, name in names.items()}
    return {key: digest_of(None, found) for key, found in files.items() if found}


def _helpers(game: Domain, settings: Settings, locate: Locate) -> dict[str, GreedyPlayer]:
    helpers = {}
    for role, name in settings.model_dump(include=set(HELPER_SETTINGS), exclude_none=True).items():
        player = load_player(game, locate(name))
        if not isinstance(player, GreedyPlayer):
            raise InputError(f"a {role} must score positions, as a model does: {name} does not")
        helpers[role] = player
    return helpers


def _steps(learner: type[Learner], **asked: int | None) -> int:
    steps = asked.pop(learner.unit)
    for unit, count in asked.items():
        if count is not None:
            raise InputError(f"{learner.method} counts {learner.unit}, not {unit}")
    return (
        learner.default_steps if steps is None else check_count(learner.unit, steps, most=MAX_STEPS)
    )


def _as_begun(game: Domain, asked: Architecture, out: Path | None) -> Architecture:
    """The same options may have given other patterns in the release that began the run."""
    if out is not None and (out / LATEST_MODEL).is_file():
        with contextlib.suppress(InputError):  # the writer has the better message
            begun = load_model(out, game).architecture
            if (type(begun), begun.options().get("encoding")) == (
                type(asked),
                asked.options().get("encoding"),
            ):
                return begun
    return asked


def _started_from(game: Domain, start: str, out: Path | None) -> Model:
    """A run has its own copy, since the model of that name may change, as `best` does."""
    if out is not None and (first := champion_path(out, 0)).is_file():
        with contextlib.suppress(InputError):  # the writer has the better message
            if read_description(out)["settings"].get("start") == start:
                return load_model(first, game)
    return load_model(start, game)


def _rating_defaults(
    game: Domain, learner: type[Learner], settings: Mapping[str, Any], out: Path
) -> dict[str, Any]:
    """A game file is rated against MCTS, unless it is too slow, or its run began otherwise."""
    if not isinstance(game, Game) or not game.source or settings.get("benchmark") is not None:
        return {}
    if has_begun := (out / DESCRIPTION).is_file():
        with contextlib.suppress(InputError):
            if read_description(out)["settings"]["benchmark"] == game.benchmark:
                return {}
    rate_every = learner.settings_class.model_fields["rate_every"].default
    return {} if game.is_interpreted and not has_begun else ladder_defaults(game, rate_every)


def train(
    game: GameLike,
    method: str | type[Learner] | None = None,
    *,
    out: str | Path,
    minutes: float | None = None,
    generations: int | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> TrainResult:
    """Train with `method` in the run folder `out`, for `generations` or `games` in all.

    The same call again goes on from the last checkpoint, and a larger count extends the run.
    `settings` are the method's options, as `sparring train GAME METHOD --help` lists them.

    Without a method, Sparring chooses one with its settings and its games, to take about `minutes`
    (two by default). `open_run(out).automatic` says what it chose.
    """
    game, out, plan = load_game(game), Path(out), None
    if method is None:
        counts = {"generations": generations, "games": games}
        for name in (name for name, value in (counts | settings).items() if value is not None):
            raise InputError(
                f"without a method Sparring chooses everything, so it takes no {name}. "
                "To set that yourself, name a method such as td"
            )
        from sparring.api.automatic import automatic_plan
        from sparring.learn.methods.td import TD

        def new_learner(options: Mapping[str, Any]) -> TD:
            task, chosen, _ = plan_task(game, TD, options, seed, workers)
            return TD(task, chosen)  # type: ignore[arg-type]

        plan = automatic_plan(game, out, minutes, new_learner, worker_count(workers), progress)
        method, games, settings = TD, plan["games"], plan["settings"]
    elif minutes is not None:
        raise InputError(
            "minutes is for training without a method: a method counts games or generations"
        )
    learner = find_learner(method)
    steps = _steps(learner, generations=generations, games=games)
    defaults = _rating_defaults(game, learner, settings, out)
    settings = defaults | {n: v for n, v in settings.items() if v is not None or n not in defaults}
    task, chosen, benchmark = plan_task(game, learner, settings, seed, workers, out=out)
    return run_training(learner(task, chosen), benchmark, out, steps, progress, plan)


def plan_task(
    game: Domain,
    learner: type[Learner],
    settings: Mapping[str, Any],
    seed: int,
    workers: int | None,
    locate: Locate = str,
    out: Path | None = None,
) -> tuple[Task, Settings, Player]:
    """The task, the settings and the benchmark, all checked and with every name resolved.

    `out` is the run's folder. If the run has begun, it keeps the model that it began with.
    """
    paths = {name: path_text(path) for name, path in settings.items() if isinstance(path, Path)}
    given = learner.settings_class.checked({**settings, **paths})
    seed, start = check_count("seed", seed, least=0, most=MAX_SEED), None
    if given.start is not None:
        start = _starting_model(_started_from(game, locate(given.start), out), given, seed)
    architecture = start.architecture if start else _new_architecture(game, given)
    chosen = _with_defaults(game, given, architecture)
    for name, reason in chosen.without_effect(game, architecture).items():
        if settings.get(name) not in (None, type(chosen).model_fields[name].default):
            warn(f"{name} has no effect {reason}")
    variant = Variant(
        epsilon=chosen.epsilon,
        openings=load_openings(game, chosen.openings and locate(chosen.openings)),
        random_plies=chosen.random_plies,
        frozen_dice=chosen.frozen_dice,
    )
    opponent = getattr(chosen, "opponent", None)
    benchmark = load_player(game, locate(str(chosen.benchmark)))
    task = Task(
        game=game,
        architecture=_as_begun(game, architecture, out),
        seed=seed,
        workers=worker_count(workers),
        opponent=None if opponent is None else load_player(game, locate(opponent)),
        loop=make_loop(game, variant),
        start=start,
        helpers=_helpers(game, chosen, locate),
        digests=_digests(chosen, locate),
    )
    return task, chosen, benchmark
