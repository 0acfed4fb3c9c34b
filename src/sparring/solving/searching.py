"""Narrows the bounds on a position's value, by putting one question after another to the search."""

import functools
import math
import time
from dataclasses import dataclass, field

import numpy as np

from sparring.games.past import Line
from sparring.games.rules import Rules
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import Position
from sparring.models.scorer import Scorer
from sparring.search.calibration import blank_scorer
from sparring.solving.keys import Packing
from sparring.solving.proof_search import (
    HISTORY_SIZE,
    MAX_DEPTH,
    QUESTIONS,
    ProofSearch,
    ask,
    attack,
)
from sparring.solving.table import copy_entries, entry_bytes, new_table

_GROWTH, _FEWEST_BUCKETS, _MOST_BUCKETS = 4, 1024, 1 << 29
_no_guide = functools.cache(blank_scorer)


@dataclass
class Bounds:
    """What is proven of one side's mean points under best play."""

    least: float = -math.inf
    most: float = math.inf
    plies: int | None = None
    """Without dice: the most turns that the winner needs to force the points that it is sure of."""

    @property
    def is_exact(self) -> bool:
        return self.least >= self.most


@dataclass
class Claim:
    """An unfinished position with `turns` turns left, and its `bounds` for the seat `side`."""

    position: Position
    turns: int
    side: int
    bounds: Bounds
    depths: dict[bool, int] = field(default_factory=lambda: {True: 1, False: MAX_DEPTH})
    """The next depth of the shallow search (True) and the deep one (False), until each is done."""

    @property
    def is_open(self) -> bool:
        return bool(self.depths) and not self.bounds.is_exact

    def gains(self, attacker: int) -> tuple[float, float]:
        """The least points that `attacker` can force, or 0 if no win is proven, and the most."""
        least, most = self.bounds.least, self.bounds.most
        return (max(least, 0), most) if attacker == self.side else (max(-most, 0), -least)

    def narrow(self, attacker: int, points: float, is_least: bool) -> None:
        is_own = attacker == self.side
        setattr(self.bounds, "least" if is_own == is_least else "most", points * (2 * is_own - 1))


class Searches:
    """Searches that share one table, which grows with their work up to `memory` bytes."""

    def __init__(self, rules: Rules, packing: Packing, drawn: Line, memory: int) -> None:
        self.rules, self.drawn, self.nodes = rules, drawn, 0
        self.guide: Scorer | None = None
        # The old table and the new one are both there while it grows.
        room = memory * _GROWTH // (_GROWTH + 1) // (2 * entry_bytes(packing))
        self._sizes = [min(room, _MOST_BUCKETS)]
        while self._sizes[-1] >= _GROWTH * _FEWEST_BUCKETS:
            self._sizes.append(self._sizes[-1] // _GROWTH)
        self._table = new_table(packing, max(1, self._sizes.pop()))
        self._history = np.zeros((QUESTIONS, HISTORY_SIZE), np.int64)
        self._search: ProofSearch | None = None

    def _ready(self) -> ProofSearch:
        while self._sizes and 3 * self.nodes > 2 * len(self._table.entries):
            self._search, old = None, self._table
            self._table = new_table(old.packing, self._sizes.pop())
            copy_entries(old, self._table)
        if self._search is None or self.guide not in (None, self._search.guide):
            self._search = ProofSearch(
                rules=self.rules,
                drawn=self.drawn,
                table=self._table,
                history=self._history,
                guide=self.guide or _no_guide(),
                is_guided=self.guide is not None,
                attack=attack,
            )
        return self._search

    def pursue(self, claim: Claim, is_shallow: bool, nodes: int, seconds: float) -> None:
        """A shallow search deepens step by step, to find quick wins. A deep one goes to the end."""
        search, last, answer = self._ready(), self.nodes + nodes, np.empty(2)
        deadline, mover = time.perf_counter_ns() + int(1e9 * seconds), int(claim.position[-1])
        while is_shallow in claim.depths and not claim.bounds.is_exact:
            depth = min(claim.depths[is_shallow], claim.turns, MAX_DEPTH)
            for attacker in (mover, 1 - mover):
                while (gains := claim.gains(attacker))[0] < gains[1]:
                    # Long strides save steps where a game can end with many different points.
                    bar = gains[0] if is_shallow else min(1.5 * gains[0], sum(gains) / 2)
                    self.nodes += with_scratch(
                        ask, search, claim.position, attacker, bar, is_shallow, depth,
                        last - self.nodes, deadline, answer,
                    )  # fmt: skip
                    points, plies = answer.tolist()
                    if points < 0:
                        return
                    if points > bar:
                        claim.bounds.plies = int(plies)
                    elif plies < claim.turns:
                        break  # the depth stood in the way, and not the game's own limit
                    claim.narrow(attacker, points, is_least=points > bar)
            claim.depths[is_shallow] = depth + 1 + depth // 8
            if depth == min(claim.turns, MAX_DEPTH):
                del claim.depths[is_shallow]
