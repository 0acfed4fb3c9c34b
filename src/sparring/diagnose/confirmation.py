"""Settles the doubtful findings by a trial: does the remedy win at equal CPU time?

The run is trained again from its start for a few seconds, once as it was and once with each remedy.
"""

import contextlib
from dataclasses import replace

from sparring.arena.match import MatchResult
from sparring.diagnose import advice
from sparring.diagnose.branches import NewLearner, grow
from sparring.diagnose.commands import Commands
from sparring.diagnose.diagnosis import Finding, as_found
from sparring.diagnose.finding import above
from sparring.diagnose.replay import Replay
from sparring.errors import InputError
from sparring.progress import Progress
from sparring.search.tactics import find_tactics
from sparring.wording import share

CLEARLY_BETTER = 0.55
CAPACITY, LOW_RATE, EXPLORATION = "too-little-capacity", "rate-too-low", "too-little-exploration"
UNFINISHED = "unfinished-wins"
_SURE = ("collapse", "rate-too-high", "too-short", EXPLORATION)
"""If one of these faults is found, no trial is run: it would show only that fault."""
_SHARE, _MOST_SECONDS, _LEAST_SECONDS, _PAIRS = 0.35, 4.0, 0.2, 1000
_SHORT_RUN = 4
"""A trial can stand for a run that took at most this many times as long."""
_HARDLY_EXPLORES = 0.02


def trial_seconds(replay: Replay, arms: int) -> float:
    own = max(_LEAST_SECONDS, float(replay.history.log["cpu_seconds"][-1]))
    return min(own, _MOST_SECONDS, _SHARE * replay.allowance.seconds / arms)


def is_short(replay: Replay) -> bool:
    """Whether a trial alone can judge the model's size."""
    return bool(replay.history.log["cpu_seconds"][-1] <= _SHORT_RUN * trial_seconds(replay, 2))


def _is_doubtful(finding: Finding, replay: Replay, situation: advice.Situation) -> bool:
    if finding.name == EXPLORATION:
        # With dice, even play that never tries the other moves reaches many positions.
        is_rigid = situation.number("epsilon") < _HARDLY_EXPLORES
        return finding.applies and is_rigid and not replay.board_game.dice_explore
    if finding.name == UNFINISHED:
        # In a match every player avoids earlier positions, which may hide this fault.
        is_unhurried = situation.number("discount") == 1
        return finding.applies and is_unhurried and find_tactics(replay.board_game).has_circles
    if finding.name == CAPACITY and not is_short(replay):
        return bool(finding.detected)
    return (
        finding.name in (CAPACITY, LOW_RATE) and finding.applies and finding.detected is not False
    )


def confirmed(
    findings: tuple[Finding, ...], replay: Replay, commands: Commands, new_learner: NewLearner,
    progress: Progress,
) -> tuple[Finding, ...]:  # fmt: skip
    """Of several remedies that win, the one that wins by most names the fault."""
    situation = commands.situation
    if any(finding.detected and finding.name in _SURE for finding in findings):
        return findings
    remedies = {
        finding.name: offered[0]
        for finding in findings
        if _is_doubtful(finding, replay, situation)
        and (offered := advice.remedies(finding.name, situation))
    }
    if not remedies:
        return findings
    seconds, results = trial_seconds(replay, len(remedies) + 1), dict[str, MatchResult]()
    pairs = replay.allowance.count(_PAIRS, 0.02, replay.seconds_a_pair, 50)
    progress(0, 1, "testing the doubtful findings by short trainings")
    with contextlib.suppress(InputError):  # weights that overflow, or a model over the limit
        usual = grow(commands, advice.Remedy({}, "", afresh=True), new_learner, seconds).player
        for name, remedy in remedies.items():
            changed = grow(commands, replace(remedy, afresh=True), new_learner, seconds).player
            key = replay.key(f"trial of {name}")
            results[name] = replay.match(changed, usual, pairs, key, replay.as_played).result()
    best = max(results, key=lambda name: results[name].score, default=None)

    def settled(finding: Finding) -> Finding:
        result, change = results[finding.name], advice.typed(remedies[finding.name].settings)
        evidence = f"{finding.evidence} " * (finding.value is not None) + (
            f"In a trial, two new runs trained for {seconds:.2g} seconds each. The one with "
            f"{change} scores {share(result.score, result.interval)} against the one without, in "
            f"{result.games:,} games; over {CLEARLY_BETTER:.0%} shows the fault."
        )
        detected = above(result.interval, CLEARLY_BETTER)
        if finding.name == UNFINISHED and finding.detected:
            detected = True  # the draws are a fact, whatever mends them
        elif detected and finding.name != best:
            detected, evidence = None, f"{evidence} But the remedy for {best} gains more."
        elif detected is False and not is_short(replay):
            detected = finding.detected and None
            evidence += " That is far shorter than the run, so it cannot rule the fault out."
        measured = replace(
            finding, detected=detected, evidence=evidence, value=result.score,
            interval=result.interval, baseline=0.5, threshold=CLEARLY_BETTER,
            details={**finding.details, "trial_seconds": seconds},
        )  # fmt: skip
        return as_found(measured, replay, situation)

    return tuple(settled(each) if each.name in results else each for each in findings)
