"""`sparring download`."""

from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options, record_options
from sparring.cli.help import Job
from sparring.cli.output import print_json, showing_progress
from sparring.wording import counted

JOB = Job.FILES
EXAMPLE = "download wthor"


def command(
    database: Annotated[
        str, typer.Argument(metavar="DATABASE", help="wthor: tournament Othello since 1977.")
    ],
    years: record_options.Years = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder. Default: in your cache.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The folder on the server. Default: the federation's.")
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Fetch every file again: recent years get revised.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Fetch a public database of games. The same command again fetches what is still lacking."""
    given = options.keywords(locals())
    from sparring.api.download import download

    with showing_progress("files") as progress:
        result = download(**given, progress=progress)
    if as_json:
        print_json(result)
        return
    fetched = counted(len(result.fetched), "file")
    print(f"{result.folder}: {fetched} fetched, {len(result.kept)} already there")
    if result.missing:
        print(f"Not on the server: {', '.join(result.missing)}")
