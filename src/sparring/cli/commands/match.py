"""`sparring match`."""

from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.output import print_json, showing_progress


def command(
    game: options.Game,
    a: Annotated[str, typer.Argument(metavar="A", help=options.PLAYER_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="Its opponent, likewise.")],
    games: Annotated[int, typer.Option(help="Games to play; rounded up to whole pairs.")] = 1000,
    epsilon: Annotated[float, typer.Option(help="How often both sides move at random.")] = 0.0,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Play A against B, in pairs with the same dice and the seats swapped."""
    from sparring.api.match import match
    from sparring.report.document import percent

    with showing_progress("games") as progress:
        result = match(
            game, a, b, games=games, epsilon=epsilon, seed=seed, workers=workers, progress=progress
        )
    if as_json:
        print_json(result)
        return
    print(f"{a} scores {percent(result.score, result.interval)} against {b}, with a 95% interval")
    print(
        f"{result.games:,} games: {result.wins:,} won, {result.draws:,} drawn, "
        f"{result.losses:,} lost, {result.points_per_game:+.3f} points a game"
    )
    if result.distinct_games < result.games:
        print(f"Only {result.distinct_games:,} are distinct, and the interval counts only those.")
