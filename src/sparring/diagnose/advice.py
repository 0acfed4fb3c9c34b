"""What to try next. Only this part of a diagnosis looks at the run's settings.

A remedy is offered if the run has the settings that it names, so it fits any learner.
"""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Remedy:
    settings: Settings
    """Keywords of `train`, to use in place of the run's own."""
    effect: str

    @property
    def typed(self) -> str:
        """The same, as options of `sparring train`."""
        words = []
        for name, value in self.settings.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words += [f"--{flag}", str(value)]
        return shlex.join(words)


class _Run:
    def __init__(self, settings: Settings, has_moves: bool) -> None:
        self.settings, self.has_moves = settings, has_moves
        self.is_self_play = settings.get("opponent") is None

    def number(self, name: str) -> float:
        value = self.settings.get(name)
        return value if isinstance(value, int | float) else 0

    def scaled(self, name: str, factor: float) -> Settings:
        value = self.number(name) * factor
        return {name: value if isinstance(value, int) else float(f"{value:.2g}")}


def _more_variety(run: _Run) -> Iterator[Remedy]:
    if run.has_moves:
        epsilon = min(0.5, max(0.1, 2 * run.number("epsilon")))
        if epsilon > run.number("epsilon"):
            yield Remedy({"epsilon": epsilon}, "adds random moves, which lead into new positions")
        plies = int(run.number("random_plies")) + 2
        yield Remedy({"random_plies": plies}, "starts each game somewhere else")


def _older_opponents(run: _Run) -> Iterator[Remedy]:
    if run.is_self_play:
        yield Remedy({"hall_of_fame": True}, "keeps earlier champions as opponents")
    yield Remedy({"sharing": True}, "rewards beating opponents whom few others beat")


def _draws(run: _Run) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield Remedy({"gate": "majority"}, "lets one win among draws be enough")
    yield from _older_opponents(run)
    if not run.has_moves:
        yield Remedy(run.scaled("sigma", 3), "makes rivals differ enough for one to win")


def _narrowing(run: _Run) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield from _older_opponents(run)


def _turn_taking(run: _Run) -> Iterator[Remedy]:
    if run.settings.get("model") == "linear":
        yield Remedy({"model": "mlp"}, "can value the same move differently in each seat")
    yield from _more_variety(run)
    yield Remedy({"gate": "majority"}, "passes a challenger that is better in only one seat")
    yield from _older_opponents(run)


def _cycling(run: _Run) -> Iterator[Remedy]:
    yield from _older_opponents(run)
    if run.settings.get("pairing") == "champion":
        yield Remedy({"pairing": "round-robin"}, "tests each member against more than one style")
    yield from _more_variety(run)
    if "hall_of_fame" not in run.settings and run.is_self_play:
        yield Remedy({"opponent": run.settings.get("benchmark")}, "gives a target that stays still")


def _drift(run: _Run) -> Iterator[Remedy]:
    if run.number("blend") > 0.05:
        yield Remedy({"blend": 0.05}, "lets a lucky winner move the champion only a little")
    stricter = {"paired": True, "gate": "all-but-one", "schedule": "adaptive"}
    yield Remedy(stricter, "takes luck out of the gate, and tightens it as more challengers pass")
    yield Remedy(run.scaled("pairs", 2), "judges each rival on more games")
    if run.settings.get("pairing") == "champion":
        yield Remedy({"pairing": "round-robin"}, "judges each member against more opponents")
    yield Remedy(run.scaled("population_size", 2), "averages over more members")
    yield Remedy(run.scaled("sigma", 0.5), "takes smaller steps")
    yield Remedy(run.scaled("alpha", 0.3), "lets each game move the weights less")


def _stall(run: _Run) -> Iterator[Remedy]:
    looser = {"pairs": min(2, int(run.number("pairs"))), "schedule": "adaptive"}
    yield Remedy(looser, "keeps the gate loose until many challengers pass")
    yield Remedy({"gate": "majority"}, "asks a challenger only to win most games")
    yield Remedy(run.scaled("sigma", 2), "makes challengers differ more from the champion")
    yield from _more_variety(run)


def _disengagement(run: _Run) -> Iterator[Remedy]:
    yield Remedy({"populations": 1}, "has members meet their own kind, so that some always win")
    if run.is_self_play:
        yield Remedy({"hall_of_fame": True}, "gives the losing side older opponents it can beat")
    else:
        yield Remedy({"opponent": "random"}, "is an opponent that a beginner can beat")
    yield Remedy(run.scaled("population_size", 2), "makes it likelier that some member wins")


_REMEDIES: dict[str, Callable[[_Run], Iterator[Remedy]]] = {
    "draws": _draws,
    "narrowing": _narrowing,
    "turn-taking": _turn_taking,
    "cycling": _cycling,
    "drift": _drift,
    "stall": _stall,
    "disengagement": _disengagement,
}
_NOTES = {
    "draws": "Draws are no fault if the play is perfect: see whether random ever beats it.",
    "cycling": "If the game has no best strategy, use the champions of the Nash mixture in turn.",
    "drift": "The best champion so far is still in the run's folder 'champions'.",
}


def remedies(finding: str, settings: Settings, *, has_moves: bool) -> list[Remedy]:
    """The changes to `settings` that may cure `finding`, the most promising first."""
    offered = []
    for remedy in _REMEDIES[finding](_Run(settings, has_moves)):
        if remedy.settings.keys() <= settings.keys():
            changes = {name: new for name, new in remedy.settings.items() if new != settings[name]}
            offered += [Remedy(changes, remedy.effect)] if changes else []
    return offered[:3]


def describe(finding: str, offered: list[Remedy]) -> str:
    tries = [f"{remedy.typed}, which {remedy.effect}" for remedy in offered]
    advice = f"Train a new run with {'; or with '.join(tries)}."
    if not offered:
        advice = "This method has no further option against it: try coevolve with --hall-of-fame."
    return f"{advice} {_NOTES.get(finding, '')}".strip()
