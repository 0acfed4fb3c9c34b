"""Writing a run folder so that a kill or a full disk at any moment leaves it resumable.

The checkpoint is replaced in one step, after everything that it counts on has been written.
"""

import contextlib
import json
import os
import platform
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.io.files import final_name, when_free, write_whole
from sparring.io.outputs import check_folder
from sparring.io.stored import parse_json, with_checksum
from sparring.kernel.types import NUMBA_VERSION
from sparring.models.file import FORMAT_VERSION as MODEL_VERSION
from sparring.models.file import (
    check_rules,
    is_model_file,
    pack_tensors,
    read_model,
    read_tensors,
    save_model,
    stored_rules,
)
from sparring.models.model import Model
from sparring.runs.folder import (
    CHAMPIONS,
    CHECKPOINT,
    DESCRIPTION,
    FIRST_CHECKSUM,
    FORMAT_VERSION,
    LATEST_MODEL,
    METRICS,
    Checkpoint,
    champion_path,
    description_checksum,
    has_learnt,
    read_checkpoint,
    read_description,
    read_history,
)
from sparring.runs.live_curves import LiveCurves
from sparring.runs.lock import holding
from sparring.runs.metrics import Metrics
from sparring.version import VERSION

_CHAMPION = re.compile(r"\d+\.safetensors")
Row = Mapping[str, float | str | None]


def _cannot_resume(folder: Path, cause: str) -> InputError:
    """Nothing in the folder has been touched, so say what it is still good for."""
    models = [folder / LATEST_MODEL, *sorted((folder / CHAMPIONS).glob("[!.]*"), reverse=True)]
    for path in models:
        with contextlib.suppress(InputError):
            read_tensors(path, "model", MODEL_VERSION)
            return InputError(
                f"{cause}. The run cannot go on until that is put right, and was left as it is. "
                f"Its latest whole champion can still play, and `--start {path}` with a new --out "
                "trains on from those weights"
            )
    return InputError(f"{cause}, and it holds no whole champion: choose another folder")


class RunWriter:
    """Adds to a locked run folder. Get one from `writing_run`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.checkpoint = read_checkpoint(folder)
            if self.checkpoint is None and has_learnt(folder):
                raise InputError(f"{folder} holds a run, but its {CHECKPOINT} is missing")
            self._metrics = read_history(folder, self.checkpoint) if self.checkpoint else Metrics()
        except InputError as error:
            raise _cannot_resume(folder, str(error)) from None
        self._description_checksum = description_checksum(folder)
        self._saved_rows, self.curves = 0, LiveCurves(folder, self.rows)

    @property
    def rows(self) -> int:
        return len(self._metrics.rows)

    @property
    def columns(self) -> list[str]:
        return self._metrics.columns

    def take_up(self, champion: Model) -> None:
        """Make the latest model agree with the checkpoint, whose `champion` this is.

        A kill may have left it one save ahead, and it may have been damaged or deleted since.
        """
        checkpoint, path = self.checkpoint, self.folder / LATEST_MODEL
        assert checkpoint is not None
        try:
            latest = read_model(path, champion.game)
        except InputError:
            latest = None
        if latest is None or latest.provenance.get("steps") != checkpoint.step:
            save_model(champion, path)
            return
        if checkpoint.checksums or np.array_equal(latest.weights, champion.weights):
            return
        # A champion computed from the state may round differently on this machine. One stored in
        # the state must equal the model, and without a checksum nothing else shows damage.
        if any(np.array_equal(array, champion.weights) for array in checkpoint.state.values()):
            raise InputError(
                f"{self.folder / CHECKPOINT} and {LATEST_MODEL} hold different weights for one "
                f"step, so one is damaged. To trust the checkpoint, move {LATEST_MODEL} away; "
                f"to trust the model, give `--start {path}` and a new --out"
            )

    def add_sample(self, row: Row, champion: Model) -> None:
        """Keep a champion and its row of metrics. The first row fixes the columns."""
        save_model(champion, champion_path(self.folder, int(row["step"] or 0)), durable=False)
        self._metrics.add(row)

    def save(self, checkpoint: Checkpoint, champion: Model) -> None:
        self._save_rows()
        save_model(champion, self.folder / LATEST_MODEL)
        header = {name: value for name, value in vars(checkpoint).items() if name != "state"}
        header["checksums"] = {
            DESCRIPTION: self._description_checksum,
            METRICS: self._metrics.checksum,
        }
        data = pack_tensors(checkpoint.state, "checkpoint", FORMAT_VERSION, header)
        write_whole(self.folder / CHECKPOINT, data)
        self.checkpoint = checkpoint
        self.curves.add(self._metrics)

    def revise(self, changes: Mapping[str, Any]) -> None:
        """Change the description, in ways that leave all that has been played as it was."""
        path = self.folder / DESCRIPTION
        stored = parse_json(path.read_bytes(), path) | dict(changes)
        stored.pop("checksum", None)
        _write_description(
            self.folder, with_checksum(stored | {FIRST_CHECKSUM: self._description_checksum})
        )

    def _save_rows(self) -> None:
        text = self._metrics.as_csv(self._saved_rows)
        if self._saved_rows:
            with when_free(lambda: (self.folder / METRICS).open("ab")) as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        else:
            # Writing it afresh drops any rows that a killed run left past its checkpoint.
            write_whole(self.folder / METRICS, text)
        self._saved_rows = self.rows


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
    if not stored.get("automatic"):
        stored.pop("automatic", None)
    _write_description(folder, {**stored, "versions": versions})


def _write_description(folder: Path, stored: Mapping[str, Any]) -> None:
    write_whole(folder / DESCRIPTION, (json.dumps(stored, indent=2) + "\n").encode())


def _are_one_encoding(game: Domain, *settings: Mapping[str, Any]) -> bool:
    """Whether `settings` name one encoding. A game file's may be named by its former version."""
    names = [str(each.get("encoding")) for each in settings]
    with contextlib.suppress(InputError):
        if isinstance(game, Game) and all(":" in name for name in names):
            return len({game.encoding(name).name for name in names}) == 1
    return False


