"""A playtest's findings in plain sentences."""

import math
from collections.abc import Sequence

import numpy as np

from sparring.measure.playtest.findings import STEP_SCORE, Findings, Opening, Skill
from sparring.measure.playtest.trial import Figure
from sparring.report.document import percent
from sparring.studies.playtest.results import PlaytestVariant
from sparring.wording import capitalised, counted, share

FAIR = 0.05
"""A game counts as fair if the whole interval of the first seat's score is within this of 50%."""
_LISTED = 4
Seats = tuple[str, str]


def _figure(figure: Figure) -> str:
    return share(figure.score, figure.interval)


def _score(own: Skill | Opening) -> str:
    return percent(own.first_seat_score, own.interval if own.games else None)


def _verdict(top: Skill, seats: Seats) -> str:
    low, high = top.interval
    favoured = seats[top.first_seat_score < 0.5]
    if low >= 0.5 - FAIR and high <= 0.5 + FAIR:
        edge = f", with a slight edge for {favoured}" * (low > 0.5 or high < 0.5)
        return f"The game is fair{edge}."
    if low > 0.5 or high < 0.5:
        return f"The game favours {favoured}."
    return "These games do not show which seat has the edge."


def _undecided(found: Findings) -> float:
    endings = found.by_skill[-1].endings
    return endings.undecided if endings else 0


def _balance(by_skill: Sequence[Skill], found: Findings, value: float | None, seats: Seats) -> str:
    top, played, first = by_skill[-1], found.by_skill[-1], seats[0]
    parts = [_verdict(top, seats)]
    if not top.games:
        results = {1: f"{first} wins", 0.5: "it is a draw", 0: f"{seats[1]} wins"}
        result = results.get(top.first_seat_score, f"{first} scores {top.first_seat_score:.2%}")
        parts.append(f"It is solved: under perfect play {result}.")
    elif value is not None:
        parts.append(f"It is solved: under perfect play {first} gets {value:+.4g} points a game.")
    parts.append(
        f"{capitalised(first)} scores {_score(played)} between the strongest trained players, in "
        f"{counted(played.games, 'game')}, and {_score(by_skill[0])} in random play."
    )
    if (undecided := _undecided(found)) > 0.5:
        parts.append(f"But {undecided:.0%} of those players' games have no winner.")
    if found.is_moving and top.games:
        lower = found.by_skill[-2]
        parts.append(
            f"Warning: the balance is still moving. One level lower it was "
            f"{lower.first_seat_score:.0%}, so stronger players may find it different again."
        )
    return " ".join(parts)


def steps_ends(low: float, high: float) -> str:
    """An interval of steps of skill, rounded outwards."""
    least = f"{np.floor(10 * low) / 10:.1f}"
    return f"{least} to {np.ceil(10 * high) / 10:.1f}" if high < math.inf else f"at least {least}"


def _depth(found: Findings, has_dice: bool) -> str:
    top = found.by_skill[-1]
    assert top.steps is not None and top.steps_interval
    ends = steps_ends(*top.steps_interval)
    text = (
        f"The strongest players are {top.steps:.1f} steps of skill ({ends}) above random play, "
        f"where a step is a score of {STEP_SCORE:.0%}. Better players may add more. "
    )
    score = percent(found.upsets.score, found.upsets.interval)
    upsets = f"random play scores {score} against a trained player."
    if has_dice:
        return f"{text}With the luck of the dice, {upsets}"
    return f"{text}There are no dice, and {upsets}"


def _endings(found: Findings, seats: Seats) -> str:
    endings = found.by_skill[-1].endings
    assert endings
    short, usual, long = endings.lengths
    shares = {
        "are drawn": endings.draws,
        "are drawn by repetition": endings.repetitions,
        "are cut off at the turn limit": endings.cut_off,
    }
    undecided = [f"{part:.1%} {words}" for words, part in shares.items() if part]
    parts = [
        f"A game between the strongest players usually lasts {counted(usual, 'ply', 'plies')}"
        + (f", and nine in ten last {short} to {long}." if short < long else "."),
        f"Of them, {' and '.join(undecided)}." if undecided else "Every one had a winner.",
    ]
    for seat, stalling in zip(seats, found.stalling, strict=True):
        if stalling.success.score:
            parts.append(
                f"Playing only to stall, {seat} reached the turn limit or a repetition in "
                f"{_figure(stalling.success)} of {counted(stalling.success.games, 'game')}."
            )
    if len(parts) == 2:
        games = sum(stalling.success.games for stalling in found.stalling)
        parts.append(f"A side that played only to stall failed in all {counted(games, 'game')}.")
    return " ".join(parts)


def _listed(openings: Sequence[Opening]) -> str:
    more = len(openings) - _LISTED
    return ", ".join(each.move for each in openings[:_LISTED]) + f" and {more} more" * (more > 0)


