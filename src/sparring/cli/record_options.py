"""What the commands that read game records share."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

PATHS_HELP = "Files or folders of games, or wthor for the downloaded database."
_SHOWN = 10

Years = Annotated[
    str | None, typer.Option(metavar="SPAN", help="Only these years: 1990, 1990-2001 or -2001.")
]
Player = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only games of a player with these words.")
]
Tournament = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only tournaments with these words.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Stop at the first faulty file or game.")]


def warn_of_rejections(rejections: Sequence[object]) -> None:
    for rejection in rejections[:_SHOWN]:
        print(f"Rejected: {rejection}", file=sys.stderr)
    if len(rejections) > _SHOWN:
        print(f"… and {len(rejections) - _SHOWN:,} more, which --json lists.", file=sys.stderr)