def _check_same_run(
    folder: Path, game: Domain, asked: Mapping[str, Any], defaults: Mapping[str, Any]
) -> None:
    try:
        stored = read_description(folder)
    except InputError as error:
        raise _cannot_resume(folder, str(error)) from None
    try:
        check_rules(stored["game"], game, f"the run in {folder}")
        if stored["game"]["version"] != game.version and is_model_file(folder / LATEST_MODEL):
            # The description has the `former_version`, but a resumed run's model has the full one.
            check_rules(stored_rules(folder / LATEST_MODEL), game, f"the run in {folder}")
    except InputError as error:
        raise InputError(f"{error}. Choose another folder for a new run") from None
    if stored["stages"] and "stages" not in asked:
        raise InputError(
            f"{folder} holds a run that trains for minutes, {stored['stages'][-1].minutes:g} so "
            f"far: give it more minutes, or give `--start {folder}` and a new --out"
        )
    stored["settings"] = {**defaults, **stored["settings"]}
    if _are_one_encoding(game, stored["settings"], asked["settings"]):
        stored["settings"]["encoding"] = asked["settings"]["encoding"]
    if differences := _differences(stored, asked):
        raise InputError(
            f"{folder} holds a run with different settings: {'; '.join(differences)}. "
            "Repeat its settings to go on with it, or choose another folder"
        )
    for name, digest in stored["digests"].items():
        if asked.get("digests", {}).get(name) != digest:
            raise InputError(
                f"{stored['settings'].get(name)}, the {name} of the run in {folder}, has changed "
                f"since that run began. Put the old one back, or give `--start {folder}` and a new "
                "--out to train on from its champion"
            )


def _remove_own_drafts(folder: Path) -> None:
    """Remove the half-written files that a killed run left behind."""
    for draft in folder.glob(".*.part"):
        if final_name(draft.name) in (DESCRIPTION, METRICS, CHECKPOINT, LATEST_MODEL):
            draft.unlink()
    for draft in (folder / CHAMPIONS).glob(".*.part"):
        if _CHAMPION.fullmatch(final_name(draft.name)):
            draft.unlink()


def check_room(folder: Path) -> None:
    """Refuse a place that is neither free nor a run, or that cannot be written."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but a run needs a folder")
    names = {path.name for path in folder.glob("*") if not path.name.startswith(".")}
    if names and DESCRIPTION not in names:
        raise InputError(f"{folder} holds other files and no run: choose a new or empty folder")
    check_folder(folder)


@contextlib.contextmanager
def writing_run(
    folder: Path, game: Domain, description: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Iterator[RunWriter]:
    """Start the run of `game` that `description` describes, or take it up, and hold its lock.

    `defaults` stand in for settings that the stored run lacks.
    """
    check_room(folder)
    with holding(folder):
        if (folder / DESCRIPTION).exists():
            _check_same_run(folder, game, description, defaults)
        else:
            _describe(folder, {"game": game.identity, **description})
        writer = RunWriter(folder)
        _remove_own_drafts(folder)
        (folder / CHAMPIONS).mkdir(exist_ok=True)
        with contextlib.closing(writer.curves):
            yield writer
