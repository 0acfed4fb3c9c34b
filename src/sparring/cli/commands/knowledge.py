"""`sparring knowledge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_result, print_table, showing_finished, showing_progress

if TYPE_CHECKING:
    from sparring.measure.knowledge import KnowledgeResult

JOB = Job.MEASURE
EXAMPLE = "knowledge examples/connect_four.py runs/four"


def _show(result: "KnowledgeResult") -> None:
    from sparring.report.knowledge import search_table

    for each in result.players:
        print(f"{each.player} is {each.ladder}.")
    if any(each.ladder and each.ladder.ran_out_of_time for each in result.players):
        print("The limit on CPU time decided which games were played. --seconds allows more.")
    if rows := [(each.player, str(each.equivalent)) for each in result.players if each.equivalent]:
        print()
        print_table(
            ("player", f"without search, it equals {result.yardstick} at depth (95%)"), rows
        )
    if result.opponent:
        table = search_table(result.curves(), result.opponent)
        print()
        print_table(table.columns, table.rows)
    if result.report:
        print(f"\nReport: {result.report}")


def command(
    game: options.Game,
    players: Annotated[
        list[str],
        typer.Argument(metavar="PLAYER...", help=options.PLAYER_HELP),
    ],
    yardstick: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="Default: discs, or another game's benchmark."),
    ] = None,
    yardstick_depth: Annotated[
        int | None, typer.Option(help="The yardstick's deepest search. Default: 8, or 2 with dice.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(help="The players' deepest search. Default: 4, or 2 with dice.")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(
            metavar="PLAYER",
            help="Whom they meet at each depth. Default: the yardstick at 6, or 1 with dice.",
        ),
    ] = None,
    games: options.Games = None,
    openings: Annotated[
        str | None,
        typer.Option(metavar="PLIES|FILE", help="As in match. Default: 4, or none with dice."),
    ] = None,
    epsilon: options.Epsilon = 0.0,
    seconds: Annotated[
        float, typer.Option(help="About the most CPU time for each player against MCTS.")
    ] = 20.0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for a report with figures.")
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Find how many MCTS playouts, and how deep a search, each player is worth."""
    given = options.keywords(locals())
    from sparring.api.knowledge import knowledge

    with showing_finished(_show, as_json), showing_progress("measuring", counts=False) as progress:
        result = knowledge(**given, progress=progress)
    print_result(result, _show, as_json)
