"""`sparring play`."""

from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json

JOB = Job.PLAY
EXAMPLE = "play examples/connect_four.py runs/four@200ms"


def command(
    game: options.Game,
    players: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PLAYER]...",
            help="Opponents to offer beside the built-in ones. A run brings all its champions.",
        ),
    ] = None,
    port: Annotated[int, typer.Option(help="The port on 127.0.0.1; 0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same dice. Default: new dice.")
    ] = None,
    engine_options: options.EngineOptions = None,
    as_json: options.Json = False,
) -> None:
    """Play in the browser, with hints, and step through games to find their errors."""
    from sparring.catalog.engine_options import with_engine_options
    from sparring.catalog.games import load_board_game
    from sparring.web.server import play

    def announce(address: str) -> None:
        if as_json:
            print_json({"url": address})
        else:
            print(f"The board is at {address} (Ctrl-C stops it).", flush=True)

    if engine_options:
        players = with_engine_options(load_board_game(game), players or (), engine_options)
    play(game, players or (), port=port, seed=seed, open_browser=browser, announce=announce)
