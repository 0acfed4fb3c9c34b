"""Runs the detectors on a run, and holds what a diagnosis says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparring.arena.ladder import LadderStrength
from sparring.diagnose import advice
from sparring.diagnose.attack import Attack
from sparring.diagnose.branches import TriedRemedies
from sparring.diagnose.detectors import DETECTORS, SELF_PLAY
from sparring.diagnose.finding import CannotTell, DoesNotApply, Reading
from sparring.diagnose.history import History
from sparring.diagnose.replay import Replay
from sparring.diagnose.trend import Trend
from sparring.progress import Progress, silent
from sparring.statistics.intervals import Interval
from sparring.tabular import Row, Tabular
from sparring.wording import counted

MIN_STEPS, MIN_GAMES = 30, 1000
_MOST_REMEDIES = 3


@dataclass(frozen=True)
class Finding:
    """One fault. The numbers are None if nothing could be measured."""

    name: str
    detected: bool | None
    """None is "cannot tell"."""
    applies: bool
    """False if the run cannot have or show this fault, such as `stall` without a gate."""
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
class Answers:
    """The answers to a user's questions, in words."""

    strength: str
    holes: str
    progress: str
    cause: str
    next_step: str


@dataclass(frozen=True)
class Diagnosis(Tabular):
    run: Path | None
    """None for a list of checkpoints."""
    conclusion: str
    findings: tuple[Finding, ...]
    answers: Answers | None = None
    """None, like all that follows, if the champions could not play."""
    cause: str | None = None
    """The name of the finding to mend first."""
    strength: LadderStrength | None = None
    trend: Trend | None = None
    attack: Attack | None = None
    """None too if no attack could be made."""
    command: str | None = None
    """What to run next."""
    tried: TriedRemedies | None = None
    ran_out_of_time: bool = False
    """Whether the time limit, and so the machine, decided how many games were played."""

    def _entries(self) -> list[Row]:
        nested = ("remedies", "details")
        return [{k: v for k, v in vars(one).items() if k not in nested} for one in self.findings]


def _check_length(name: str, history: History) -> None:
    """The faults of self-play take a while to show."""
    if history.is_run and name in SELF_PLAY:
        steps, games = history.steps[-1], round(history.log["games"][-1])
        if steps < MIN_STEPS or games < MIN_GAMES:
            raise CannotTell(
                f"The run is too short: it has {counted(steps, history.unit.removesuffix('s'))} "
                f"and {counted(games, 'game')} of training, and this needs {MIN_STEPS} steps and "
                f"{MIN_GAMES:,} games.",
                "Train for longer.",
            )
    has, needs = len(history.trained), DETECTORS[name].champions
    if has < needs and (history.is_run or name not in ("narrowing", "turn-taking")):
        more = "Train for longer, or start a new run with a smaller --sample-every."
        raise CannotTell(
            f"There are too few {'trained ' * history.is_run}champions: {has}, and this needs "
            f"{needs}.",
            more if history.is_run else "Give more checkpoints.",
        )


def unmeasured(name: str, obstacle: CannotTell) -> Finding:
    reading, applies = Reading(None, obstacle.reason), not isinstance(obstacle, DoesNotApply)
    return Finding(name, applies=applies, advice=obstacle.advice, remedies=(), **vars(reading))


def _finding(name: str, replay: Replay, situation: advice.Situation) -> Finding:
    history = replay.history
    try:
        _check_length(name, history)
        reading = DETECTORS[name].detect(replay)
    except CannotTell as obstacle:
        obstacle.reason, obstacle.advice = map(history.worded, (obstacle.reason, obstacle.advice))
        return unmeasured(name, obstacle)
    measured = vars(replace(reading, evidence=history.worded(reading.evidence)))
    return as_found(
        Finding(name, applies=True, advice="", remedies=(), **measured), replay, situation
    )


def as_found(finding: Finding, replay: Replay, situation: advice.Situation) -> Finding:
    """`finding`, with the advice that its verdict calls for."""
    name, history, offered = finding.name, replay.history, []
    if finding.detected:
        offered = advice.remedies(name, situation)[:_MOST_REMEDIES] * (name not in advice.UNPROVEN)
        words = advice.describe(name, offered, finding.details, is_run=history.is_run)
    elif finding.detected is None:
        words = "A longer run, or more --games or --seconds in the diagnosis, may settle it."
    else:
        words = "Nothing to change."
    remedies = tuple(remedy.settings for remedy in offered)
    return replace(finding, advice=history.worded(words), remedies=remedies)


def _unless_mimicked(finding: Finding, found: set[str]) -> Finding:
    mimic = next((name for name in DETECTORS[finding.name].mimics if name in found), None)
    if not (finding.detected and mimic):
        return finding
    evidence = f"{finding.evidence} But {mimic}, which was found too, gives the same signs."
    words = f"Mend {mimic}, and diagnose again."
    return replace(finding, detected=None, evidence=evidence, advice=words, remedies=())


def examine(
    replay: Replay,
    situation: advice.Situation,
    names: Iterable[str] = DETECTORS,
    progress: Progress = silent,
) -> tuple[Finding, ...]:
    findings, names = [], list(names)
    for done, name in enumerate(names):
        progress(done, len(names), name)
        findings.append(_finding(name, replay, situation))
    found = {finding.name for finding in findings if finding.detected}
    found = {name for name in found if found.isdisjoint(DETECTORS[name].mimics)}
    return tuple(_unless_mimicked(finding, found) for finding in findings)
