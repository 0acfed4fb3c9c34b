"""Runs every detector on a run, and puts the result into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.arena.statistics import Interval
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
from sparring.diagnose.finding import CannotTell, Reading
from sparring.diagnose.replay import Replay
from sparring.games.interface.game import Game
from sparring.progress import Progress, silent
from sparring.runs.folder import Run
from sparring.tabular import Row, Tabular

MIN_CHAMPIONS, MIN_STEPS, MIN_GAMES = 10, 30, 1000

MEANINGS = {
    "draws": "the players have settled into drawing each other",
    "narrowing": "self-play keeps to a few games, and the player is weaker outside them",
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
VERDICTS = {True: "yes", False: "no", None: "cannot tell"}


@dataclass(frozen=True)
class Finding:
    """One fault of self-play. The numbers are None if nothing could be measured."""

    name: str
    detected: bool | None
    """None is "cannot tell"."""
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
            f"The run is too short: it has {steps:,} {run.unit} and {games:,.0f} games of "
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


def _finding(name: str, run: Run, replay: Replay | CannotTell) -> Finding:
    try:
        reading = _read(name, run, replay)
    except CannotTell as obstacle:
        reading = Reading(None, obstacle.reason)
        return Finding(name=name, advice=obstacle.advice, remedies=(), **vars(reading))
    has_moves = isinstance(replay, Replay) and isinstance(replay.game, Game)
    offered = advice.remedies(name, run.settings, has_moves=has_moves)
    words = {
        True: advice.describe(name, offered),
        False: "Nothing to change.",
        None: "A longer run, more champions or more --games in the diagnosis may settle it.",
    }[reading.detected]
    remedies = tuple(remedy.settings for remedy in offered if reading.detected)
    return Finding(name=name, advice=words, remedies=remedies, **vars(reading))


def _listed(findings: Sequence[Finding]) -> str:
    return ", ".join(finding.name for finding in findings)


def conclude(findings: Sequence[Finding]) -> str:
    """What was found, what to try first, and what was or was not ruled out."""
    found, absent, open_ = ([f for f in findings if f.detected is v] for v in (True, False, None))
    if not found and not absent:
        return f"Cannot tell whether self-play is healthy. {open_[0].evidence} {open_[0].advice}"
    sentences = [f"Found {finding.name}: {MEANINGS[finding.name]}." for finding in found]
    sentences = sentences or ["No fault of self-play was found."]
    if first := next((finding.remedies[0] for finding in found if finding.remedies), None):
        sentences.append(f"Try {advice.Remedy(first, '').typed} first.")
    if absent:
        sentences.append(f"Ruled out: {_listed(absent)}.")
    if open_:
        sentences.append(f"Cannot tell: {_listed(open_)}.")
    return " ".join(sentences)


def diagnose_run(run: Run, replay: Replay | CannotTell, progress: Progress = silent) -> Diagnosis:
    """Every finding. If the champions cannot be replayed, `replay` says why."""
    findings = []
    for done, name in enumerate(MEANINGS):
        progress(done, len(MEANINGS), name)
        findings.append(_finding(name, run, replay))
    return Diagnosis(run.path, conclude(findings), tuple(findings))
