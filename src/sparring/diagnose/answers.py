"""Puts a diagnosis into words: its answers to each of a user's questions."""

import dataclasses
from collections.abc import Sequence

from sparring.arena.ladder import MCTS_EXPLAINED
from sparring.diagnose import advice
from sparring.diagnose.attack import Attack, brief_attack
from sparring.diagnose.branches import TriedRemedies
from sparring.diagnose.commands import Commands
from sparring.diagnose.detectors import CAUSES_FIRST, DETECTORS, SELF_PLAY
from sparring.diagnose.diagnosis import Answers, Diagnosis, Finding
from sparring.diagnose.replay import Replay
from sparring.diagnose.trend import IMPROVING, LEVEL, WORSE, Trend, measure_trend
from sparring.learn.automatic.plan import DEFAULT_MINUTES
from sparring.players.chances import one_ply
from sparring.wording import share


def by_cause(findings: Sequence[Finding], detected: bool | None = True) -> list[Finding]:
    """The findings with the verdict `detected`, the likeliest cause first."""
    chosen = [each for each in findings if each.applies and each.detected is detected]
    return sorted(chosen, key=lambda finding: CAUSES_FIRST.index(finding.name))


def _remedies(
    name: str, found: Sequence[Finding], situation: advice.Situation
) -> list[advice.Remedy]:
    """No remedy revives a model that has collapsed, so each then starts afresh."""
    afresh = any(finding.name == "collapse" for finding in found)
    offered = advice.remedies(name, situation)
    return [dataclasses.replace(each, afresh=each.afresh or afresh) for each in offered]


def plausible_remedies(diagnosis: Diagnosis, situation: advice.Situation) -> list[advice.Remedy]:
    """Remedies for the main fault, then for other faults and any holes, then those for any run.

    Each later one is combined with the main fault's first remedy, without which it might fail.
    """
    found = by_cause(diagnosis.findings)
    names = [each.name for each in found if each is found[0] or each.name not in SELF_PLAY]
    names += [advice.BEATEN] * bool(diagnosis.attack and diagnosis.attack.succeeds)
    listed = [r for name in (*names, advice.PLATEAU) for r in _remedies(name, found, situation)]
    if found and (own := len(found[0].remedies)):
        listed[own:] = map(listed[0].along_with, listed[own:])
    distinct: dict[str, advice.Remedy] = {}
    for remedy in listed:
        distinct.setdefault(repr(remedy.settings), remedy)
    return list(distinct.values())


def _strength(replay: Replay, trend: Trend) -> tuple[str, str]:
    """The latest champion's strength, in a sentence and in full."""
    ladder, latest = replay.outside_opponent.ladder, trend.marks[-1].result
    if ladder is None:
        words = (
            f"The latest champion scores {share(latest.score, latest.interval)} against "
            f"{trend.yardstick}, in {latest.games:,} games."
        )
        return words, words
    who = "Without search, the latest champion" if replay.history.is_run else "The latest champion"
    return f"{who} is {ladder.sentence}.", f"{who} is {ladder}. {MCTS_EXPLAINED}"


def _progress(trend: Trend) -> str:
    if trend.has_learned is False and trend.state not in (IMPROVING, WORSE):
        return "The run has learned next to nothing."
    if trend.gains_only_on_itself:
        return f"The run still gains on its earlier self, but not against {trend.yardstick}."
    if trend.state == IMPROVING:
        slowly = ", but has learned little so far" * (trend.has_learned is False)
        return f"The run is still improving{slowly}."
    if trend.state == WORSE:
        return "The run has lost ground in its second half."
    if trend.state == LEVEL:
        return f"The run has {'learned, and has ' * bool(trend.has_learned)}levelled off."
    learned = "The run has learned, but it" if trend.has_learned else "It"
    return (
        f"{learned} is unclear whether {'it' if trend.has_learned else 'the run'} still improves."
    )


def _holes(attack: Attack | None, commands: Commands | None) -> str:
    if attack is None:
        return "It was not attacked. For that, use sparring exploit."
    if not attack.succeeds:
        return f"Not by a brief attack. {attack.in_words()} A longer one may do better."
    words = f"Yes, without search. {attack.in_words()} Search hides many such holes."
    return f"{words} To see the lines: {commands.exploit()}" if commands else words


