"""`sparring fit`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparring import plugins
from sparring.cli import options, record_options
from sparring.cli.help import Job
from sparring.cli.output import print_result, print_table, showing_finished, showing_progress
from sparring.errors import InputError
from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.api.fit import FitResult

_MODELS = ", ".join(plugins.names_in("sparring.learn.fitting.methods"))

JOB = Job.LEARN
EXAMPLE = "fit othello games.pgn --model ntuple --out fitted.safetensors"


def _option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar)


def _widths(hidden: str | None) -> tuple[int, ...] | None:
    if hidden is None:
        return None
    if not re.fullmatch(r"\d{1,9}(\s*[-, ]\s*\d{1,9})*", hidden.strip()):
        raise InputError(f"hidden layers are written as 50 or 50,10, not {hidden!r}")
    return tuple(map(int, re.findall(r"\d+", hidden)))


def _show(result: "FitResult") -> None:
    print(f"{result.out}: {result.method}")
    print(
        f"Fitted to {counted(result.positions, 'position')} of "
        f"{counted(result.train_games, 'game')}, on "
        f"{result.encoding} inputs, in {result.cpu_seconds:.1f} s. "
        f"The records had {counted(result.unfinished, 'unfinished game')} and "
        f"{result.rejected:,} rejected."
    )
    if result.label == "moves":
        print(f"It picks {1 - result.train_error:.1%} of the moves that it was shown.")
    else:
        _print_errors(result)
    if result.move_match is not None:
        print(
            f"\nIn other games it picks the recorded move {result.move_match:.1%} of the time, "
            f"where chance would give {result.move_match_by_chance:.1%}."
        )


def _print_errors(result: "FitResult") -> None:
    print(f"Root mean square error, in points: {result.train_error:.2f} in training", end="")
    if result.test_error is None:
        print(". No games were left to test on.")
        return
    held_out = counted(result.test_positions, "position")
    print(f", {result.test_error:.2f} on {held_out} of other games.\n")
    rows = [
        (f"{p.first_move}–{p.last_move}", f"{p.error:.2f}", f"{p.baseline_error:.2f}")
        for p in result.phases
    ]
    print_table(("Moves", "Test error", "Always a draw"), rows)


def command(
    game: options.Game,
    out: Annotated[Path, _option("The model file to write.", "FILE")],
    records: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECORDS]...", help=f"{record_options.PATHS_HELP} Default: generate games."
        ),
    ] = None,
    model: Annotated[str, _option(f"One of: {_MODELS}.", "NAME")] = "mlp",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model file.")] = False,
    encoding: Annotated[
        str | None, _option("The inputs. Othello: features (default), raw, absolute.", "NAME")
    ] = None,
    symmetry: Annotated[bool, _option("Show each position under a random symmetry.")] = True,
    label: Annotated[
        str, _option("result, theoretical for the solved score, or moves to imitate the players.")
    ] = "result",
    positions: Annotated[int | None, _option("Fit to a sample of this many positions.")] = None,
    test_share: Annotated[float, _option("The share of the games kept for testing.")] = 0.1,
    test_years: Annotated[
        str | None, _option("Test on the games of these years, and fit to the rest.", "SPAN")
    ] = None,
    assessed_games: Annotated[int, _option("The most games that errors are measured on.")] = 1000,
    epochs: Annotated[int | None, _option("Passes over the data. Default: by its size.")] = None,
    solver: Annotated[
        str | None,
        _option("linear: exact (default), gradient. svr-rbf: nystroem (default), exact."),
    ] = None,
    hidden: Annotated[str | None, _option("mlp: layer widths, as in 50,10. Default: 50.")] = None,
    activation: Annotated[str | None, _option("mlp: tanh (default), logistic or relu.")] = None,
    sample: Annotated[
        int | None, _option("svr-*: rows of an exact fit, or landmarks of Nyström's.")
    ] = None,
    cost: Annotated[float | None, _option("svr-*: the penalty C of an exact fit.")] = None,
    tube: Annotated[float | None, _option("svr-*: ε, as a share of a typical label.")] = None,
    gamma: Annotated[float | None, _option("svr-rbf: γ. Default: by the inputs' spread.")] = None,
    patterns: Annotated[
        str | None, _option("ntuple: a set of patterns. Othello: lines (default), fours, pairs.")
    ] = None,
    phases: Annotated[int | None, _option("ntuple: stages with weights of their own.")] = None,
    years: record_options.Years = None,
    player: record_options.Player = None,
    tournament: record_options.Tournament = None,
    strict: record_options.Strict = False,
    games: Annotated[
        int | None, _option("Without records: games to make. Default: 20,000.")
    ] = None,
    generate_with: Annotated[
        str | None, _option("Without records: who plays them. Default: the benchmark.", "PLAYER")
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Fit a model to the results or moves of recorded games, and test it on other games."""
    given = options.keywords(locals())
    from sparring.api.fit import fit

    given |= {"records": records or None, "hidden": _widths(hidden)}
    with showing_finished(_show, as_json), showing_progress("fit") as progress:
        result = fit(**given, progress=progress)
    record_options.warn_of_rejections(result.rejections)
    if result.generated_by:
        print(
            f"No records were given, so {counted(result.games, 'game was', 'games were')} "
            "generated by "
            f"{result.generated_by}, with one move in ten at random.",
            file=sys.stderr if as_json else sys.stdout,
        )
    print_result(result, _show, as_json)
