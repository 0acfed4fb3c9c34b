"""Cyclic share and Nash averaging, after Balduzzi et al. (2018), "Re-evaluating evaluation"."""

import numpy as np

from sparring.kernel.types import Doubles, IntRows
from sparring.statistics.ratings import ELO_PER_LOGIT, bradley_terry

SURE = 0.95
"""Scores are clipped to between 1 − `SURE` and `SURE`, since a clean sweep has no finite logit."""
_SLACK = 1e-7
# Keeps ratings finite, yet lets a ladder of certain wins be fitted as one.
_MARGIN = 1e-5


def logits(scores: Doubles) -> Doubles:
    clipped = np.clip(scores, 1 - SURE, SURE)
    odds: Doubles = np.log(clipped / (1 - clipped))
    return odds


def cyclic_part(payoffs: Doubles) -> Doubles:
    """What ratings cannot explain of antisymmetric `payoffs`, shape (..., players, players)."""
    ratings = payoffs.mean(axis=-1)
    rest: Doubles = payoffs - (ratings[..., :, None] - ratings[..., None, :])
    return rest


def cyclic_share(payoffs: Doubles) -> Doubles:
    """‖A − G‖² / ‖A‖² for each table A, where G is what ratings explain; 0 for a table of ties."""
    cyclic, total = (np.square(a).sum(axis=(-2, -1)) for a in (cyclic_part(payoffs), payoffs))
    shares: Doubles = cyclic / np.maximum(total, np.finfo(float).tiny)
    return shares


def transitive_fields(scores: Doubles, games: IntRows, count: int, key: int) -> Doubles:
    """`count` simulated tables of scores, with the same ratings and games but no true cycles."""
    players = len(scores)
    fitted = bradley_terry(np.clip(scores, _MARGIN, 1 - _MARGIN), 1 - np.eye(players))
    a, b = np.tril_indices(players, -1)
    chances = 1 / (1 + np.exp((fitted[b] - fitted[a]) / ELO_PER_LOGIT))
    wins = np.random.default_rng(key).binomial(games[a, b], chances, (count, len(a)))
    fields = np.full((count, players, players), 0.5)
    fields[:, a, b], fields[:, b, a] = wins / games[a, b], 1 - wins / games[a, b]
    return fields


def nash_average(payoffs: Doubles) -> tuple[Doubles, Doubles]:
    """The maximum-entropy mixture p with Ap ≤ 0, and each player's skill Ap against it."""
    from scipy.optimize import minimize

    def mixture(multipliers: Doubles) -> tuple[Doubles, float]:
        energy = payoffs @ multipliers
        weights = np.exp(energy - energy.max())
        return weights / weights.sum(), float(energy.max() + np.log(weights.sum()))

    def dual(multipliers: Doubles) -> tuple[float, Doubles]:
        # Without the slack, a player outside the mixture would need an infinite multiplier.
        p, log_total = mixture(multipliers)
        return log_total + _SLACK * multipliers.sum(), _SLACK - payoffs @ p

    options = {"ftol": 0, "gtol": 1e-9, "maxiter": 5000, "maxcor": 30}
    start, bounds = np.zeros(len(payoffs)), [(0, None)] * len(payoffs)
    solved = minimize(dual, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    p, _ = mixture(solved.x)
    return p, payoffs @ p
