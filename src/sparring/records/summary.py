"""Counts what a set of recorded games holds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sparring.records.records import CUT_OFF, Records, Rejection

_MOST_FREQUENT = 10


@dataclass(frozen=True)
class RecordsSummary:
    games: int
    """The games that were kept, unfinished ones included."""
    moves: int
    """Passes are not counted."""
    unfinished: int
    rejected: int
    """The faulty games in all the files, whatever the filters."""
    first_seat_wins: int
    draws: int
    """Includes draws by repetition, and the games that were `cut_off`."""
    second_seat_wins: int
    cut_off: int
    """The games that reached the limit on turns."""
    years: dict[int, int]
    """The games of each year."""
    players: int
    tournaments: int
    top_players: dict[str, int]
    """The number of games of the ten most frequent players. `top_tournaments` is similar."""
    top_tournaments: dict[str, int]
    rejections: tuple[Rejection, ...]
    skipped: int = 0
    """Files and folders within the given folders that were not read."""
    skipped_files: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def summarise(batches: Iterable[Records]) -> RecordsSummary:
    totals, by_year = Counter[str](), Counter[int]()
    players, tournaments = Counter[str](), Counter[str]()
    remarks = []
    for found in batches:
        totals.update(
            games=len(found),
            moves=found.moves,
            unfinished=int(np.sum(~found.finished)),
            rejected=found.rejected,
            first_seat_wins=int(np.sum(found.results > 0)),
            draws=int(np.sum(found.results == 0)),
            second_seat_wins=int(np.sum(found.results < 0)),
            cut_off=int(np.sum(found.endings == CUT_OFF)),
        )
        by_year.update(found.years[found.years > 0].tolist())
        pairs = found.players.tolist()
        players.update(name for pair in pairs for name in dict.fromkeys(pair) if name)
        tournaments.update(filter(None, found.tournaments))
        remarks.append((found.rejections, found.skipped, found.warnings))
    rejections, skipped, warnings = (tuple(chain(*kind)) for kind in zip(*remarks, strict=True))
    return RecordsSummary(
        **totals,
        years=dict(sorted(by_year.items())),
        players=len(players),
        tournaments=len(tournaments),
        top_players=dict(players.most_common(_MOST_FREQUENT)),
        top_tournaments=dict(tournaments.most_common(_MOST_FREQUENT)),
        rejections=rejections,
        skipped=len(skipped),
        skipped_files=skipped,
        warnings=warnings,
    )
