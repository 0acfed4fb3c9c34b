"""How much a player may search for one move: what follows the `@` in `PLAYER@5000n`."""

import numbers
import re
from dataclasses import dataclass

from sparring.errors import InputError, check_count

MAX_DEPTH = 128
MAX_NODES = 10**9
MIN_SECONDS, MAX_SECONDS = 1e-6, 86_400.0
FORMS = (
    f"a depth from 1 to {MAX_DEPTH}, nodes (5000n), a time (20ms or 2s) "
    "or the size of a tree search (mcts:600)"
)
_AMOUNT = re.compile(r"([-+]?[0-9]{1,30})\s*(n)?|([-+]?(?:[0-9]{0,30}\.)?[0-9]{1,30})\s*(ms|s)")


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The limits on the search for one move. It ends at the first that it reaches."""

    nodes: int | None = None
    """The number of positions that may be expanded; in a tree search, the number of simulations."""
    seconds: float | None = None
    """By the wall clock, so the moves depend on the machine and its load."""
    depth: int | None = None
    tree: bool = False
    """Whether it must be a tree search. Otherwise Sparring picks the kind."""

    def __post_init__(self) -> None:
        if self.nodes is not None:
            check_count("the number of nodes in a search", self.nodes, most=MAX_NODES)
        if self.depth is not None:
            check_count("the depth of a search", self.depth, most=MAX_DEPTH)
        seconds = self.seconds
        if seconds is not None and not (
            isinstance(seconds, numbers.Real) and MIN_SECONDS <= seconds <= MAX_SECONDS
        ):
            raise InputError(
                f"the time for a move must be from a microsecond to a day, not {seconds!r} seconds"
            )
        if self.nodes is None and seconds is None:
            raise InputError("a budget needs nodes or seconds")
        if self.tree and self.depth is not None:
            raise InputError("a tree search has no depth: give it nodes or seconds")

    def __str__(self) -> str:
        limits = [str(self.depth)] if self.depth else []
        if self.nodes:
            limits.append(f"{self.nodes}{'' if self.tree else 'n'}")
        if self.seconds:
            limits.append(
                f"{self.seconds:g}s" if self.seconds >= 1 else f"{self.seconds * 1e3:g}ms"
            )
        return "mcts:" * self.tree + ",".join(limits)


def _parts(text: str) -> tuple[bool, re.Match[str] | None]:
    kind, colon, amount = text.lower().rpartition(":")
    is_tree = kind.strip() == "mcts"
    return is_tree, _AMOUNT.fullmatch(amount.strip()) if is_tree or not colon else None


def is_budget(text: str) -> bool:
    """Whether `text` has the form of a depth or a budget, though it may be out of range."""
    return _parts(text)[1] is not None


def parse_budget(text: str) -> int | Budget:
    """The depth or the budget that `6`, `5000n`, `20ms`, `2s`, `mcts:600` or `mcts:20ms` gives."""
    is_tree, found = _parts(text)
    if found is None:
        raise InputError(f"a search takes {FORMS}, and not {text[:40]!r}")
    count, is_nodes, time, unit = found.groups()
    if time:
        return Budget(seconds=float(time) / (1000 if unit == "ms" else 1), tree=is_tree)
    return Budget(nodes=int(count), tree=is_tree) if is_nodes or is_tree else int(count)
