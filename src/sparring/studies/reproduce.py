"""`reproduce`: runs a study and writes its report."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sparring import plugins
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import files_of
from sparring.errors import InputError, check_count, unknown_name
from sparring.io.outputs import Output, keeping
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.learn.training import TrainResult
from sparring.progress import Progress, silent
from sparring.report.document import REPORT, Report, Table, check_report_folder, write_report
from sparring.studies.cluster import open_runner
from sparring.studies.jobs import Result, run_jobs
from sparring.studies.runner import Runner, Training
from sparring.tabular import Tabular

_RECIPES = "sparring.studies.recipes"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Request:
    """How a study was asked for."""

    out: Path
    quick: bool
    seed: int
    workers: int
    records: Path | None
    """Game records, for a recipe that sets `USES_RECORDS`."""
    progress: Progress
    runner: Runner = field(default_factory=lambda: Runner(1))

    def train(
        self,
        game: GameLike,
        method: str,
        *,
        out: Path,
        seed: int,
        progress: Progress = silent,
        label: str | None = None,
        **settings: Any,
    ) -> TrainResult:
        """Like `sparring.train` on one core, but through `runner`, which may be a cluster."""
        game, steps = load_game(game), settings.pop(find_learner(method).unit)
        training = Training(method, steps, seed, settings, files_of(settings, Path()))

        def named(done: int, total: int, status: str) -> None:
            # Runs go side by side, so a score means nothing without its run.
            progress(done, total, status and f"{label or out.name}: {status}")

        return self.runner.train(game, training, out, named)

    def run_all(self, jobs: Sequence[Callable[[Progress], Result]]) -> list[Result]:
        """The result of each job, as many at a time as there are cores to `train` on."""
        return run_jobs(jobs, max(self.workers, self.runner.slots), self.progress)

    def run_seeds(
        self, job: Callable[..., Result], cases: Sequence[tuple[Any, ...]], seeds: int
    ) -> list[list[Result]]:
        """For each of `cases`, `job(*case, number, progress)` for each number below `seeds`."""
        done = self.run_all([partial(job, *case, n) for case in cases for n in range(seeds)])
        return [done[first : first + seeds] for first in range(0, len(done), seeds)]

    def seed_for(self, purpose: str, *indices: int) -> int:
        """A seed that no other purpose shares, short enough to type."""
        return stream_key(self.seed, f"study/{purpose}", *indices) % 10**9


@dataclass(frozen=True)
class Findings:
    """What a recipe returns."""

    report: Report
    table: list[dict[str, Any]]
    """The main table, as JSON values."""
    summary: Table
    """The main table, as people read it."""


@dataclass(frozen=True)
class StudyResult(Tabular):
    ROWS = "table"

    study: str
    quick: bool
    conclusion: str
    table: list[dict[str, Any]]
    summary: Table
    report: Path
    figures: tuple[Path, ...]


def reproduce(
    study: str,
    *,
    out: str | Path,
    quick: bool = False,
    records: str | Path | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> StudyResult:
    """Run `study` in the folder `out`, which gets `report.html`, its figures and `table.json`.

    `quick` runs a smaller form. Repeating the call reuses finished training. Self-play training
    goes to the Dask cluster at `scheduler`, if one is given.
    """
    name = study.strip().lower()
    if name not in plugins.names_in(_RECIPES):
        raise unknown_name("study", study, plugins.names_in(_RECIPES))
    recipe = plugins.module_named(_RECIPES, name)
    if records is not None and not getattr(recipe, "USES_RECORDS", False):
        raise InputError(f"the study {name} reads no game records")
    request = Request(
        out=Path(out),
        quick=quick,
        seed=check_count("seed", seed, least=0, most=MAX_SEED),
        workers=worker_count(workers),
        records=None if records is None else Path(records),
        progress=progress,
    )
    command = f"reproduce {name}"
    table = Output(request.out / "table.json", command)
    with open_runner(scheduler, workers) as runner:
        check_report_folder(request.out, command)
        table.check()
        found: Findings = recipe.run(replace(request, runner=runner))
    stored = {"format": "sparring-study", "version": FORMAT_VERSION, "study": name}
    stored |= {"quick": quick, "seed": request.seed, "table": found.table}
    beside = [(table, json.dumps(stored, indent=2).encode())]
    conclusion, page = found.report.conclusion, request.out / REPORT
    result = StudyResult(name, quick, conclusion, found.table, found.summary, page, figures=())
    with keeping(result):
        files = write_report(found.report, request.out, command, beside)
    return replace(result, figures=files.figures)
