"""`train`: learn a player in a run folder."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from sparring.arena.survey import rating_defaults
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.learners import find_learner
from sparring.catalog.models import find_model
from sparring.catalog.named_files import (
    path_text,
)
from sparring.catalog.players import find_player
from sparring.catalog.tasks import begun_with, learner_maker
from sparring.cluster.connection import connected
from sparring.cluster.self_play import play_on_cluster
from sparring.errors import InputError, check_count, check_positive
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.learn.learner import Learner
from sparring.learn.settings import MAX_STEPS
from sparring.learn.timed import MAX_MINUTES, NewLearner, OwnSettings, train_for_minutes
from sparring.learn.training import TrainResult, run_training
from sparring.models.model import Model
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.runs.folder import DESCRIPTION, read_description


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
    method: str | type[Learner] | None = None,
    *,
    out: str | Path,
    minutes: float | None = None,
    generations: int | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> TrainResult:
    """Train with `method` in the run folder `out`, for `generations`, `games` or `minutes`.

    Each of those is a total for the whole run: repeating the call resumes from the last checkpoint,
    and a larger total extends the run.
    `settings` are the method's options, as `sparring train GAME METHOD --help` lists them.

    Without a `method`, Sparring chooses the method and every setting except `start` and `opponent`,
    and trains for two minutes by default. `open_run(out).automatic` says what it chose.

    With the address of a Dask `scheduler`, its workers play the games of self-play.

    The result's `strength` is measured when it is first read.
    """
    game, out, counts = load_game(game), Path(out), {"generations": generations, "games": games}
    if minutes is not None:
        minutes = float(check_positive("minutes", minutes, MAX_MINUTES))
    if scheduler is not None and isinstance(settings.get("opponent"), Player):
        raise InputError("a cluster needs the opponent's name or file, and not a Player")
    with _cluster(scheduler, progress) as client:
        if method is None:
            given = counts | settings
            return train_automatically(game, out, minutes, given, seed, workers, progress, client)
        learner = find_learner(method)
        settings = _with_rating(game, learner, settings, out, minutes)
        new_learner = learner_maker(game, learner, settings, seed, workers, out=out)
        new_learner = _on_cluster(new_learner, client, progress)
        if minutes is None:
            steps = _steps(learner, **counts)
            return run_training(*new_learner({}, None), out, steps, progress, with_strength=True)
        if any(count is not None for count in counts.values()):
            raise InputError(f"give minutes or {learner.unit}, and not both")
        choose = OwnSettings(new_learner, settings)
        return train_for_minutes(
            game, out, minutes, choose, new_learner, progress, with_strength=True
        )


def _cluster(scheduler: str | None, progress: Progress) -> AbstractContextManager[Any]:
    """A Dask client, or None."""
    return nullcontext() if scheduler is None else connected(scheduler, partial(progress, 0, 1))


def _on_cluster(
    new_learner: NewLearner, client: Any, progress: Progress, *, is_automatic: bool = False
) -> NewLearner:
    def remote_learner(stored: Mapping[str, Any], model: Model | None) -> tuple[Learner, Player]:
        learner, benchmark = new_learner(stored, model)
        # An automatic stage that was planned for one worker has no lag, so it finishes locally.
        if stored.get("lag") or not is_automatic:
            play_on_cluster(client, learner, progress)
        return learner, benchmark

    return new_learner if client is None else remote_learner


def _with_rating(
    game: Domain, learner: type[Learner], settings: dict[str, Any], out: Path, minutes: float | None
) -> dict[str, Any]:
    """`settings`, with the benchmark and the matches against it that suit the game."""
    settings = {name: value for name, value in settings.items() if value is not None or not minutes}
    if settings.get("benchmark") is None:
        rate_every = learner.settings_class.model_fields["rate_every"].default
        usual = rating_defaults(game, rate_every, begun_with(out).get("benchmark"))
        usual = {
            name: value for name, value in usual.items() if not (minutes and name == "rate_every")
        }
        settings |= {name: value for name, value in usual.items() if settings.get(name) is None}
    return settings


def train_automatically(
    game: Domain, out: Path, minutes: float | None, given: Mapping[str, Any], seed: int,
    workers: int | None, progress: Progress, client: Any = None, *, with_strength: bool = True,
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
    remote_threads = 0 if client is None else max(2, sum(client.nthreads().values()))
    choose = AutomaticSettings(game, trying, threads, progress, first, opponent, remote_threads)
    new_learner = learner_maker(game, TD, own, seed, workers, out=out)
    new_learner = _on_cluster(new_learner, client, progress, is_automatic=True)
    minutes, is_placed = minutes or DEFAULT_MINUTES, with_strength and not opponent
    return train_for_minutes(
        game, out, minutes, choose, new_learner, progress, with_strength=is_placed
    )
