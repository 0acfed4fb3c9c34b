"""The payoff table of the meta-game, whose players are the traits, and its pure equilibria."""

import itertools
import math
from dataclasses import dataclass

from sparring.studies.recipes.meta_game.game import (
    BOTH,
    CHOOSE_A,
    CHOOSE_B,
    SPECIALISE_A,
    SPECIALISE_B,
    Case,
    Strategies,
    X,
    Y,
    lead,
    steered,
)

GENES = {
    Case.FIXED: (CHOOSE_A, SPECIALISE_A),
    Case.ONE_CHOOSES: (CHOOSE_A, SPECIALISE_A, SPECIALISE_B),
    Case.BOTH_CHOOSE: (CHOOSE_A, SPECIALISE_A, CHOOSE_B, SPECIALISE_B),
    Case.COIN: (CHOOSE_A, SPECIALISE_A, CHOOSE_B, SPECIALISE_B),
}
"""The genes that play a part in each case."""
COLLUSIVE, BROAD, OTHER = "collusive", "broad", "other"
_TIE = 1e-9


@dataclass(frozen=True)
class Equilibrium:
    strategies: Strategies
    """A gene that plays no part is `BOTH`."""
    kind: str
    payoff: float
    is_strict: bool
    """Whether every change loses. If not, some trait is free to drift."""


def payoff(case: Case, crossing: float, strategies: Strategies) -> float:
    """A's expected lead. A's traits want it high, and B's low."""

    def chance(turn: int, region: int) -> float:
        picked = [steered(case, strategies, turn, heads) for heads in (True, False)]
        return sum(1 - crossing if each == region else crossing for each in picked) / 2

    return math.fsum(
        chance(0, first) * chance(1, second) * lead(case, strategies, first, second)
        for first, second in itertools.product((X, Y), repeat=2)
    )


def kind_of(case: Case, strategies: Strategies) -> str:
    """Collusive: play is steered to one region alone, in which every performer has specialised.

    Broad: no performer has specialised.
    """
    skills = {strategies[gene] for gene in GENES[case] if gene in (SPECIALISE_A, SPECIALISE_B)}
    regions = {steered(case, strategies, turn, coin) for turn in (0, 1) for coin in (True, False)}
    if len(regions) == 1 and skills == regions:
        return COLLUSIVE
    return BROAD if skills == {BOTH} else OTHER


def _changed(strategies: Strategies, gene: int, strategy: int) -> Strategies:
    a, b, c, d = (strategy if each == gene else old for each, old in enumerate(strategies))
    return a, b, c, d


def equilibria(case: Case, crossing: float) -> list[Equilibrium]:
    """Every pure profile in which no one trait can gain for its system by changing alone."""
    found = []
    offered = [(X, BOTH, Y) if gene in GENES[case] else (BOTH,) for gene in range(4)]
    for a, b, c, d in itertools.product(*offered):
        strategies = a, b, c, d
        value = payoff(case, crossing, strategies)
        best_gain = max(
            (payoff(case, crossing, _changed(strategies, gene, other)) - value)
            * (1 if gene in (CHOOSE_A, SPECIALISE_A) else -1)
            for gene in GENES[case]
            for other in {X, BOTH, Y} - {strategies[gene]}
        )
        if best_gain < _TIE:
            kind = kind_of(case, strategies)
            found.append(Equilibrium(strategies, kind, value, is_strict=best_gain < -_TIE))
    return found


def collusion_limit(case: Case) -> float | None:
    """The most crossing, in whole percent, that leaves a collusive equilibrium, if any does."""
    for percent in range(50, -1, -1):
        if any(found.kind == COLLUSIVE for found in equilibria(case, percent / 100)):
            return percent / 100
    return None
