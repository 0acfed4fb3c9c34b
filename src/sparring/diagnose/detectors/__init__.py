"""The faults that a diagnosis looks for. Each has a module whose `detect` reads a `Replay`."""

from collections.abc import Callable
from dataclasses import dataclass

from sparring.diagnose.detectors import (
    capacity,
    collapse,
    cycling,
    disengagement,
    draws,
    drift,
    exploration,
    hidden_by_search,
    missed_tactics,
    narrowing,
    one_seat,
    rate_too_high,
    rate_too_low,
    real_play,
    stall,
    too_short,
    turn_taking,
    unfinished_wins,
)
from sparring.diagnose.finding import Reading
from sparring.diagnose.replay import Replay


@dataclass(frozen=True)
class Detector:
    detect: Callable[[Replay], Reading]
    meaning: str
    measure: str
    """What the finding's value measures, in words."""
    champions: int = 1
    """The fewest trained champions that the detector needs."""
    mimics: tuple[str, ...] = ()
    """The faults that give the same signs. If one is found, this verdict becomes "cannot tell"."""


SELF_PLAY = {
    "draws": Detector(
        draws.detect,
        "the players have settled into drawing each other",
        "games drawn, with each match counted as one sample",
        5,
    ),
    "narrowing": Detector(
        narrowing.detect,
        "self-play keeps to a few games, and neglects all others",
        "distinct games or positions, beside random play's",
        10,
    ),
    "turn-taking": Detector(
        turn_taking.detect,
        "the seat decides the result, because early moves throw the game",
        "lead of the winning seat",
        10,
    ),
    "cycling": Detector(
        cycling.detect,
        "the champions beat each other in circles",
        "the part of a result that no ranking of the champions explains, in log-odds",
        5,
    ),
    "drift": Detector(
        drift.detect,
        "better champions were replaced by worse ones",
        "fall from the best champion to the later ones, in games among them",
        5,
    ),
    "stall": Detector(
        stall.detect,
        "almost no challenger passes the gate, and strength is flat",
        "challengers that pass",
        5,
    ),
    "disengagement": Detector(
        disengagement.detect,
        "one side wins nearly every game, so selection has nothing to go on",
        "time for which one side wins all",
        5,
    ),
}
"""The faults of learning from one's own games, whatever the learner."""
DETECTORS = SELF_PLAY | {
    "collapse": Detector(
        collapse.detect,
        "the model no longer tells moves apart",
        "positions in which all moves tie, or dead units",
    ),
    "rate-too-high": Detector(
        rate_too_high.detect,
        "the learning rate is too high",
        "score of the averaged weights against the latest",
        mimics=("too-little-exploration", "too-short"),
    ),
    "rate-too-low": Detector(
        rate_too_low.detect,
        "the learning rate is too low",
        "correlation between successive changes of the values",
        mimics=("too-little-exploration", "too-short", "too-little-capacity"),
    ),
    "too-little-capacity": Detector(
        capacity.detect, "the model is too small", "gain in fit from a larger model"
    ),
    "too-little-exploration": Detector(
        exploration.detect,
        "self-play tries too few different moves",
        "positions reached, beside play with random moves",
    ),
    "too-short": Detector(
        too_short.detect,
        "the run stopped too early",
        "learning rate at the end, beside its first value",
        mimics=("collapse",),
    ),
    "missed-tactics": Detector(
        missed_tactics.detect,
        "the player overlooks wins and losses that are one move away",
        "wins and blocks missed",
    ),
    "hidden-by-search": Detector(
        hidden_by_search.detect,
        "the strength comes from search, and the model has not learned",
        "score against the first, without search",
    ),
    "one-seat": Detector(
        one_seat.detect,
        "the player is strong in only one seat",
        "gap between moving first and second, in log-odds",
    ),
    "unfinished-wins": Detector(
        unfinished_wins.detect, "the player does not finish won games", "won games that are drawn"
    ),
    "loses-to-random": Detector(
        real_play.loses_to_random,
        "the player is worse than random moves",
        "score against random",
    ),
    "worse-than-halfway": Detector(
        real_play.worse_than_halfway,
        "the latest champion is weaker than those from halfway",
        "score against them, as the game is really played",
        2,
    ),
}
CAUSES_FIRST = (
    "disengagement",
    "stall",
    "too-little-exploration",
    "too-short",
    "rate-too-high",
    "too-little-capacity",
    "rate-too-low",
    "collapse",
    "unfinished-wins",
    "narrowing",
    "turn-taking",
    "draws",
    "cycling",
    "drift",
    "hidden-by-search",
    "one-seat",
    "loses-to-random",
    "worse-than-halfway",
    "missed-tactics",
)
"""Each can bring about the signs of those after it, so it is the one to mend first."""
