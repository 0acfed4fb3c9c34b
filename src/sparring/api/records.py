"""`summarise_records`: what a set of recorded games holds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sparring.catalog.games import GameLike
from sparring.catalog.records import RecordsLike, load_records
from sparring.progress import Progress, silent
from sparring.records.filters import Years
from sparring.records.records import Rejection

_MOST_FREQUENT = 10


@dataclass(frozen=True)
class RecordsSummary:
    games: int
    """Those kept, unfinished ones included."""
    moves: int
    """Passes are not counted."""
    unfinished: int
    rejected: int
    """In all the files, whatever the filters."""
    first_seat_wins: int
    draws: int
    second_seat_wins: int
    years: dict[int, int]
    """The games of each year."""
    players: int
    tournaments: int
    top_players: dict[str, int]
    """The games of the ten that have most; likewise `top_tournaments`."""
    top_tournaments: dict[str, int]
    rejections: tuple[Rejection, ...]


def _count_names(names: Iterable[str]) -> Counter[str]:
    return Counter(name for name in names if name)


def summarise_records(
    game: GameLike,
    records: RecordsLike,
    *,
    years: Years | None = None,
    player: str | None = None,
    tournament: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> RecordsSummary:
    """Count the games that `load_records` gives for the same arguments."""
    found = load_records(
        game,
        records,
        years=years,
        player=player,
        tournament=tournament,
        strict=strict,
        progress=progress,
    )
    players = _count_names(name for pair in found.players.tolist() for name in dict.fromkeys(pair))
    tournaments = _count_names(found.tournaments)
    return RecordsSummary(
        games=len(found),
        moves=found.moves,
        unfinished=int(np.sum(~found.finished)),
        rejected=found.rejected,
        first_seat_wins=int(np.sum(found.results > 0)),
        draws=int(np.sum(found.results == 0)),
        second_seat_wins=int(np.sum(found.results < 0)),
        years=dict(sorted(Counter(found.years[found.years > 0].tolist()).items())),
        players=len(players),
        tournaments=len(tournaments),
        top_players=dict(players.most_common(_MOST_FREQUENT)),
        top_tournaments=dict(tournaments.most_common(_MOST_FREQUENT)),
        rejections=found.rejections,
    )
