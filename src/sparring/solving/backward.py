"""Works backwards over a whole graph: each sweep gives the values with one more turn left.

With no turn left, an unfinished game is a draw. So the turn limit is part of every value, and
cycles need no special care. Without dice this is retrograde analysis, and with dice it is value
iteration.
"""

import math
import time

import numpy as np

from sparring.kernel.compile import kernel
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Doubles, Indices, Scratch
from sparring.solving.graph import Graph, Links

TOLERANCE = 1e-9
"""With dice, the error that a value may have, as a share of the largest result."""
BEST_PLAY = np.zeros(0, np.uint8)


@kernel
def sweep(
    links: Links, even_seats: int, picked: Scratch, old: Doubles, new: Doubles, plies: Indices,
    ply: int, noise: float,
) -> float:  # fmt: skip
    """Returns the largest change in a value. `plies` gets `ply` where one is over `noise`."""
    largest, has_dice = 0.0, len(links.chances) > 0
    for node in range(len(old)):
        first, last = links.first_turn[node], links.first_turn[node + 1]
        if first == last:
            continue
        seat, value = links.seats[node], 0.0
        sign, edge = 1.0 - 2 * seat, links.first_edge[first]
        for turn in range(first, last):
            end, best = links.first_edge[turn + 1], 0.0
            if even_seats >> seat & 1:
                count = 0
                for each in range(edge, end):
                    best += picked[each] * old[np.uint32(links.edges[each])]
                    count += picked[each]
                best /= max(count, 1)
            else:
                best = sign * old[np.uint32(links.edges[edge])]
                while edge + 1 < end:
                    edge += 1
                    best = max(best, sign * old[np.uint32(links.edges[edge])])
                best *= sign
            value, edge = value + (links.chances[turn] * best if has_dice else best), end
        change, new[node] = abs(value - old[node]), value
        largest = max(largest, change)
        plies[node] = ply if change > noise else plies[node]
    return largest


class Backward:
    """The first seat's mean payoff at each node, with `turns` turns left.

    Both seats play their best, but those in `even_seats` pick evenly among the `picked` edges.
    """

    def __init__(
        self, graph: Graph, turns: int, payoffs: Doubles | None = None,
        even_seats: tuple[int, ...] = (), picked: Scratch = BEST_PLAY,
    ) -> None:  # fmt: skip
        self.graph, self.turns, self.sweeps = graph, turns, 0
        self.values = graph.payoffs() if payoffs is None else payoffs.astype(np.float64)
        self.plies = np.zeros(len(graph), np.int32)
        """The turns that each value needs: more do not change it."""
        self.least, self.most = min(0, self.values.min()), max(0, self.values.max())
        is_certain = graph.rules.max_rolls == 1 and not even_seats
        self._tolerance = 0.0 if is_certain else TOLERANCE * max(self.most, -self.least)
        self._even_seats, self._picked = sum(1 << seat for seat in even_seats), picked
        self._spare, self._change = self.values.copy(), float(self.most - self.least)

    @property
    def error(self) -> float:
        """How far a value can still move. No sweep changes more than the one before it did."""
        return self._change * (self.turns - self.sweeps)

    @property
    def is_done(self) -> bool:
        return self.error <= self._tolerance

    def advance(self, seconds: float = math.inf) -> "Backward":
        deadline, noise = time.perf_counter() + seconds, self._tolerance / max(self.turns, 1)
        while not self.is_done:
            check_interrupt()
            self.sweeps += 1
            self._change = sweep(
                self.graph.links, self._even_seats, self._picked, self.values, self._spare,
                self.plies, self.sweeps, noise,
            )  # fmt: skip
            self.values, self._spare = self._spare, self.values
            if time.perf_counter() > deadline:
                break
        return self
