"""`unfinished-wins`: the player gets the upper hand, and then lets the game be drawn.

Training's random moves may end such games, so these are played as the game really is.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparring.arena.trajectory import Trajectory
from sparring.diagnose.finding import Reading, above
from sparring.diagnose.replay import Replay
from sparring.players.chances import one_ply
from sparring.statistics.intervals import rate_interval
from sparring.wording import share

THRESHOLD = 1 / 3
"""The limit on draws among games won or winnable. Perfect tic-tac-toe draws a fifth with random."""
SURE = 0.7
"""A value that stands for about four chances in five of a win, or most of a point."""
_LAST_TURNS, _SELDOM = 10, 0.1


class _Tally(NamedTuple):
    drawn: int
    won: int
    words: str

    @property
    def least(self) -> float:
        return rate_interval(self.drawn, self.drawn + self.won)[0]


def _is_sure(replay: Replay, played: Trajectory, seat: int) -> bool:
    """Whether the champion, in that seat, valued its last moves as winning."""
    game, player = replay.board_game, one_ply(replay.latest)
    plies = np.flatnonzero(played.positions[:-1, -1] == seat)
    plies = plies[plies >= replay.as_played.random_plies][-_LAST_TURNS:]
    if player is None or len(plies) < _LAST_TURNS // 2:
        return False
    turns = [(played.positions[ply], int(played.rolls[ply])) for ply in plies]
    values = [player.values(each, game.children(each, roll)).max() for each, roll in turns]
    return bool(np.median(values) > SURE)


def _tallies(replay: Replay) -> Iterator[_Tally]:
    for seat, points in zip(("first", "second"), replay.against_random.points.T, strict=True):
        # A side that cannot win, such as a lone king, does well to draw.
        if np.mean(points > 0) > _SELDOM > np.mean(points < 0):
            words = f"that it does not lose, moving {seat} against random moves"
            yield _Tally(int(np.sum(points == 0)), int(np.sum(points > 0)), words)
    latest, key = replay.latest, replay.key("finishing")
    played = replay.watch(latest, latest, 2 * max(replay.pairs, 10), key, replay.as_played)
    games = {each.fingerprint: each for each in played}.values()
    drawn = [each for each in games if not each.points]
    sure = sum(_is_sure(replay, each, 0) or _is_sure(replay, each, 1) for each in drawn)
    if sure or len(drawn) < len(games):
        words = "against itself that one side wins, or values as won to the end"
        yield _Tally(sure, len(games) - len(drawn), words)


def detect(replay: Replay) -> Reading:
    _ = replay.board_game
    if (worst := max(_tallies(replay), key=lambda tally: tally.least, default=None)) is None:
        return Reading(None, "The latest champion never gets the upper hand.")
    games = worst.drawn + worst.won
    value, interval = worst.drawn / games, rate_interval(worst.drawn, games)
    evidence = (
        f"Of {games:,} games {worst.words}, the latest champion draws {worst.drawn:,}, or "
        f"{share(value, interval)}; over {THRESHOLD:.0%} is a fault."
    )
    return Reading(above(interval, THRESHOLD), evidence, value, interval, 0.0, THRESHOLD)
