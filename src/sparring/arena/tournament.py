"""A round robin among named players, with their ratings."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import BoardLoop, GameLoop
from sparring.arena.match import MatchResult, Pairs, play_pairs
from sparring.arena.round_robin import Meeting, round_robin
from sparring.kernel.random import stream_key
from sparring.kernel.types import Floats
from sparring.outside.engines.player import engines_running
from sparring.players.failure import PlayerError
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.statistics.intervals import Interval, score_interval
from sparring.statistics.ratings import RatingFit, rate_players
from sparring.tabular import Row, Tabular


@dataclass(frozen=True)
class Pairing:
    """One match of a tournament. `a` and `b` are places in its list of players."""

    a: int
    b: int
    result: MatchResult


@dataclass(frozen=True)
class Lead:
    """How far one player is rated above the next. `ahead` and `behind` are places in the list."""

    ahead: int
    behind: int
    elo: float
    interval: Interval


@dataclass(frozen=True)
class TournamentResult(Tabular):
    """Every list is in the order in which the players were given."""

    players: tuple[str, ...]
    scores: tuple[tuple[float | None, ...], ...]
    """The row's score against the column, from 0 to 1: ½ on the diagonal, None where unplayed."""
    mean_scores: tuple[float, ...]
    """Each player's score against all those that it met."""
    ratings: tuple[float, ...]
    """Bradley–Terry, on the Elo scale, with mean 0."""
    intervals: tuple[Interval, ...]
    """95%, for `ratings`. They are computed over pairs, and discount repeated games.

    An end is infinite, or null in JSON, if the games set it no limit, as after a perfect score.
    """
    games: int
    distinct_games: int
    matches: tuple[Pairing, ...]
    leads: tuple[Lead, ...]
    """From the best player down. Unlike a rating, a lead does not move with the field's mean."""
    cut_off: int
    repetitions: int
    first_seat_score: float
    first_seat_interval: Interval
    """The four fields from `cut_off` to here are as in `MatchResult`, over all the matches."""
    random_plies: int
    """The number of random moves at the start of each game."""

    def _entries(self) -> list[Row]:
        names = self.players
        if len(set(names)) < len(names):
            names = tuple(f"{name} ({place})" for place, name in enumerate(names, 1))
        columns = (names, self.ratings, self.intervals, self.mean_scores, self.scores)
        return [
            {"player": name, "rating": rating, "interval": interval, "mean_score": mean}
            | {"against": dict(zip(names, scores, strict=True))}
            for name, rating, interval, mean, scores in zip(*columns, strict=True)
        ]


@dataclass(frozen=True)
class PartialTournament(Tabular):
    """What was played before a player failed. The last match may be cut short."""

    ROWS = "matches"

    players: tuple[str, ...]
    games: int
    matches: tuple[Pairing, ...]


def _leads(fit: RatingFit) -> tuple[Lead, ...]:
    ranking = np.argsort(-fit.ratings, kind="stable").tolist()
    ahead, behind = ranking[:-1], ranking[1:]
    elos = (fit.ratings[ahead] - fit.ratings[behind]).tolist()
    return tuple(
        map(Lead, ahead, behind, elos, map(tuple, fit.lead_intervals(ahead, behind).tolist()))
    )


def play_tournament(
    field: Sequence[Player], loop: GameLoop, pairs: int, *,
    gauntlet: bool, seed: int, workers: int | None, progress: Progress,
) -> TournamentResult:  # fmt: skip
    """If an engine or a function fails, the `PlayerError` has a `PartialTournament` as `result`."""
    names, matches = tuple(player.name for player in field), list[Pairing]()
    first_seat, evidence = list[Floats](), list[float]()

    def play(meetings: list[Meeting]) -> Iterator[Pairs]:
        def report(done: int, total: int, status: str) -> None:
            sides = (names[place] for place in meetings[len(matches)])
            progress(len(matches) * total + done, len(meetings) * total, " against ".join(sides))

        for a, b in meetings:
            agents, key = (field[a].agent, field[b].agent), stream_key(seed, "tournament", a, b)
            try:
                with engines_running(field[a], field[b]):
                    played = play_pairs(
                        loop, *agents, range(pairs), key=key, workers=workers, progress=report
                    )
            except PlayerError as error:
                matches.extend([Pairing(a, b, error.result)] if error.result else [])
                total = sum(pairing.result.games for pairing in matches)
                error.result = PartialTournament(names, total, tuple(matches)) if matches else None
                raise
            matches.append(Pairing(a, b, played.result()))
            first_seat.append(played.first_seat_scores)
            evidence.append(played.independent_pairs)
            yield played

    table = round_robin(len(field), play, gauntlet=gauntlet)
    fit = rate_players(table.evidence, len(field))
    # The matches weigh alike in the first seat's score, however often each repeated its games.
    pooled = len(evidence) * statistics.harmonic_mean(evidence)
    return TournamentResult(
        players=names,
        scores=tuple(
            tuple(None if np.isnan(s) else s for s in row) for row in table.scores.tolist()
        ),
        mean_scores=tuple(table.mean_scores.tolist()),
        ratings=tuple(fit.ratings.tolist()),
        intervals=tuple(map(tuple, fit.intervals().tolist())),
        games=sum(pairing.result.games for pairing in matches),
        distinct_games=sum(pairing.result.distinct_games for pairing in matches),
        matches=tuple(matches),
        leads=_leads(fit),
        cut_off=sum(pairing.result.cut_off or 0 for pairing in matches),
        repetitions=sum(pairing.result.repetitions or 0 for pairing in matches),
        first_seat_score=float(np.mean(first_seat, dtype=np.float64)),
        first_seat_interval=score_interval(np.ravel(first_seat), pooled),
        random_plies=loop.random_plies if isinstance(loop, BoardLoop) else 0,
    )
