"""What `match` and `tournament` both say about their games."""

from typing import TYPE_CHECKING

from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.arena.match import MatchResult
    from sparring.arena.tournament import TournamentResult


def note_games(result: "MatchResult | TournamentResult") -> None:
    """The first seat's score, how games were ended early, and those that were played twice."""
    from sparring.report.document import percent

    assert result.first_seat_score is not None
    first_seat = percent(result.first_seat_score, result.first_seat_interval)
    print(f"Whoever has the first seat scores {first_seat}.")
    if result.cut_off:
        print(
            f"The limit on turns, MAX_PLIES, cut off {counted(result.cut_off, 'game')}. "
            "Such a game scores half for each side."
        )
    if result.repetitions:
        print(f"A repeated position, by REPEATS, drew {counted(result.repetitions, 'game')}.")
    distinct = result.distinct_games
    if distinct == 1:
        print("No two are distinct, and the intervals count them as one game.")
    elif distinct < result.games:
        print(f"Only {distinct:,} are distinct, and the intervals allow for the repeats.")
    if distinct < result.games / 2:
        print("To vary a board game, add or raise --openings, --random-plies or --epsilon.")
