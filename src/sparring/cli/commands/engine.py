"""`sparring engine`."""

import sys
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.io.decoding import decode

JOB = Job.PLAY
EXAMPLE = "engine othello best@200ms"


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Any game without dice.")],
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=options.PLAYER_HELP)],
    seed: options.Seed = 0,
) -> None:
    """Be an engine on standard input and output: UGI, and in Othello also GTP or NBoard."""
    from sparring.api.engine import serve_engine

    lines = map(decode, sys.stdin.buffer)
    serve_engine(game, player, lines, sys.stdout, seed=seed)
