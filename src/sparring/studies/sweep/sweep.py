"""`sweep`: trains and rates every run of a sweep file."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path

from sparring.arena.match import MatchResult
from sparring.catalog.named_files import digest_of, find_files
from sparring.errors import InputError, SparringError, check_count
from sparring.io.files import write_whole
from sparring.io.outputs import keeping
from sparring.io.stored import check_whole, parse_json, validated, with_checksum
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.progress import Progress, silent
from sparring.report.document import check_report_folder, write_report
from sparring.runs.folder import LATEST_MODEL
from sparring.runs.lock import holding
from sparring.studies.cluster import SchedulerLost, open_runner
from sparring.studies.jobs import run_jobs
from sparring.studies.runner import Rating, Runner
from sparring.studies.sweep.file import SweepFile, read_sweep_file
from sparring.studies.sweep.plan import Combination, plan_sweep
from sparring.studies.sweep.results import (
    SweepResult,
    SweepRun,
    save_sweep,
    summarise,
    sweep_outputs,
)
from sparring.wording import counted

RUNS, RATINGS = "runs", "ratings"
_PLAYER = "<player>"


def _planned(cell: Combination, seed: int) -> SweepRun:
    folder = f"{RUNS}/{cell.stem}-seed{seed}"
    return SweepRun(cell.rated.name, cell.method, cell.settings, cell.label, seed, folder)


@contextlib.contextmanager
def _noting_failure(causes: list[str]) -> Iterator[None]:
    try:
        yield
    except (CancelledError, SchedulerLost):
        raise
    except Exception as error:
        causes.append(str(error) if isinstance(error, SparringError) else repr(error))


@dataclasses.dataclass(frozen=True)
class _KeptRating:
    match: MatchResult


@dataclasses.dataclass(frozen=True)
class _Work:
    file: SweepFile
    out: Path
    seed: int
    runner: Runner

    def _rate(
        self, cell: Combination, run: SweepRun, opponent: str, progress: Progress
    ) -> MatchResult:
        """A match is kept under a digest of all that decides it, and so is played once."""
        game, options = cell.rated.game, cell.rated.rating
        files = find_files([opponent, options["openings"]], self.file.folder)
        seed = stream_key(self.seed, "sweep/rating", run.seed) % MAX_SEED
        digest = digest_of([run.run, run.weights_sha256, opponent, options, seed], files)
        kept = self.out / RATINGS / f"{digest[:24]}.json"
        with contextlib.suppress(FileNotFoundError, InputError):  # then it is played again
            earlier = parse_json(kept.read_bytes(), kept)
            match = validated(_KeptRating, earlier, kept).match
            check_whole(earlier, kept)
            return match
        files[_PLAYER] = self.out / run.run / LATEST_MODEL
        options = options | {"engine_timeout": cell.rated.engine_timeout}
        match = self.runner.rate(game, Rating(_PLAYER, opponent, seed, options, files), progress)
        stored = {"format": "sparring-rating", "version": 1, "match": dataclasses.asdict(match)}
        write_whole(kept, json.dumps(with_checksum(stored)).encode(), durable=False)
        return match

    def finish(self, cell: Combination, seed: int, progress: Progress) -> SweepRun:
        """Train and rate one run. Its failure is a result like any other."""
        run = _planned(cell, seed)
        folder, game = self.out / run.run, cell.rated.game

        def report(done: int, total: int, status: str) -> None:
            progress(done, total, "")

        causes: list[str] = []
        with _noting_failure(causes):
            trained = self.runner.train(game, cell.training(seed), folder, report)
            run = dataclasses.replace(
                run,
                weights_sha256=trained.weights_sha256,
                games=trained.games,
                cpu_seconds=round(trained.cpu_seconds, 3),
            )
            for opponent in cell.rated.opponents:
                with _noting_failure(causes):
                    run.ratings[opponent] = self._rate(cell, run, opponent, report)
        return dataclasses.replace(run, error="\n".join(causes) if causes else None)


@contextlib.contextmanager
def _holding(out: Path) -> Iterator[None]:
    for output in sweep_outputs(out):
        output.check()
    check_report_folder(out, "sweep")
    for name in (RUNS, RATINGS):
        (out / name).mkdir(parents=True, exist_ok=True)
    with holding(out):
        yield


def sweep(
    file: str | Path,
    *,
    out: str | Path,
    scheduler: str | None = None,
    dry_run: bool = False,
    seed: int = 0,
    workers: int | None = None,
    say: Callable[[str], object] = len,
    progress: Progress = silent,
) -> SweepResult:
    """Make the runs that the TOML `file` lists, and write `results.csv` and a report in `out`.

    They run `workers` at a time on this machine, or on the Dask cluster at `scheduler`. The same
    call again repeats no finished run. A run that fails has an `error`, and the others go on.
    `seed` is for rating and resampling. `dry_run` only checks and lists the runs. `say` is told
    in words how much work there is.
    """
    out, seed = Path(out), check_count("seed", seed, least=0, most=MAX_SEED)
    try:
        read = read_sweep_file(Path(file))
        cases = [(cell, run_seed) for cell in plan_sweep(read) for run_seed in read.seeds]
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    say(f"This sweep has {counted(len(cases), 'run')}.")
    if dry_run:
        return SweepResult(read.title, out, tuple(_planned(*case) for case in cases), (), ())
    with open_runner(scheduler, workers, say) as runner, _holding(out):
        jobs = [partial(_Work(read, out, seed, runner).finish, *case) for case in cases]
        runs = run_jobs(jobs, runner.slots, progress)
        result = summarise(read.title, out, runs, stream_key(seed, "sweep/bootstrap"))
        from sparring.studies.sweep.report import sweep_report

        with keeping(result):
            save_sweep(result)
            write_report(sweep_report(result), out, "sweep")
    return result
