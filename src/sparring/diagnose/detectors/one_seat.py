"""`one-seat`: the player is far stronger moving first than second, or the reverse.

The rules may favour a seat. So each seat's score against a rival is compared with what the rival
gets in that seat against itself, in log-odds.
"""

import numpy as np

from sparring.arena.match import Pairs
from sparring.diagnose.finding import Reading, above
from sparring.diagnose.replay import Replay
from sparring.kernel.types import FloatRows
from sparring.statistics.intervals import Z_95

THRESHOLD = 2.0
"""In log-odds: the gap between scoring 73% and 27%."""
_SELDOM = 0.1
"""A seat that loses at most this share may be playing perfectly, so it is not called the weaker."""
_NEAR_RANDOM = 0.15


def _log_odds(scores: FloatRows) -> tuple[float, float]:
    """The log-odds of `scores`, and their variance. An added win and loss keep both finite."""
    won, lost = float(scores.sum()) + 1, float((1 - scores).sum()) + 1
    return float(np.log(won / lost)), 1 / won + 1 / lost


def judge(name: str, played: Pairs, among_itself: Pairs) -> Reading:
    """`played` is the champion's match with the rival `name`; `among_itself` is its self-play."""
    usual = np.concatenate([among_itself.scores[:, 0], 1 - among_itself.scores[:, 1]])
    (first, second, edge), variances = np.transpose(
        [_log_odds(each) for each in (*played.scores.T, usual)]
    )
    gap, margin = float(first - second - 2 * edge), Z_95 * float(variances @ (1, 1, 4)) ** 0.5
    by_seat, weaker = played.scores.mean(axis=0).tolist(), int(gap > 0)
    evidence = (
        f"Against {name}, the latest champion scores {by_seat[0]:.0%} moving first and "
        f"{by_seat[1]:.0%} moving second, in {len(played.scores):,} games each."
    )
    details = {"first": by_seat[0], "second": by_seat[1], "yardstick_first": float(usual.mean())}
    lost, won = np.mean(played.points[:, weaker] < 0), np.mean(played.points[:, 1 - weaker] > 0)
    if min(lost, won) <= _SELDOM:
        evidence += " Games so one-sided cannot show that either seat is the weaker."
        return Reading(False, evidence, details=details)
    interval = max(0.0, abs(gap) - margin), abs(gap) + margin
    evidence += (
        f" Against itself, {name} scores {usual.mean():.0%} moving first. Allowing for that, the "
        f"champion is better moving {'first' if gap > 0 else 'second'} by {abs(gap):.1f} in "
        f"log-odds ({interval[0]:.1f}–{interval[1]:.1f}); over {THRESHOLD:g} is a fault."
    )
    details["weaker_gain"] = by_seat[weaker] - abs(weaker - float(usual.mean()))
    return Reading(
        above(interval, THRESHOLD), evidence, abs(gap), interval, 0.0, THRESHOLD, details
    )


def detect(replay: Replay) -> Reading:
    """Games against random moves are cheap, but reveal only a seat that plays almost at random."""
    _, rival = replay.board_game, replay.outside_opponent
    key, many = replay.key("random seats"), len(replay.against_random.points)
    among_random = replay.match(replay.random, replay.random, many, key, replay.real)
    cheap = judge("random", replay.against_random, among_random)
    if cheap.detected and cheap.details["weaker_gain"] < _NEAR_RANDOM:
        return cheap
    return judge(rival.name, rival.latest_pairs, rival.against_itself)
