"""Arguments and options that several commands share."""

from typing import Annotated, Any

import typer

PLAYER_HELP = (
    "A built-in player, a model file, a run folder, FILE.py:FUNCTION, gnubg, "
    "or uci:, ugi:, gtp: or nboard:COMMAND. "
    "mcts:N is plain tree search with N playouts. @N after a player searches N plies, "
    "and @5000n, @20ms or @mcts:600 within a budget."
)

Game = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A game's name, such as othello, openspiel:NAME, or the path of a Python file.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, typer.Option(help="Threads to play on. Default: every core.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Train on the workers of this Dask scheduler."),
]

Games = Annotated[
    int | None,
    typer.Option(
        help="Games in a match, rounded up to whole pairs. Default: 1,000, or 2 for each opening."
    ),
]
Openings = Annotated[
    str | None,
    typer.Option(
        metavar="PLIES|FILE",
        help="Start from every sequence of this many plies, or from a file of positions or games.",
    ),
]
Epsilon = Annotated[float, typer.Option(help="How often both sides move at random.")]
RandomPlies = Annotated[int, typer.Option(help="This many first moves of each game are random.")]
FrozenDice = Annotated[
    int | None, typer.Option(help="Play every game with the dice sequence of this number.")
]
EngineTimeout = Annotated[
    float,
    typer.Option(metavar="SECONDS", help="How long an engine or a function may take to answer."),
]
ENGINE_TIMEOUT = 60.0
EngineOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--engine-option",
        metavar="NAME=VALUE",
        help="Sets an outside engine's option, as in UCI_Variant=gardner. May be repeated.",
    ),
]


def keywords(given: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's arguments, from `locals()`, as keywords for its API function, without `own`."""
    return {name: value for name, value in given.items() if name not in ("as_json", *own)}
