"""`tournament`: every player meets every other, or the first meets the rest."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.api.match import plan_match
from sparring.arena.match import MatchResult, play_pairs
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.players import PlayerLike, load_player
from sparring.errors import InputError, check_count
from sparring.kernel.random import stream_key
from sparring.outside.engines.player import DEFAULT_TIMEOUT, engines_running
from sparring.players.failure import PlayerError
from sparring.progress import Progress, silent
from sparring.statistics.intervals import Interval
from sparring.statistics.ratings import RatingFit, rate_players
from sparring.tabular import Row, Tabular

MAX_PLAYERS = 64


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
    leads: tuple[Lead, ...] = ()
    """From the best player down. Unlike a rating, a lead does not move with the field's mean."""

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


def tournament(
    game: GameLike,
    players: Sequence[PlayerLike],
    *,
    gauntlet: bool = False,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    random_plies: int = 0,
    frozen_dice: int | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> TournamentResult:
    """Play a `match` of `games` between every two `players`, with these options, and rate them.

    In a `gauntlet` only the first player's matches are played.

    If an engine or a function fails, the `PlayerError` has a `PartialTournament` as its `result`.
    """
    if isinstance(players, str):
        raise InputError(f"a tournament takes a list of players, not the one name {players!r}")
    size = check_count("the number of players", len(players), least=2, most=MAX_PLAYERS)
    game = load_game(game)
    field = [load_player(game, player, engine_timeout=engine_timeout) for player in players]
    loop, pairs = plan_match(
        game,
        games,
        openings,
        seed,
        epsilon=epsilon,
        random_plies=random_plies,
        frozen_dice=frozen_dice,
    )
    names = tuple(player.name for player in field)
    meetings = [(a, b) for a, b in itertools.combinations(range(size), 2) if not (gauntlet and a)]
    matches: list[Pairing] = []
    scores, counts = np.full((size, size), np.nan), {}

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
            matches += [Pairing(a, b, error.result)] if error.result else []
            total = sum(pairing.result.games for pairing in matches)
            error.result = PartialTournament(names, total, tuple(matches)) if matches else None
            raise
        result, counts[a, b] = played.result(), played.evidence()
        scores[a, b], scores[b, a] = result.score, 1 - result.score
        matches.append(Pairing(a, b, result))
    fit = rate_players(counts, size)
    mean_scores = np.nanmean(scores, axis=1)
    np.fill_diagonal(scores, 0.5)
    return TournamentResult(
        players=names,
        scores=tuple(tuple(None if np.isnan(s) else s for s in row) for row in scores.tolist()),
        mean_scores=tuple(mean_scores.tolist()),
        ratings=tuple(fit.ratings.tolist()),
        intervals=tuple(map(tuple, fit.intervals().tolist())),
        games=sum(pairing.result.games for pairing in matches),
        distinct_games=sum(pairing.result.distinct_games for pairing in matches),
        matches=tuple(matches),
        leads=_leads(fit),
    )
