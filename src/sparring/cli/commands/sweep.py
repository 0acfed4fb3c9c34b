"""`sparring sweep`."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import (
    print_json,
    print_table,
    resumable,
    showing_finished,
    showing_progress,
)
from sparring.errors import SparringError
from sparring.wording import counted

_SHOWN_FAILURES = _SHOWN_COMPARISONS = 10

if TYPE_CHECKING:
    from sparring.studies.sweep.results import SweepResult

JOB = Job.EXPERIMENT
EXAMPLE = "sweep plan.toml --out results/plan"


def _show(result: "SweepResult") -> None:
    from sparring.studies.sweep.report import (
        comparisons_table,
        conclude,
        openings_note,
        strength_table,
    )

    table = strength_table(result)
    print(textwrap.fill(conclude(result), 100), end="\n\n")
    print_table(table.columns, table.rows)
    if note := openings_note(result):
        print(textwrap.fill(note, 100))
    if result.comparisons:
        pairs = comparisons_table(result, _SHOWN_COMPARISONS)
        print()
        print_table(pairs.columns, pairs.rows)
        print(textwrap.fill(pairs.caption, 100))


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="What to run.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for its runs and report.")],
    scheduler: options.Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file and list its runs.")
    ] = False,
    seed: Annotated[int, typer.Option(help="For the rating games; the file seeds the runs.")] = 0,
    workers: Annotated[
        int | None, typer.Option(help="Runs at a time. Default: one a core, or 256 on a cluster.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Train games × learners × settings × seeds, and compare the results."""
    given = options.keywords(locals())
    from sparring.studies.sweep.sweep import sweep

    finished = showing_finished(_show, as_json)
    with finished, resumable(), showing_progress("sweep", counts=False) as progress:
        result = sweep(**given, say=lambda text: print(text, file=sys.stderr), progress=progress)
    if as_json:
        print_json(result)
    elif dry_run:
        rows = [(run.game, run.label, str(run.seed)) for run in result.runs]
        print_table(("game", "setting", "seed"), rows)
    else:
        _show(result)
        print(f"\nTable: {out / 'results.csv'}\nReport: {out / 'report.html'}")
    if failed := result.failures:
        causes = (f"\n{r.game}, {r.label}, seed {r.seed}: {r.error}" for r in failed)
        shown = "".join(list(causes)[:_SHOWN_FAILURES])
        raise SparringError(
            f"{len(failed):,} of {counted(len(result.runs), 'run')} failed; "
            "the same command tries them "
            f"again{shown}"
        )
