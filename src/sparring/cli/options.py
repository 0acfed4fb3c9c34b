"""Arguments and options that several commands share."""

from typing import Annotated

import typer

PLAYER_HELP = "A built-in player, a model file or a run folder."

Game = Annotated[str, typer.Argument(metavar="GAME", help="A game's name, such as backgammon.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, typer.Option(help="Threads to play on. Default: every core.")]
