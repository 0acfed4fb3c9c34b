"""Python repeats each call that compiled rules fail on.

It then either words the fault, or gives the answer: compiled code also stops where it cannot do as
Python does, as when a None is put in a list of numbers or the memory of a call is used up.
"""

import numpy as np

from sparring.errors import warn
from sparring.gamefile.compiler.runtime.intrinsics import Repeated
from sparring.gamefile.interpreted import Call, InterpretedRules
from sparring.games.playout_rules import ONLY_MOVE
from sparring.games.rules import UNFINISHED
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position


class Repeats:
    """Counts the calls that Python has answered for one program, and gives notice of the first."""

    def __init__(self) -> None:
        self.count = 0

    def note(self, call: Call, name: str) -> None:
        check_interrupt()
        self.count += 1
        if self.count == 1:
            cause = (
                f"compiled code cannot follow {name} here, so Python takes over for such calls, "
                "which is far slower. It cannot keep None among other items, change a constant, "
                "or use over 256 MB in one call"
            )
            warn(str(call.fault(cause)))


class RuleRepeater(Repeats):
    """Answers as the kernels of `native` would."""

    def __init__(self, interpreted: InterpretedRules) -> None:
        super().__init__()
        self._rules = interpreted

    def __call__(self, stage: str, evidence: bytes, number: int) -> Repeated:
        position, roll = np.frombuffer(evidence, np.int8), None
        if stage == "moves":
            roll = number % ONLY_MOVE
            answer = self._moves(position, roll, number // ONLY_MOVE - 1)
        elif stage == "dice":
            chances = self._rules.chances(position)
            answer = Repeated(len(chances), chances.tobytes())
        else:
            points = self._rules.outcome(position)
            written = np.float32(UNFINISHED if points is None else points)
            answer = Repeated(points is not None, written.tobytes(), written.itemsize * number)
        self.note(self._rules.call(stage, position, roll), stage.replace("moves", "moves or play"))
        return answer

    def _moves(self, position: Position, roll: int, only: int) -> Repeated:
        moves = (self._rules.moves if only < 0 else self._rules.every_move)(position, roll)
        children = [child for _, child in (moves if only < 0 else moves[only : only + 1])]
        rows = children if moves else [self._rules.passed(position)]
        return Repeated(len(moves), np.array(rows, np.int8).tobytes())
