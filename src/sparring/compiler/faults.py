"""Faults in a game file, told in its author's terms."""

import contextlib
import linecache
import re
import traceback
import warnings
from collections.abc import Collection, Iterator

from sparring.compiler.nesting import deep_stack
from sparring.compiler.rewrite import MAX_DEPTH
from sparring.errors import InputError

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|\bat (\S[^\n]*?) \((\d+)\)')
# Numba first says that `intrinsics.watched` failed, and then why.
_WRAPPER = re.compile(r"\A.*?<intrinsic call>.*?raised a specific error:\s*(\w+Error:)?", re.DOTALL)
_NOISE = re.compile(r"Failed in \w+ mode pipeline|Internal error at|^\s*$")
_QUOTED = 160
_INSTEAD = "use numbers, tuples, lists and arrays, or a table that the top of the file works out"
_REASONS = {
    r"Cannot unify (.+) and (.+) for '(\w+)": "`{2}` must keep one type, not {0} and {1}",
    r"Can't unify return type": "this function returns values of different types",
    r"Untyped global name '(\w+)'": "compiled rules cannot use `{0}`: " + _INSTEAD,
    r"Unknown attribute '(\w+)' of type Module": "compiled rules cannot use `{0}`: " + _INSTEAD,
    r"Unknown attribute '(\w+)' of type (.+)": "in compiled rules, {1} has no `{0}`",
    r"Invalid use of getiter with parameters \(Tuple": "a loop needs items of one type",
    r"Cannot infer the type of variable '(\w+)": "cannot tell what `{0}` holds: it stays empty",
    r"Cannot modify readonly|setitem\(readonly": (
        "only play may change the board, and nothing may change a constant: work on a copy()"
    ),
    r"(?s).*>>> (?:np_|array_)?(\w+)\(([^\n]*)\)": "`{0}` does not work on {1}",
}
_TYPES = {
    r"(readonly )?array\(\w+, \dd, \w\)": "an array",
    r"(Uni)?Tuple\([^()]*\)": "a tuple",
    r"(reflected )?list\([^()]*\)(<iv=[^>]*>)?": "a list",
    r"Literal\[str\]\([^()]*\)|unicode_type": "text",
    r"Literal\[int\]\(-?\d+\)|\bu?int\d+\b": "a whole number",
    r"\bfloat\d+\b": "a decimal number",
}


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
    elif isinstance(error, RecursionError):
        cause = f"this recurses too deeply: the limit is {MAX_DEPTH} calls"
    elif "read-only" in cause:
        cause = "only play may change the board: work on board.copy() here"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in paths]
    if not frames:
        return GameFault(f"{next(iter(paths))}: {cause}")
    return fault_at(frames[-1].filename, frames[-1].lineno or 0, cause, frames[-1].name)


def fault_from_compiler(error: Exception, paths: Collection[str]) -> Obstacle:
    """Numba's report, which runs to many lines, as one sentence about the innermost line."""
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    report = _WRAPPER.sub("", report, count=1)
    reason = next((line for line in report.splitlines() if not _NOISE.search(line)), repr(error))
    for pattern, wording in _REASONS.items():
        if found := re.search(pattern, report):
            reason = wording.format(*found.groups())
            break
    for pattern, words in _TYPES.items():
        reason = re.sub(pattern, words, reason)
    reason = re.sub(r"(?<=\w)__(?=\w)", ".", reason)  # `geometry.LINES` is compiled as one name
    cause = f"this cannot be compiled: {reason.strip()[:200]}"
    # The report shortens paths, so places are matched by the file's name.
    by_name = {re.split(r"[/\\]", path)[-1]: path for path in paths}
    for place in _PLACE.finditer(report):
        if path := by_name.get(re.split(r"[/\\]", place[1] or place[3])[-1]):
            return Obstacle(str(fault_at(path, int(place[2] or place[4]), cause)))
    return Obstacle(f"{next(iter(paths))}: {cause}")


@contextlib.contextmanager
def compiling(paths: Collection[str]) -> Iterator[None]:
    """Turn whatever stops Numba into an `Obstacle` at the author's line."""
    try:
        with warnings.catch_warnings(), deep_stack():
            warnings.simplefilter("ignore")
            yield
    except GameFault:
        raise
    except Exception as error:
        raise fault_from_compiler(error, paths) from error
