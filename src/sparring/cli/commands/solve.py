"""`sparring solve`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_result, print_table, showing_progress
from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.api.solve import Solution, SolvedMove

JOB = Job.EXPLAIN
EXAMPLE = "solve examples/connect_four.py:columns=5,rows=4 33"


def _value(move: "SolvedMove") -> str:
    if move.value is not None:
        return f"{move.value:+.6g}" if move.value else "0"
    if move.at_least is None:
        return "unknown" if move.at_most is None else f"at most {move.at_most:+.6g}"
    if move.at_most is None:
        return f"at least {move.at_least:+.6g}"
    return f"{move.at_least:+.6g} to {move.at_most:+.6g}"


def _show(result: "Solution") -> None:
    print(f"{result.conclusion}\n{result.position}" + f", dice {result.dice}" * bool(result.dice))
    columns = {
        "dice": [move.dice or "" for move in result.moves],
        "move": [move.move for move in result.moves],
        "value": [_value(move) for move in result.moves],
        "within": [counted(m.plies, "ply", "plies") if m.plies else "" for m in result.moves],
        "": ["best" * move.best for move in result.moves],
    }
    if columns := {name: cells for name, cells in columns.items() if any(cells)}:
        print()
        print_table(list(columns), zip(*columns.values(), strict=True))
        print(f"\n{counted(result.positions, 'position')} in {result.cpu_seconds:.1f} CPU seconds.")


def command(
    game: options.Game,
    position: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POSITION]",
            help="A position, or the moves from the start. Default: the start.",
        ),
    ] = None,
    dice: Annotated[
        str | None, typer.Option(help="The roll. Without it, the value is that before the roll.")
    ] = None,
    minutes: Annotated[
        float, typer.Option(help="Stop after this time, and say what is proven.")
    ] = 3.0,
    memory: Annotated[
        float, typer.Option(metavar="GB", help="The most that its tables may take.")
    ] = 2.0,
    guide: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Orders the moves. Default: one is trained if needed."),
    ] = None,
    seed: Annotated[int, typer.Option(help="For training the guide.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Prove the value of a position under best play, and find the best moves."""
    given = options.keywords(locals(), "position")
    from sparring.api.solve import solve

    with showing_progress("solve", counts=False) as progress:
        result = solve(
            position=" ".join(position) if position else None, **given, progress=progress
        )
    print_result(result, _show, as_json)
