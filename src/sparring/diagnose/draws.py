"""`draws`: the players settle into drawing each other (Blair & Pollack, section 4.2)."""

import numpy as np

from sparring.arena.match import Pairs, join_pairs
from sparring.arena.statistics import score_interval
from sparring.diagnose.finding import Reading, above, share
from sparring.diagnose.replay import Replay

THRESHOLD = 0.5


def _drawn(played: Pairs) -> float:
    return float(np.mean(played.points == 0))


def detect(replay: Replay) -> Reading:
    late = [_drawn(bout.played) for bout in replay.late_bouts]
    # The unit is the bout: its games may all be the same one.
    value, interval = float(np.mean(late)), score_interval(late)
    baseline = _drawn(replay.random_play)
    total = join_pairs([bout.played for bout in replay.late_bouts]).result()
    evidence = (
        f"In the second half of the run, {share(value, interval)} of the games between successive "
        f"champions are drawn, against {baseline:.0%} between random players; the limit is "
        f"{THRESHOLD:.0%}. That is from {len(late)} matches, with {total.distinct_games:,} "
        f"distinct games among {total.games:,}."
    )
    detected = above(interval, THRESHOLD)
    if detected and interval[0] <= baseline:
        detected = None
        evidence += " Random players draw about as often, so the cause may be the game itself."
    details = {
        "steps": [bout.step for bout in replay.bouts],
        "drawn": [_drawn(bout.played) for bout in replay.bouts],
    }
    return Reading(detected, evidence, value, interval, baseline, THRESHOLD, details)
