"""Runs every detector on a run, and puts the result into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.diagnose import (
    advice,
    cycling,
    disengagement,
    draws,
    drift,
    narrowing,
    stall,
    turn_taking,
)
from sparring.diagnose.finding import CannotTell, DoesNotApply, Reading, above, share
from sparring.diagnose.replay import Replay
from sparring.games.interface.game import Game
from sparring.progress import Progress, silent
from sparring.runs.folder import Run
from sparring.statistics.intervals import Interval
from sparring.tabular import Row, Tabular
from sparring.wording import counted

MIN_CHAMPIONS, MIN_STEPS, MIN_GAMES = 10, 30, 1000

MEANINGS = {
    "draws": "the players have settled into drawing each other",
    "narrowing": "self-play keeps to a few games, and neglects all others",
    "turn-taking": "the seat decides the result, because early moves throw the game",
    "cycling": "the champions beat each other in circles",
    "drift": "better champions were replaced by luckier ones",
    "stall": "almost no challenger passes the gate, and strength is flat",
    "disengagement": "one side wins nearly every game, so selection has nothing to go on",
}
_ON_REPLAYS: dict[str, Callable[[Replay], Reading]] = {
    "draws": draws.detect,
    "narrowing": narrowing.detect,
    "turn-taking": turn_taking.detect,
    "cycling": cycling.detect,
    "drift": drift.detect,
    "stall": stall.detect,
}
_CAUSES_FIRST = ("disengagement", "stall", "narrowing", "turn-taking", "draws", "cycling", "drift")
"""Each can bring about those after it, so its remedy is the one to try first."""


@dataclass(frozen=True)
class Finding:
    """One fault of self-play. The numbers are None if nothing could be measured."""

    name: str
    detected: bool | None
    """None is "cannot tell"."""
    applies: bool
    """False if the run cannot have this fault, such as `stall` without a gate."""
    evidence: str
    advice: str
    remedies: tuple[Mapping[str, Any], ...]
    """The advice as keywords of `train`, each to be tried alone. Empty unless detected."""
    value: float | None
    interval: Interval | None
    """95%, for `value`."""
    baseline: float | None
    threshold: float | None
    details: Mapping[str, Any]
    """Further numbers, and those behind the figure."""

    @property
    def verdict(self) -> str:
        words = {True: "yes", False: "no", None: "cannot tell"}
        return words[self.detected] if self.applies else "does not apply"


@dataclass(frozen=True)
class Diagnosis(Tabular):
    run: Path
    conclusion: str
    findings: tuple[Finding, ...]

    def _entries(self) -> list[Row]:
        nested = ("remedies", "details")
        return [{k: v for k, v in vars(one).items() if k not in nested} for one in self.findings]


def _shortage(run: Run) -> CannotTell | None:
    steps, champions = run.champion_steps[-1], len(run.champion_steps) - 1
    games = run.metrics["games"][-1]
    if steps < MIN_STEPS or games < MIN_GAMES:
        return CannotTell(
            f"The run is too short: it has {counted(steps, run.unit.removesuffix('s'))} and "
            f"{counted(round(games), 'game')} of "
            f"training, and a diagnosis needs {MIN_STEPS} steps and {MIN_GAMES:,} games.",
            "Train for longer.",
        )
    if champions < MIN_CHAMPIONS:
        return CannotTell(
            f"The run has kept too few trained champions: {champions}, where a diagnosis needs "
            f"{MIN_CHAMPIONS}.",
            "Train for longer, or start a new run with a smaller --sample-every.",
        )
    return None


def _read(name: str, run: Run, replay: Replay | CannotTell) -> Reading:
    if shortage := _shortage(run):
        raise shortage
    if name not in _ON_REPLAYS:
        return disengagement.detect(run.metrics)
    if isinstance(replay, CannotTell):
        raise replay
    return _ON_REPLAYS[name](replay)


def _remedies(name: str, run: Run, replay: Replay | CannotTell) -> list[advice.Remedy]:
    if not isinstance(replay, Replay):
        return advice.remedies(name, run.settings, has_moves=False, has_luck=False)
    has_moves = isinstance(replay.game, Game)
    return advice.remedies(name, run.settings, has_moves=has_moves, has_luck=replay.has_luck)


def _finding(name: str, run: Run, replay: Replay | CannotTell) -> Finding:
    try:
        reading = _read(name, run, replay)
    except CannotTell as obstacle:
        reading = Reading(None, obstacle.reason)
        applies = not isinstance(obstacle, DoesNotApply)
        return Finding(name, applies=applies, advice=obstacle.advice, remedies=(), **vars(reading))
    offered = [] if reading.detected is False else _remedies(name, run, replay)
    if reading.detected:
        words = advice.describe(name, offered, reading)
    elif reading.detected is None:
        words = "A longer run, or more --games in the diagnosis, may settle it."
        words += f" So may a new run with {advice.typed(offered[0].settings)}." if offered else ""
    else:
        words = "Nothing to change."
    remedies = tuple(remedy.settings for remedy in offered if reading.detected)
    return Finding(name, applies=True, advice=words, remedies=remedies, **vars(reading))


def describe_learning(replay: Replay) -> str:
    """Whether the run learned, and still does. A run can be flat with none of the seven faults."""
    whole, late = replay.gains
    has_learned, is_learning = (above(result.interval, stall.FLAT) for result in (whole, late))
    if is_learning and has_learned:
        state = "The run is still improving"
    elif late.interval[1] < 1 - stall.FLAT:
        state = "The run has lost ground"
    elif has_learned:
        state = "The run has learned" + (", and has levelled off" if is_learning is False else "")
    else:
        state = "The run has learned little" if has_learned is False else "Progress is unclear"
    return (
        f"{state}: its latest champion scores {share(whole.score, whole.interval)} against its "
        f"first and {share(late.score, late.interval)} against the one from halfway, in "
        f"{whole.games:,} games each."
    )


def conclude(findings: Sequence[Finding], learning: str = "") -> str:
    """What was found, what to try first, and what was or was not ruled out."""
    judged = [finding for finding in findings if finding.applies]
    found, absent, open_ = ([f for f in judged if f.detected is v] for v in (True, False, None))
    if not found and not absent:
        return f"Cannot tell whether self-play is healthy. {open_[0].evidence} {open_[0].advice}"
    found.sort(key=lambda finding: _CAUSES_FIRST.index(finding.name))
    sentences = [f"Found {finding.name}: {MEANINGS[finding.name]}." for finding in found]
    if not found:
        sentences = [f"No fault was found{', but not all are ruled out' if open_ else ''}."]
    if first := next((finding.remedies[0] for finding in found if finding.remedies), None):
        sentences.append(f"Try {advice.typed(first)} first.")
    sentences.append(learning)
    for label, group in (("Ruled out", absent), ("Cannot tell", open_)):
        if group:
            sentences.append(f"{label}: {', '.join(finding.name for finding in group)}.")
    return " ".join(filter(None, sentences))


def examine(run: Run, replay: Replay | CannotTell, progress: Progress = silent) -> Diagnosis:
    """Every finding. If the champions cannot be replayed, `replay` says why."""
    findings = []
    for done, name in enumerate(MEANINGS):
        progress(done, len(MEANINGS), name)
        findings.append(_finding(name, run, replay))
    learning = ""
    if isinstance(replay, Replay) and not _shortage(run):
        learning = describe_learning(replay)
        is_flat = above(replay.gains[1].interval, stall.FLAT) is False
        offered = _remedies(advice.PLATEAU, run, replay)
        if is_flat and offered and not any(finding.detected for finding in findings):
            tries = " or ".join(advice.typed(remedy.settings) for remedy in offered)
            learning += f" The limit may be noise or the model, so {tries} may go further."
    return Diagnosis(run.path, conclude(findings, learning), tuple(findings))
