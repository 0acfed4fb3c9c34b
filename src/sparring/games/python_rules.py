"""`Rules` from Python functions, for games that cannot be compiled.

Every player, search and learner then works on them unchanged, only slowly.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sparring.errors import InputError
from sparring.games.rules import UNFINISHED, Rules, copy_position, no_dice
from sparring.kernel.binding import bind_first
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Doubles, Floats, Position, Positions


@kernel
def _chances(function: Callback, position: Position, probabilities: Doubles) -> int:
    return int(call_python(function.identity, (position,), probabilities) // 8)


@kernel
def _moves(function: Callback, position: Position, roll: int, children: Positions) -> int:
    count = call_python(function.identity, (position, roll), children) // len(position)
    if not count:
        copy_position(position, children[0])
        children[0, len(position) - 1] ^= 1
    return int(count)


@kernel
def _outcomes(function: Callback, positions: Positions, points: Floats) -> int:
    call_python(function.identity, (positions,), points)
    finished = 0
    for index in range(len(positions)):
        finished += points[index] != UNFINISHED
    return finished


def python_rules(
    start: Position,
    *,
    max_moves: int,
    max_rolls: int,
    max_plies: int,
    repeats: int = 0,
    chances: Callable[[Position], ArrayLike],
    moves: Callable[[Position, int], Sequence[Position] | Positions],
    outcome: Callable[[Position], float | None],
) -> Rules:
    """Rules whose kernels call these functions, from any thread. Their exceptions reach Python.

    `chances` gives the probability of each roll, and is not called if `max_rolls` is 1. `moves`
    gives each distinct result of a move; if there is none, the other seat moves on the same board.
    `outcome` gives the points of the side to move, or None. Positions arrive read-only.
    """

    def list_chances(position: bytes) -> bytes:
        probabilities = np.asarray(chances(np.frombuffer(position, np.int8)), np.float64)
        if not 1 <= len(probabilities) <= max_rolls:
            raise InputError(f"there are {len(probabilities):,} rolls, not 1 to {max_rolls:,}")
        return probabilities.tobytes()

    def list_moves(position: bytes, roll: int) -> bytes:
        check_interrupt()
        children = moves(np.frombuffer(position, np.int8), roll)
        if len(children) > max_moves:
            raise InputError(f"there are {len(children):,} moves, but the limit is {max_moves:,}")
        return np.asarray(children, np.int8).tobytes()

    def list_outcomes(positions: bytes) -> bytes:
        points = map(outcome, np.frombuffer(positions, np.int8).reshape(-1, len(start)))
        return np.array([UNFINISHED if p is None else p for p in points], np.float32).tobytes()

    return Rules(
        start=start,
        max_moves=max_moves,
        max_rolls=max_rolls,
        max_plies=max_plies,
        repeats=repeats,
        chances=no_dice if max_rolls == 1 else bind_first(_chances, callback(list_chances)),
        moves=bind_first(_moves, callback(list_moves)),
        outcomes=bind_first(_outcomes, callback(list_outcomes)),
    )
