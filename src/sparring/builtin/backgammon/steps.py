"""A move made one checker at a time, in any order that the rules allow."""

import functools
from dataclasses import dataclass

from sparring.builtin.backgammon.board import BAR, HOME_POINTS, MOVER, OFF, ROLLS, WAITING
from sparring.builtin.backgammon.notation import Step
from sparring.kernel.types import Position, Positions

_Counts = tuple[int, ...]
"""One side's checkers by its own numbers: off, on each point, and on the bar."""


@dataclass(frozen=True)
class PartialMove:
    """A move that is partly or wholly made."""

    steps: tuple[tuple[Step, int, int], ...]
    """Each possible next step, larger die first: the step, its die, and the next stage's index."""
    move: int | None
    """Once no step is left, the index of the child that has been reached."""


def _side(position: Position, first: int) -> _Counts:
    return tuple(position[first : first + BAR + 1].tolist())


def _moved(counts: _Counts, source: int, target: int) -> _Counts:
    return tuple(n - (point == source) + (point == target) for point, n in enumerate(counts))


def _single_steps(own: _Counts, other: _Counts, die: int) -> list[Step]:
    occupied = [BAR] if own[BAR] else [point for point in range(BAR - 1, OFF, -1) if own[point]]
    steps = []
    for source in occupied:
        if source > die:
            if (opposing := other[BAR - source + die]) < 2:
                steps.append((source, source - die, opposing == 1))
        elif occupied[0] <= HOME_POINTS and source in (die, occupied[0]):
            steps.append((source, OFF, False))
    return steps


def step_graph(position: Position, roll: int, children: Positions) -> list[PartialMove]:
    """The stages on the way to `children`, which are all the legal ones. The last is the start.

    A step is listed only if the move can be completed after it, so the rules on playing both dice,
    or else the larger, follow from `children`.
    """
    legal = {(_side(child, WAITING), _side(child, MOVER)): n for n, child in enumerate(children)}
    stages: list[PartialMove] = []

    @functools.cache
    def visit(own: _Counts, other: _Counts, dice: tuple[int, ...]) -> int | None:
        options = [(s, die) for die in dict.fromkeys(dice) for s in _single_steps(own, other, die)]
        steps = []
        for step, die in options:
            source, target, hits = step
            left = dice[1:] if die == dice[0] else dice[:1]
            opposing = _moved(other, BAR - target, BAR) if hits else other
            if (following := visit(_moved(own, source, target), opposing, left)) is not None:
                steps.append((step, die, following))
        move = None if options else legal.get((own, other))
        if not steps and move is None:
            return None
        stages.append(PartialMove(tuple(steps), move))
        return len(stages) - 1

    high, low = ROLLS[roll]
    visit(_side(position, MOVER), _side(position, WAITING), (high, low) * (1 + (high == low)))
    return stages
