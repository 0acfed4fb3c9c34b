"""Bounds on what a file's `outcome` can return, from the ranges that the compiler follows."""

import json
import math
from pathlib import Path
from typing import Any, NoReturn

from sparring.gamefile.compiler.fingerprint import fingerprint
from sparring.gamefile.compiler.flow import Reason, Value
from sparring.gamefile.compiler.primitives import Facts, primitive
from sparring.gamefile.compiler.runtime.entries import MAX_POINTS, _turn
from sparring.gamefile.compiler.translation import NotCompiled, Translation
from sparring.gamefile.compiler.types import NONE, Number, TooComplex, Type
from sparring.kernel.cache import remembered, source_digest

UNBOUNDED = -math.inf, math.inf


class _Watching(Translation):
    """It keeps what the last pass finds, whose types hold for every call."""

    results: tuple[Type, ...] = ()
    skips_code = False

    def _entry(self, *arguments: Any) -> str:
        self.results, self.skips_code = (), False
        return super()._entry(*arguments)

    def fail(self, cause: str = "") -> NoReturn:
        # With a cause, Python goes on from here, through code that the types do not cover.
        self.skips_code |= bool(cause)
        super().fail(cause)


@primitive
def _watch(code: _Watching, result: Value) -> None:
    code.results += result.type.members


def _outcome(facts: Any, position: Any, unused: Any, output: Any) -> Any:
    board, player = _turn(facts, position)
    _watch(facts.outcome(board, player))
    return 0


def _follow(facts: Facts) -> tuple[float, float]:
    code = _Watching()
    code.place = Reason("", 0, "", "")
    try:
        code.module({"outcome": _outcome}, facts)
    except (NotCompiled, TooComplex, RecursionError):
        return UNBOUNDED
    results = [kind for kind in code.results if kind != NONE]
    whole = [kind for kind in results if isinstance(kind, Number) and kind.cls is int]
    if code.skips_code or not whole or len(whole) < len(results):
        return UNBOUNDED
    low, high = min(kind.low for kind in whole), max(kind.high for kind in whole)
    return (low, high) if -MAX_POINTS <= low <= high <= MAX_POINTS else UNBOUNDED


def outcome_range(facts: Facts) -> tuple[float, float]:
    """The least and the most points for player 1, on any board; infinite where it is not known."""
    if not (digest := fingerprint(vars(facts))):
        return _follow(facts)
    key = repr(("outcome range", digest, source_digest(Path(__file__))))
    low, high = json.loads(remembered(key, lambda: json.dumps(_follow(facts)).encode()))
    return low, high
