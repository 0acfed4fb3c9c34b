"""Bradley–Terry ratings on the Elo scale, from matches of paired games.

Throughout, `wins[..., a, b]` is what player a scored against b, and ratings are logits with mean 0.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.kernel.types import Doubles
from sparring.statistics.intervals import PAIR_SCORES, Z_95

ELO_PER_LOGIT = 400 / math.log(10)
_TRACE = 1e-5
"""The fraction of a win that each side of each match is given, so that every fit is finite."""
_RIDGE = 1e-9
"""Keeps the information matrix invertible where a gap is so wide that its share rounds to 0."""
_LEAST_SCORE = 0.2
"""The least total that counts as having scored, in pairs: a little under one drawn game.

Discounting repeated games can leave a smaller total.
"""
_MAX_STEPS = 200


def _gaps(logits: NDArray[Any]) -> Doubles:
    gaps: Doubles = logits[..., :, None] - logits[..., None, :]
    return gaps


def _log_likelihood(wins: Doubles, logits: Doubles) -> Doubles:
    total: Doubles = -(wins * np.logaddexp(0, -_gaps(logits))).sum(axis=(-2, -1))
    return total


def _derivatives(wins: Doubles, logits: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """The log-likelihood's slope, each match's information, and the whole information matrix."""
    expected, played = 1 / (1 + np.exp(-_gaps(logits))), wins + wins.mT
    surprises, by_match = wins * expected.mT, played * expected * expected.mT
    slope, diagonal = (surprises - surprises.mT).sum(axis=-1), by_match.sum(axis=-1) + _RIDGE
    # Adding 1 throughout fixes the mean, which the likelihood leaves free.
    return slope, by_match, np.eye(wins.shape[-1]) * diagonal[..., None] - by_match + 1


def _take_step(logits: Doubles, step: NDArray[Any]) -> bool:
    """Move by at most one logit, which keeps Newton's method stable. True once it has settled."""
    longest = np.abs(step).max(axis=-1, keepdims=True)
    logits += step / np.maximum(longest, 1)
    return bool(longest.max() < 1e-6)


def _most_likely(wins: Doubles, start: Doubles | float = 0.0) -> Doubles:
    logits = np.zeros(wins.shape[:-1]) + start
    for _ in range(_MAX_STEPS):
        slope, _, information = _derivatives(wins, logits)
        if _take_step(logits, np.linalg.solve(information, slope[..., None])[..., 0]):
            break
    return logits


def bradley_terry(scores: Doubles, weights: Doubles) -> Doubles:
    """The most likely ratings in Elo, with mean 0.

    `scores` has shape (..., players, players): the row's mean score against the column, strictly
    between 0 and 1. `weights` is symmetric, and says how much evidence lies behind each.
    """
    return _most_likely(scores * weights) * ELO_PER_LOGIT


def _highest_plausible(wins: Doubles, contrasts: Doubles, start: Doubles) -> Doubles:
    """For each table of `wins`, the upper end of the 95% profile-likelihood interval of a contrast.

    Each step goes to where a quadratic model of the likelihood puts that end (Venzon & Moolgavkar
    1988).
    """
    logits = _most_likely(wins, start)
    floor = _log_likelihood(wins, logits) - Z_95**2 / 2
    for _ in range(_MAX_STEPS):
        slope, _, information = _derivatives(wins, logits)
        solved = np.linalg.solve(information, np.stack([slope, contrasts], axis=-1))
        uphill, outwards = solved[..., 0], solved[..., 1]
        room = 2 * (_log_likelihood(wins, logits) - floor) + np.vecdot(slope, uphill)
        reach = np.sqrt(np.maximum(room, 0) / np.vecdot(contrasts, outwards))
        if _take_step(logits, uphill + reach[:, None] * outwards):
            break
    ends: Doubles = np.vecdot(contrasts, logits)
    return ends


