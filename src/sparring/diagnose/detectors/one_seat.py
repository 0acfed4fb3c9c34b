"""`one-seat`: the player is far stronger moving first than second, or the reverse.

The rules may favour a seat. So each seat's score against an outside rival is compared with what the
rival gets in that seat against itself, in log-odds.
"""

import numpy as np

from sparring.diagnose.finding import Reading, above
from sparring.diagnose.replay import Replay
from sparring.kernel.types import FloatRows
from sparring.statistics.intervals import Z_95

THRESHOLD = 2.0
"""In log-odds: the gap between scoring 73% and 27%."""


def _log_odds(scores: FloatRows) -> tuple[float, float]:
    """With its variance. An imagined win and loss keep both finite."""
    won, lost = float(scores.sum()) + 1, float((1 - scores).sum()) + 1
    return float(np.log(won / lost)), 1 / won + 1 / lost


def detect(replay: Replay) -> Reading:
    _, rival = replay.board_game, replay.outside_opponent
    scores, usual = rival.latest_pairs.scores, rival.against_itself.scores
    usual = np.concatenate([usual[:, 0], 1 - usual[:, 1]])
    (first, second, edge), variances = np.transpose(
        [_log_odds(each) for each in (*scores.T, usual)]
    )
    gap, margin = float(first - second - 2 * edge), Z_95 * float(variances @ (1, 1, 4)) ** 0.5
    interval = max(0.0, abs(gap) - margin), abs(gap) + margin
    by_seat = scores.mean(axis=0).tolist()
    evidence = (
        f"Against {rival.name}, the latest champion scores {by_seat[0]:.0%} moving first and "
        f"{by_seat[1]:.0%} moving second, in {len(scores):,} games each. Against itself, "
        f"{rival.name} scores {usual.mean():.0%} moving first. Allowing for that, the champion "
        f"is better moving {'first' if gap > 0 else 'second'} by {abs(gap):.1f} in log-odds "
        f"({interval[0]:.1f}–{interval[1]:.1f}); over {THRESHOLD:g} is a fault."
    )
    details = {"first": by_seat[0], "second": by_seat[1], "yardstick_first": float(usual.mean())}
    return Reading(
        detected=above(interval, THRESHOLD),
        evidence=evidence,
        value=abs(gap),
        interval=interval,
        baseline=0.0,
        threshold=THRESHOLD,
        details=details,
    )
