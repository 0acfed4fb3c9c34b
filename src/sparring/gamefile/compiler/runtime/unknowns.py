"""Types that are learnt while the rules are compiled.

`found = []` says nothing about the list's items. Their type starts as an `Unknown`, and the first
use that needs one, in whichever function, decides it for good. An empty container looks the same in
memory whatever it will hold, so code that was compiled before then stays valid.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion

LEARNT: dict["Unknown", Any] = {}
WANTED: list["Unknown"] = []
"""Those that typing has failed for lack of, since the last one was learnt."""
DISPATCHERS: weakref.WeakSet[Any] = weakref.WeakSet()
"""The author's functions. They remember failures, which a newly learnt type may mend."""


class Unknown(types.Type):
    """Named after the place where the container is made."""


class Unsupported(TypingError):
    """A reason in the author's terms, in brackets that mark it within Numba's long report."""

    def __init__(self, reason: str, **options: Any) -> None:
        super().__init__(reason if "⟦" in reason else f"⟦{reason}⟧", **options)


class Held(types.Type):
    """A container or object in the memory of the current call. `parts` are the types within it."""

    def __init__(self, flavour: str, *parts: Any) -> None:
        self.flavour, self.parts = flavour, parts
        super().__init__(f"{flavour}<{', '.join(map(str, parts))}>")

    @property
    def key(self) -> Any:
        return self.flavour, self.parts

    def remade(self, parts: Sequence[Any]) -> "Held":
        return type(self)(self.flavour, *parts)

    def unify(self, context: Any, other: Any) -> Any:
        return resolved(self) if isinstance(other, Held) and match(self, other) else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if resolved(self) == resolved(other) else None


def parts_of(kind: Any) -> Sequence[Any]:
    if isinstance(kind, Held):
        return kind.parts
    if isinstance(kind, types.BaseTuple):
        return list(kind)
    return [kind.type] if isinstance(kind, types.Optional) else []


def with_parts(kind: Any, change: Callable[[Any], Any]) -> Any:
    """`kind` with each type directly within it changed."""
    parts = [change(part) for part in parts_of(kind)]
    if parts == list(parts_of(kind)):
        return kind
    if isinstance(kind, Held):
        return kind.remade(parts)
    if isinstance(kind, types.Optional):
        return parts[0] if isinstance(parts[0], types.Optional) else types.Optional(parts[0])
    return types.BaseTuple.from_types(parts, getattr(kind, "instance_class", None))


def resolved(kind: Any) -> Any:
    """`kind` with all that has been learnt filled in."""
    if isinstance(kind, Unknown):
        return resolved(LEARNT[kind]) if kind in LEARNT else kind
    return with_parts(kind, resolved)


def known(kind: Any) -> Any:
    """`kind` as a variable may have it. Typing fails, for now, if that is still to be learnt."""
    kind = resolved(kind)
    if isinstance(kind, Unknown):
        WANTED.append(kind)
        raise Unsupported("cannot tell what this holds: give it a value before it is read")
    return kind if isinstance(kind, Held) else with_parts(kind, known)


def _holds(kind: Any, unknown: Unknown) -> bool:
    return kind == unknown or any(_holds(part, unknown) for part in parts_of(kind))


def learn(unknown: Unknown, kind: Any) -> None:
    if _holds(kind, unknown):
        raise Unsupported("a container cannot hold others of its own kind: keep their indices")
    LEARNT[unknown] = kind
    WANTED.clear()
    cpu_target.typing_context.callstack._fail_cache.clear()
    for dispatcher in DISPATCHERS:
        dispatcher._compiler._failed_cache.clear()


def match(first: Any, second: Any) -> bool:
    """Whether two types are the same, or can be learnt to be."""
    first, second = resolved(first), resolved(second)
    if first == second:
        return True
    for unknown, other in (first, second), (second, first):
        if isinstance(unknown, Unknown):
            learn(unknown, other)
            return True
    outlines = [
        (isinstance(kind, types.Optional), getattr(kind, "flavour", ""), len(parts_of(kind)))
        for kind in (first, second)
    ]
    is_alike = outlines[0] == outlines[1] and len(parts_of(first)) > 0
    return is_alike and all(map(match, parts_of(first), parts_of(second)))


def widened(kind: Any) -> Any:
    """`kind` with Python's own sizes of number, as in place of a board's bytes."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer) and kind.bitwidth < 64:
        return types.int64
    if isinstance(kind, types.Float):
        return types.float64
    return with_parts(kind, widened) if isinstance(kind, types.BaseAnonymousTuple) else kind


def common_type(kinds: Sequence[Any]) -> Any:
    """The one type that all of `kinds` can take, or None."""
    return cpu_target.typing_context.unify_types(*map(widened, kinds))
