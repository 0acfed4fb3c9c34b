"""`sparring carry-over`."""

from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, showing_progress
from sparring.wording import counted

JOB = Job.LEARN
EXAMPLE = "carry-over runs/hex hex.py faster_hex.py --out runs/hex-fast"


def command(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A run folder or a model file.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The game file that it was made for.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A game file that plays the same.")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="Where the copy goes.")],
    games: Annotated[int, typer.Option(help="Random games on which the two must agree.")] = 200,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Copy a run or a model to a rewritten game file, once the two files are seen to play alike."""
    from sparring.api.carry_over import carry_over

    with showing_progress("games") as progress:
        result = carry_over(source, old, new, out=out, games=games, seed=seed, progress=progress)
    if as_json:
        print_json(result)
        return
    positions = f", with {counted(result.positions, 'position')}" if result.positions else ""
    print(f"{old} and {new} agree on {counted(result.games, 'random game')}{positions}.")
    print(
        f"Wrote {out}, a copy of the {result.kind} for {new} (rules version {result.new_version})."
    )
