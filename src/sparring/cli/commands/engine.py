"""`sparring engine`."""

import sys
from typing import Annotated

import typer

from sparring.cli import options
from sparring.decoding import decode


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="othello")],
    player: Annotated[str, typer.Argument(metavar="PLAYER", help=options.PLAYER_HELP)],
    seed: options.Seed = 0,
) -> None:
    """Be an Othello engine on standard input and output: GTP or NBoard, as it is addressed."""
    from sparring.api.engine import serve_engine

    lines = map(decode, sys.stdin.buffer)
    serve_engine(game, player, lines, sys.stdout, seed=seed)
