"""Reading a run folder. It is safe while the run goes on: a reader sees the last checkpoint."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt, PositiveInt

from sparring.errors import InputError, missing_path, warn
from sparring.games.domain import Domain
from sparring.io.stored import (
    Stored,
    StoredRules,
    check_whole,
    checksum,
    damaged,
    parse_json,
    validated,
)
from sparring.kernel.types import Doubles
from sparring.models.file import Tensors, check_format, read_model, read_tensors
from sparring.models.model import Model
from sparring.runs.metrics import Metrics, read_metrics
from sparring.runs.stages import Stage
from sparring.tabular import Row, Tabular

FORMAT_VERSION = 1
DESCRIPTION = "run.json"
METRICS = "metrics.csv"
CHECKPOINT = "checkpoint.safetensors"
LATEST_MODEL = "model.safetensors"
CHAMPIONS = "champions"
FIRST_CHECKSUM = "first_checksum"


class _CommonSettings(Stored):
    """The settings that reports and diagnoses read, whatever the method."""

    benchmark: str
    opponent: str | None = None
    openings: str | None = Field(None, pattern=r"^[^\x00]*$")
    epsilon: float = 0.0
    frozen_dice: int | None = None


class _Plan(Stored):
    minutes: float
    games: PositiveInt
    settings: dict[str, Any]
    trials: list[dict[str, Any]]


class _Description(Stored):
    game: StoredRules
    method: str
    unit: str
    seed: int
    settings: _CommonSettings
    versions: dict[str, str]
    digests: dict[str, str] = Field(default_factory=dict)
    automatic: _Plan | None = None
    stages: list[Stage] = Field(default_factory=list)
    first_checksum: int | None = Field(None, exclude=True)


class _CheckpointHeader(Stored):
    step: NonNegativeInt
    games: NonNegativeInt
    cpu_seconds: float = Field(ge=0, allow_inf_nan=False)
    rows: PositiveInt
    stage_seconds: float = Field(0.0, ge=0, allow_inf_nan=False)
    checksums: dict[str, int] = Field(default_factory=dict)


class _StoredState(Tensors):
    """A checkpoint without a checksum may have lost an array, which shows when it is asked for."""

    def __init__(self, tensors: Tensors, path: Path) -> None:
        super().__init__(tensors)
        self._path = path

    def __missing__(self, name: str) -> Any:
        raise damaged(self._path, f"it has no array {name!r}")


@dataclass(frozen=True)
class Checkpoint:
    """Everything that a learner needs to go on."""

    step: int
    games: int
    cpu_seconds: float
    rows: int
    """The rows of the metrics table that belong to it. A killed run may have written more."""
    state: Tensors
    stage_seconds: float = 0.0
    """The time that the latest stage has used, in a run that trains for minutes."""
    checksums: dict[str, int] = field(default_factory=dict)
    """Checksums of the description and those rows, by file name. A checkpoint may have none."""


def champion_path(folder: Path, step: int) -> Path:
    return folder / CHAMPIONS / f"{step:09d}.safetensors"


def read_checkpoint(folder: Path) -> Checkpoint | None:
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    header, state = read_tensors(path, "checkpoint", FORMAT_VERSION)
    stored = validated(_CheckpointHeader, header, path)
    return Checkpoint(**stored.model_dump(), state=_StoredState(state, path))


def description_checksum(folder: Path) -> int:
    """The checksum of the description as first written, which a revised one stores in itself."""
    stored = parse_json((folder / DESCRIPTION).read_bytes(), folder / DESCRIPTION)
    return int(stored.get(FIRST_CHECKSUM, checksum(stored)))


def read_history(folder: Path, checkpoint: Checkpoint) -> Metrics:
    """The metrics up to `checkpoint`, if they and the description are as it remembers them."""
    sums = checkpoint.checksums
    if sums.get(DESCRIPTION) not in (None, description_checksum(folder)):
        raise InputError(
            f"{folder / DESCRIPTION} was edited or damaged, or the checkpoint is another run's"
        )
    return read_metrics(folder / METRICS, checkpoint.rows, sums.get(METRICS))


def has_learnt(folder: Path) -> bool:
    """Whether the run got past step 0, which is all that comes before the first checkpoint."""
    first, latest, table = champion_path(folder, 0), folder / LATEST_MODEL, folder / METRICS
    if any(path != first for path in first.parent.glob("[!.]*")):
        return True
    if table.is_file() and table.read_bytes().count(b"\n") > 2:
        return True
    return latest.is_file() and not (first.is_file() and first.read_bytes() == latest.read_bytes())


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
    digests: dict[str, str] = field(default_factory=dict)
    """Digests of the files that the settings name, such as `opponent`, by setting."""
    automatic: dict[str, Any] | None = None
    """If Sparring chose the method: the `minutes`, the `games`, the `settings` and the `trials`."""
    stages: list[Stage] = field(default_factory=list)
    """The stages of a run that trains for minutes. `settings` are those of the last stage."""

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
    if not folder.exists():
        raise missing_path(folder)
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {DESCRIPTION}")
    stored = parse_json(path.read_bytes(), path)
    check_format(stored, path, "run", FORMAT_VERSION)
    check_whole(stored, path)
    found = validated(_Description, stored, path)
    stages = found.stages
    if (plan := found.automatic) and not stages:  # such a plan is one stage of fixed length
        whole: dict[str, Any] = {
            "minutes": plan.minutes,
            "seconds": 60 * plan.minutes,
            "settings": plan.settings,
        }
        stages = [Stage(**whole, begins=0, ends=plan.games, is_planned=True)]
    return found.model_dump() | {"settings": stored["settings"], "stages": stages}


def open_run(path: str | Path) -> Run:
    """The run in the folder `path`."""
    folder = Path(path)
    description = read_description(folder)
    # Asked first, since a run that is going on may write its first checkpoint at any moment.
    has_history = not (folder / CHECKPOINT).exists() and has_learnt(folder)
    if checkpoint := read_checkpoint(folder):
        metrics = read_history(folder, checkpoint)
    elif has_history:
        warn(
            f"{folder} has no {CHECKPOINT}, so it cannot be resumed, and its metrics are unchecked"
        )
        metrics = read_metrics(folder / METRICS, None)
    else:
        metrics = Metrics()
    return Run(path=folder, metrics=metrics.as_arrays(), **description)
