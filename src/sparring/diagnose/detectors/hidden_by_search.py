"""`hidden-by-search`: the player does well by searching, while its model has learnt nothing."""

from sparring.diagnose.finding import DoesNotApply, Reading, above, below, both
from sparring.diagnose.replay import Replay
from sparring.players.chances import one_ply
from sparring.wording import share

THRESHOLD = 0.65
"""The latest model's score against the first, both without search."""
_SHARE, _PAIRS = 0.05, 100


def detect(replay: Replay) -> Reading:
    if (with_search := replay.history.with_search) is None:
        raise DoesNotApply("the players have no search that Sparring can take away")
    searcher = with_search(replay.steps[-1])
    latest, first = one_ply(searcher), one_ply(with_search(replay.steps[0]))
    assert latest and first
    key, variant = replay.key("bare models"), replay.measuring
    bare = replay.match(latest, first, 5 * max(replay.pairs, 20), key, variant).result()
    evidence = (
        f"Without search, the latest champion scores {share(bare.score, bare.interval)} against "
        f"the first, in {bare.games:,} games; under {THRESHOLD:.0%} is a fault."
    )
    detected = below(bare.interval, THRESHOLD)
    if detected is not False:
        seconds = replay.match(searcher, first, 2, key, variant).cpu_seconds / 2
        pairs = replay.allowance.count(_PAIRS, _SHARE, seconds, least=10)
        searched = replay.match(searcher, first, pairs, replay.key("searched"), variant).result()
        evidence += (
            f" With its search it scores {share(searched.score, searched.interval)} against that "
            f"same player, in {searched.games:,} games."
        )
        detected = both(detected, above(searched.interval, THRESHOLD))
    return Reading(detected, evidence, bare.score, bare.interval, None, THRESHOLD)
