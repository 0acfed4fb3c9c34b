"""`draws`: the players settle into drawing each other (Blair & Pollack, section 4.2)."""

import numpy as np

from sparring.arena.match import Pairs, join_pairs
from sparring.diagnose.finding import Reading, above
from sparring.diagnose.replay import Replay
from sparring.statistics.intervals import score_interval
from sparring.wording import counted, share

THRESHOLD = 0.5


def _drawn(played: Pairs) -> float:
    return float(np.mean(played.points == 0))


def _room_to_improve(replay: Replay) -> str:
    """Perfect players may draw too, but a game that they draw they never lose."""
    result = replay.against_random.result()
    meaning = "the draws are not perfect play" if result.losses else "this may be perfect play"
    return (
        f" The latest champion loses {result.losses:,} of {result.games:,} games to random, so "
        f"{meaning}."
    )


def detect(replay: Replay) -> Reading:
    late = [_drawn(match.played) for match in replay.late_matches]
    # The unit is the match: its games may all be the same one.
    value, interval = float(np.mean(late)), score_interval(late)
    if len(late) == len(replay.late):  # no match was left out, so only their games are a sample
        games = join_pairs([match.played for match in replay.late_matches])
        distinct = len(np.unique(games.fingerprints))
        if (by_game := score_interval(games.points.ravel() == 0, distinct))[1] < THRESHOLD:
            interval = by_game
    baseline = _drawn(replay.random_play)
    evidence = (
        f"In the second half of the run, {share(value, interval)} of the games between successive "
        f"champions are drawn, against {baseline:.0%} between random players; over "
        f"{THRESHOLD:.0%} is a fault. That is from {counted(len(late), 'match', 'matches')}."
    )
    detected = above(interval, THRESHOLD)
    if detected and interval[0] <= baseline:
        detected = None
        evidence += " Random players draw about as often, so the cause may be the game itself."
    elif detected:
        evidence += _room_to_improve(replay)
    details = {
        "steps": [match.step for match in replay.self_play_matches],
        "drawn": [_drawn(match.played) for match in replay.self_play_matches],
    }
    return Reading(detected, evidence, value, interval, baseline, THRESHOLD, details)
