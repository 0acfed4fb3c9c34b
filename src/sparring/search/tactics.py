"""Whether a game has captures and can repeat positions, as some random games show."""

import weakref
from typing import NamedTuple

import numpy as np

from sparring.games.game import Game
from sparring.games.random_play import random_turns

_PLIES, _INTERPRETED_PLIES, _MOST_CHILDREN = 800, 100, 30_000
_CAPTURE_SHARE = 0.1
"""A game has captures if one is on offer in at least this share of the turns."""


class Tactics(NamedTuple):
    has_captures: bool
    """A capture is a move that leaves fewer cells occupied."""
    has_circles: bool
    """Whether the players can bring a position back. With dice they cannot."""

    @property
    def is_tactical(self) -> bool:
        """Pieces manoeuvre and take one another, as in chess."""
        return self.has_captures and self.has_circles


_FOUND: weakref.WeakKeyDictionary[Game, Tactics] = weakref.WeakKeyDictionary()


def _sample(game: Game) -> Tactics:
    random, plies = np.random.default_rng(0), _INTERPRETED_PLIES if game.is_interpreted else _PLIES
    turns = children = captures = circles = 0
    while turns < plies and children < _MOST_CHILDREN:
        met = set[bytes]()
        for turn in random_turns(game, game.start(), min(game.rules.max_plies, plies // 4), random):
            turns, children = turns + 1, children + len(turn.children)
            met.add(bytes(turn.position))
            occupied = np.count_nonzero(turn.children[:, :-1], axis=1)
            captures += bool((occupied < np.count_nonzero(turn.position[:-1])).any())
            circles += not met.isdisjoint(map(bytes, turn.children))
    return Tactics(captures >= _CAPTURE_SHARE * turns, circles > 0)


def find_tactics(game: Game) -> Tactics:
    """The sample has a fixed seed, so the answer is always the same."""
    if game not in _FOUND:
        _FOUND[game] = _sample(game) if game.rules.max_rolls == 1 else Tactics(False, False)
    return _FOUND[game]
