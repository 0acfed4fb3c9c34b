"""`summarise_records`: what a set of recorded games holds."""

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.records import RecordsLike, stream_records
from sparring.progress import Progress, silent
from sparring.records.filters import Wanted, Years
from sparring.records.summary import RecordsSummary, summarise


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
    wanted = Wanted(years, player, tournament)
    return summarise(stream_records(load_board_game(game), records, wanted, strict, progress))
