"""`sparring tournament`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.match_notes import note_games
from sparring.cli.output import print_result, print_table, showing_finished, showing_progress
from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.arena.tournament import PartialTournament, TournamentResult

JOB = Job.MEASURE
EXAMPLE = "tournament othello discs heuristic best --openings 4"


def _span(interval: tuple[float, float]) -> str:
    return " to ".join(f"{round(end) if math.isfinite(end) else end:+}" for end in interval)


def _show(result: "TournamentResult") -> None:
    ranking = sorted(range(len(result.players)), key=lambda place: -result.ratings[place])

    def against(place: int, other: int) -> str:
        score = result.scores[place][other]
        return "-" if other == place or score is None else f"{score:.1%}"

    leads = {lead.ahead: f"{round(lead.elo)} ({_span(lead.interval)})" for lead in result.leads}
    rows = [
        (
            str(rank),
            result.players[place],
            f"{round(result.ratings[place]):+}",
            _span(result.intervals[place]),
            leads.get(place, "-"),
            f"{result.mean_scores[place]:.1%}",
            *(against(place, other) for other in ranking),
        )
        for rank, place in enumerate(ranking, 1)
    ]
    columns = ("", "player", "Elo", "95% interval", "lead over next", "score")
    print_table((*columns, *(f"v {row[0]}" for row in rows)), rows)
    opened = f", each opened with {counted(result.random_plies, 'random move')}"
    each = f"{result.matches[0].result.games:,} a match{opened * bool(result.random_plies)}"
    print(f"{result.games:,} games, {each}")
    if not all(math.isfinite(end) for interval in result.intervals for end in interval):
        print(
            "inf: some players scored nothing against those above them, so that gap has no upper "
            "limit, and its Elo is only a guess. Ratings have mean 0, so all of them share the "
            "doubt: compare the leads, play more games, or add players of middling strength."
        )
    note_games(result)


def _show_matches(partial: "PartialTournament") -> None:
    from sparring.report.document import percent

    rows = [
        (
            partial.players[pairing.a],
            partial.players[pairing.b],
            f"{pairing.result.games:,}",
            percent(pairing.result.score, pairing.result.interval),
        )
        for pairing in partial.matches
    ]
    print_table(("player", "against", "games", "score"), rows)


def command(
    game: options.Game,
    players: Annotated[
        list[str], typer.Argument(metavar="PLAYER...", help=f"Two or more. {options.PLAYER_HELP}")
    ],
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only the first player against each other one.")
    ] = False,
    games: options.Games = None,
    openings: options.Openings = None,
    epsilon: options.Epsilon = 0.0,
    random_plies: Annotated[
        int | None,
        typer.Option(
            help="This many first moves of each game are random. "
            "Default: a few, if the games would otherwise repeat."
        ),
    ] = None,
    frozen_dice: options.FrozenDice = None,
    engine_timeout: options.EngineTimeout = options.ENGINE_TIMEOUT,
    engine_options: options.EngineOptions = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Play a match between every two players, and rate them on the Elo scale."""
    given = options.keywords(locals())
    from sparring.api.tournament import tournament

    with showing_finished(_show_matches, as_json), showing_progress("games") as progress:
        result = tournament(**given, progress=progress)
    print_result(result, _show, as_json)
