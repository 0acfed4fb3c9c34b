"""`sparring diagnose`."""

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, print_table, showing_progress
from sparring.io.command_lines import shell_command

if TYPE_CHECKING:
    from sparring.diagnose.diagnosis import Diagnosis

Run = Annotated[
    list[str],
    typer.Argument(
        metavar="RUN | PLAYER...",
        help="A run folder, finished or not. Or, with --game, any run's checkpoints, oldest first.",
    ),
]
RunGame = Annotated[
    str | None,
    typer.Option(metavar="GAME", help="The game. A run of a built-in game needs none."),
]
Games = Annotated[int, typer.Option(help="Games in each match between champions, at most.")]
Seconds = Annotated[
    float | None,
    typer.Option(help="About the longest that it may take on one core. Default: 20."),
]
Metrics = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Your own log, to go with checkpoints.")
]
Try = Annotated[
    bool,
    typer.Option("--try", help="Test the remedies on branches of the run, which stays as it is."),
]
TrySeconds = Annotated[
    float | None,
    typer.Option(help="Seconds to train each remedy. Default: as long as the run, from 2 to 20."),
]

JOB = Job.EXPLAIN
EXAMPLE = "diagnose runs/four --game examples/connect_four.py --try"


def run_or_checkpoints(given: list[str], game: str | None) -> Path | list[str]:
    """A single argument is a run folder, unless a game is given and it is not a folder."""
    is_run = len(given) == 1 and (game is None or os.path.isdir(given[0]))  # noqa: PTH112
    return Path(given[0]) if is_run else given


def _paragraph(text: str, indent: str = "") -> None:
    # An option must stay whole, so that it can be copied.
    whole = {"break_on_hyphens": False, "break_long_words": False}
    print(textwrap.indent(textwrap.fill(text, 96, **whole), indent))  # type: ignore[arg-type]


def show(diagnosis: "Diagnosis") -> None:
    from sparring.diagnose.answers import by_cause
    from sparring.report.diagnosis import QUESTIONS, branches_table, terms

    _paragraph(diagnosis.conclusion)
    if not (answers := diagnosis.answers):
        return
    for question, answer in zip(QUESTIONS, vars(answers).values(), strict=True):
        print(f"\n{question}")
        _paragraph(answer, "  ")
        for finding in by_cause(diagnosis.findings) if answer is answers.cause else ():
            print(f"\n  {finding.name}: {finding.verdict}")
            _paragraph(f"{finding.evidence} {finding.advice}", "    ")
    if diagnosis.command:
        print(f"    {diagnosis.command}")
    if diagnosis.tried and diagnosis.tried.branches:
        table = branches_table(diagnosis.tried)
        print()
        print_table(table.columns, table.rows)
        _paragraph(table.caption)
    print()
    for verdict in ("no", "cannot tell", "does not apply"):
        if names := [finding.name for finding in diagnosis.findings if finding.verdict == verdict]:
            _paragraph(
                f"{'Ruled out' if verdict == 'no' else verdict.capitalize()}: {', '.join(names)}."
            )
    _paragraph(terms(diagnosis))


def command(
    run: Run,
    game: RunGame = None,
    try_remedies: Try = False,
    try_seconds: TrySeconds = None,
    metrics: Metrics = None,
    games: Games = 200,
    seconds: Seconds = None,
    engine_timeout: options.EngineTimeout = options.ENGINE_TIMEOUT,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Say how strong a run is, whether it still improves, what holds it back and what to try."""
    given = options.keywords(locals(), "run")
    from sparring.api.diagnose import diagnose_run

    with showing_progress("diagnosing") as progress:
        diagnosis = diagnose_run(run_or_checkpoints(run, game), **given, progress=progress)
    if as_json:
        print_json(diagnosis)
        return
    show(diagnosis)
    if diagnosis.answers:
        given = {"--game": game, "--metrics": metrics, "--out": None if diagnosis.run else "report"}
        words = [str(word) for pair in given.items() if pair[1] for word in pair]
        words += ["--try"] * bool(diagnosis.tried)
        print(f"For all the evidence: {shell_command(['sparring', 'report', *run, *words])}")
