"""`train`: learn a player in a run folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.learners import find_learner
from sparring.catalog.models import load_model
from sparring.catalog.named_files import digest_of, find_files, path_text
from sparring.catalog.openings import load_openings
from sparring.catalog.players import load_player
from sparring.errors import InputError, check_count, warn
from sparring.games.interface.domain import Domain
from sparring.kernel.random import MAX_SEED
from sparring.learn.learner import Learner, Task
from sparring.learn.settings import MAX_STEPS, Settings
from sparring.learn.training import TrainResult, run_training
from sparring.models.architecture import Architecture, make_architecture
from sparring.models.model import Model
from sparring.players.player import Player
from sparring.progress import Progress, silent

_MODEL_OPTIONS = ("hidden", "encoding", "activation", "patterns", "phases")
Locate = Callable[[str], str]
"""Turns a setting that may name a file into one that is valid from the working folder."""


def _architecture(game: Domain, settings: Settings, start: Model | None) -> Architecture:
    given = {name: getattr(settings, name) for name in _MODEL_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    if start is None:
        kind = settings.model or settings.default_model(game)
        return make_architecture(kind, game, settings.model_defaults(game, kind) | given)
    kind, options = start.architecture.kind, start.architecture.options()
    if settings.model not in (None, kind):
        raise InputError(f"{settings.start} is a {kind} model, not {settings.model}")
    for name, value in given.items():
        if make_architecture(kind, game, {**options, name: value}).options() != options:
            raise InputError(f"{settings.start} was made with other {name}: leave {name} out")
    return start.architecture


def _with_defaults(game: Domain, settings: Settings, architecture: Architecture) -> Settings:
    """Spell out the defaults that depend on the game, so that the run records what it used."""
    used = {name: architecture.options().get(name) for name in ("hidden", "encoding")}
    used |= {"model": architecture.kind, "benchmark": settings.benchmark or game.benchmark}
    return settings.completed(game, architecture).model_copy(update=used)


def _digests(settings: Settings, locate: Locate) -> dict[str, str]:
    """The model to start from is left out, since only step 0 reads it."""
    names = settings.model_dump(include={"benchmark", "openings", "opponent"}, exclude_none=True)
    files = {key: find_files([locate(name)], Path()) for key, name in names.items()}
    return {key: digest_of(None, found) for key, found in files.items() if found}


def _steps(learner: type[Learner], **asked: int | None) -> int:
    steps = asked.pop(learner.unit)
    for unit, count in asked.items():
        if count is not None:
            raise InputError(f"{learner.method} counts {learner.unit}, not {unit}")
    return (
        learner.default_steps if steps is None else check_count(learner.unit, steps, most=MAX_STEPS)
    )


def train(
    game: GameLike,
    method: str | type[Learner],
    *,
    out: str | Path,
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
    """
    game, learner = load_game(game), find_learner(method)
    steps = _steps(learner, generations=generations, games=games)
    task, chosen, benchmark = plan_task(game, learner, settings, seed, workers)
    return run_training(learner(task, chosen), benchmark, Path(out), steps, progress)


def plan_task(
    game: Domain,
    learner: type[Learner],
    settings: Mapping[str, Any],
    seed: int,
    workers: int | None,
    locate: Locate = str,
) -> tuple[Task, Settings, Player]:
    """The task, the settings and the benchmark, all checked and with every name resolved."""
    paths = {name: path_text(path) for name, path in settings.items() if isinstance(path, Path)}
    given = learner.settings_class.checked({**settings, **paths})
    start = None if given.start is None else load_model(locate(given.start), game)
    architecture = _architecture(game, given, start)
    chosen = _with_defaults(game, given, architecture)
    for name, reason in chosen.without_effect(game, architecture).items():
        if settings.get(name) is not None:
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
        architecture=architecture,
        seed=check_count("seed", seed, least=0, most=MAX_SEED),
        workers=worker_count(workers),
        opponent=None if opponent is None else load_player(game, locate(opponent)),
        ring=make_loop(game, variant),
        start=start,
        digests=_digests(chosen, locate),
    )
    return task, chosen, benchmark
