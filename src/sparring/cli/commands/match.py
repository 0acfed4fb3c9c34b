"""`sparring match`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.match_notes import note_games
from sparring.cli.output import print_result, showing_finished, showing_progress

if TYPE_CHECKING:
    from sparring.arena.match import MatchResult, SeatResult
    from sparring.arena.sprt import Sprt

JOB = Job.MEASURE
EXAMPLE = "match backgammon best pubeval --games 2000"


def _conclusion(test: "Sprt", a: str) -> str:
    if test.verdict:
        near, far = (test.elo1, test.elo0) if test.verdict == "H1" else (test.elo0, test.elo1)
        return f"{test.verdict} accepted: the lead of {a} is nearer {near:+g} than {far:+g} Elo"
    if test.stopped_by == "repeats":
        return "no verdict, because the games only repeat"
    return "no verdict within the limit on games"


def _counts(result: "MatchResult | SeatResult") -> str:
    cut_off = result.cut_off or 0
    counts = f"{result.wins:,} won, {result.draws - cut_off:,} drawn, {result.losses:,} lost"
    return counts + f", {cut_off:,} cut off" * bool(cut_off)


def _show(a: str, b: str, result: "MatchResult") -> None:
    from sparring.arena.sprt import SprtResult
    from sparring.report.document import percent

    print(f"{a} scores {percent(result.score, result.interval)} against {b}, with a 95% interval")
    print(f"{result.games:,} games: {_counts(result)}, {result.points_per_game:+.3f} points a game")
    for seat, own in (("first", result.as_first), ("second", result.as_second)):
        assert own is not None
        print(f"  in the {seat} seat: {_counts(own)}, a score of {percent(own.score)}")
    note_games(result)
    if isinstance(result, SprtResult):
        test = result.sprt
        print(f"SPRT: {_conclusion(test, a)} (LLR {test.llr:+.2f}, bounds ±{test.bounds[1]:.2f})")


def command(
    game: options.Game,
    a: Annotated[str, typer.Argument(metavar="A", help=options.PLAYER_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="A's opponent, written in the same way.")],
    games: options.Games = None,
    openings: options.Openings = None,
    epsilon: options.Epsilon = 0.0,
    random_plies: options.RandomPlies = 0,
    frozen_dice: options.FrozenDice = None,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="ELO0 ELO1",
            help="Stop once A's lead is shown to be one or the other, with 5% errors. "
            "--games is then a cap, a million by default.",
        ),
    ] = None,
    save: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Write the games: .mat (backgammon), .pgn, .ggf or .txt (Othello), .jsonl (any).",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    engine_timeout: options.EngineTimeout = options.ENGINE_TIMEOUT,
    engine_options: options.EngineOptions = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Play A against B, in pairs with the same dice and the seats swapped."""
    given = options.keywords(locals())
    from sparring.api.match import match

    with showing_finished(partial(_show, a, b), as_json), showing_progress("games") as progress:
        result = match(**given, progress=progress)
    print_result(result, partial(_show, a, b), as_json)
