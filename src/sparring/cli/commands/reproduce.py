"""`sparring reproduce`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring import plugins
from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import (
    print_json,
    print_table,
    resumable,
    showing_finished,
    showing_progress,
)

_STUDIES = ", ".join(plugins.names_in("sparring.studies.recipes"))

if TYPE_CHECKING:
    from sparring.studies.reproduce import StudyResult

JOB = Job.EXPERIMENT
EXAMPLE = "reproduce hc-gammon --quick --out results/hc-gammon"


def _show(result: "StudyResult") -> None:
    print(textwrap.fill(result.conclusion, 100), end="\n\n")
    print_table(result.summary.columns, result.summary.rows)
    print(f"\n{textwrap.fill(result.summary.caption, 100)}")


def command(
    study: Annotated[str, typer.Argument(metavar="STUDY", help=f"One of: {_STUDIES}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for its runs and report.")],
    quick: Annotated[
        bool, typer.Option("--quick", help="A smaller form: about 2 minutes.")
    ] = False,
    records: Annotated[
        Path | None, typer.Option(help="Game records, for a study that learns from them.")
    ] = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Run one of the studies, such as a paper's experiment, and write its report."""
    given = options.keywords(locals())
    from sparring.studies.reproduce import reproduce

    finished = showing_finished(_show, as_json)
    with finished, resumable(), showing_progress(study, counts=False) as progress:
        result = reproduce(**given, progress=progress)
    if as_json:
        print_json(result)
        return
    _show(result)
    print(f"\nReport: {result.report}")
