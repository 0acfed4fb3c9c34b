"""`sweep`: trains and rates every run of a sweep file."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sparring.arena.match import MatchResult
from sparring.catalog.named_files import digest_of, find_files
from sparring.catalog.tasks import begun_with
from sparring.errors import InputError, check_count, warn
from sparring.io.outputs import keeping
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.models.file import read_model
from sparring.progress import Progress, silent
from sparring.report.document import check_report_folder, write_report
from sparring.runs.folder import LATEST_MODEL
from sparring.runs.lock import holding
from sparring.studies.cluster import noting_failure, open_runner
from sparring.studies.jobs import run_jobs
from sparring.studies.kept import keep, read_kept
from sparring.studies.runner import Rating, Runner
from sparring.studies.sweep.curves import Curve, CurveRating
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

RUNS, RATINGS, CURVES = "runs", "ratings", "curves"
_PLAYER = "<player>"


def _planned(cell: Combination, seed: int, out: Path) -> SweepRun:
    folder = f"{RUNS}/{cell.folder_name(out / RUNS, seed)}"
    return SweepRun(cell.rated.name, cell.method, cell.settings, cell.label, seed, folder)


@dataclasses.dataclass(frozen=True)
class _KeptRating:
    match: MatchResult


@dataclasses.dataclass(frozen=True)
class _Ratings:
    """A match is kept under a digest of all that decides it, and so is played once."""

    file: SweepFile
    out: Path
    seed: int

    def place(self, run: SweepRun, opponent: str, options: dict[str, Any]) -> tuple[Rating, Path]:
        """The match to play, and where it is kept."""
        files = find_files([opponent, options["openings"]], self.file.folder)
        seed = stream_key(self.seed, "sweep/rating", run.seed) % MAX_SEED
        digest = digest_of([run.run, run.weights_sha256, opponent, options, seed], files)
        files[_PLAYER] = self.out / run.run / LATEST_MODEL
        rating = Rating(_PLAYER, opponent, seed, options, files)
        return rating, self.out / RATINGS / f"{digest[:24]}.json"

    def _has_old_rating(self, cell: Combination, seed: int, opponent: str) -> bool:
        run = _planned(cell, seed, self.out)
        try:
            model = read_model(self.out / run.run / LATEST_MODEL, cell.rated.game)
        except InputError:
            return False
        run = dataclasses.replace(run, weights_sha256=model.weights_sha256)
        kept = _kept_match(self.place(run, opponent, cell.rated.options(opponent, varied=False))[1])
        return kept is not None and kept.first_seat_score is None

    def unvaried(self, cases: Sequence[tuple[Combination, int]]) -> set[tuple[str, str]]:
        """The games and opponents that have a stored rating without the added random plies.

        Only ratings that lack `first_seat_score` count. The other runs are then rated the same way,
        since the runs of a sweep must be rated alike.
        """
        found = set()
        for cell, seed in cases:
            for opponent, plies in cell.rated.added_plies.items():
                meeting = cell.rated.name, opponent
                if plies and meeting not in found and self._has_old_rating(cell, seed, opponent):
                    found.add(meeting)
                    warn(
                        f"this sweep goes on rating against {opponent} from the usual start, as "
                        f"it began, so those games repeat. To vary them, put random_plies = "
                        f"{plies} under [rating]"
                    )
        return found


def _kept_match(path: Path) -> MatchResult | None:
    return kept.match if (kept := read_kept(path, _KeptRating)) else None


@dataclasses.dataclass(frozen=True)
class _Work:
    out: Path
    runner: Runner
    ratings: _Ratings
    unvaried: set[tuple[str, str]]
    begun: dict[str, Path]
    """By a combination's stem, one of its runs that had begun before this call."""

    def _rate(self, cell: Combination, run: SweepRun, opponent: str, progress: Progress) -> None:
        rated = cell.rated
        options = rated.options(opponent, varied=(rated.name, opponent) not in self.unvaried)
        rating, kept = self.ratings.place(run, opponent, options)
        timed = options | {"engine_timeout": rated.engine_timeout}
        rating = dataclasses.replace(rating, options=timed)
        if (match := _kept_match(kept)) is None:
            match = self.runner.rate(rated.game, rating, progress)
            keep(kept, "rating", _KeptRating(match))
        run.ratings[opponent] = match
        if options["random_plies"]:
            run.random_plies[opponent] = options["random_plies"]
        kept = self.out / CURVES / kept.name
        if (curve := read_kept(kept, Curve)) is None:
            champions = CurveRating.of(rating, self.out / run.run)
            keep(kept, "curve", curve := self.runner.rate(rated.game, champions, progress))
        run.curves[opponent] = curve

    def finish(self, cell: Combination, seed: int, progress: Progress) -> SweepRun:
        """Train and rate one run. A failure is recorded in its `error`, and not raised."""
        run = _planned(cell, seed, self.out)
        folder, game = self.out / run.run, cell.rated.game

        def report(done: int, total: int, status: str) -> None:
            progress(done, total, "")

        causes: list[str] = []
        with noting_failure(causes):
            training = cell.training(seed, folder, self.begun.get(cell.stem))
            trained = self.runner.train(game, training, folder, report)
            run = dataclasses.replace(
                run,
                weights_sha256=trained.weights_sha256,
                games=trained.games,
                cpu_seconds=round(trained.cpu_seconds, 3),
            )
            for opponent in cell.rated.opponents:
                with noting_failure(causes):
                    self._rate(cell, run, opponent, report)
        return dataclasses.replace(run, error="\n".join(causes) if causes else None)


@contextlib.contextmanager
def _holding(out: Path) -> Iterator[None]:
    for output in sweep_outputs(out):
        output.check()
    check_report_folder(out, "sweep")
    for name in (RUNS, RATINGS, CURVES):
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

    They run `workers` at a time on this machine, or on the Dask cluster at `scheduler`. Repeating
    the call skips finished runs. A run that fails has an `error`, and the others go on. `seed` is
    for the rating games and the intervals; the file seeds the runs. `dry_run` only checks and lists
    the runs. `say` is called with messages, such as the number of runs.
    """
    out, seed = Path(out), check_count("seed", seed, least=0, most=MAX_SEED)
    try:
        read = read_sweep_file(Path(file))
        cases = [(cell, run_seed) for cell in plan_sweep(read) for run_seed in read.seeds]
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    say(f"This sweep has {counted(len(cases), 'run')}.")
    if dry_run:
        return SweepResult(read.title, out, tuple(_planned(*case, out) for case in cases), (), ())
    with open_runner(scheduler, workers, say) as runner, _holding(out):
        ratings = _Ratings(read, out, seed)
        folders = ((cell.stem, out / _planned(cell, each, out).run) for cell, each in cases)
        begun = {stem: folder for stem, folder in folders if begun_with(folder)}
        work = _Work(out, runner, ratings, ratings.unvaried(cases), begun)
        jobs = [partial(work.finish, *case) for case in cases]
        runs = run_jobs(jobs, runner.slots, progress)
        result = summarise(read.title, out, runs, stream_key(seed, "sweep/bootstrap"))
        from sparring.studies.sweep.report import sweep_report

        with keeping(result):
            save_sweep(result)
            write_report(sweep_report(result), out, "sweep")
    return result
