"""Whether a run learned and still does, by its own champions and by an outside opponent."""

from dataclasses import dataclass

from sparring.arena.match import MatchResult
from sparring.diagnose.finding import above
from sparring.diagnose.outside_opponent import ChampionResult
from sparring.diagnose.replay import Replay
from sparring.statistics.intervals import Interval, difference_interval
from sparring.wording import share

FLAT = 0.55
"""Under this score against the champions from halfway, a run has levelled off."""
LEARNED = 0.65
"""Over this score against its first champion, it has learned."""
AHEAD = 0.52
"""Over this score against the champions from halfway, it is still improving."""
_OUTSIDE_FLAT = 0.05
IMPROVING, LEVEL, WORSE, UNCLEAR = "improving", "level", "worse", "unclear"


@dataclass(frozen=True)
class Trend:
    state: str
    """In the second half: "improving", "level", "worse" or "unclear"."""
    has_learned: bool | None
    disagree: bool
    """Whether the champions' games against each other tell another story than the yardstick."""
    against_first: MatchResult
    against_halfway: MatchResult
    """The latest champion against those from halfway, as the game is really played."""
    along: tuple[ChampionResult, ...]
    """Champions along the run, against those from halfway."""
    yardstick: str
    """The name of the outside opponent."""
    marks: tuple[ChampionResult, ...]
    """Champions along the run, against the yardstick."""
    evidence: str

    @property
    def gains_only_on_itself(self) -> bool:
        """Whether it beats its own earlier champions, while the yardstick shows no gain."""
        return self.disagree and self.against_halfway.interval[0] > AHEAD


def _state(interval: Interval, ahead: float, flat: float) -> str:
    """The state that the `interval` of a gain shows, where 0 is no change."""
    low, high = interval
    if low > ahead or high < -ahead:
        return IMPROVING if low > 0 else WORSE
    return LEVEL if high < flat else UNCLEAR


def _gain(later: ChampionResult, earlier: ChampionResult) -> Interval:
    a, b = later.result, earlier.result
    return difference_interval(a.score, a.interval, b.score, b.interval)


def measure_trend(replay: Replay) -> Trend:
    (whole, in_training), rival = replay.gains, replay.outside_opponent
    late = replay.against_halfway[replay.steps[-1]]
    marks, name = rival.marks, rival.name
    low, high = late.interval
    inside = _state((low - 0.5, high - 0.5), AHEAD - 0.5, FLAT - 0.5)
    outside = _state(_gain(marks[1], marks[0.5]), 0, _OUTSIDE_FLAT)
    first, middle, last = (
        share(marks[at].result.score, marks[at].result.interval) for at in (0, 0.5, 1)
    )
    evidence = (
        f"The latest champion scores {share(late.score, late.interval)} against those from "
        f"halfway, in {late.games:,} games {replay.as_played_note}."
    )
    if inside != IMPROVING and in_training.interval[0] > max(AHEAD, high):
        score = share(in_training.score, in_training.interval)
        evidence += (
            f" Only in games like its training does it score {score}.{replay.measuring_note}"
        )
    evidence += (
        f" Against {name}, the run went from {first} at the start to {middle} halfway and {last} "
        f"at the end, the last in {marks[1].result.games:,} games."
    )
    if marks[0.5].step == marks[0].step:
        evidence += " The first half has no other champion, so the first stands in for halfway."
    # Beating the yardstick nearly always leaves no room to show a gain.
    if outside == LEVEL and min(marks[0.5].result.score, marks[1].result.score) > 0.9:
        outside = UNCLEAR
    disagree = UNCLEAR not in (inside, outside) and inside != outside
    if disagree:
        words = {IMPROVING: "a gain", LEVEL: "no gain", WORSE: "a loss"}
        evidence += (
            f" The two disagree: its own champions show {words[inside]}, and {name} shows "
            f"{words[outside]}."
        )
    elif (inside == UNCLEAR) != (outside == UNCLEAR):
        unsure = "among its own champions" if inside == UNCLEAR else f"against {name}"
        evidence += f" The change since halfway {unsure} is too uncertain to judge."
    # If one measure shows a change and the other shows none, the change counts.
    shown = [state for state in (outside, inside) if state in (IMPROVING, WORSE)]
    state = shown[0] if len(set(shown)) == 1 else UNCLEAR if shown else inside
    has_learned = above(whole.interval, LEARNED)
    if _gain(marks[1], marks[0])[0] > 2 * _OUTSIDE_FLAT:
        has_learned = True
    distinct = tuple({mark.step: mark for mark in marks.values()}.values())
    along = tuple(ChampionResult(*each) for each in sorted(replay.against_halfway.items()))
    evidence = replay.history.worded(evidence)
    return Trend(state, has_learned, disagree, whole, late, along, name, distinct, evidence)
