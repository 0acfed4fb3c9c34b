"""`sparring analyse`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options, record_options
from sparring.cli.help import Job
from sparring.cli.output import print_table, showing_finished, showing_progress

if TYPE_CHECKING:
    from sparring.analysis.summary import Analysis

JOB = Job.PLAY
EXAMPLE = "analyse backgammon match.mat --out analysis"


def _print_json(analysis: "Analysis", **more: str) -> None:
    """One object, written a game at a time, since a database's moves would fill the memory."""
    from sparring.analysis.summary import game_summary, without_games

    print(json.dumps(without_games(analysis) | more, default=str)[:-1], end=', "games": [')
    for index, game in enumerate(analysis.games):
        print(", " * (index > 0) + json.dumps(game_summary(game), allow_nan=False), end="")
    print("]}", flush=True)


def _show(analysis: "Analysis", every_move: bool) -> None:
    from sparring.analysis.sentences import result_in_words, who_played_better
    from sparring.report.analysis import errors_table, moves_table, players_table

    print(analysis.conclusion)
    if every_move or len(analysis.games) == 1:
        for game in analysis.games:
            story = f": {result_in_words(game)} {who_played_better([game])}"
            print(f"\n{game.title}{story * (len(analysis.games) > 1)}")
            table = moves_table(game.moves)
            print_table(table.columns, table.rows)
    elif errors := analysis.worst():
        print("\nThe largest errors (--moves lists every move):")
        table = errors_table(errors)
        print_table(table.columns, table.rows)
    print()
    table = players_table(analysis)
    print_table(table.columns, table.rows)
    print(table.caption)
    if analysis.report:
        print(f"The report is {analysis.report}")


def command(
    game: options.Game,
    paths: Annotated[
        list[str], typer.Argument(metavar="RECORDS...", help=record_options.PATHS_HELP)
    ],
    player: Annotated[
        str | None,
        typer.Option(
            "--player",
            "--evaluator",
            help=f"Judges the moves. Default: best, or else mcts. {options.PLAYER_HELP}",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an HTML report into this folder.")
    ] = None,
    every_move: Annotated[
        bool, typer.Option("--moves", help="List every move, also of several games.")
    ] = False,
    name: record_options.Player = None,
    years: record_options.Years = None,
    tournament: record_options.Tournament = None,
    strict: record_options.Strict = False,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Find the errors in recorded games, and each player's mean loss and luck."""
    given = options.keywords(locals(), "paths", "every_move")
    from sparring.api.analyse import analyse

    finished = showing_finished(lambda result: _show(result, every_move), as_json, _print_json)
    with finished, showing_progress("analysing", counts=False) as progress:
        analysis = analyse(records=paths, **given, progress=progress)
    record_options.warn_of_rejections(analysis.rejections)
    if as_json:
        _print_json(analysis)
    else:
        _show(analysis, every_move)
