"""Makes a file's `Rules`: machine code if the file allows it, or else kernels that call Python."""

import math
from typing import Any

import numpy as np

from sparring.gamefile.agreement import FormComparison
from sparring.gamefile.compiler.primitives import Facts
from sparring.gamefile.compiler.runtime import entries
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.fallback import give_notice
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.interpreted import InterpretedRules
from sparring.gamefile.layout import Layout
from sparring.gamefile.native import NativeRules, Rule
from sparring.gamefile.program import Program
from sparring.games.playout_rules import ONLY_MOVE, PlayoutRules
from sparring.games.python_rules import python_rules
from sparring.games.rules import UNFINISHED, Rules, no_dice
from sparring.kernel.types import Doubles, Floats, Position, Positions

_REHEARSED_PLIES = 40


def facts_of(program: Program, layout: Layout, **more: Any) -> Facts:
    """What `runtime.entries` needs to know of a board game."""
    steps = tuple(math.prod(layout.shape[axis + 1 :]) for axis in range(len(layout.shape)))
    sizes = {name: getattr(layout, name) for name in ("shape", "low", "high", "n_cells", "width")}
    return Facts(**program.functions, **sizes, steps=steps, **more)


def _native_rules(declared: Declarations) -> NativeRules:
    """Compile the rules. Each has a Python `answer`, for the calls that compiled code fails on."""
    rules: InterpretedRules = declared.interpreted

    def moves(position: Position, request: int) -> tuple[int, bytes]:
        roll, only = request % ONLY_MOVE, request // ONLY_MOVE - 1
        listed = (rules.moves if only < 0 else rules.every_move)(position, roll)
        rows = [child for _, child in (listed if only < 0 else listed[only : only + 1])]
        return len(listed), np.array(
            rows if listed else [rules.passed(position)], np.int8
        ).tobytes()

    def outcome(position: Position, unused: int) -> tuple[int, bytes]:
        points = rules.outcome(position)
        return int(points is not None), np.float32(
            UNFINISHED if points is None else points
        ).tobytes()

    def chances(position: Position, unused: int) -> tuple[int, bytes]:
        return len(found := rules.chances(position)), found.tobytes()

    kernels = {
        "outcomes": Rule(entries.judge, (Positions, Floats, int), outcome),
        "moves": Rule(entries.list_moves, (Position, int, Positions, int), moves),
    }
    if rules.has_dice:
        kernels["chances"] = Rule(entries.weigh_rolls, (Position, Doubles, int), chances)
    facts = facts_of(
        rules.program, rules.layout, max_moves=rules.max_moves, has_dice=rules.has_dice
    )
    return NativeRules(declared.file, kernels, facts, declared.start)


def compile_or_interpret(
    name: str, declared: Declarations
) -> tuple[Rules, FormComparison | Obstacle]:
    """The rules, with a `FormComparison` if they are compiled, or else with the `Obstacle`."""
    random, interpreted = np.random.default_rng(0), declared.interpreted
    rehearsed = declared.rehearsal(random, min(_REHEARSED_PLIES, declared.max_plies))
    sizes: dict[str, Any] = {
        "start": declared.start,
        "max_moves": interpreted.max_moves,
        "max_rolls": entries.MAX_ROLLS if interpreted.has_dice else 1,
        "max_plies": declared.max_plies,
        "repeats": declared.repeats,
    }
    try:
        native = _native_rules(declared)
    except Obstacle as obstacle:
        give_notice(
            name, obstacle, "turns", lambda: len(declared.rehearsal(random, _REHEARSED_PLIES))
        )
        return python_rules(
            **sizes,
            chances=interpreted.chances,
            moves=lambda position, roll: [child for _, child in interpreted.moves(position, roll)],
            outcome=interpreted.outcome,
        ), obstacle
    native.compare = comparison = FormComparison(interpreted, native)
    for position in rehearsed[::-10]:
        native.sample(position)
    kernels: dict[str, Any] = {"chances": no_dice} | native.kernels
    return PlayoutRules(**sizes, **kernels), comparison
