"""Learns to rank the moves of each turn of one game as a teacher does."""

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Scratch
from sparring.learn.self_play.targets import Targets
from sparring.learn.self_play.teacher import Teacher
from sparring.learn.trainer import Trainer, learn_choice, softmax
from sparring.players.greedy import highest


class _TeacherTargets(Targets):
    rules: Rules
    teacher: Teacher
    temperature: float


@kernel
def _learn(
    targets: _TeacherTargets, trainer: Trainer, share: int, played: Trajectories, row: int,
    step: int, rate: float, trace_decay: float, scratch: Scratch,
) -> float:  # fmt: skip
    """Give the squared errors of the chances that the model gives the moves."""
    rules, line, squares = targets.rules, played.positions[row], 0.0
    moves, scratch = carve(scratch, (rules.max_moves, line.shape[1]), np.int8)
    values, scratch = carve(scratch, (rules.max_moves,), np.float64)
    wanted, scratch = carve(scratch, (rules.max_moves,), np.float32)
    for ply in range(played.plies[row]):
        count = rules.moves(line[ply], played.rolls[row, ply], moves)
        if count < 2:
            continue
        targets.teacher.ask(
            targets.teacher, rules, line[ply], moves[:count], values[:count], scratch
        )
        best = highest(values[:count])
        for index in range(count):
            wanted[index] = (values[index] - best) / targets.temperature
        softmax(wanted[:count])
        squares += learn_choice(trainer, share, line[ply], moves[:count], wanted, 0, rate, scratch)
    return squares


def teacher_targets(rules: Rules, teacher: Teacher, temperature: float) -> Targets:
    return _TeacherTargets(learn=_learn, rules=rules, teacher=teacher, temperature=temperature)
