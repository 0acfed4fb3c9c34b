"""A direct contest from a file."""

import functools
from typing import Any

import numpy as np

from sparring.gamefile.compiler.obstacles import compiling
from sparring.gamefile.compiler.runtime.intrinsics import REPEATERS, Repeated, fixed_view, watched
from sparring.gamefile.compiler.translation import Translation
from sparring.gamefile.copies import reduce_game
from sparring.gamefile.fallback import give_notice, refuse_if_asked
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.guarded import GuardedProgram
from sparring.gamefile.interpreted import MAX_POINTS, Call, is_number, shown
from sparring.gamefile.replay import Repeats
from sparring.gamefile.source import GameFile
from sparring.games.contest import Contest
from sparring.kernel.binding import bind_first
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import inline, kernel
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.memory import carve
from sparring.kernel.random import uniform
from sparring.kernel.types import Doubles, Floats, Scratch

_MAX_NUMBERS = 1_000_000


@inline
def _gather(first: Floats, second: Floats, key: int, numbers: Doubles) -> None:
    """Write both players' weights into `numbers`, and fill the rest with luck."""
    count = len(first)
    for index in range(count):
        numbers[index], numbers[count + index] = first[index], second[index]
    for index in range(len(numbers) - 2 * count):
        numbers[2 * count + index] = uniform(key, index)


@kernel
def _gather_for_python(first: Floats, second: Floats, key: int, numbers: Doubles) -> None:
    _gather(first, second, key, numbers)


@kernel
def _play_in_python(
    function: Callback, first: Floats, second: Floats, key: int, scratch: Scratch
) -> float:
    points, _ = carve(scratch, (1,), np.float64)
    call_python(function.identity, (first, second, key), points)
    return float(points[0])


def _play_kernel(code: Translation, n_weights: int, n_luck: int) -> Any:
    contest = code.native("contest")
    weights, luck = fixed_view((n_weights,), writable=False), fixed_view((n_luck,), writable=False)
    has_luck = n_luck > 0

    @code.jit
    def decide(numbers: Doubles, unused: int, no_output: int) -> float:
        first, second = weights(numbers), weights(numbers[n_weights:])
        if has_luck:
            points = contest(first, second, luck(numbers[2 * n_weights :]))
        else:
            points = contest(first, second)
        if not abs(points + 0.0) <= MAX_POINTS:
            raise ValueError
        return float(points + 0.0)

    attempt = watched(decide, code.key, "contest")

    def play(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
        numbers, _ = carve(scratch, (2 * n_weights + n_luck,), np.float64)
        _gather(first, second, key, numbers)
        return float(attempt(numbers, 0, 0))

    return kernel(play, key=code.key)


class FileContest(Contest):
    _obstacle: Obstacle | None = None

    def __init__(self, file: GameFile, name: str) -> None:
        self.file, self.name, self.parameters = file, name, file.parameters
        if "WEIGHTS" not in file.names:
            raise file.fault("contest", "a contest must set WEIGHTS, how many numbers a player is")
        self.n_weights = file.count("WEIGHTS", 1, most=_MAX_NUMBERS)
        self._n_luck = file.count("LUCK", 0, least=0, most=_MAX_NUMBERS)
        if self._n_luck:
            function = file.function("contest", "first, second, luck", " when LUCK is set")
        else:
            function = file.function("contest", "first, second", " unless LUCK is set")
        self._program = GuardedProgram(file, {"contest": function}, [self.n_weights, self._n_luck])
        self.version, self._repeats = self._program.version, Repeats()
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

    def _repeat(self, stage: str, evidence: bytes, unused: int) -> Repeated:
        points = self._decide(numbers := np.frombuffer(evidence, np.float64))
        self._repeats.note(self._call(numbers), stage)
        return Repeated(points)

    def interpreted_play(self, first: Floats, second: Floats, key: int) -> float:
        """`play`, run as Python."""
        numbers = np.empty(2 * self.n_weights + self._n_luck)
        _gather_for_python(first, second, key, numbers)
        return self._decide(numbers)

    @functools.cached_property
    def play(self) -> Any:  # type: ignore[override]
        numbers = np.random.default_rng(0).random(2 * self.n_weights + self._n_luck)
        self._decide(numbers)
        code = Translation(self._program)
        REPEATERS[code.key] = self._repeat
        try:
            refuse_if_asked(self.file)
            with compiling(self._program.paths):
                play = _play_kernel(code, self.n_weights, self._n_luck)
                play.compiled()
        except Obstacle as obstacle:
            self._obstacle = obstacle
            give_notice(self.name, obstacle, "contests", lambda: len([self._decide(numbers)]))
            return bind_first(_play_in_python, callback(self._answer))
        return play

    def _answer(self, first: bytes, second: bytes, key: int) -> bytes:
        check_interrupt()
        weights = [np.frombuffer(given, np.float32).copy() for given in (first, second)]
        return np.float64(self.interpreted_play(weights[0], weights[1], key)).tobytes()

    @property
    def obstacle(self) -> Obstacle | None:
        """What makes the contest run as Python, or None if it is compiled."""
        _ = self.play
        return self._obstacle
