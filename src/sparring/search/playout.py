"""Random games to the end, which are all that a tree search knows without a model."""

import numpy as np

from sparring.games.one_move import OneMoveRules
from sparring.games.playout_rules import ONLY_MOVE, PlayoutRules
from sparring.games.rules import Rules, roll_dice, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below, draw, uniform
from sparring.kernel.structs import downcast
from sparring.kernel.types import Position, Positions, Scratch
from sparring.search.state import SearchState, take_step

_LIST_ALL, _PLAY_ONE, _PLAY_NTH = range(3)
_as_one_move = downcast(OneMoveRules)


def playout_style(rules: Rules) -> int:
    """The quickest way that these rules have to make a random move."""
    if isinstance(rules, OneMoveRules):
        return _PLAY_ONE
    return _PLAY_NTH if isinstance(rules, PlayoutRules) else _LIST_ALL


@inline
def _play_any(
    rules: Rules, position: Position, roll: int, guess: int, key: int, children: Positions
) -> int:
    """Play one of the moves of `PlayoutRules`, each as likely as another; return their number.

    The index is drawn before the count is known. If `guess` is that count, one call is enough.
    """
    index = below(key, 0, guess)
    count = rules.moves(position, roll + (index + 1) * ONLY_MOVE, children)
    if count > guess:
        again = below(key, 1, count)
        again = again if again >= guess else -1
    else:
        again = below(key, 1, count) if index >= count > 0 else -1
    if again >= 0:
        rules.moves(position, roll + (again + 1) * ONLY_MOVE, children)
    return count


@kernel
def play_out(
    state: SearchState, style: int, position: Position, key: int, scratch: Scratch
) -> float:
    """The result for seat 0 of random moves from the end of the search's line: 1, 0 or -1.

    It is 0 too if the game reaches its limit of plies, or the search is stopped.
    """
    rules = state.rules
    children, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    spare, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    count = earlier = 1
    for ply in range(rules.max_plies + 1 - len(state.line)):
        if not take_step(state):
            break
        luck, choice = draw(key, ply), 0
        roll = roll_dice(rules, position, luck, 2, scratch)
        if style == _PLAY_NTH:
            # In most games the moves dwindle, or else each side keeps about as many as it had.
            guess = count - 1 if count == earlier - 1 else earlier
            earlier, count = count, _play_any(rules, position, roll, max(guess, 1), luck, children)
        elif style == _PLAY_ONE:
            _as_one_move(rules).one_move(position, roll, uniform(luck, 0), children)
        else:
            choice = below(luck, 0, rules.moves(position, roll, children))
        position = children[choice]
        if rules.outcomes(children[choice : choice + 1], points):
            return float(np.sign(points[0]) * (1 - 2 * seat_to_move(position)))
        children, spare = spare, children
    return 0.0
