"""A direct contest from a file."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.gamefile.agreement import difference
from sparring.gamefile.compiler.primitives import Facts
from sparring.gamefile.compiler.runtime.entries import MAX_POINTS, decide_contest
from sparring.gamefile.copies import reduce_game
from sparring.gamefile.fallback import give_notice
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.interpreted import Call, is_number, shown
from sparring.gamefile.native import NativeRules, Rule
from sparring.gamefile.program import Program
from sparring.gamefile.source import GameFile
from sparring.games.contest import Contest
from sparring.kernel.binding import bind_first
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.memory import carve
from sparring.kernel.random import uniform
from sparring.kernel.structs import Struct
from sparring.kernel.types import Doubles, Floats, Scratch

_MAX_NUMBERS = 1_000_000


@kernel
def _gather(first: Floats, second: Floats, key: int, numbers: Doubles) -> None:
    """Write both players' weights into `numbers`, and fill the rest with luck."""
    count = len(first)
    for index in range(count):
        numbers[index], numbers[count + index] = first[index], second[index]
    for index in range(len(numbers) - 2 * count):
        numbers[2 * count + index] = uniform(key, index)


class _Decider(Struct):
    n_numbers: int
    decide: Callable[[Doubles, Doubles], int]
    """`(numbers, points)`."""


@kernel
def _play(decider: _Decider, first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
    points, scratch = carve(scratch, (1,), np.float64)
    numbers, _ = carve(scratch, (decider.n_numbers,), np.float64)
    _gather(first, second, key, numbers)
    decider.decide(numbers, points)
    return float(points[0])


@kernel
def _decide_in_python(function: Callback, numbers: Doubles, points: Doubles) -> int:
    return int(call_python(function.identity, (numbers,), points))


class FileContest(Contest):
    _obstacle: Obstacle | None = None

    def __init__(self, file: GameFile, name: str) -> None:
        self.file, self.name, self.parameters = file, name, file.parameters
        if "WEIGHTS" not in file.names:
            raise file.fault("contest", "a contest must set WEIGHTS, how many numbers a player is")
        self.n_weights = file.count("WEIGHTS", 1, most=_MAX_NUMBERS)
        self._n_luck = file.count("LUCK", 0, least=0, most=_MAX_NUMBERS)
        self.has_luck = self._n_luck > 0
        if self.has_luck:
            function = file.function("contest", "first, second, luck", " when LUCK is set")
        else:
            function = file.function("contest", "first, second", " unless LUCK is set")
        self._program = Program(file, {"contest": function}, [self.n_weights, self._n_luck])
        self.version = self._program.version
        self.former_version = self._program.former_version

    def __reduce__(self) -> Any:
        return reduce_game(self, self._program.version)

    def _split(self, numbers: Doubles) -> list[Doubles]:
        numbers.flags.writeable = False
        return np.split(numbers, [self.n_weights, 2 * self.n_weights])[: 2 + bool(self._n_luck)]

    def _call(self, numbers: Doubles) -> Call:
        named = zip(("first", "second", "luck"), self._split(numbers), strict=False)
        parts = [f"{name} = {shown(part)}" for name, part in named]
        return Call(self._program, "contest", lambda: "\n".join(parts))

    def _decide(self, numbers: Doubles) -> float:
        call = self._call(numbers)
        points = call(*self._split(numbers))
        if not is_number(points) or not abs(points) <= MAX_POINTS:
            raise call.fault(
                f"contest must return the first player's points (a number within "
                f"±{MAX_POINTS:,.0f}, and 0 for a draw), not {shown(points)}"
            )
        return float(points)

    def _answer(self, numbers: Doubles) -> bytes:
        check_interrupt()
        return np.float64(self._decide(numbers)).tobytes()

    def interpreted_play(self, first: Floats, second: Floats, key: int) -> float:
        """`play`, run as Python."""
        numbers = np.empty(2 * self.n_weights + self._n_luck)
        _gather(first, second, key, numbers)
        return self._decide(numbers)

    def _compiled(self, example: Doubles) -> Any:
        def sample(numbers: Doubles) -> None:
            has_answer = native.attempt("contest", numbers, 0, points := np.zeros(1)) is not None
            if has_answer and (expected := self._decide(numbers)) != points[0]:
                raise difference(self._call(numbers), "contest", expected, points[0])

        facts = Facts(**self._program.functions, n_weights=self.n_weights, n_luck=self._n_luck)
        rule = Rule(decide_contest, (Doubles, Doubles, int), lambda n, _: (0, self._answer(n)))
        native = NativeRules(self.file, {"contest": rule}, facts, example)
        native.compare = sample
        return native.kernels["contest"]

    @functools.cached_property
    def play(self) -> Any:  # type: ignore[override]
        numbers = np.random.default_rng(0).random(2 * self.n_weights + self._n_luck)
        self._decide(numbers)
        try:
            decide = self._compiled(numbers)
        except Obstacle as obstacle:
            self._obstacle = obstacle
            give_notice(self.name, obstacle, "contests", lambda: len([self._decide(numbers)]))
            answer = callback(lambda given: self._answer(np.frombuffer(given, np.float64)))
            decide = bind_first(_decide_in_python, answer)
        return bind_first(_play, _Decider(n_numbers=len(numbers), decide=decide))

    @property
    def obstacle(self) -> Obstacle | None:
        """What makes the contest run as Python, or None if it is compiled."""
        _ = self.play
        return self._obstacle
