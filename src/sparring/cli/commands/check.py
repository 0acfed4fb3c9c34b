"""`sparring check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, showing_progress
from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.gamefile.structure import FoundStructure

JOB = Job.LEARN
EXAMPLE = "check examples/connect_four.py"


def _show_structure(found: "FoundStructure") -> None:
    print(f"Symmetries of the board: {', '.join(found.symmetries) or 'none found'}")
    if found.near_symmetries:
        print(f"Nearly symmetries, good enough to learn from: {', '.join(found.near_symmetries)}")
    if found.counters:
        print(f"Cells that hold a number, and not a piece: {found.counters}")
    if found.seat_swap:
        print(f"Both sides are alike, so a model learns them as one, seen by: {found.seat_swap}")
    else:
        print("No flip or turn was found that makes the two players' sides alike")
    unused = f", leaving out {counted(found.unused_cells, 'cell')} that no move changed"
    sets = ", ".join(found.patterns) + unused * bool(found.unused_cells)
    print(f"Choices of --patterns, for a model made of look-up tables: {sets}")
    if found.features:
        print(f"Models also get {counted(found.features, 'feature')} from the file")


def _largest(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in list(shares.items())[:4])


def command(
    game: options.Game,
    games: Annotated[
        int | None,
        typer.Option(
            help="Games to check step by step: by default 50, or fewer of a very large game. "
            "Many more follow at full speed."
        ),
    ] = None,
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
        f"and up to {counted(result.most_moves, 'move')} to choose from"
        if result.most_moves
        else ""
    )
    print(f"{counted(result.games, 'random game')} checked step by step{shape}")
    cut_off = f"; {result.cut_off:,} were cut off at the limit on turns" * bool(result.cut_off)
    print(
        f"{result.fast_games:,} more at {result.games_per_second:,.0f} a second on one core: "
        f"the first seat won {result.first_seat_wins:,}, drew {result.draws - result.cut_off:,} "
        f"and lost {result.second_seat_wins:,}{cut_off}"
    )
    if result.rule_shares:
        print(f"The rules' time goes to: {_largest(result.rule_shares)}")
    if result.function_shares:
        print(f"By function, when run as Python: {_largest(result.function_shares)}")
    if result.structure:
        _show_structure(result.structure)
    for note in result.notes:
        print(f"Note: {note}")
