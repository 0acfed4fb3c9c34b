"""`sparring report`."""

from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.output import print_json, showing_progress


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, finished or not.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: the run folder.")
    ] = None,
    game: Annotated[str | None, typer.Option(help="The game, if it is not a built-in one.")] = None,
    games: Annotated[int, typer.Option(help="Games behind each point of a figure.")] = 200,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Write a run's report as one HTML file, with its figures also saved beside it."""
    from sparring.api.report import write_run_report

    with showing_progress("matches") as progress:
        files = write_run_report(
            run, out=out, game=game, games=games, seed=seed, workers=workers, progress=progress
        )
    if as_json:
        print_json(files)
    else:
        print(f"Report: {files.report}")
