"""Learns to rank the moves of each turn of one game as a teacher does."""

from collections.abc import Callable

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.interface.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.structs import Holder, downcast
from sparring.kernel.types import Doubles, Position, Positions, Scratch
from sparring.learn.self_play.batches import Targets
from sparring.learn.trainer import Trainer, learn_choice, softmax
from sparring.players.greedy import Greedy, highest, rate_moves
from sparring.players.search.searcher import Searcher, judge_by_search

_as_searcher = downcast(Searcher)


class _TeacherTargets(Targets):
    rules: Rules
    teacher: Greedy
    ask: Callable[[Holder, Position, Positions, Doubles, Scratch], None]
    """`(targets, position, children, values, scratch)`: the teacher's values, as `rate_moves`."""
    temperature: float


@kernel
def _ask_scorer(
    targets: _TeacherTargets, position: Position, children: Positions, values: Doubles,
    scratch: Scratch,
) -> None:  # fmt: skip
    rate_moves(targets.teacher.scorer, targets.rules, position, children, values, scratch)


@kernel
def _ask_search(
    targets: _TeacherTargets, position: Position, children: Positions, values: Doubles,
    scratch: Scratch,
) -> None:  # fmt: skip
    teacher, rules, count = _as_searcher(targets.teacher), targets.rules, len(children)
    plies, scratch = carve(scratch, (count,), np.float64)
    exact, scratch = carve(scratch, (count,), np.int64)
    effort, scratch = carve(scratch, (2,), np.int64)
    judge_by_search(
        teacher, rules, position, children, False, count, values, plies, exact, effort, scratch
    )


@kernel
def _learn(
    targets: _TeacherTargets, trainer: Trainer, share: int, played: Trajectories, row: int,
    step: int, rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """The errors are those of the chances that the model gives the moves."""
    rules, line, squares = targets.rules, played.positions[row], 0.0
    moves, scratch = carve(scratch, (rules.max_moves, line.shape[1]), np.int8)
    values, scratch = carve(scratch, (rules.max_moves,), np.float64)
    wanted, scratch = carve(scratch, (rules.max_moves,), np.float32)
    for ply in range(played.plies[row]):
        count = rules.moves(line[ply], played.rolls[row, ply], moves)
        if count < 2:
            continue
        targets.ask(targets, line[ply], moves[:count], values[:count], scratch)
        best = highest(values[:count])
        for index in range(count):
            wanted[index] = (values[index] - best) / targets.temperature
        softmax(wanted[:count])
        squares += learn_choice(trainer, share, line[ply], moves[:count], wanted, 0, rate, scratch)
    return squares


def teacher_targets(rules: Rules, teacher: Greedy, temperature: float) -> Targets:
    return _TeacherTargets(
        learn=_learn,
        rules=rules,
        teacher=teacher,
        ask=_ask_search if isinstance(teacher, Searcher) else _ask_scorer,
        temperature=temperature,
    )