def _proven_openings(openings: Sequence[Opening]) -> str:
    wins = [each for each in openings if (each.value or 0) > 0]
    draws = sum(each.value == 0 for each in openings)
    swap = "be a draw" if draws else "be a win for the second player"
    return (
        f"Under perfect play {len(wins)} of the {len(openings)} first moves win"
        f"{f' ({_listed(wins)})' if wins else ''}, {draws} draw and "
        f"{len(openings) - len(wins) - draws} lose. With a swap rule it would {swap}. "
    )


def _swapped(openings: Sequence[Opening]) -> tuple[float, tuple[float, float], list[Opening]]:
    """The first player's score under a swap rule, its interval, and each roll's evenest move."""
    rolls = dict.fromkeys(each.dice for each in openings)
    evenest = [
        min((o for o in openings if o.dice == roll), key=lambda o: abs(o.first_seat_score - 0.5))
        for roll in rolls
    ]
    score = low = high = 0.0
    for each in evenest:
        score += each.chance * min(each.first_seat_score, 1 - each.first_seat_score)
        low += each.chance * min(each.interval[0], 1 - each.interval[1])
        high += each.chance * min(each.interval[1], 1 - each.interval[0], 0.5)
    return score, (low, high), evenest


def _openings(found: Findings, has_dice: bool) -> str:
    openings = sorted(found.openings, key=lambda each: -each.first_seat_score)
    if not openings:
        return "There is no choice of first move, or there are too many to try in this time."
    score, interval, evenest = _swapped(openings)
    gain = abs(found.by_skill[-1].first_seat_score - 0.5) - (0.5 - score)
    if interval[1] < 0.5 - FAIR:
        verdict = "would not even the game"
    elif gain < FAIR / 2:
        verdict = "would change little"
    else:
        verdict = f"{'would' if interval[0] >= 0.5 - 2 * FAIR else 'may'} even the game"
    move = "" if has_dice else f"open with {evenest[0].move} and "
    swap = (
        f"A swap rule, by which the second player may take over the first move, {verdict}: the "
        f"first would {move}score {share(score, interval)}."
    )
    best, worst = openings[0], openings[-1]
    if has_dice:
        return (
            f"The first seat scores from {_score(worst)}, after {worst.move} with a roll of "
            f"{worst.dice}, to {_score(best)}, after {best.move} with {best.dice}. {swap}"
        )
    rivals = [o for o in openings if o.twin != best.twin and o.interval[1] >= best.interval[0]]
    alone = f"None dominates, since {_listed(rivals)} may be as good."
    alone = alone if rivals else "It dominates: every other move is clearly worse."
    is_proven = all(each.value is not None for each in openings)
    return (
        f"{_proven_openings(openings) if is_proven else ''}The best first move in play is "
        f"{best.move}, with {_score(best)}, and the worst is {worst.move}, with {_score(worst)}. "
        f"{alone} {swap}"
    )


def _drama(found: Findings) -> str:
    if found.open_share is None:
        return "There was no time to measure how late a result is settled."
    return (
        f"The result stays open for {_figure(found.open_share)} of a game's length. Open means "
        "that each side still wins at least 15% of the games that are played on from there."
    )


def _players(found: Findings) -> str:
    who = f"{found.seeds} players were trained, and without any search the weakest"
    if found.seeds == 1:
        who = "One player was trained, so its habits may pass for the game's. Without any search it"
    return f"{who} is {found.strength}. The strongest level here is “{found.by_skill[-1].skill}”."


def answers(
    by_skill: Sequence[Skill], found: Findings, value: float | None, seats: Seats, has_dice: bool
) -> dict[str, str]:
    return {
        "Balance": _balance(by_skill, found, value, seats),
        "Depth": _depth(found, has_dice),
        "Endings": _endings(found, seats),
        "Openings": _openings(found, has_dice),
        "Drama": _drama(found),
        "Players": _players(found),
    }


def conclude(
    variants: Sequence[PlaytestVariant],
    fairest: PlaytestVariant | None,
    as_fair: Sequence[PlaytestVariant],
) -> str:
    failed = [variant for variant in variants if not variant.by_skill]
    if fairest is None:
        return f"Nothing could be measured: {variants[0].error}"
    if len(variants) == 1:
        return fairest.answers["Balance"]
    top, done = fairest.by_skill[-1], len(variants) - len(failed)
    how = "between the strongest players" if top.games else "under perfect play"
    if not top.games:
        how += f", and {_score(fairest.by_skill[-2])} between the strongest trained players"
    score = f"{fairest.label}, where the first seat scores {_score(top)} {how}."
    if as_fair and len(as_fair) == done - 1:
        text = f"The variants cannot be told apart in fairness. The nearest to 50% is {score}"
    else:
        others = "; ".join(variant.label for variant in as_fair)
        text = f"The fairest variant is {score}" + f" It cannot be told from {others}." * bool(
            others
        )
    if fairest.findings and (undecided := _undecided(fairest.findings)) > 0.5:
        text += f" But {undecided:.0%} of its games between the strongest players have no winner."
    if top.games and fairest.findings and fairest.findings.is_moving:
        text += " Its balance is still moving with skill, so check it with more minutes."
    return text + f" {len(failed):,} of the {len(variants):,} variants failed." * bool(failed)
