"""What each roll of the dice is worth to a player that looks one move ahead."""

import numpy as np

from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Doubles, Position, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import highest, rate_moves


@kernel
def best_of_each_roll(
    scorer: Scorer, rules: Rules, position: Position, odds: Doubles, best: Doubles, scratch: Scratch
) -> None:
    """Write the value of each roll's best move, for the side to move. `odds` are their chances."""
    children, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    values, scratch = carve(scratch, (rules.max_moves,), np.float64)
    for roll in range(len(odds)):
        best[roll] = 0
        if odds[roll] > 0:
            count = max(rules.moves(position, roll, children), 1)
            rate_moves(scorer, rules, position, children[:count], values[:count], scratch)
            best[roll] = highest(values[:count])
