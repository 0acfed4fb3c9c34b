"""What to try next. Only this part of a diagnosis looks at the run's settings.

A remedy is offered if the run has the settings that it names, so it fits any learner.
"""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sparring.diagnose.finding import Reading

Settings = Mapping[str, Any]
_SCHEDULE_VALUE = re.compile(r"\d*\.?\d+(?:e[-+]?\d+)?(?=\s*(?:,|$))", re.IGNORECASE)


@dataclass(frozen=True)
class Remedy:
    settings: Settings
    """Keywords of `train`, to use in place of the run's own."""
    effect: str


def typed(settings: Settings) -> str:
    """Keywords of `train`, as options of `sparring train`."""
    words = []
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if value is None:
            words += ["no", f"--{flag}"]
        elif isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", str(value)]
    return shlex.join(words)


class _Run:
    def __init__(self, settings: Settings, has_moves: bool, has_luck: bool) -> None:
        self.settings, self.has_moves, self.has_luck = settings, has_moves, has_luck
        self.is_self_play = settings.get("opponent") is None

    def number(self, name: str) -> float:
        value = self.settings.get(name)
        return value if isinstance(value, int | float) else 0

    def scaled(self, name: str, factor: float) -> Settings:
        """A number times `factor`, or each value of a schedule; nothing for any other setting."""
        value = self.settings.get(name)
        if isinstance(value, str):
            return {name: _SCHEDULE_VALUE.sub(lambda v: f"{float(v[0]) * factor:.2g}", value)}
        if not isinstance(value, int | float):
            return {}
        value *= factor
        return {name: value if isinstance(value, int) else float(f"{value:.2g}")}


def _more_variety(run: _Run) -> Iterator[Remedy]:
    if run.has_moves:
        epsilon = min(0.5, max(0.1, 2 * run.number("epsilon")))
        if epsilon > run.number("epsilon"):
            yield Remedy({"epsilon": epsilon}, "leads into new positions by random moves")
        plies = int(run.number("random_plies")) + 2
        yield Remedy({"random_plies": plies}, "starts each game somewhere else")


def _older_opponents(run: _Run) -> Iterator[Remedy]:
    if run.is_self_play:
        yield Remedy({"hall_of_fame": True}, "keeps earlier champions as opponents")
    yield Remedy({"sharing": True}, "rewards beating opponents whom few others beat")


def _draws(run: _Run) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield Remedy(run.scaled("sigma", 3), "makes rivals differ enough for one to win")
    yield Remedy({"gate": "majority"}, "lets one win among draws be enough")
    yield from _older_opponents(run)


def _narrowing(run: _Run) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield from _older_opponents(run)


def _turn_taking(run: _Run) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield Remedy({"gate": "majority"}, "passes a challenger that is better in only one seat")
    yield from _older_opponents(run)


def _cycling(run: _Run) -> Iterator[Remedy]:
    yield from _older_opponents(run)
    if run.settings.get("pairing") == "champion":
        yield Remedy({"pairing": "round-robin"}, "tests each member against more than one style")
    yield Remedy(run.scaled("population_size", 4), "keeps more styles alive at once")
    yield from _more_variety(run)


def _drift(run: _Run) -> Iterator[Remedy]:
    if run.number("blend") > 0.05:
        yield Remedy({"blend": 0.05}, "lets a lucky winner move the champion only a little")
    stricter = {"paired": True, "gate": "all-but-one", "schedule": "adaptive"}
    if run.has_luck:
        yield Remedy(stricter, "takes luck out of the gate, and tightens it as more pass")
        yield Remedy(run.scaled("pairs", 2), "judges each rival on more games")
    else:
        yield from _more_variety(run)
    if run.settings.get("pairing") == "champion":
        yield Remedy({"pairing": "round-robin"}, "judges each member against more opponents")
    yield Remedy(run.scaled("population_size", 2), "averages over more members")
    yield Remedy(run.scaled("sigma", 0.5), "takes smaller steps")
    yield Remedy(run.scaled("learning_rate", 0.3), "lets each game move the weights less")
    yield Remedy(run.scaled("batch", 4), "averages over more games")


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
        yield Remedy({"opponent": None}, "gives opponents that keep pace with the learner")
    yield Remedy(run.scaled("population_size", 2), "makes it likelier that some member wins")


def _plateau(run: _Run) -> Iterator[Remedy]:
    if run.has_luck:
        yield Remedy(run.scaled("pairs", 2), "tells smaller differences in skill apart")
    yield Remedy(run.scaled("learning_rate", 0.3), "lets the weights settle")
    if run.settings.get("model") == "linear":
        yield Remedy({"model": "mlp"}, "can express more")


PLATEAU = "plateau"
"""Not a finding: a run that has none, and yet no longer improves."""
_REMEDIES: dict[str, Callable[[_Run], Iterator[Remedy]]] = {
    "draws": _draws,
    "narrowing": _narrowing,
    "turn-taking": _turn_taking,
    "cycling": _cycling,
    "drift": _drift,
    "stall": _stall,
    "disengagement": _disengagement,
    PLATEAU: _plateau,
}
_NOTES = {
    "draws": "Draws are no fault if the play is perfect.",
    "cycling": "If the game has no best strategy, use the champions of the Nash mixture in turn.",
    "drift": "The champion from step {best_step:,} is still in the run's folder 'champions'.",
}


def remedies(finding: str, settings: Settings, *, has_moves: bool, has_luck: bool) -> list[Remedy]:
    """The changes to `settings` that may cure `finding`, the most promising first."""
    offered = []
    for remedy in _REMEDIES[finding](_Run(settings, has_moves, has_luck)):
        if remedy.settings.keys() <= settings.keys():
            changes = {name: new for name, new in remedy.settings.items() if new != settings[name]}
            offered += [Remedy(changes, remedy.effect)] if changes else []
    return offered[:3]


def describe(finding: str, offered: list[Remedy], reading: Reading) -> str:
    tries = [f"{typed(remedy.settings)}, which {remedy.effect}" for remedy in offered]
    advice = f"Train a new run with {'; or with '.join(tries)}."
    if not offered:
        advice = (
            "This method has no further option against it. Try one that keeps many opponents, "
            "such as coevolve with --hall-of-fame."
        )
    return f"{advice} {_NOTES.get(finding, '').format_map(reading.details)}".strip()
