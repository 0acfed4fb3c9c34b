"""`sparring engine`."""

import sys
from typing import Annotated

import typer

from sparring.cli import options


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="othello")],
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=options.PLAYER_HELP)],
    seed: options.Seed = 0,
) -> None:
    """Be an Othello engine on standard input and output: GTP or NBoard, as it is addressed."""
    from sparring.api.engine import serve_engine

    lines = (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)
    serve_engine(game, player, lines, sys.stdout, seed=seed)
