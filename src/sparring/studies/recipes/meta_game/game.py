"""A game of two rounds, each played in region X or Y. The roles are the paper's; the payoffs ours.

A genome holds two systems: A plays the first seat, and B the second. Each has two traits:

    choose       the infiltrator's: both rounds in X, one in each region, or both in Y
    specialise   the performer's: skilled in X, fair in both, or skilled in Y

A region pays less the second time, so the best player is fair in both and visits both.
"""

import functools
from collections.abc import Callable
from enum import IntEnum

from sparring.games.contest import Contest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.random import uniform
from sparring.kernel.types import Floats, Scratch

X, BOTH, Y = range(3)
"""The pure strategies of a trait. X and Y also name the regions."""
CHOOSE_A, SPECIALISE_A, CHOOSE_B, SPECIALISE_B = range(4)
SKILLED, FAIR, UNSKILLED = 1.0, 0.7, 0.1
REPEAT_PRIZE = 0.3
"""A region's first round is worth 1."""

Strategies = tuple[int, int, int, int]
"""A pure strategy for each gene."""


class Case(IntEnum):
    FIXED = 0
    """Figure 1: A chooses and attacks, and nobody defends."""
    ONE_CHOOSES = 1
    """Figure 2: A chooses and attacks, and B defends."""
    BOTH_CHOOSE = 2
    """Figure 3: both attack and defend, and a round leaves X only if both choose Y."""
    COIN = 3
    """A control for Figure 3: a coin settles each round on which they disagree."""


@inline
def trait(gene: float) -> float:
    """The gene's trait, which swings between X and Y so that it cannot drift beyond selection."""
    return 2 - abs(gene % 4 - 2)


@inline
def steered(case: int, strategies: Strategies, turn: int, heads: bool) -> int:
    """The region that the players pick for round `turn`. With `heads`, A wins the coin."""
    a, b = strategies[CHOOSE_A], strategies[CHOOSE_B]
    in_turn = Y if turn else X
    a, b = in_turn if a == BOTH else a, in_turn if b == BOTH else b
    if case == Case.BOTH_CHOOSE:
        return a if a == b else X
    return b if case == Case.COIN and not heads else a


@inline
def _skill(specialise: int, region: int) -> float:
    return FAIR if specialise == BOTH else SKILLED if specialise == region else UNSKILLED


@inline
def _attack(case: int, strategies: Strategies, region: int) -> float:
    """An attack succeeds if the attacker finds the shot and the defender misses the answer."""
    a, b = _skill(strategies[SPECIALISE_A], region), _skill(strategies[SPECIALISE_B], region)
    if case == Case.FIXED:
        return a
    return a * (1 - b) if case == Case.ONE_CHOOSES else a * (1 - b) - b * (1 - a)


@inline
def lead(case: int, strategies: Strategies, first: int, second: int) -> float:
    """A's prizes less B's, when the rounds are played in the regions `first` and `second`."""
    prize = REPEAT_PRIZE if first == second else 1.0
    return _attack(case, strategies, first) + prize * _attack(case, strategies, second)


@inline
def par_range(case: int) -> tuple[float, float]:
    """The range of the par, a random lead that A must beat.

    It spans every possible lead, so A's chance of winning is linear in its lead.
    """
    return (-1.2, 1.2) if case >= Case.BOTH_CHOOSE else (0.0, 2 * FAIR)


@inline
def _strategy(genome: Floats, gene: int, key: int) -> int:
    """A trait between two pure strategies plays a mixture of them."""
    return int(trait(genome[gene]) + uniform(key, gene))


@inline
def _region(case: int, strategies: Strategies, turn: int, crossing: float, key: int) -> int:
    region = steered(case, strategies, turn, uniform(key, 4 + turn) < 0.5)
    return X + Y - region if uniform(key, 6 + turn) < crossing else region


@kernel
def _play(a: Floats, b: Floats, key: int, case: int, crossing: float) -> float:
    strategies = (
        _strategy(a, CHOOSE_A, key),
        _strategy(a, SPECIALISE_A, key),
        _strategy(b, CHOOSE_B, key),
        _strategy(b, SPECIALISE_B, key),
    )
    first = _region(case, strategies, 0, crossing, key)
    second = _region(case, strategies, 1, crossing, key)
    low, high = par_range(case)
    par = low + (high - low) * uniform(key, 8)
    return 1.0 if lead(case, strategies, first, second) > par else -1.0


@functools.cache
def _contest_kernel(case: int, crossing: float) -> Callable[[Floats, Floats, int, Scratch], float]:
    def play(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
        return _play(first, second, key, case, crossing)

    return kernel(play, key=f"{case}_{crossing}")


class Regions(Contest):
    name = "regions"
    version = "1"
    n_weights = 4

    def __init__(self, case: Case, crossing: float) -> None:
        """`crossing` is how often a round lands in the other region than the players picked."""
        self.case, self.crossing = case, crossing
        self.parameters = {"case": case.name.lower(), "crossing": crossing}
        self.play = _contest_kernel(int(case), crossing)
