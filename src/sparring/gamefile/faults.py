"""Faults in a game file, told in its author's terms."""

import linecache
import traceback
from collections.abc import Collection

from sparring.errors import InputError

_QUOTED = 160


class GameFault(InputError):
    """A game breaks the rules that every game must keep."""


class Obstacle(GameFault):
    """Valid Python that cannot be compiled. The rules then run as Python."""


def fault_at(path: str, line: int, cause: str, function: str = "") -> GameFault:
    """The fault `cause`, with the text of its line."""
    is_named = function.isidentifier() and not function.startswith("_sp_")
    within = f", in {function}" if is_named else ""
    text = linecache.getline(path, line).strip()
    text = text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"
    return GameFault(f"{path}, line {line}{within}: {cause}" + (f"\n    {text}" if text else ""))


def fault_from(error: BaseException, paths: Collection[str]) -> GameFault:
    """`error` at the last line that it passed in any of the author's `paths`."""
    cause = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, GameFault):
        cause = str(error)
    elif isinstance(error, AttributeError) and "'CheckedBoard' object" in cause:
        cause = f"the board is a NumPy array, whatever start returns, and has no `{error.name}`"
    elif isinstance(error, IndexError) and hasattr(error, "__notes__"):
        cause = error.__notes__[0]  # the board's own wording
    elif isinstance(error, RecursionError):
        cause = "this recurses too deeply for Python"
    elif "read-only" in cause:
        cause = "only play may change the board: work on board.copy() here"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in paths]
    if not frames:
        return GameFault(f"{next(iter(paths))}: {cause}")
    return fault_at(frames[-1].filename, frames[-1].lineno or 0, cause, frames[-1].name)
