"""`sparring report`."""

from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.commands import diagnose
from sparring.cli.help import Job
from sparring.cli.output import print_json, showing_finished, showing_progress

JOB = Job.EXPLAIN
EXAMPLE = "report runs/four --game examples/connect_four.py"


def command(
    run: diagnose.Run,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: the run folder.")
    ] = None,
    game: diagnose.RunGame = None,
    try_remedies: diagnose.Try = False,
    try_seconds: diagnose.TrySeconds = None,
    metrics: diagnose.Metrics = None,
    games: diagnose.Games = 200,
    seconds: diagnose.Seconds = None,
    engine_timeout: options.EngineTimeout = options.ENGINE_TIMEOUT,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Write a run's diagnosis and figures as one HTML page."""
    given = options.keywords(locals(), "run")
    from sparring.api.report import write_run_report

    with showing_finished(diagnose.show, as_json), showing_progress("diagnosing") as progress:
        files = write_run_report(diagnose.run_or_checkpoints(run, game), **given, progress=progress)
    if as_json:
        print_json(files)
    else:
        print(f"Report: {files.report}")
