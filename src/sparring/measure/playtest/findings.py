"""Pools the trials of several training seeds, so that one player's habit is not the game's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparring.measure.playtest.trial import TRAINED, Figure, LevelTrial, Stalling, Trial
from sparring.statistics.intervals import Interval, difference_interval
from sparring.statistics.ratings import ELO_PER_LOGIT, rate_players
from sparring.statistics.seeds import strength_interval

PERFECT = "perfect"
STEP_SCORE = 0.75
"""A player with this score against another is one step of skill above it."""
_STEP_ELO = ELO_PER_LOGIT * math.log(STEP_SCORE / (1 - STEP_SCORE))
_MOVING = 0.02
"""A smaller change in the first seat's score is not worth a warning."""


@dataclass(frozen=True)
class Endings:
    """The share of games with each ending. `lengths` are the 5%, 50% and 95% quantiles of plies."""

    first_seat_wins: float
    second_seat_wins: float
    draws: float
    """Draws by the game's own outcome, not by repetition or the turn limit."""
    repetitions: float
    cut_off: float
    lengths: tuple[int, int, int]

    @property
    def undecided(self) -> float:
        return self.draws + self.repetitions + self.cut_off


@dataclass(frozen=True)
class Skill:
    """One level of skill against itself. `PERFECT` is proven, and has no games."""

    skill: str
    first_seat_score: float
    interval: Interval
    games: int = 0
    distinct_games: int = 0
    steps: float | None = None
    """The steps of skill above random play, as `STEP_SCORE` defines them."""
    steps_interval: tuple[float, float] | None = None
    """An end that no game supports is infinite."""
    endings: Endings | None = None


@dataclass(frozen=True)
class Opening:
    move: str
    dice: str | None
    chance: float
    """The probability of that roll."""
    twin: int
    """Moves with the same number are mirror images."""
    first_seat_score: float
    interval: Interval
    games: int
    value: float | None = None
    """The first seat's mean points under best play, if they are proven."""


@dataclass(frozen=True)
class Findings:
    """Intervals are 95%, over the training seeds as well as the games."""

    seeds: int
    strength: str
    """The strength of the weakest trained player without search, in words."""
    by_skill: tuple[Skill, ...]
    """From random play up. The last is the strongest that played."""
    is_moving: bool
    """Whether the first seat's score still changed between the last two levels of skill."""
    upsets: Figure
    """What random play scores against the trained players, without search."""
    opening_skill: str
    openings: tuple[Opening, ...]
    stalling: tuple[Stalling, ...]
    """By seat."""
    open_share: Figure | None
    """The share of a game's length for which either side may still win."""


def pooled(figures: Sequence[Figure]) -> Figure:
    score = float(np.mean([figure.score for figure in figures]))
    interval = strength_interval(figures, np.random.default_rng(0)) or figures[0].interval
    return Figure(score, interval, sum(figure.games for figure in figures))


def _skill(levels: Sequence[LevelTrial], steps: float, interval: Sequence[float]) -> Skill:
    first_seat = pooled([level.first_seat for level in levels])
    shares = np.mean([np.divide(level.endings, sum(level.endings)) for level in levels], axis=0)
    lengths = np.quantile(np.concatenate([level.lengths for level in levels]), (0.05, 0.5, 0.95))
    first, second, draws, repetitions, cut_off = shares.tolist()
    short, usual, long = map(round, lengths.tolist())
    return Skill(
        levels[0].name,
        first_seat.score,
        first_seat.interval,
        first_seat.games,
        sum(level.distinct_games for level in levels),
        steps,
        (interval[0], interval[1]),
        Endings(first, second, draws, repetitions, cut_off, (short, usual, long)),
    )


def _ladder(trials: Sequence[Trial]) -> tuple[tuple[Skill, ...], bool]:
    """The levels that every seed had time for, and whether the balance still moves at the top.

    Higher levels that are not clearly stronger are left out, since they have fewer games.
    """
    levels = list(zip(*(trial.levels for trial in trials), strict=False))
    count, below = len(levels), range(len(levels) - 1)
    matches = {(n + 1, n): np.sum([own.against_lower for own in levels[n + 1]], 0) for n in below}
    fit = rate_players(matches, count)
    best = int(fit.ratings.argmax())
    rivals = [n for n in range(best) if fit.lead_intervals([best], [n])[0, 0] <= 0]
    trained = [level[0].name for level in levels].index(TRAINED)
    top = max(trained, min([n for n in rivals if n >= trained], default=best))
    steps = (fit.ratings - fit.ratings[0]) / _STEP_ELO
    intervals = [[0, 0], *(fit.lead_intervals([*range(1, count)], [0] * len(below)) / _STEP_ELO)]
    ladder = [
        _skill(levels[n], float(steps[n]), [*map(float, intervals[n])]) for n in range(top + 1)
    ]
    high, low = ladder[-1], ladder[-2]
    ends = difference_interval(
        high.first_seat_score, high.interval, low.first_seat_score, low.interval
    )
    # Three seeds give wide intervals, so it is enough that they all move the same way.
    moves = [
        a.first_seat.score - b.first_seat.score
        for a, b in zip(levels[top], levels[top - 1], strict=True)
    ]
    is_shared = len(moves) > 1 and (min(moves) > _MOVING or max(moves) < -_MOVING)
    is_clear = (ends[0] > 0 or ends[1] < 0) and abs(np.mean(moves)) > _MOVING
    beyond = [pooled([own.first_seat for own in level]).score for level in levels[top + 1 :]]
    has_levelled = any(abs(score - high.first_seat_score) <= _MOVING for score in beyond)
    return tuple(ladder), bool(is_shared or is_clear) and not has_levelled


def _openings(
    trials: Sequence[Trial], values: Mapping[tuple[str | None, str], float | None]
) -> tuple[Opening, ...]:
    found = []
    for moves in zip(*(trial.first_moves for trial in trials if trial.first_moves), strict=True):
        one, figure = moves[0], pooled([move.first_seat for move in moves])
        named = one.move, one.dice, one.chance, one.twin
        value = values.get((one.dice, one.move))
        found.append(Opening(*named, figure.score, figure.interval, figure.games, value))
    return tuple(found)


def _stalling(found: Sequence[Stalling]) -> Stalling:
    shortest = min(found, key=lambda each: each.plies or math.inf)
    return replace(shortest, success=pooled([each.success for each in found]))


def pool_trials(
    trials: Sequence[Trial], values: Mapping[tuple[str | None, str], float | None]
) -> Findings:
    """`values` holds what is proven of each first move, by its dice and its name."""
    names = [level.name for level in max((trial.levels for trial in trials), key=len)]
    opened = [trial.opening_level for trial in trials if trial.first_moves]
    shares = [trial.open_share for trial in trials if trial.open_share]
    return Findings(
        len(trials),
        min(trials, key=lambda trial: trial.playouts).strength,
        *_ladder(trials),
        pooled([trial.upsets for trial in trials]),
        min(opened, key=names.index, default=""),
        _openings(trials, values),
        tuple(map(_stalling, zip(*(trial.stalling for trial in trials), strict=True))),
        pooled(shares) if shares else None,
    )
