"""`too-little-exploration`: a learner of values keeps to a few lines, and so knows no others."""

import numpy as np

from sparring.arena.game_loop import NOISE, Variant
from sparring.diagnose.detectors import missed_tactics
from sparring.diagnose.detectors.narrowing import variety
from sparring.diagnose.finding import DoesNotApply, Reading, above, below, both
from sparring.diagnose.replay import Replay, spread
from sparring.diagnose.trend import FLAT
from sparring.statistics.intervals import mean_interval
from sparring.wording import share

THRESHOLD = 0.4
"""A share of the positions that the same champion reaches with `NOISE` random moves."""
_MANY_MISSES = 1 / 3
"""A share of the wins and blocks that a random player misses."""
_CHAMPIONS, _GAMES, _SHARE = 4, 100, 0.08
_ENOUGH_GAMES = 20
"""In fewer games, random moves have had too little chance to lead elsewhere."""


def _coverage(replay: Replay, step: int, games: int) -> tuple[int, int]:
    """The distinct positions in a champion's self-play: as in training, and with more noise."""
    player, key = replay.player(step), replay.key("exploration", step)
    as_trained, noisy = (
        variety(replay.watch(player, player, games, key, variant))[1]
        for variant in (replay.variant, replay.noisy)
    )
    return as_trained, noisy


def _misses_many(replay: Replay) -> tuple[bool | None, str]:
    try:
        misses = missed_tactics.detect(replay)
    except DoesNotApply:
        return None, "Its games had too few of those to tell."
    assert misses.interval and misses.baseline
    words = f"It misses {misses.value:.0%} of those, where a random player misses "
    words += f"{misses.baseline:.0%}."
    return above(misses.interval, _MANY_MISSES * misses.baseline), words


def _of_checkpoints(replay: Replay) -> Reading:
    """How a user's learner explored is not known, so judge by how narrowly its checkpoints play."""
    late = [replay.player(replay.steps[row]) for row in spread(replay.late, _CHAMPIONS)]
    games, key = replay.pairs, replay.key("exploration")
    (_, plain), (_, noisy) = (
        variety([one for player in late for one in replay.watch(player, player, games, key, how)])
        for how in (Variant(), replay.noisy)
    )
    evidence = (
        f"Against themselves, the last {len(late)} champions reach {plain:,} positions in all, "
        f"against {noisy:,} with {NOISE:.0%} random moves; under {THRESHOLD:.0%} of that is "
        "narrow play. A master of the game may play narrowly too, so it is a fault only if the "
        "player has also stopped improving, and often misses a win or a block that is one move "
        "away."
    )
    is_narrow = plain < THRESHOLD * noisy or (None if games < _ENOUGH_GAMES else False)
    detected = both(is_narrow, below(replay.late_gain.interval, FLAT))
    if detected is not False:
        misses_many, words = _misses_many(replay)
        detected, evidence = both(detected, misses_many), f"{evidence} {words}"
    elif is_narrow:
        evidence += " This one still gains on its earlier self."
    return Reading(detected, evidence, plain / noisy, None, 1.0, THRESHOLD)


def detect(replay: Replay) -> Reading:
    _ = replay.board_game
    if not replay.history.is_run:
        return _of_checkpoints(replay)
    if "learning_rate" not in replay.history.log:
        raise DoesNotApply("for learners that only compare results, narrowing covers it")
    if replay.learnt_model(replay.steps[-1])[1].has_policy():
        raise DoesNotApply("the run explores by drawing its moves from its policy")
    each = _CHAMPIONS * replay.seconds_a_pair
    games = max(replay.pairs, replay.allowance.count(_GAMES, _SHARE, each, _ENOUGH_GAMES))
    counts = np.array(
        [_coverage(replay, replay.steps[row], games) for row in spread(replay.late, _CHAMPIONS)]
    )
    shares = np.minimum(counts[:, 0] / counts[:, 1], 1)
    value = float(shares.mean())
    low, high = np.clip(mean_interval(shares.tolist()) or (value, value), 0, 1).tolist()
    as_trained, noisy = counts.mean(axis=0).tolist()
    evidence = (
        f"In {games:,} games against itself, played as in training, a late champion reaches "
        f"{as_trained:,.0f} distinct positions, and {noisy:,.0f} with at least {NOISE:.0%} random "
        f"moves. The first is {share(value, (low, high))} of the second; under {THRESHOLD:.0%} is "
        "a fault."
    )
    details = {"positions": as_trained, "noisy_positions": noisy}
    return Reading(
        below((low, high), THRESHOLD), evidence, value, (low, high), 1.0, THRESHOLD, details
    )
