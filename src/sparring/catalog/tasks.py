"""Turns the settings of a run into a learner's task, with every name resolved."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import Variant, benchmark_variant, make_loop
from sparring.arena.survey import plies_for_variety
from sparring.arena.workers import worker_count
from sparring.catalog.models import find_model
from sparring.catalog.named_files import (
    FILE_SETTINGS,
    HELPER_SETTINGS,
    digest_of,
    find_files,
    path_text,
)
from sparring.catalog.openings import load_openings
from sparring.catalog.player_names import read_player
from sparring.catalog.players import find_player
from sparring.errors import InputError, check_count, warn
from sparring.games.domain import Domain
from sparring.kernel.random import MAX_SEED
from sparring.learn.first_model import as_begun, grown, new_architecture
from sparring.learn.learner import Learner, Task
from sparring.learn.settings import Settings
from sparring.learn.timed import NewLearner
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.runs.folder import champion_path, read_description

Locate = Callable[[str], str]
"""Turns a setting that may name a file into one that is valid from the working folder."""


def _digests(settings: Settings, locate: Locate) -> dict[str, str]:
    """The model to start from is left out, since only step 0 reads it."""
    names = settings.model_dump(include=set(FILE_SETTINGS) - {"start"}, exclude_none=True)
    files = {key: find_files([locate(name)], Path()) for key, name in names.items()}
    return {key: digest_of(None, found) for key, found in files.items() if found}


def _helpers(game: Domain, settings: Settings, locate: Locate) -> dict[str, GreedyPlayer]:
    helpers = {}
    for role, name in settings.model_dump(include=set(HELPER_SETTINGS), exclude_none=True).items():
        player = find_player(game, locate(name))
        if not isinstance(player, GreedyPlayer):
            raise InputError(f"a {role} must score positions, as a model does: {name} does not")
        helpers[role] = player
    return helpers


def begun_with(out: Path | None) -> dict[str, Any]:
    """The settings that the run in `out` stored, or none if it has not begun."""
    with contextlib.suppress(InputError):  # the writer has the better message
        return dict(read_description(out)["settings"]) if out else {}
    return {}


def _started_from(game: Domain, start: str, out: Path | None) -> Model:
    """The model `start`. A begun run uses its own copy, since a model such as `best` may change."""
    if out and begun_with(out).get("start") == start:
        with contextlib.suppress(InputError):
            return read_model(champion_path(out, 0), game)
    return find_model(start, game)


def learner_maker(
    game: Domain, learner: type[Learner], given: Mapping[str, Any], seed: int, workers: int | None,
    locate: Locate = str, out: Path | None = None,
) -> NewLearner:  # fmt: skip
    """Makes the learners of a timed run. The user's `given` settings override a stage's own."""

    def new_learner(stored: Mapping[str, Any], model: Model | None) -> tuple[Learner, Player]:
        if any(read_player(str(value)).runs_code for value in stored.values()):
            raise InputError(f"the run in {out} was edited: a stored plan may not start a program")
        settings = {**stored, **given}
        task, chosen, benchmark = plan_task(
            game, learner, settings, seed, workers, locate, out, model
        )
        return learner(task, chosen), benchmark

    return new_learner


def plan_task(
    game: Domain,
    learner: type[Learner],
    settings: Mapping[str, Any],
    seed: int,
    workers: int | None,
    locate: Locate = str,
    out: Path | None = None,
    start: Model | None = None,
) -> tuple[Task, Settings, Player]:
    """The task, the settings and the benchmark, all checked and with every name resolved.

    `out` is the run's folder. If the run has begun, it keeps the model that it began with.
    `start` is the model that a later stage takes over.
    """
    paths = {name: path_text(path) for name, path in settings.items() if isinstance(path, Path)}
    players = {name: each for name, each in settings.items() if isinstance(each, Player)}
    paths |= {name: player.name for name, player in players.items()}
    kind, begun = learner.settings_class, begun_with(out)
    own = kind.as_stored(begun)
    kept = {name: own[name] for name in kind.kept if begun and settings.get(name) is None}
    given = kind.checked({**settings, **paths, **kept})
    seed = check_count("seed", seed, least=0, most=MAX_SEED)
    if given.start is not None:
        start = _started_from(game, locate(given.start), out)
    start = start and grown(start, given, seed)
    architecture = start.architecture if start else new_architecture(game, given)
    chosen = given.spelt_out(game, architecture)
    for name, reason in chosen.without_effect(game, architecture).items():
        if settings.get(name) not in (None, type(chosen).model_fields[name].default):
            warn(f"{name} has no effect {reason}")
    variant = Variant(
        epsilon=chosen.epsilon,
        openings=load_openings(game, chosen.openings and locate(chosen.openings)),
        random_plies=chosen.random_plies,
        frozen_dice=chosen.frozen_dice,
        shows_past=chosen.knows_past,
    )
    opponent = getattr(chosen, "opponent", None)
    opponent = opponent and (players.get("opponent") or locate(opponent))
    benchmark = find_player(game, players.get("benchmark") or locate(str(chosen.benchmark)))
    if chosen.rate_plies is None and not begun:
        plies = plies_for_variety(game, benchmark_variant(game), benchmark.agent)
        chosen = chosen.model_copy(update={"rate_plies": plies or None})
    make_loop(game, benchmark_variant(game, chosen.rate_plies or 0))  # a contest refuses those
    task = Task(
        game=game,
        architecture=architecture if start else as_begun(game, architecture, out),
        seed=seed,
        workers=worker_count(workers),
        opponent=None if opponent is None else find_player(game, opponent),
        loop=make_loop(game, variant),
        start=start,
        helpers=_helpers(game, chosen, locate),
        digests=_digests(chosen, locate),
    )
    return task, chosen, benchmark
