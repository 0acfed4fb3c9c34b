"""Makes a file's `Rules`: machine code if the file allows it, or else kernels that call Python."""

from typing import Any

import numpy as np

from sparring.gamefile.agreement import FormComparison
from sparring.gamefile.compiler.native import rule_kernels
from sparring.gamefile.compiler.obstacles import compiling
from sparring.gamefile.compiler.runtime.intrinsics import REPEATERS
from sparring.gamefile.compiler.translation import Translation
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.fallback import give_notice, refuse_if_asked
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.interpreted import MAX_ROLLS, InterpretedRules
from sparring.gamefile.replay import RuleRepeater
from sparring.games.playout_rules import PlayoutRules
from sparring.games.python_rules import python_rules
from sparring.games.rules import Rules

_REHEARSED_PLIES = 40
_KERNELS: dict[str, dict[str, Any]] = {}


def _native_rules(interpreted: InterpretedRules, sizes: dict[str, Any]) -> Rules:
    refuse_if_asked(interpreted.program.file)
    code = Translation(interpreted.program, limits=interpreted.max_moves)
    REPEATERS[code.key] = RuleRepeater(interpreted)
    if code.key not in _KERNELS:
        with compiling(interpreted.program.paths):
            kernels = rule_kernels(code, interpreted)
            for function in kernels.values():
                function.compiled()
        _KERNELS[code.key] = kernels
    rules = PlayoutRules(**sizes, **_KERNELS[code.key])
    FormComparison(interpreted, rules).try_one_game()
    return rules


def compile_or_interpret(name: str, declared: Declarations) -> tuple[Rules, Obstacle | None]:
    """The rules, and what keeps them from being compiled."""
    # A few interpreted turns explain the common faults sooner and better than Numba can.
    declared.rehearsal(np.random.default_rng(0), min(_REHEARSED_PLIES, declared.max_plies))
    random, interpreted = np.random.default_rng(0), declared.interpreted
    sizes: dict[str, Any] = {
        "start": declared.start,
        "max_moves": interpreted.max_moves,
        "max_rolls": MAX_ROLLS if interpreted.has_dice else 1,
        "max_plies": declared.max_plies,
    }
    try:
        return _native_rules(interpreted, sizes), None
    except Obstacle as error:
        obstacle = error
    give_notice(name, obstacle, "turns", lambda: len(declared.rehearsal(random, _REHEARSED_PLIES)))
    return python_rules(
        **sizes,
        chances=interpreted.chances,
        moves=lambda position, roll: [child for _, child in interpreted.moves(position, roll)],
        outcome=interpreted.outcome,
    ), obstacle
