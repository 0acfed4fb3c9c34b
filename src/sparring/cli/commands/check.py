"""`sparring check`."""

from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.output import print_json, showing_progress


def _largest(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in list(shares.items())[:4])


def command(
    game: options.Game,
    games: Annotated[
        int, typer.Option(help="Games to check step by step. Many more follow at full speed.")
    ] = 50,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Play random games, and name the first fault in the rules, with its position and line."""
    from sparring.api.check import check

    with showing_progress("games") as progress:
        result = check(game, games=games, seed=seed, workers=workers, progress=progress)
    if as_json:
        print_json(result)
        return
    print(f"{result.game} (rules version {result.version}): no fault found")
    shape = (
        f": {result.mean_plies:.1f} turns on average and {result.longest_plies:,} at most, "
        f"with up to {result.most_moves:,} moves"
        if result.most_moves
        else ""
    )
    print(f"{result.games:,} random games checked step by step{shape}")
    print(
        f"{result.fast_games:,} more at {result.games_per_second:,.0f} a second on one core: "
        f"the first seat won {result.first_seat_wins:,}, drew {result.draws:,} "
        f"and lost {result.second_seat_wins:,}"
    )
    if result.rule_shares:
        print(f"The rules' time goes to: {_largest(result.rule_shares)}")
    if result.function_shares:
        print(f"By function, when run as Python: {_largest(result.function_shares)}")
    for note in result.notes:
        print(f"Note: {note}")
