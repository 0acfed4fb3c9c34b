"""`sparring records`."""

from typing import Annotated

import typer

from sparring.cli import options, record_options
from sparring.cli.help import Job
from sparring.cli.output import print_json, print_table, showing_progress
from sparring.wording import counted

JOB = Job.FILES
EXAMPLE = "records othello games.pgn"


def command(
    game: options.Game,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help=record_options.PATHS_HELP)],
    years: record_options.Years = None,
    player: record_options.Player = None,
    tournament: record_options.Tournament = None,
    strict: record_options.Strict = False,
    as_json: options.Json = False,
) -> None:
    """Check and summarise files of recorded games."""
    given = options.keywords(locals(), "paths")
    from sparring.api.records import summarise_records

    with showing_progress("files") as progress:
        found = summarise_records(records=paths, **given, progress=progress)
    record_options.warn_of_rejections(found.rejections)
    if as_json:
        print_json(found)
        return
    span = "–".join(map(str, sorted({min(found.years), max(found.years)}))) if found.years else ""
    print(
        f"{counted(found.games, 'game')}{f' of {span}' if span else ''}, "
        f"{counted(found.moves, 'move')}, {found.unfinished:,} unfinished, "
        f"{found.rejected:,} rejected"
        + f", {counted(found.skipped, 'file')} skipped"
        * bool(found.skipped)
    )
    print(
        f"The first seat won {found.first_seat_wins:,}, drew {found.draws - found.cut_off:,} "
        f"and lost {found.second_seat_wins:,}."
        + f" The limit on turns cut off {found.cut_off:,}."
        * bool(found.cut_off)
    )
    for heading, top in (
        (f"Players ({found.players:,})", found.top_players),
        (f"Tournaments ({found.tournaments:,})", found.top_tournaments),
    ):
        if top:
            print()
            print_table((heading, "Games"), ((name, f"{games:,}") for name, games in top.items()))
