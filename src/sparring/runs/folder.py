"""Reading a run folder. It is safe while the run goes on: a reader sees the last checkpoint."""

import csv
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.kernel.types import Doubles
from sparring.models.file import Tensors, check_format, read_model, read_tensors
from sparring.models.model import Model
from sparring.tabular import Row, Tabular

FORMAT_VERSION = 1
DESCRIPTION = "run.json"
METRICS = "metrics.csv"
CHECKPOINT = "checkpoint.safetensors"
LATEST_MODEL = "model.safetensors"
CHAMPIONS = "champions"


@dataclass(frozen=True)
class Checkpoint:
    """Everything that a learner needs to go on."""

    step: int
    games: int
    cpu_seconds: float
    rows: int
    """The rows of the metrics table that belong to it. A killed run may have written more."""
    state: Tensors


def champion_path(folder: Path, step: int) -> Path:
    return folder / CHAMPIONS / f"{step:09d}.safetensors"


def read_checkpoint(folder: Path) -> Checkpoint | None:
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    header, state = read_tensors(path, "checkpoint", FORMAT_VERSION)
    return Checkpoint(header["step"], header["games"], header["cpu_seconds"], header["rows"], state)


def read_metric_rows(folder: Path, count: int) -> list[dict[str, str]]:
    """The first `count` rows of the metrics table."""
    path = folder / METRICS
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        table = csv.DictReader(file, restval="")
        rows = list(itertools.islice(table, count))
    if len(rows) < count or "step" not in (table.fieldnames or ()):
        raise InputError(f"{path} was edited or cut short: it should have {count} rows, by step")
    return rows


@dataclass(frozen=True)
class Run(Tabular):
    """A run folder, as it was when opened."""

    path: Path
    game: dict[str, Any]
    """The name, version and parameters of the rules."""
    method: str
    unit: str
    """What a step is: "generations" or "games"."""
    seed: int
    settings: dict[str, Any]
    versions: dict[str, str]
    metrics: dict[str, Doubles]
    """The columns of the metrics table, a row for each sampled champion. An empty cell is NaN."""

    def _entries(self) -> list[Row]:
        columns = {name: values.tolist() for name, values in self.metrics.items()}
        columns["step"] = self.champion_steps
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    @property
    def champion_steps(self) -> list[int]:
        return [int(step) for step in self.metrics.get("step", ())]

    def champion(self, game: Domain, step: int | None = None) -> Model:
        """The champion sampled at `step`, or the latest one."""
        if step is None:
            return read_model(self.path / LATEST_MODEL, game)
        if step not in self.champion_steps:
            raise InputError(f"{self.path} has no champion from step {step:,}")
        return read_model(champion_path(self.path, step), game)


def read_description(folder: Path) -> dict[str, Any]:
    """What a run was started with: `Run`'s fields but for the path and metrics."""
    path = folder / DESCRIPTION
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {DESCRIPTION}")
    try:
        stored = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_format(stored, path, "run", FORMAT_VERSION)
    kinds = {"game": dict, "method": str, "unit": str, "seed": int, "settings": dict}
    kinds["versions"] = dict
    for name, kind in kinds.items():
        if not isinstance(stored.get(name), kind):
            raise InputError(f"{path} is damaged: it has no valid {name!r}")
    return {name: stored[name] for name in kinds}


def open_run(path: str | Path) -> Run:
    """The run in the folder `path`."""
    folder = Path(path)
    description = read_description(folder)
    checkpoint = read_checkpoint(folder)
    rows = read_metric_rows(folder, checkpoint.rows) if checkpoint else []
    try:
        columns = rows[0] if rows else {}
        metrics = {name: np.array([float(row[name] or "nan") for row in rows]) for name in columns}
    except (TypeError, ValueError) as error:
        raise InputError(f"{folder / METRICS} holds something besides numbers: {error}") from None
    return Run(path=folder, metrics=metrics, **description)
