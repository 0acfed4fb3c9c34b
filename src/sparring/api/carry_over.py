"""`carry_over`: keep a model or a run when the rules are rewritten."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparring.catalog.games import GameLike, load_game
from sparring.checking.same_rules import compare_contests, compare_games
from sparring.errors import InputError, check_count
from sparring.games.contest import Contest
from sparring.games.game import Game
from sparring.io.outputs import Output, check_new_folder
from sparring.kernel.types import Positions
from sparring.models.file import pack_model, read_model
from sparring.models.model import Model
from sparring.progress import Progress, silent
from sparring.runs.copy import copy_run
from sparring.runs.folder import LATEST_MODEL, read_description

_VALUED_POSITIONS = 5000


@dataclass(frozen=True)
class CarryOverResult:
    out: Path
    kind: str
    """Either "run" or "model"."""
    old_version: str
    new_version: str
    games: int
    """The number of random games on which the old and the new rules agreed."""
    positions: int
    """The number of positions compared in those games; 0 for a contest."""


def _check_values(before: Model, after: Model, positions: Positions) -> None:
    """Rules that play alike can still change a model's inputs, through features or symmetries."""
    differs = ~np.isclose(before.predict(positions), after.predict(positions))
    if differs.any() and isinstance(before.game, Game):
        text = before.game.format_position(positions[differs.argmax()])
        raise InputError(f"{after.game.name} gives the model other inputs\nPosition: {text}")


def carry_over(
    source: str | Path,
    old: GameLike,
    new: GameLike,
    *,
    out: str | Path,
    games: int = 200,
    seed: int = 0,
    progress: Progress = silent,
) -> CarryOverResult:
    """Copy the run folder or model file `source`, made for `old`, to `out` as one made for `new`.

    The two games are first compared on random games, and an `InputError` shows the first position
    in which they differ. `source` is only read. The copy of a run can be resumed.
    """
    source, out, games = Path(source), Path(out), check_count("games", games, most=100_000)
    if not source.exists():
        raise InputError(f"there is no run folder or model file {source}")
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} is left as it is, so the copy needs a place outside it")
    is_run, output = source.is_dir(), Output(out)
    if is_run:
        read_description(source)  # refuses a folder that holds no run
        check_new_folder(out)
    else:
        output.check()
    path, old, new = source / LATEST_MODEL if is_run else source, load_game(old), load_game(new)
    before, positions = read_model(path, old), None
    if isinstance(old, Game) and isinstance(new, Game):
        positions = compare_games(old, new, games, seed, progress)
    elif isinstance(old, Contest) and isinstance(new, Contest):
        compare_contests(old, new, games, seed, progress)
    else:
        raise InputError(f"of {old.name} and {new.name}, one is a contest and one a board game")
    after = read_model(path, new, any_rules=True)
    if positions is not None:
        _check_values(before, after, positions[:_VALUED_POSITIONS])
    if is_run:
        copy_run(source, out, new)
    else:
        provenance = {**after.provenance, "carried_over_from": old.identity}
        output.write(pack_model(dataclasses.replace(after, provenance=provenance)))
    return CarryOverResult(
        out=out,
        kind="run" if is_run else "model",
        old_version=old.version,
        new_version=new.version,
        games=games,
        positions=0 if positions is None else len(positions),
    )
