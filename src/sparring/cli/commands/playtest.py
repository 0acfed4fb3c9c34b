"""`sparring playtest`."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import (
    print_result,
    print_table,
    resumable,
    showing_finished,
    showing_progress,
)
from sparring.errors import InputError, SparringError

if TYPE_CHECKING:
    from sparring.studies.playtest.results import PlaytestResult

JOB = Job.EXPLAIN
EXAMPLE = "playtest examples/pig.py --vary komi=0,4,8 --out results/pig"


def _show(result: "PlaytestResult") -> None:
    from sparring.studies.playtest.report import skill_table, variants_table

    first, *others = result.variants
    answers = [] if others else [f"{topic}. {text}" for topic, text in first.answers.items()][1:]
    for text in (result.conclusion, *answers):
        print(textwrap.fill(text, 100), end="\n\n")
    table = variants_table(result) if others else skill_table(first)
    print_table(table.columns, table.rows)
    print(f"\nReport: {result.path / 'report.html'}")


def command(
    game: options.Game,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for its runs and report.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B,C", help="Compare values of a parameter. It may be given again."
        ),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="For all the work. Default: three for each variant.")
    ] = None,
    seeds: Annotated[int, typer.Option(help="How many players to train for each variant.")] = 3,
    solver: Annotated[bool, typer.Option(help="First try to solve the game.")] = True,
    scheduler: options.Scheduler = None,
    seed: Annotated[int, typer.Option(help="The seed of the first training.")] = 0,
    workers: Annotated[
        int | None, typer.Option(help="Jobs at a time. Default: one a core, or 256 on a cluster.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find whether a game is fair and deep, and which variant is fairest."""
    given = options.keywords(locals(), "vary")
    from sparring.studies.playtest.playtest import playtest, read_variation

    axes = dict(map(read_variation, vary or []))
    if len(axes) < len(vary or []):
        raise InputError("a parameter is varied twice")
    finished = showing_finished(_show, as_json)
    with finished, resumable(), showing_progress("playtest", counts=False) as progress:
        result = playtest(
            **given, vary=axes, say=lambda text: print(text, file=sys.stderr), progress=progress
        )
    print_result(result, _show, as_json)
    if causes := [f"\n{v.label or result.game}: {v.error}" for v in result.variants if v.error]:
        raise SparringError(f"some work failed; the same command tries it again{''.join(causes)}")
