"""How a random game's time divides among its rules."""

import time
from collections.abc import Callable

import numpy as np

from sparring.games.game import Game
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.types import Doubles, Ints, Positions

_SECONDS = 0.02
"""The least CPU time for which each rule is repeated."""


@kernel
def _list_moves(rules: Rules, positions: Positions, rolls: Ints, children: Positions) -> None:
    for index in range(len(positions)):
        rules.moves(positions[index], rolls[index], children)


@kernel
def _list_chances(rules: Rules, positions: Positions, probabilities: Doubles) -> None:
    for index in range(len(positions)):
        rules.chances(positions[index], probabilities)


def _seconds_each(work: Callable[[], object]) -> float:
    work()
    times, started = 0, time.thread_time()
    while (spent := time.thread_time() - started) < _SECONDS:
        work()
        times += 1
    return spent / times


def rule_shares(game: Game, positions: Positions, rolls: Ints) -> dict[str, float]:
    """Each rule's share of the total time on these unfinished positions, largest first."""
    rules, points = game.rules, np.empty(len(positions), np.float32)
    children = np.empty((rules.max_moves, positions.shape[1]), np.int8)
    seconds = {
        "moves and play": _seconds_each(lambda: _list_moves(rules, positions, rolls, children)),
        "outcome": _seconds_each(lambda: rules.outcomes(positions, points)),
    }
    if rules.max_rolls > 1:
        chances = np.empty(rules.max_rolls)
        seconds["dice"] = _seconds_each(lambda: _list_chances(rules, positions, chances))
    ranked = sorted(seconds.items(), key=lambda entry: -entry[1])
    return {name: spent / sum(seconds.values()) for name, spent in ranked}
