"""Two faults that training's own games can hide, since those have random moves in them."""

from sparring.diagnose.finding import CannotTell, Reading, below
from sparring.diagnose.replay import Replay
from sparring.wording import share

RANDOM_LEVEL, WORSE = 0.45, 0.48


def loses_to_random(replay: Replay) -> Reading:
    _, result = replay.board_game, replay.against_random.result()
    evidence = (
        f"From the real start, the latest champion scores {share(result.score, result.interval)} "
        f"against random moves, in {result.games:,} games; under {RANDOM_LEVEL:.0%} is a fault."
    )
    detected = below(result.interval, RANDOM_LEVEL)
    return Reading(detected, evidence, result.score, result.interval, 0.5, RANDOM_LEVEL)


def worse_than_halfway(replay: Replay) -> Reading:
    _, halfway = replay.board_game, replay.history.stretch(0.5)
    if halfway[-1] in (0, replay.steps[-1]):
        raise CannotTell("There is no champion from halfway.", "Keep champions more often.")
    result = replay.against_halfway[replay.steps[-1]]
    evidence = (
        f"The latest champion scores {share(result.score, result.interval)} against the halfway "
        f"champions, in {result.games:,} games {replay.as_played_note}; under {WORSE:.0%} is a "
        "fault."
    )
    details = {"best_step": halfway[len(halfway) // 2]}
    detected = below(result.interval, WORSE)
    return Reading(detected, evidence, result.score, result.interval, 0.5, WORSE, details)