@dataclass(frozen=True, eq=False)
class RatingFit:
    """The ratings of a field. Get one from `rate_players`."""

    wins: Doubles
    """What the row scored against the column, where a pair of games is worth 1 in all."""
    squares: Doubles
    """For each match, the sum of its pairs' squared deviations from their mean score."""
    logits: Doubles
    leverages: Doubles
    """Each match's share in fixing its players' gap: 1 if nothing else links them."""

    @property
    def ratings(self) -> Doubles:
        return self.logits * ELO_PER_LOGIT

    def intervals(self) -> Doubles:
        """The 95% intervals of `ratings`, shape (players, 2). An unbounded end is infinite."""
        size = len(self.logits)
        contrasts, reaches = np.eye(size) - 1 / size, self._reaches()
        return self._intervals(contrasts, np.all(reaches, axis=1), np.all(reaches, axis=0))

    def lead_intervals(self, ahead: list[int], behind: list[int]) -> Doubles:
        """As `intervals`, for the rating of each player of `ahead` less that of one of `behind`."""
        players, reaches = np.eye(len(self.logits)), self._reaches()
        contrasts = players[ahead] - players[behind]
        return self._intervals(contrasts, reaches[ahead, behind], reaches[behind, ahead])

    def _reaches(self) -> NDArray[np.bool_]:
        """Whether the row scored against the column, or against someone who did, and so on.

        If not, no lead of the column over the row is too large to fit the games.
        """
        reaches = (self.wins > _LEAST_SCORE) | np.eye(len(self.wins), dtype=bool)
        for _ in range(len(reaches).bit_length()):
            reaches = reaches @ reaches
        return reaches

    def _intervals(
        self, contrasts: Doubles, has_low: NDArray[np.bool_], has_high: NDArray[np.bool_]
    ) -> Doubles:
        both, is_bounded = np.concatenate([-contrasts, contrasts]), np.append(has_low, has_high)
        ends = np.full(len(both), np.inf)
        if is_bounded.any():
            tables = self._tables_favouring(both[is_bounded])
            ends[is_bounded] = _highest_plausible(tables, both[is_bounded], self.logits)
        low, high = np.maximum(ends, both @ self.logits).reshape(2, -1) * ELO_PER_LOGIT
        return np.column_stack([-low, high])

    def _tables_favouring(self, contrasts: Doubles) -> Doubles:
        """For each contrast, the wins counted as independent games, and rounded in its favour."""
        _, by_match, information = _derivatives(self.wins, self.logits)
        influence = _gaps(np.linalg.solve(information, contrasts.T).T)
        # A pair is worth one game if both go the same way, and two or more if not. The ratio of
        # the observed variance to that of single games says which. One pair that is worth a single
        # game joins the most influential match, since a few upsets are too few to estimate that.
        squared = influence**2
        doubt = 2 * squared.max(axis=(1, 2))  # each match is in the table twice
        squares = self.squares + self.leverages / 4  # with the games that Firth's method adds
        observed = (squared * squares).sum(axis=(1, 2)) + doubt
        games_a_pair = ((squared * by_match).sum(axis=(1, 2)) + doubt) / observed
        # Wins are whole numbers, so a likelihood interval needs a continuity correction of half a
        # win. Matches that inform the same gap share it.
        correction = self.leverages / 2 * (influence > 1e-9)
        trace = _TRACE * (self.leverages > 0)
        tables: Doubles = self.wins * games_a_pair[:, None, None] + correction + trace
        return tables


def _leverages(wins: Doubles, logits: Doubles) -> Doubles:
    _, by_match, information = _derivatives(wins, logits)
    covariance = np.linalg.inv(information)
    variances = covariance.diagonal()
    leverages: Doubles = by_match * (variances[:, None] + variances - 2 * covariance)
    return leverages


def rate_players(matches: Mapping[tuple[int, int], Doubles], players: int) -> RatingFit:
    """Rate a field that its `matches` connect, from each one's `Pairs.evidence`.

    The ratings are Firth's (1993), which are finite even after a perfect score: each side of a
    match gains half a game, times that match's leverage.
    """
    wins, squares = np.zeros((2, players, players))
    for (a, b), counts in matches.items():
        wins[a, b], wins[b, a] = counts @ PAIR_SCORES, counts @ (1 - PAIR_SCORES)
        squares[a, b] = squares[b, a] = counts @ (PAIR_SCORES - wins[a, b] / counts.sum()) ** 2
    logits = np.zeros(players)
    for _ in range(_MAX_STEPS):
        leverages = _leverages(wins, logits)
        slope, _, information = _derivatives(wins + leverages / 4, logits)  # a pair is two games
        if _take_step(logits, np.linalg.solve(information, slope)):
            break
    return RatingFit(wins, squares, logits, leverages)
