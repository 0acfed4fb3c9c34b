"""The sequential probability ratio test, on pairs of games counted by their five scores."""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.match import MatchResult, Pairs, join_pairs, keep_pairs
from sparring.arena.repeats import RunningRepeats
from sparring.errors import InputError
from sparring.players.failure import PlayerError
from sparring.progress import Progress, silent
from sparring.statistics.intervals import PAIR_SCORES
from sparring.statistics.pentanomial import log_likelihood_ratio

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
MAX_ELO = 2000
PATIENCE = 100
"""The test gives up after this many pairs in a row without a new game."""


@dataclass(frozen=True)
class Sprt:
    """H0 says that A leads by `elo0`, and H1 that it leads by `elo1`."""

    elo0: float
    elo1: float
    verdict: str | None
    """The hypothesis accepted, "H0" or "H1", if either was."""
    stopped_by: str
    """One of "verdict", "games" (the cap) and "repeats"."""
    llr: float
    """The log-likelihood ratio of H1 to H0, times the share of pairs that count as evidence."""
    bounds: tuple[float, float]
    pentanomial: tuple[int, ...]
    """The pairs in which A scored 0, ¼, ½, ¾ and 1."""


@dataclass(frozen=True, kw_only=True)
class SprtResult(MatchResult):
    """A match up to the pair at which its test stopped."""

    sprt: Sprt


def check_hypotheses(elos: Sequence[float]) -> tuple[float, float]:
    if np.shape(elos) != (2,) or not all(isinstance(elo, numbers.Real) for elo in elos):
        raise InputError(f"sprt takes two Elo differences, not {elos!r}")
    if not -MAX_ELO <= elos[0] < elos[1] <= MAX_ELO:
        raise InputError(
            f"sprt needs ELO0 below ELO1, both within ±{MAX_ELO}, not {elos[0]:g} and {elos[1]:g}"
        )
    return float(elos[0]), float(elos[1])


def run_sprt(
    play: Callable[[range], Pairs],
    elos: tuple[float, float],
    max_pairs: int,
    *,
    least_batch: int = 1,
    progress: Progress = silent,
) -> SprtResult:
    """Have `play` play consecutive pairs until the test stops.

    It is applied after every pair, and the rest of that batch is dropped, so the size of the
    batches changes nothing.
    """
    parts: list[Pairs] = []
    running, known = RunningRepeats(), 0
    counts, played, last_new = np.zeros((1, len(PAIR_SCORES)), np.int64), 0, 0
    while True:
        size = min(max(least_batch, min(played // 8, 20_000)), max_pairs - played)
        try:
            batch = play(range(played, played + size))
        except PlayerError as error:
            keep_pairs(error, *parts)
            raise
        numbers_played = np.arange(played + 1, played + size + 1)
        repeats = list(running.after_each(batch.fingerprints, batch.openings))
        distinct = [each.distinct for each in repeats]
        is_new = np.diff(distinct, prepend=known) > 0
        newest = np.maximum.accumulate(np.where(is_new, numbers_played, last_new))
        counts = counts[-1] + np.cumsum(batch.scores.mean(axis=1)[:, None] == PAIR_SCORES, axis=0)
        llr = log_likelihood_ratio(counts, *elos) * [each.share for each in repeats]
        reasons = {
            "verdict": np.abs(llr) >= BOUND,
            "repeats": numbers_played - newest >= PATIENCE,
            "games": numbers_played == max_pairs,
        }
        if len(stops := np.flatnonzero(np.any(list(reasons.values()), axis=0))):
            break
        parts.append(batch)
        played, last_new, known = played + size, newest[-1], distinct[-1]
        progress(2 * played, 2 * max_pairs, f"LLR {llr[-1]:+.2f}, stops at ±{BOUND:.2f}")
    last = int(stops[0])
    parts.append(batch.select(slice(last + 1)))
    test = Sprt(
        *elos,
        verdict=("H1" if llr[last] > 0 else "H0") if reasons["verdict"][last] else None,
        stopped_by=next(reason for reason, holds in reasons.items() if holds[last]),
        llr=float(llr[last]),
        bounds=(-BOUND, BOUND),
        pentanomial=tuple(counts[last].tolist()),
    )
    return SprtResult(**vars(join_pairs(parts).result()), sprt=test)
