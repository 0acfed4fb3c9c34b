"""Copies a run to other rules that play the same."""

from pathlib import Path

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.io.outputs import building_folder
from sparring.models.file import read_model
from sparring.runs.folder import (
    CHECKPOINT,
    LATEST_MODEL,
    champion_path,
    read_checkpoint,
    read_description,
    read_history,
)
from sparring.runs.writer import writing_run


def copy_run(source: Path, out: Path, game: Domain) -> None:
    """Make `out` the run in `source`, up to its checkpoint, but stored as a run of `game`.

    The caller vouches that both games play alike, and give a model the same inputs.
    """
    description, checkpoint = read_description(source), read_checkpoint(source)
    if checkpoint is None:
        raise InputError(f"{source} has no {CHECKPOINT}: carry over its {LATEST_MODEL} instead")
    metrics = read_history(source, checkpoint)
    latest = read_model(source / LATEST_MODEL, game, any_rules=True)
    description |= {"game": game.identity}
    with building_folder(out) as draft, writing_run(draft, game, description, {}) as writer:
        for cells in metrics.rows:
            row = dict(zip(metrics.columns, cells, strict=True))
            path = champion_path(source, int(row["step"]))
            writer.add_sample(row, read_model(path, game, any_rules=True))
        writer.save(checkpoint, latest)
