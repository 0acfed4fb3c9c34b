"""`train`: learn a player in a run folder."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import Variant, benchmark_variant, make_loop
from sparring.arena.survey import plies_for_variety, rating_defaults
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.learners import find_learner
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
from sparring.errors import InputError, check_count, check_positive, warn
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import MAX_SEED
from sparring.learn.first_model import as_begun, grown, new_architecture
from sparring.learn.learner import Learner, Task
from sparring.learn.settings import MAX_STEPS, Settings
from sparring.learn.timed import MAX_MINUTES, NewLearner, OwnSettings, train_for_minutes
from sparring.learn.training import TrainResult, run_training
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.runs.folder import DESCRIPTION, champion_path, read_description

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


def _steps(learner: type[Learner], **asked: int | None) -> int:
    steps = asked.pop(learner.unit)
    for unit, count in asked.items():
        if count is not None:
            raise InputError(f"{learner.method} counts {learner.unit}, not {unit}")
    return (
        learner.default_steps if steps is None else check_count(learner.unit, steps, most=MAX_STEPS)
    )


def _begun_with(out: Path | None) -> dict[str, Any]:
    """The settings that the run in `out` stored, or none if it has not begun."""
    with contextlib.suppress(InputError):  # the writer has the better message
        return dict(read_description(out)["settings"]) if out else {}
    return {}


def _started_from(game: Domain, start: str, out: Path | None) -> Model:
    """A run has its own copy, since the model of that name may change, as `best` does."""
    if out and _begun_with(out).get("start") == start:
        with contextlib.suppress(InputError):
            return read_model(champion_path(out, 0), game)
    return find_model(start, game)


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
    """Train with `method` in the run folder `out`, for `generations`, `games` or `minutes` in all.

    The same call again goes on from the last checkpoint, and a larger count extends the run.
    `settings` are the method's options, as `sparring train GAME METHOD --help` lists them.

    `minutes` may stand for the count. It is a total too, so a larger number trains on. Without a
    method Sparring chooses one, with all its settings but `start` and `opponent`, for two
    minutes by default.
    `open_run(out).automatic` says what it chose.

    The result's `strength` is measured when it is first read.
    """
    game, out, counts = load_game(game), Path(out), {"generations": generations, "games": games}
    if minutes is not None:
        minutes = float(check_positive("minutes", minutes, MAX_MINUTES))
    if method is None:
        given = counts | settings
        return train_automatically(game, out, minutes, given, seed, workers, progress)
    learner = find_learner(method)
    settings = {name: value for name, value in settings.items() if value is not None or not minutes}
    if settings.get("benchmark") is None:
        rate_every = learner.settings_class.model_fields["rate_every"].default
        usual = rating_defaults(game, rate_every, _begun_with(out).get("benchmark"))
        usual = {
            name: value for name, value in usual.items() if not (minutes and name == "rate_every")
        }
        settings |= {name: value for name, value in usual.items() if settings.get(name) is None}
    if minutes is None:
        steps = _steps(learner, **counts)
        task, chosen, benchmark = plan_task(game, learner, settings, seed, workers, out=out)
        return run_training(
            learner(task, chosen), benchmark, out, steps, progress, with_strength=True
        )
    if any(count is not None for count in counts.values()):
        raise InputError(f"give minutes or {learner.unit}, and not both")
    new_learner = learner_maker(game, learner, settings, seed, workers, out=out)
    choose = OwnSettings(new_learner, settings)
    return train_for_minutes(game, out, minutes, choose, new_learner, progress, with_strength=True)


def train_automatically(
    game: Domain, out: Path, minutes: float | None, given: Mapping[str, Any], seed: int,
    workers: int | None, progress: Progress, *, with_strength: bool = True,
) -> TrainResult:  # fmt: skip
    from sparring.learn.automatic.plan import DEFAULT_MINUTES, AutomaticSettings
    from sparring.learn.methods.td import TD

    given = {name: value for name, value in given.items() if value is not None}
    for name in given.keys() - {"start", "opponent"}:
        raise InputError(
            f"without a method Sparring chooses everything, so it takes no {name}. "
            "To set that yourself, name a method such as td"
        )
    if not isinstance(game, Game):
        raise InputError(
            f"{game.name} is a direct contest, so name a method: hill-climb, coevolve or cma"
        )
    start = given.get("start") and path_text(Path(given["start"]))
    if (out / DESCRIPTION).exists():
        stored = read_description(out)
        if not stored["automatic"]:
            raise InputError(
                f"{out} holds a run of {stored['method']}: name that method and repeat its options "
                f"to go on with it, or give `--start {out}` and a new --out"
            )
        if start not in (None, *(stage.settings.get("start") for stage in stored["stages"][:1])):
            raise InputError(f"the run in {out} did not start from {start}: choose another folder")
        minutes, start = minutes or stored["automatic"]["minutes"], None
    opponent = find_player(game, given["opponent"]) if "opponent" in given else None
    own = {"opponent": opponent, "benchmark": opponent} if opponent else {}
    trying, threads = learner_maker(game, TD, own, seed, workers), worker_count(workers)
    first = (start, find_model(start, game)) if start else None
    choose = AutomaticSettings(game, trying, threads, progress, first, opponent)
    new_learner = learner_maker(game, TD, own, seed, workers, out=out)
    minutes, is_placed = minutes or DEFAULT_MINUTES, with_strength and not opponent
    return train_for_minutes(
        game, out, minutes, choose, new_learner, progress, with_strength=is_placed
    )


def learner_maker(
    game: Domain, learner: type[Learner], given: Mapping[str, Any], seed: int, workers: int | None,
    locate: Locate = str, out: Path | None = None,
) -> NewLearner:  # fmt: skip
    """For a run that trains for minutes. The user's `given` settings come before a stage's own."""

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
    kind, begun = learner.settings_class, _begun_with(out)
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
