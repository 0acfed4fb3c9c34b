"""A perfect player of a small game without dice, which shares no code with Sparring's searches."""

import collections

import numpy as np

from sparring.games.game import Game
from sparring.kernel.types import Position, Positions
from sparring.outside.picking import PickingPlayer
from sparring.outside.routes import as_position

_WON = 10_000
"""A position won in N plies is worth this less N to the side to move, and a drawn one 0."""


def _for_parent(value: int, parent: bytes, child: bytes) -> int:
    value -= (value > 0) - (value < 0)
    return value if child[-1] == parent[-1] else -value


def solve_backwards(game: Game, starts: Positions) -> dict[bytes, int]:
    """The value of each position after `starts` that is won or lost."""
    parents: dict[bytes, list[bytes]] = {start.tobytes(): [] for start in starts}
    values, open_moves, waiting = {}, {}, list(parents)
    while waiting:
        children = game.children(as_position(row := waiting.pop()))
        open_moves[row] = len(children)
        if not len(children) and (points := game.outcome(as_position(row))):
            values[row] = _WON if points > 0 else -_WON
        for child in map(np.ndarray.tobytes, children):
            if child not in parents:
                waiting.append(child)
            parents.setdefault(child, []).append(row)
    # Nearest the end first, so a win is settled by its quickest move and a loss by its slowest.
    settled = collections.deque(values)
    while settled:
        for parent in parents[child := settled.popleft()]:
            value = _for_parent(values[child], parent, child)
            open_moves[parent] -= 1
            if parent not in values and (value > 0 or not open_moves[parent]):
                values[parent] = value
                settled.append(parent)
    return values


class Retrograde(PickingPlayer):
    """Wins as quickly as can be, and loses as slowly."""

    def __init__(self, game: Game, starts: Positions) -> None:
        super().__init__("perfect play", game)
        self._values = solve_backwards(game, starts)

    def plies_to_win(self, position: Position) -> int | None:
        value = self._values.get(position.tobytes(), 0)
        return _WON - value if value > 0 else None

    def pick(self, position: Position, roll: int, children: Positions, key: int) -> int:
        parent, rows = position.tobytes(), [child.tobytes() for child in children]
        values = [_for_parent(self._values.get(row, 0), parent, row) for row in rows]
        best = [index for index, value in enumerate(values) if value == max(values)]
        return best[key % len(best)]
