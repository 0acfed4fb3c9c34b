"""`fit`: learn a model from recorded games."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.catalog.records import RecordsLike, load_records, require_games
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.io.outputs import Output, keeping
from sparring.kernel.random import stream_key
from sparring.learn.fitting.fitting import FitMeasures, plan_fit, run_fit
from sparring.learn.preference.fitting import run_preference
from sparring.models.file import is_model_file, pack_model
from sparring.progress import Progress, silent
from sparring.records.filters import Years
from sparring.records.played import play_records
from sparring.records.records import Records, Rejection
from sparring.tabular import Tabular

GENERATED_GAMES, MAX_GENERATED_GAMES = 20_000, 2_000_000
GENERATED_EPSILON = 0.1


@dataclass(frozen=True)
class FitResult(FitMeasures, Tabular):
    out: Path
    model: str
    encoding: str
    label: str
    symmetry: bool
    generated_by: str | None
    """The player whose games stood in for records, if none were given."""
    games: int
    unfinished: int
    rejected: int
    rejections: tuple[Rejection, ...]
    weights_sha256: str


def generate_records(
    game: Game,
    player: PlayerLike,
    games: int,
    *,
    seed: int,
    workers: int | None = None,
    progress: Progress = silent,
) -> Records:
    """Games of `player` against itself, made varied by a random move one time in ten."""
    games = check_count("games", games, most=MAX_GENERATED_GAMES)
    loop, both = make_loop(game, Variant(epsilon=GENERATED_EPSILON)), find_player(game, player)
    key = stream_key(seed, "records")
    return play_records(loop, both, both, games, key=key, workers=workers, progress=progress)


def _checked_output(out: Path, overwrite: bool) -> Output:
    """Even with `overwrite`, only a model is replaced."""
    if out.is_dir():
        raise InputError(f"{out} is a folder: the model needs the name of a file")
    if out.exists() and not is_model_file(out):
        raise InputError(f"{out} exists and is not a model file: choose another name")
    if out.exists() and not overwrite:
        raise InputError(f"{out} holds a model: choose another name, or pass --overwrite")
    output = Output(out, may_replace=lambda path: overwrite and is_model_file(path))
    output.check()
    return output


def fit(
    game: GameLike,
    records: RecordsLike | None = None,
    *,
    out: str | Path,
    model: str = "mlp",
    overwrite: bool = False,
    years: Years | None = None,
    player: str | None = None,
    tournament: str | None = None,
    strict: bool = False,
    games: int | None = None,
    generate_with: PlayerLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> FitResult:
    """Fit `model` to predict final points from the positions in `records`, and save it as `out`.

    `years`, `player`, `tournament` and `strict` are as in `load_records`. Without `records`, the
    player `generate_with`, by default the game's benchmark, plays `games` games against itself.
    `settings` are `encoding`, `symmetry`, `label`, `positions`, `test_share`, `test_years`,
    `assessed_games` and the model's own options, as `sparring fit --help` lists them. With
    `label="moves"` the model learns to pick the recorded moves, and its error is the share of them
    that it misses.
    """
    game, out, workers = load_board_game(game), Path(out), worker_count(workers)
    plan = plan_fit(game, model, seed=seed, progress=progress, **settings)
    filters: dict[str, Any] = {"years": years, "player": player, "tournament": tournament}
    if records is None and any(value is not None for value in filters.values()):
        raise InputError("years, player and tournament pick among records, but none were given")
    if records is not None and (games, generate_with) != (None, None):
        raise InputError("games are generated only when no records are given")
    output = _checked_output(out, overwrite)
    generated_by = None
    if records is None:
        teacher = find_player(game, game.benchmark if generate_with is None else generate_with)
        count, generated_by = GENERATED_GAMES if games is None else games, teacher.name
        records = generate_records(
            game, teacher, count, seed=seed, workers=workers, progress=progress
        )
    found = require_games(load_records(game, records, strict=strict, progress=progress, **filters))
    source = {"games": len(found), "generated_by": generated_by, **filters}
    if plan.label == "result" and not found.finished.any() and np.isfinite(found.theoretical).any():
        plan = replace(plan, label="theoretical")
    fitted, measures = (run_preference if plan.label == "moves" else run_fit)(plan, found, source)
    result = FitResult(
        **vars(measures),
        out=out,
        model=plan.model,
        encoding=plan.job.encoding.name,
        label=plan.label,
        symmetry=plan.job.symmetry,
        generated_by=generated_by,
        games=len(found),
        unfinished=int((~found.finished).sum()),
        rejected=found.rejected,
        rejections=found.rejections,
        weights_sha256=fitted.weights_sha256,
    )
    with keeping(result):
        output.write(pack_model(fitted))
    return result
