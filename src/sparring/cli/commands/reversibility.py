"""`sparring reversibility`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, print_table, showing_finished, showing_progress

if TYPE_CHECKING:
    from sparring.measure.reversibility.measure import Reversibility

JOB = Job.EXPLAIN
EXAMPLE = "reversibility backgammon pubeval --every 4 --out reversibility"


def _show(result: "Reversibility") -> None:
    from sparring.report.reversibility import conclude, summarise

    table = summarise(result)
    print(textwrap.fill(conclude(result), 100), end="\n\n")
    print_table(table.columns, table.rows)
    print(f"\n{textwrap.fill(table.caption, 100)}")


def command(
    game: options.Game,
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=options.PLAYER_HELP)],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the report and its figures.")
    ] = None,
    last_move: Annotated[int, typer.Option(help="The last move number, in plies.")] = 120,
    every: Annotated[int, typer.Option(help="The step between move numbers.")] = 1,
    positions: Annotated[int, typer.Option(help="Positions for each move number and phase.")] = 100,
    playouts: Annotated[int, typer.Option(help="Games played out from each position.")] = 200,
    games: Annotated[int, typer.Option(help="The most games to search for positions.")] = 20_000,
    epsilon: Annotated[
        float,
        typer.Option(help="How often both sides move at random. Without dice, 0 stands for 0.1."),
    ] = 0.0,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Measure how often a game can still go either way, by move number and phase."""
    given = options.keywords(locals())
    from sparring.api.reversibility import reversibility
    from sparring.report.document import REPORT

    with showing_finished(_show, as_json), showing_progress("games") as progress:
        result = reversibility(**given, progress=progress)
    if as_json:
        print_json(result)
        return
    _show(result)
    if out is not None:
        print(f"\nReport: {out / REPORT}")
