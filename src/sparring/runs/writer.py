"""Writing a run folder so that a kill or a full disk at any moment leaves it resumable.

The checkpoint is replaced in one step, after everything that it counts on has been written.
"""

import contextlib
import csv
import io
import json
import os
import platform
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from sparring.errors import InputError
from sparring.files import write_whole
from sparring.games.interface.domain import Domain
from sparring.kernel.types import NUMBA_VERSION
from sparring.models.file import check_rules, pack_tensors, save_model
from sparring.models.model import Model
from sparring.runs.folder import (
    CHAMPIONS,
    CHECKPOINT,
    DESCRIPTION,
    FORMAT_VERSION,
    LATEST_MODEL,
    METRICS,
    Checkpoint,
    champion_path,
    read_checkpoint,
    read_description,
    read_metric_rows,
)
from sparring.version import VERSION

_LOCK = ".lock"
Row = Mapping[str, float | str | None]


class RunWriter:
    """Adds to a locked run folder. Get one from `writing_run`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkpoint = read_checkpoint(folder)
        kept = read_metric_rows(folder, self.checkpoint.rows) if self.checkpoint else []
        self.rows = len(kept)
        self.columns = list(kept[0]) if kept else []
        self._unsaved: list[Row] = list(kept)
        self._table_is_current = False

    def add_sample(self, row: Row, champion: Model) -> None:
        """Keep a champion and its row of metrics. The first row fixes the columns."""
        save_model(champion, champion_path(self.folder, int(row["step"] or 0)), durable=False)
        self.columns = self.columns or list(row)
        self._unsaved.append(row)
        self.rows += 1

    def save(self, checkpoint: Checkpoint, champion: Model) -> None:
        self._save_rows()
        save_model(champion, self.folder / LATEST_MODEL)
        header = {name: value for name, value in vars(checkpoint).items() if name != "state"}
        # safetensors stores an array's memory as it lies, whatever its strides.
        state = {name: np.asarray(array, order="C") for name, array in checkpoint.state.items()}
        data = pack_tensors(state, "checkpoint", FORMAT_VERSION, header)
        write_whole(self.folder / CHECKPOINT, data)

    def _save_rows(self) -> None:
        text = io.StringIO()
        table = csv.DictWriter(text, self.columns, extrasaction="ignore", lineterminator="\n")
        if not self._table_is_current:
            table.writeheader()
        table.writerows(self._unsaved)
        if self._table_is_current:
            with (self.folder / METRICS).open("ab") as file:
                file.write(text.getvalue().encode())
                file.flush()
                os.fsync(file.fileno())
        else:
            # Writing it afresh drops any rows that a killed run left past its checkpoint.
            write_whole(self.folder / METRICS, text.getvalue().encode())
        self._unsaved, self._table_is_current = [], True


def _differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    def flat(description: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "method": description["method"],
            "seed": description["seed"],
            **description["settings"],
        }

    old, new = flat(stored), flat(asked)
    names = new if stored["method"] == asked["method"] else ["method"]
    return [f"{n} {old.get(n)}, not {new[n]}" for n in names if old.get(n) != new[n]]


def _describe(folder: Path, description: Mapping[str, Any]) -> None:
    versions = {"sparring": VERSION, "python": platform.python_version()}
    versions |= {"numpy": np.__version__, "numba": NUMBA_VERSION}
    stored = {"format": "sparring-run", "version": FORMAT_VERSION, **description}
    text = json.dumps({**stored, "versions": versions}, indent=2) + "\n"
    write_whole(folder / DESCRIPTION, text.encode())


@contextlib.contextmanager
def writing_run(
    folder: Path, game: Domain, description: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Iterator[RunWriter]:
    """Start the run of `game` that `description` describes, or take it up, and hold its lock.

    `defaults` stand in for settings that did not exist when the run was started.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but a run needs a folder")
    names = {path.name for path in folder.glob("*") if not path.name.startswith(".")}
    if names and DESCRIPTION not in names:
        raise InputError(f"{folder} holds other files and no run: choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use: another process is training in it") from None
    with lock:
        if (folder / DESCRIPTION).exists():
            stored = read_description(folder)
            try:
                check_rules(stored["game"], game, f"the run in {folder}")
            except InputError as error:
                raise InputError(f"{error}. Choose another folder for a new run") from None
            stored["settings"] = {**defaults, **stored["settings"]}
            if differences := _differences(stored, description):
                raise InputError(
                    f"{folder} holds a run with different settings: {'; '.join(differences)}. "
                    "Repeat its settings to go on with it, or choose another folder"
                )
        else:
            _describe(folder, {"game": game.identity, **description})
        for draft in [*folder.glob(".*.part"), *folder.glob(f"{CHAMPIONS}/.*.part")]:
            draft.unlink()
        (folder / CHAMPIONS).mkdir(exist_ok=True)
        yield RunWriter(folder)
