"""`sparring diagnose`."""

import shlex
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.output import print_json, showing_progress

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, finished or not.")]
RunGame = Annotated[
    str | None, typer.Option(metavar="PATH", help="The game, if it is not a built-in one.")
]


def _paragraph(text: str, indent: str = "") -> None:
    # An option must stay whole, so that it can be copied.
    whole = {"break_on_hyphens": False, "break_long_words": False}
    print(textwrap.indent(textwrap.fill(text, 96, **whole), indent))  # type: ignore[arg-type]


def command(
    run: Run,
    game: RunGame = None,
    games: Annotated[int, typer.Option(help="Games in each match between champions.")] = 200,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Explain why a run's self-play worked or stalled, and what to try next."""
    from sparring.api.diagnose import diagnose

    with showing_progress("findings") as progress:
        diagnosis = diagnose(
            run, game=game, games=games, seed=seed, workers=workers, progress=progress
        )
    if as_json:
        print_json(diagnosis)
        return
    _paragraph(diagnosis.conclusion)
    for finding in diagnosis.findings:
        print(f"\n{finding.name}: {finding.verdict}")
        if finding.evidence in diagnosis.conclusion:
            continue
        _paragraph(finding.evidence, "  ")
        if finding.applies and finding.detected is not False:
            _paragraph(finding.advice, "  ")
    words = ["sparring", "report", str(run), *(["--game", game] if game else [])]
    print(f"\nFor the figures: {shlex.join(words)}")
