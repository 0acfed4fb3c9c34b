"""Watches a file's rules while CPython runs them, untouched. A guard never changes an answer.

It notes what Python allows but no game means: an index that wraps round, a fraction on the board,
a division by zero. The call is then a fault. It also ends a call that takes too long.
"""

import ast
import contextlib
import ctypes
import functools
import itertools
import linecache
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from sparring.gamefile import ticker
from sparring.gamefile.compiler.scopes import written_parts
from sparring.gamefile.faults import GameFault, fault_at
from sparring.gamefile.helper_modules import LIBRARIES
from sparring.gamefile.nesting import deep_stack

MAX_SECONDS = 5.0
"""The CPU time that one call of a rule may take."""
_FRAMES = 3000
_WHOLE = int, np.integer
_get, _set = np.ndarray.__getitem__, np.ndarray.__setitem__


class _TooLong(BaseException):
    """Not an `Exception`, which the author's own code might catch."""


@dataclass
class Notes:
    """What the guards have seen in one call."""

    allowed: range = range(0)
    """The values that a cell may be left with."""
    fault: GameFault | None = None
    written_at: dict[int, tuple[str, int, str]] = field(default_factory=dict)
    """The file, line and function that last stored each value which is not allowed."""

    def blame(self, frame: FrameType, cause: str) -> None:
        code = frame.f_code
        self.fault = self.fault or fault_at(code.co_filename, frame.f_lineno, cause, code.co_name)


class _PerThread(threading.local):
    notes = Notes()
    """The notes of the current call of a rule. Outside a call, nothing reads them."""


_thread = _PerThread()


@functools.lru_cache(maxsize=4096)
def _written_parts(path: str, code: Any, instruction: int) -> list[int]:
    """The `written_parts` of the index that an instruction applies."""
    end = next(itertools.islice(code.co_positions(), instruction // 2, None))[1::2]
    for node in ast.walk(ast.parse("".join(linecache.getlines(path)))):
        if isinstance(node, ast.Subscript) and (node.end_lineno, node.end_col_offset) == end:
            return written_parts(node.slice)
    return []


class CheckedBoard(np.ndarray[Any, Any]):
    """An int64 array that behaves as any other. Its slices and its `copy()` are checked too."""

    is_checked = False

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array is self:
            return self
        result = array.view(np.ndarray)
        return result[()] if result.ndim == 0 else result

    def _range_of(self, index: Any, place: int) -> str:
        parts = index if isinstance(index, tuple) else (index,)
        axis = sum(part is not None for part in parts[:place])
        what = ("row", "column")[axis] if self.ndim == 2 else "index"
        return f"{what} {parts[place]} is out of range: it must be 0 to {self.shape[axis] - 1}"

    def _note_negative(self, index: Any) -> None:
        frame, parts = sys._getframe(2), index if isinstance(index, tuple) else (index,)
        is_library = str(frame.f_globals.get("__name__")).partition(".")[0] in LIBRARIES
        if self.is_checked and not is_library and not any(part is ... for part in parts):
            written = _written_parts(frame.f_code.co_filename, frame.f_code, frame.f_lasti)
            for place, part in enumerate(parts):
                if isinstance(part, _WHOLE) and part < 0 and place not in written:
                    wraps = ", and a negative one would wrap to the far edge"
                    _thread.notes.blame(frame, self._range_of(index, place) + wraps)

    def _worded(self, index: Any, error: IndexError) -> IndexError:
        parts = index if isinstance(index, tuple) else (index,)
        if all(isinstance(part, _WHOLE) for part in parts):
            for place, (part, size) in enumerate(zip(parts, self.shape, strict=False)):
                if not -size <= part < size:
                    error.add_note(self._range_of(index, place))
        return error

    def __getitem__(self, index: Any) -> Any:
        try:
            found = _get(self, index)
        except IndexError as error:
            raise self._worded(index, error) from None
        for part in index if isinstance(index, tuple) else (index,):
            if isinstance(part, _WHOLE) and part < 0:
                self._note_negative(index)
        if type(found) is CheckedBoard:
            found.is_checked = self.is_checked
        return found

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            _set(self, index, value)
        except IndexError as error:
            raise self._worded(index, error) from None
        for part in index if isinstance(index, tuple) else (index,):
            if isinstance(part, _WHOLE) and part < 0:
                self._note_negative(index)
        notes = _thread.notes
        if self.is_checked and not (isinstance(value, _WHOLE) and int(value) in notes.allowed):
            frame = sys._getframe(1)
            for number in np.ravel(value).tolist():
                if isinstance(number, float) and number % 1:
                    notes.blame(frame, f"the board holds whole numbers, not {number!r}")
                elif isinstance(number, int | float):
                    code = frame.f_code
                    notes.written_at[int(number)] = code.co_filename, frame.f_lineno, code.co_name

    def __iter__(self) -> Any:
        if self.ndim == 1:
            return iter(self.view(np.ndarray))
        return map(self.__getitem__, range(len(self)))

    def copy(self, order: Any = "C") -> Any:
        made = super().copy(order)
        made.is_checked = self.is_checked
        return made


def checked(board: Any) -> CheckedBoard:
    made: CheckedBoard = board.view(CheckedBoard)
    made.is_checked = True
    return made


_deadlines: dict[int, list[tuple[float, float]]] = {}
"""For each thread, the deadlines of its calls: in process CPU time, and on the wall clock."""
_turn = threading.RLock()


@ticker.on_each_tick
def _end_long_calls() -> None:
    for thread, deadlines in list(_deadlines.items()):
        if any(time.process_time() > cpu and time.monotonic() > clock for cpu, clock in deadlines):
            raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in(ctypes.c_ulong(thread), ctypes.py_object(_TooLong))


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the enclosed code with a `GameFault` once it has run for `seconds`."""
    ticker.start()
    outer = _deadlines.get(thread := threading.get_ident(), [])
    deadline = time.process_time() + seconds, time.monotonic() + seconds
    try:
        try:
            _deadlines[thread] = [*outer, deadline]
            yield
        finally:
            _deadlines[thread] = outer
    except _TooLong as error:
        cause = f"this never ends, or takes too long: Python has spent {seconds:g} seconds on it"
        raise GameFault(cause).with_traceback(error.__traceback__) from None


def _note_division(kind: str, flags: int) -> None:
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in LIBRARIES:
        frame = frame.f_back
    _thread.notes.blame(frame, f"{kind} in NumPy")


@contextlib.contextmanager
def guarding(allowed: range) -> Iterator[Notes]:
    """Guard one call of a rule. Threads take turns, as they must in Python anyway."""
    _thread.notes = notes = Notes(allowed)
    with (
        _turn,
        deep_stack(_FRAMES),
        time_limit(MAX_SECONDS),
        np.errstate(divide="call", over="ignore", invalid="ignore", call=_note_division),
    ):
        yield notes
