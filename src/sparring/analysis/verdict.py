"""How much one move lost, and what to call that."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sparring.analysis.scale import Scale
from sparring.kernel.types import Doubles
from sparring.players.player import Judgement

VERDICTS = (None, "inaccuracy", "mistake", "blunder")
# The least loss for each, as a share of a win's worth. With dice they are GNU Backgammon's
# classic limits, and without they are Lichess's.
LIMITS_WITH_DICE = (0.04, 0.08, 0.16)
LIMITS_WITHOUT_DICE = (0.1, 0.2, 0.3)
MISSES_A_WIN, LOSES, UNPROVEN = "misses a win", "loses by force", "passes over a proven win"
_MISSED = {2: "misses a gammon", 3: "misses a backgammon"}
_CONCEDED = {-2: "gives away a gammon", -3: "gives away a backgammon"}
REMARKS = (None, MISSES_A_WIN, LOSES, UNPROVEN, *_MISSED.values(), *_CONCEDED.values())
_ROUNDING = 5e-4
"""A smaller share of a win is no loss: it would print as 0.000."""


class Assessment(NamedTuple):
    value: float
    """The move's value for the mover, on the scale of the estimates."""
    loss: float
    solved: bool
    """Whether this move and the best are both worked out exactly. The loss is then in points."""
    verdict: str | None
    remark: str | None
    severity: float
    """The loss as a share of a win, by which errors of either kind can be ranked."""


def limits(scale: Scale) -> tuple[float, float, float]:
    return LIMITS_WITH_DICE if scale.has_dice else LIMITS_WITHOUT_DICE


def _result(judgement: Judgement, index: int, scale: Scale) -> int | None:
    """1, 0 or -1 for a certain win, draw or loss, and None if that is still open."""
    if proven := judgement.proven(index):
        return 1 if proven == "win" else -1
    return 0 if judgement.exact[index] and not scale.has_dice else None


def _standing(value: float, scale: Scale) -> float:
    """`value` as a share of a win. Without dice it is capped, as a smaller win is no error."""
    return value / scale.win if scale.has_dice else min(max(value / scale.win, -1), 1)


def _remark(judgement: Judgement, best: int, index: int, scale: Scale) -> str | None:
    """What the move changes for certain."""
    before, after = _result(judgement, best, scale), _result(judgement, index, scale)
    if before != after:
        if after == -1:
            return LOSES
        return None if before != 1 else UNPROVEN if after is None else MISSES_A_WIN
    most, got = judgement.points(best), judgement.points(index)
    if before and scale.has_gammons and most - got >= 1:
        return _MISSED.get(round(most)) if before > 0 else _CONCEDED.get(round(got))
    return None


def assess(judgement: Judgement, best: int, index: int, scale: Scale) -> Assessment:
    """The move `index` beside the move `best`."""
    pair = [best, index]
    most, value = scale.worth(judgement.values[pair], judgement.exact[pair]).tolist()
    solved = bool(judgement.exact[best] and judgement.exact[index])
    if index == best:
        return Assessment(value, 0.0, solved, None, None, 0.0)
    remark, loss = _remark(judgement, best, index, scale), most - value
    severity = _standing(most, scale) - _standing(value, scale)
    before, after = _result(judgement, best, scale), _result(judgement, index, scale)
    if not scale.has_dice and before is not None:
        if after is not None:
            # Only a change of result is an error, and a margin that is not exact tells nothing.
            loss, severity = (0.0 if before == after else loss), before - after
        elif before == 1:
            # The move may win as well, so it is charged only as far as it is thought to lose.
            loss, severity = -value, -_standing(value, scale)
    if solved:
        loss = judgement.points(best) - judgement.points(index)
    if loss < _ROUNDING * (1 if solved else scale.win):
        return Assessment(value, 0.0, solved, None, remark, 0.0)
    grade = int(np.searchsorted(limits(scale), severity + 1e-9))
    return Assessment(value, loss, solved, VERDICTS[grade], remark, float(severity))


def evaluation_curve(
    seats: ArrayLike, values: ArrayLike, solved: ArrayLike, has_dice: bool
) -> Doubles:
    """The first seat's prospects after each move, from the moves' values for their movers.

    Without dice, many evaluators flatter whoever has just moved, so an estimate is averaged with
    the one before it.
    """
    curve: Doubles = np.where(seats, -1.0, 1.0) * np.asarray(values, np.float64)
    smooth = (curve + np.concatenate([curve[:1], curve[:-1]])) / 2
    return curve if has_dice else np.where(solved, curve, smooth)
