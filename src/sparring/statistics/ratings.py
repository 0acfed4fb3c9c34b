"""Bradley–Terry ratings on the Elo scale, from matches of paired games."""

import math
from collections.abc import Mapping

import numpy as np

from sparring.kernel.types import Doubles
from sparring.statistics.intervals import PAIR_SCORES

ELO_PER_LOGIT = 400 / math.log(10)
_IMAGINED = np.array([0.5, 0, 0, 0, 0.5])
"""Each match gains one pair, half lost and half won, so a perfect score has a finite rating."""
_RESAMPLES, _AT_ONCE = 2000, 250
_MARGIN = 1e-9


def bradley_terry(scores: Doubles, weights: Doubles) -> Doubles:
    """The most likely ratings, with mean 0, by Newton's method.

    `scores` has shape (..., players, players): the row's mean score against the column, strictly
    between 0 and 1. `weights` is symmetric, and says how much evidence lies behind each.
    """
    logits = np.zeros(scores.shape[:-1])
    identity = np.eye(len(weights))
    for _ in range(200):
        expected = 1 / (1 + np.exp(logits[..., None, :] - logits[..., :, None]))
        slope = (weights * (scores - expected)).sum(axis=-1)
        curvature = weights * expected * (1 - expected)
        # Adding 1 throughout fixes the mean, which the likelihood leaves free.
        hessian = identity * curvature.sum(axis=-1)[..., None] - curvature + 1
        step = np.linalg.solve(hessian, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        logits += step / np.maximum(longest, 1)
        if longest.max() < 1e-6:
            break
    return logits * ELO_PER_LOGIT


def rate_players(
    matches: Mapping[tuple[int, int], Doubles], players: int, key: int
) -> tuple[Doubles, Doubles]:
    """Ratings, and their 95% intervals as shape (players, 2), from each match's `Pairs.evidence`.

    The intervals are a Bayesian bootstrap over pairs. Unlike a standard error, that stays sound for
    a one-sided match, whose rating is far less certain upwards than downwards.
    """
    first, second = np.array(list(matches)).T
    counts = np.array(list(matches.values())) + _IMAGINED
    weights = np.zeros((players, players))
    weights[first, second] = weights[second, first] = counts.sum(axis=1)

    def fit(frequencies: Doubles) -> Doubles:
        means = np.clip(frequencies @ PAIR_SCORES / frequencies.sum(axis=-1), _MARGIN, 1 - _MARGIN)
        scores = np.full((*means.shape[:-1], players, players), 0.5)
        scores[..., first, second], scores[..., second, first] = means, 1 - means
        return bradley_terry(scores, weights)

    generator, shape = np.random.default_rng(key), (_AT_ONCE, *counts.shape)
    resampled = [fit(generator.gamma(counts, size=shape)) for _ in range(_RESAMPLES // _AT_ONCE)]
    return fit(counts), np.quantile(np.concatenate(resampled), [0.025, 0.975], axis=0).T
