"""Asks a player that stays as it is, with or without search, what some moves are worth."""

from collections.abc import Callable

import numpy as np

from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, Struct, downcast
from sparring.kernel.types import Doubles, Position, Positions, Scratch
from sparring.players.greedy import Greedy, rate_moves
from sparring.search.searcher import Searcher, judge_by_search

_as_searcher = downcast(Searcher)


class Teacher(Struct):
    agent: Greedy
    ask: Callable[[Holder, Rules, Position, Positions, Doubles, Scratch], None]
    """`(teacher, rules, position, children, values, scratch)`: as `rate_moves`."""


@kernel
def _ask_scorer(
    teacher: Teacher, rules: Rules, position: Position, children: Positions, values: Doubles,
    scratch: Scratch,
) -> None:  # fmt: skip
    rate_moves(teacher.agent.scorer, rules, position, children, values, scratch)


@kernel
def _ask_search(
    teacher: Teacher, rules: Rules, position: Position, children: Positions, values: Doubles,
    scratch: Scratch,
) -> None:  # fmt: skip
    agent, count = _as_searcher(teacher.agent), len(children)
    plies, scratch = carve(scratch, (count,), np.float64)
    exact, scratch = carve(scratch, (count,), np.int64)
    judge_by_search(
        agent, rules, exact[:0], position, children, False, count, values, plies, exact, scratch
    )


def as_teacher(agent: Greedy) -> Teacher:
    return Teacher(agent=agent, ask=_ask_search if isinstance(agent, Searcher) else _ask_scorer)
