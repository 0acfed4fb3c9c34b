"""A player that would rather go on for ever than win."""

import numpy as np

from sparring.games.past import Line, occurrences, position_key
from sparring.games.rules import UNFINISHED, Rules, copy_position
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Position, Positions, Scratch
from sparring.players.player import CompiledPlayer, Mover, nothing_to_learn


class Staller(Mover):
    """Repeats an earlier position if it can, and otherwise avoids ending the game.

    Among such moves it plays as well as `inner` does, so as not to lose.
    """

    inner: Mover


@kernel
def _choose(
    agent: Staller, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    points, scratch = carve(scratch, (len(children),), np.float32)
    kept, scratch = carve(scratch, children.shape, np.int8)
    places, scratch = carve(scratch, (len(children),), np.int64)
    rules.outcomes(children, points)
    count, highest = 0, 0
    for index in range(len(children)):
        liking = 0
        if points[index] == UNFINISHED:
            liking = 2 if occurrences(line, position_key(children[index])) else 1
        if liking > highest:
            count, highest = 0, liking
        if liking == highest:
            copy_position(children[index], kept[count])
            places[count], count = index, count + 1
    if count == 1:
        return int(places[0])
    # Shown no past, the inner player does not steer away from circles.
    inner = agent.inner
    return int(
        places[inner.choose(inner, rules, line[:0], position, roll, kept[:count], key, scratch)]
    )


def staller(inner: CompiledPlayer) -> Staller:
    assert isinstance(inner, Mover)
    return Staller(load=nothing_to_learn, fresh_luck=True, choose=_choose, inner=inner)
