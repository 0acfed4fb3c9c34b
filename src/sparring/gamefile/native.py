"""A file's compiled rules as kernels, with Python behind them.

Python answers each call that compiled code fails on, or reports the fault. It also repeats a sample
of the calls that succeed, and a difference stops the command.
"""

import ctypes
import inspect
import math
import random
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from sparring.errors import warn
from sparring.gamefile import ticker
from sparring.gamefile.compiler.flow import Reason
from sparring.gamefile.compiler.machine_code import MachineCode
from sparring.gamefile.compiler.primitives import CHANGES_A_CONSTANT, Facts
from sparring.gamefile.compiler.translation import NotCompiled
from sparring.gamefile.faults import Obstacle, fault_at
from sparring.gamefile.nesting import deep_stack
from sparring.gamefile.prints import printing
from sparring.gamefile.source import GameFile
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import numba_type

SAMPLED_SHARE = 0.01
"""The share of the process's CPU time that goes to comparing compiled rules with Python."""
_MOST_SKIPPED = 2000
_living = weakref.WeakValueDictionary[int, "NativeRules"]()
_chance = random.Random()


@dataclass(frozen=True)
class Rule:
    entry: Callable[..., int]
    """One of `runtime.entries`."""
    kernel: Sequence[Any]
    """The annotations of its kernel's arguments, and then of its result."""
    answer: Callable[[Any, int], tuple[int, bytes]]
    """`(given, number)`: the entry's count, and its output, as Python works them out."""
    offset: int = 0
    """Where in the output those bytes belong."""


class _Kernel:
    """Offers what a `Struct` asks of a kernel, and can be called from Python."""

    def __init__(self, rules: "NativeRules", name: str) -> None:
        *arguments, result = map(numba_type, rules.rules[name].kernel)
        self._rules, self._signature = rules, result(*arguments)
        self._address = rules.code.address(f"kernel_{name}")
        count = 2 + sum(5 + 2 * kind.ndim if hasattr(kind, "ndim") else 1 for kind in arguments)
        words = ctypes.c_int32, *[ctypes.c_int64] * count
        # This kind of call keeps the GIL, and raises what the kernel has left pending.
        self._call = ctypes.PYFUNCTYPE(*words)(self._address)

    def attempt(self, given: int, number: int, output: int) -> int:
        """Call without Python, on these addresses. Returns a count, or a negative failure code."""
        result, addresses = ctypes.c_int64(), iter([given, output])
        words = [ctypes.addressof(result), 0]
        for kind in self._signature.args:
            axes = getattr(kind, "ndim", 0)
            words += [0, 0, 0, 0, next(addresses), *[1] * 2 * axes] if axes else [number]
        self._call(*words)
        return result.value

    def compiled(self) -> Any:
        return SimpleNamespace(signature=self._signature)

    def address(self) -> int:
        return int(self._address)

    def __call__(self, *arguments: Any) -> int:
        result = ctypes.c_int64()
        words = [ctypes.addressof(result)] * 2
        for kind, value in zip(self._signature.args, arguments, strict=True):
            if not hasattr(kind, "ndim"):
                words.append(value)
            elif value.dtype == kind.dtype.name and value.ndim == kind.ndim and value.flags["C"]:
                words += [0, 0, 0, 0, value.ctypes.data, *value.shape, *value.strides]
            else:
                raise TypeError(f"this kernel takes {kind}, not {value!r}")
        self._call(*words)
        return result.value


class NativeRules:
    """A file's compiled rules. Making one raises an `Obstacle` if they cannot be compiled."""

    next_sample = 0.0
    """The process's CPU time at which the next comparison is due. All files share it."""

    def __init__(self, file: GameFile, rules: dict[str, Rule], facts: Facts, given: Any) -> None:
        """`given` is an array of the kind that the entries take, such as a position."""
        if not file.names.get("COMPILE", True):
            raise Obstacle(str(file.fault("COMPILE", "the file asks not to be compiled")))
        self.rules, self._given, self.repeats = rules, given, 0
        self.compare: Callable[[Any], None] = lambda given: None
        """Raises a `GameFault` if the two forms differ on what is given."""
        self._is_stale = False
        entries = {
            name: (rule.entry, tuple(getattr(numba_type(a), "ndim", 0) for a in rule.kernel[:-1]))
            for name, rule in rules.items()
        }
        first = next(value for value in vars(facts).values() if inspect.isfunction(value))
        self._place = Reason(first.__code__.co_filename, first.__code__.co_firstlineno, "", "")
        try:
            with deep_stack():
                self.code = MachineCode(entries, facts, self._place)
        except NotCompiled as error:
            path, line, function, cause = error.reason
            raise Obstacle(str(fault_at(path, line, cause, function))) from None
        except Exception as error:
            cause = f"Sparring's compiler has a fault, and stops with {type(error).__name__}"
            raise Obstacle(str(fault_at(*self._place[:2], cause))) from error
        self.kernels: dict[str, Any] = {name: _Kernel(self, name) for name in rules}
        self._callback = self._answer
        self.code.python.value = id(self._callback)
        _living[id(self)] = self
        ticker.start()

    def attempt(self, name: str, given: Any, number: int, output: Any) -> int | None:
        """The count that compiled code gives, or None where it leaves the call to Python."""
        count: int = self.kernels[name].attempt(given.ctypes.data, number, output.ctypes.data)
        return None if count < 0 or self._is_stale else count

    def _answer(self, index: int, address: int, number: int, output: int) -> int:
        name, rule = list(self.rules.items())[index]
        given = np.frombuffer(ctypes.string_at(address, self._given.nbytes), self._given.dtype)
        if (is_due := self.code.countdown.value == 1) or self._is_stale:
            self.code.countdown.value = -self._is_stale
        if not self._is_stale:
            if is_due and time.process_time() >= NativeRules.next_sample:
                self.sample(given)
            if (count := self.kernels[name].attempt(address, number, output)) >= 0:
                return int(count)
        check_interrupt()
        answer, written = rule.answer(given, number)
        ctypes.memmove(output + rule.offset, written, len(written))
        if not self._is_stale:
            self._note_repeat(self.code.reasons[-2 - count] if count < -1 else self._place)
        return answer

    def _note_repeat(self, reason: Reason) -> None:
        self.repeats += 1
        if reason.cause == CHANGES_A_CONSTANT:  # the machine code still holds its old value
            self._is_stale, self.code.countdown.value = True, -1
        if self.repeats == 1 or self._is_stale:
            calls = "all calls" if self._is_stale else "such calls"
            cause = reason.cause or "compiled code cannot follow a step"
            cause += f". Python takes over for {calls}, which is far slower"
            warn(str(fault_at(reason.path, reason.line, cause, reason.function)))

    def sample(self, given: Any) -> None:
        """Compare the two forms, and delay the next sample enough to keep to `SAMPLED_SHARE`."""
        started, NativeRules.next_sample = time.thread_time(), math.inf
        try:
            with printing(is_silent=True):
                self.compare(given)
        finally:
            pause = (time.thread_time() - started) / SAMPLED_SHARE
            NativeRules.next_sample = time.process_time() + pause


@ticker.on_each_tick
def _ask_for_a_sample() -> None:
    """Sample a random later call: the very next would mostly be the first of a game or search."""
    if time.process_time() >= NativeRules.next_sample:
        for rules in _living.valuerefs():
            if (alive := rules()) and not alive.code.countdown.value:
                alive.code.countdown.value = _chance.randint(1, _MOST_SKIPPED)
