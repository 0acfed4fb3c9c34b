"""What stopped Numba, told in the author's terms."""

import contextlib
import re
import warnings
from collections.abc import Collection, Iterator

from sparring.gamefile.compiler.runtime.pipeline import places_in
from sparring.gamefile.faults import GameFault, Obstacle, fault_at
from sparring.gamefile.nesting import deep_stack
from sparring.kernel.compile import collection_paused

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|\b(?:at|from) (\S[^\n]*?) \((\d+)\)')
# Numba first says that `intrinsics.watched` failed, and then why.
_WRAPPER = re.compile(r"\A.*?<intrinsic call>.*?raised a specific error:\s*(\w+Error:)?", re.DOTALL)
_NOISE = re.compile(r"Failed in \w+ mode pipeline|Internal error at|^\s*$")
_INSTEAD = "use numbers, tuples, lists and arrays, or a table that the top of the file works out"
_LOOP = "write it out with a loop or an `if`"
_UNKNOWN = "the compiler does not know this form: write it in smaller, plainer steps"
_JARGON = re.compile(r"\$|_sp_|0x|[<>%]|\bsite\d|lowering|LLVM|[Nn]umba|_ZN|opcode")
_REASONS = {
    r"⟦([^⟦⟧]*)⟧": "{0}",
    r"Cannot unify (.+) and (.+) for '\$": "this gives {0} or {1}: make it one type",
    r"Cannot unify (.+) and (.+) for '(\w+)": "`{2}` must keep one type, not {0} and {1}",
    r"Can't unify return type": "this function returns values of different types: make them one",
    r"format spec in f-strings": "an f-string cannot have a format: keep that for move_name",
    r"opcode \(MATCH_": "`case` can only compare with constants: unpack the value and use `if`",
    r"runaway recursion": "a recursive function needs a `return` that does not call it again",
    r"Untyped global name '(\w+)'": "compiled rules cannot use `{0}`: " + _INSTEAD,
    r"Unknown attribute '(\w+)' of type Module": "compiled rules cannot use `{0}`: " + _INSTEAD,
    r"Unknown attribute '(\w+)' of type (.+)": "in compiled rules, {1} has no `{0}`: " + _LOOP,
    r"Invalid use of getiter with parameters \(Tuple": "a loop needs items of one type",
    r"Cannot modify readonly|setitem\(readonly": (
        "only play may change the board, and nothing may change a constant: work on a copy()"
    ),
    r">>> (?!call|at\b|dispatch)(?:np_|array_|static_)?(\w+)\((?:run, )?([^\n]*)\)": (
        "`{0}` does not work on {1}: " + _LOOP
    ),
}
# Numba's names for types, and the names that rewriting made, in the author's words.
_WORDS = {
    r"_sp\d+\b|\b_sp_box_|<iv=[^>]*>": "",
    r"(?<=[^\W_])__(?=[^\W_])": ".",
    r"`_sp_\w+`": "this",
    r"(Function|Module|class|type)\(<[^<>]*?[ '](\w+)'?( [^<>]*)?>\)": r"`\2`",
    r"(readonly )?array\(\w+, \dd, \w\)": "an array",
    r"Literal\[str\]\([^()]*\)|unicode_type": "text",
    r"Literal\[int\]\(-?\d+\)|\bu?int\d+\b": "a whole number",
    r"\bfloat\d+\b": "a decimal number",
    r"Literal\[bool\]\(\w+\)|\bbool\b(?!`)": "a truth value",
    r"\bnone\b": "None",
    r"object@site\d+\([^()]*\)<>": "an object",
    r"OptionalType\(site\d+\([^()]*\)[\w.?]*\)": "None",
    r"site\d+\([^()]*\)[\w.?]*": "nothing yet",
    r"OptionalType\(([^()]*)\)": r"\1 or None",
    r"UniTuple\(([^()]*) x (\d+)\)": r"a tuple [\2 times \1]",
    r"\b([A-Z]\w*)\(([^()]*) x \d+\)": r"a \1",
    r"\bTuple\(([^()]*)\)": r"a tuple [\1]",
    r"\b(\w+)<([^<>]*)>": r"a \1 [\2]",
}


def reason_in(error: Exception) -> str:
    """Numba's report, which runs to many lines, as one sentence in the author's terms."""
    report = _WRAPPER.sub("", re.sub(r"\x1b\[[\d;]*m", "", str(error)), count=1)
    reason = next((line for line in report.splitlines() if not _NOISE.search(line)), repr(error))
    for pattern, wording in _REASONS.items():
        if found := re.search(pattern, report):
            reason = wording.format(*found.groups())
            break
    before = None
    while reason != before:  # types nest
        before = reason
        for pattern, words in _WORDS.items():
            reason = re.sub(pattern, words, reason)
    return _UNKNOWN if _JARGON.search(reason) else reason.strip()[:300]


def fault_from_compiler(error: Exception, paths: Collection[str]) -> Obstacle:
    """What stopped Numba, at the innermost of the author's lines."""
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    cause = f"this cannot be compiled: {reason_in(error)}"
    # The report shortens paths, so places are matched by the file's name.
    by_name = {re.split(r"[/\\]", path)[-1]: path for path in paths}
    named = [(place[1] or place[3], int(place[2] or place[4])) for place in _PLACE.finditer(report)]
    for file, line in named + places_in(error):
        if path := by_name.get(re.split(r"[/\\]", file)[-1]):
            return Obstacle(str(fault_at(path, line, cause)))
    return Obstacle(f"{next(iter(paths))}: {cause}")


@contextlib.contextmanager
def compiling(paths: Collection[str]) -> Iterator[None]:
    """Turn whatever stops Numba into an `Obstacle` at the author's line."""
    try:
        with warnings.catch_warnings(), deep_stack(), collection_paused():
            warnings.simplefilter("ignore")
            yield
    except GameFault:
        raise
    except Exception as error:
        raise fault_from_compiler(error, paths) from error
