"""`sparring profile`."""

import textwrap
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, showing_progress

JOB = Job.EXPLAIN
EXAMPLE = "profile examples/connect_four.py"


def command(
    game: options.Game,
    player: Annotated[
        str | None,
        typer.Option(help="Who plays for reversibility and draws. Default: a quickly trained one."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help="Games in each match; the other samples grow with it. "
            "Default: 1,000, or fewer in a very large game."
        ),
    ] = None,
    openings: options.Openings = None,
    epsilon: options.Epsilon = 0.0,
    random_plies: options.RandomPlies = 0,
    frozen_dice: options.FrozenDice = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Measure six features that bear on how well a game suits self-play."""
    given = options.keywords(locals())
    from sparring.api.profile import profile
    from sparring.measure.profile.profile import MEASURES, TRIALS
    from sparring.wording import share

    with showing_progress("probes") as progress:
        result = profile(**given, progress=progress)
    if as_json:
        print_json(result)
        return
    print(textwrap.fill(result.conclusion, 100, break_on_hyphens=False), end="\n\n")
    for name in MEASURES:
        measure = getattr(result, name)
        figure = "–" if measure.value is None else share(measure.value, measure.interval)
        label = f"{name.replace('_', ' '):15}{figure:16}"
        print(
            textwrap.fill(measure.evidence, 100, initial_indent=label, subsequent_indent=" " * 31)
        )
    print(f"\nA probe is a briefly trained player. Intervals are 95%, over {TRIALS} probes.")