def _cause(findings: Sequence[Finding], trend: Trend, attack: Attack | None) -> tuple[str, str]:
    """What holds the run back, in a sentence and in full."""
    found, doubtful = by_cause(findings), by_cause(findings, None)
    if found:
        first, *rest = (f"{DETECTORS[each.name].meaning} ({each.name})" for each in found)
        in_full = f"Above all, {first}." + f" Also, {'; and '.join(rest)}." * bool(rest)
        return f"What holds it back most is that {first}.", in_full
    proviso = f", though {len(doubtful)} could not be ruled out" * bool(doubtful)
    words = f"No fault was found{proviso}."
    if attack and attack.succeeds:
        words = f"Its training shows no fault{proviso}. But a brief attack finds how to beat it."
    if trend.has_learned is False or trend.state == WORSE:
        words = "None of the findings explains that."
    elif trend.has_learned is None:
        words = "It has not clearly learned anything yet, and none of the findings says why."
    elif not by_cause(findings, False):
        words = "It is too short to rule any fault out."
    open_ = f" Still in doubt: {', '.join(each.name for each in doubtful)}."
    return words, words + open_ * bool(doubtful)


def _longer(commands: Commands) -> tuple[str, str]:
    command = commands.longer()
    goes_on = command.endswith(advice.typed({"out": str(commands.run.path)}))
    how = "going on from where this run stopped" if goes_on else "in a new run"
    return f"Train for longer, {how}:", command


def _next_step(
    findings: Sequence[Finding], trend: Trend, commands: Commands | None, replay: Replay
) -> tuple[str, str | None]:
    """What to do next, in words and as a command if there is one."""
    found = by_cause(findings)
    is_rising = trend.state == IMPROVING and not trend.gains_only_on_itself
    if commands is None:
        if found:
            return found[0].advice, None
        return "Train for longer." if is_rising else "More of the same is not shown to help.", None
    for finding in found:
        if finding.name == "too-short":
            return _longer(commands)
        if finding.remedies:
            remedy = _remedies(finding.name, found, commands.situation)[0]
            words = f"Train a new run with {advice.typed(remedy.settings)}, which {remedy.effect}"
            return f"{words} (diagnose --try would test that first):", commands.with_remedy(remedy)
    if replay.game.source and commands.situation.rates and not commands.run.automatic:
        words = "Let Sparring choose the model and its settings, which usually goes much further:"
        return words, commands.automatic(DEFAULT_MINUTES)
    if is_rising and not found:
        return _longer(commands)
    return "Test some changes on this run:", commands.trying()


def conclude(replay: Replay, findings: tuple[Finding, ...], commands: Commands | None) -> Diagnosis:
    history, trend, worded = replay.history, measure_trend(replay), replay.history.worded
    model = history.model if one_ply(replay.latest) is replay.latest else None
    attack = brief_attack(replay, model(replay.steps[-1])) if model else None
    (strength, in_full), (cause, causes) = _strength(replay, trend), _cause(findings, trend, attack)
    progress, found = _progress(trend), by_cause(findings)
    if trend.state == IMPROVING and any(finding.name == "drift" for finding in found):
        progress = "The run has gained since halfway, but by fits and starts."
    if any(finding.name == "collapse" and finding.details["ties"] > 0.5 for finding in found):
        progress = "The run has nothing left of what it may have learned."
    next_step, command = _next_step(findings, trend, commands, replay)
    return Diagnosis(
        run=commands.run.path if commands else None,
        conclusion=worded(f"{strength} {progress} {cause}"),
        findings=findings,
        answers=Answers(
            strength=worded(in_full),
            holes=_holes(attack, commands),
            progress=f"{progress} {trend.evidence}",
            cause=worded(causes),
            next_step=next_step,
        ),
        attack=attack,
        cause=found[0].name if found else None,
        strength=replay.outside_opponent.ladder,
        trend=trend,
        command=command,
        ran_out_of_time=replay.allowance.was_short,
    )


def with_trial(diagnosis: Diagnosis, tried: TriedRemedies) -> Diagnosis:
    """`diagnosis`, with the tested remedies' result in place of its untested next step."""
    assert diagnosis.answers
    words = tried.conclusion + " To train that branch:" * bool(tried.winner)
    return dataclasses.replace(
        diagnosis,
        answers=dataclasses.replace(diagnosis.answers, next_step=words),
        command=tried.winner.command if tried.winner else None,
        tried=tried,
    )
