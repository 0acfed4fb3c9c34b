"""`sparring exact`."""

from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json

JOB = Job.MEASURE
EXAMPLE = "exact tic-tac-toe perfect random"


def command(
    game: options.Game,
    a: Annotated[str, typer.Argument(metavar="A", help=options.PLAYER_HELP)],
    b: Annotated[str, typer.Argument(metavar="[B]", help="A's opponent.")] = "random",
    as_json: options.Json = False,
) -> None:
    """Compute A's exact strength in a small game, such as tic-tac-toe."""
    from sparring.api.exact import exact

    result = exact(game, a, b)
    if as_json:
        print_json(result)
        return
    print(
        f"{a} scores exactly {result.score:.2%} against {b}: it wins {result.win:.2%}, "
        f"draws {result.draw:.2%} and loses {result.loss:.2%}"
    )
    print(f"Its worst opponent holds it to {result.worst_score:.2%}; perfect play keeps 50%.")
