"""What to try next. Only this part of a diagnosis looks at the learner's settings.

A remedy is offered if the run has the settings that it names, so it fits any learner.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from sparring.diagnose.replay import Replay
from sparring.games.game import Game
from sparring.io.command_lines import shell_command
from sparring.learn.methods.td import DISCOUNT
from sparring.learn.self_play.schedule import Curve, falling
from sparring.models.architecture import Evaluator
from sparring.runs.folder import Run, champion_path

Settings = Mapping[str, Any]
RATE, LEAGUE_SEASON = "learning_rate", 4000
_NEWER = {"league": 0, "discount": 1.0, "knows_past": False}
"""Settings that can be advised, with the values that hold for a run that does not store them."""


@dataclass(frozen=True)
class Remedy:
    settings: Settings
    """Keywords of `train`, to use in place of the run's own."""
    effect: str
    afresh: bool = False
    """Whether the remedy needs new weights, and cannot go on from the run's champion."""

    def along_with(self, other: "Remedy") -> "Remedy":
        """Both remedies as one, or this one alone if they change the same setting."""
        if self.settings.keys() & other.settings.keys():
            return self
        settings, effect = {**self.settings, **other.settings}, f"{self.effect}, and {other.effect}"
        return Remedy(settings, effect, self.afresh or other.afresh)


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
            is_list = isinstance(value, list | tuple)
            words += [f"--{flag}", ",".join(map(str, value)) if is_list else str(value)]
    return shell_command(words)


@dataclass(frozen=True)
class Situation:
    """The facts about a run that advice has to fit."""

    settings: Settings
    steps: int = 0
    has_moves: bool = True
    has_luck: bool = True
    defaults: Settings = field(default_factory=dict)
    """The method's own settings for this game and kind of model."""
    larger: Settings = field(default_factory=dict)
    """The changes that give a larger model."""
    richest_encoding: str | None = None

    @classmethod
    def of(cls, run: Run, replay: Replay, defaults: Settings) -> Self:
        game, model = replay.game, run.champion(replay.game).architecture
        settings = {name: old for name, old in _NEWER.items() if name in defaults} | run.settings
        situation = cls(settings, replay.steps[-1], False, replay.has_luck, defaults)
        if not (isinstance(game, Game) and isinstance(model, Evaluator)):
            return situation
        richest = game.richest_encoding().name
        return replace(
            situation, has_moves=True, larger=model.larger(game), richest_encoding=richest
        )

    @property
    def is_self_play(self) -> bool:
        return self.settings.get("opponent") is None

    def number(self, name: str) -> float:
        value = self.settings.get(name)
        return value if isinstance(value, int | float) else 0

    def scaled(self, name: str, factor: float) -> Settings:
        """The setting `name` times `factor`, or no change if it is 0 or not a number."""
        if not (value := self.number(name) * factor):
            return {}
        return {name: value if isinstance(value, int) else float(f"{value:.2g}")}

    @property
    def rates(self) -> tuple[float, float] | None:
        """The first learning rate of the run, and the method's usual one."""
        try:
            own, usual = (Curve(str(each[RATE])).at(0) for each in (self.settings, self.defaults))
        except (KeyError, ValueError):
            return None
        return float(own), float(usual)

    def rate(self, first: float) -> Settings:
        return {RATE: falling(float(f"{min(first, 1):.2g}"), self.steps)}


def _more_variety(run: Situation) -> Iterator[Remedy]:
    if run.has_moves:
        epsilon = min(0.5, max(0.1, 2 * run.number("epsilon")))
        if epsilon > run.number("epsilon"):
            yield Remedy({"epsilon": epsilon}, "leads into new positions by random moves")
        plies = int(run.number("random_plies")) + 2
        yield Remedy({"random_plies": plies}, "starts each game somewhere else")


def _older_opponents(run: Situation) -> Iterator[Remedy]:
    if run.is_self_play:
        yield Remedy({"hall_of_fame": True}, "keeps earlier champions as opponents")
    yield Remedy({"sharing": True}, "rewards beating opponents whom few others beat")


def _draws(run: Situation) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield Remedy(run.scaled("sigma", 3), "makes rivals differ enough for one to win")
    yield Remedy({"gate": "majority"}, "lets one win among draws be enough")
    yield from _older_opponents(run)


def _narrowing(run: Situation) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield from _older_opponents(run)


def _turn_taking(run: Situation) -> Iterator[Remedy]:
    yield from _more_variety(run)
    yield Remedy({"gate": "majority"}, "passes a challenger that is better in only one seat")
    yield from _older_opponents(run)


def _cycling(run: Situation) -> Iterator[Remedy]:
    yield from _older_opponents(run)
    if run.settings.get("pairing") == "champion":
        yield Remedy({"pairing": "round-robin"}, "tests each member against more than one style")
    yield Remedy(run.scaled("population_size", 4), "keeps more styles alive at once")
    yield from _more_variety(run)


def _drift(run: Situation) -> Iterator[Remedy]:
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
    yield Remedy(run.scaled("sigma", 0.5), "makes smaller changes")
    yield from _lower_rate(run)
    yield Remedy(run.scaled("batch", 4), "averages over more games")


def _stall(run: Situation) -> Iterator[Remedy]:
    looser = {"pairs": min(2, int(run.number("pairs"))), "schedule": "adaptive"}
    yield Remedy(looser, "keeps the gate loose until many challengers pass")
    yield Remedy({"gate": "majority"}, "asks a challenger only to win most games")
    yield Remedy(run.scaled("sigma", 2), "makes challengers differ more from the champion")
    yield from _more_variety(run)


def _disengagement(run: Situation) -> Iterator[Remedy]:
    yield Remedy({"populations": 1}, "has members meet their own kind, so that some always win")
    if run.is_self_play:
        yield Remedy({"hall_of_fame": True}, "gives the losing side older opponents it can beat")
    else:
        yield Remedy({"opponent": None}, "gives opponents that keep pace with the learner")
    yield Remedy(run.scaled("population_size", 2), "makes it likelier that some member wins")


def _lower_rate(run: Situation) -> Iterator[Remedy]:
    if rates := run.rates:
        own, usual = rates
        first = usual if own > 2 * usual else own / 3
        yield Remedy(run.rate(first), "makes smaller updates, and ever smaller ones to the end")


def _higher_rate(run: Situation) -> Iterator[Remedy]:
    if rates := run.rates:
        own, usual = rates
        yield Remedy(run.rate(max(usual, 3 * own)), "makes larger updates at first")


def _collapse(run: Situation) -> Iterator[Remedy]:
    for remedy in _lower_rate(run):
        yield replace(remedy, effect="starts afresh with smaller changes", afresh=True)
    yield Remedy(run.scaled("sigma", 0.3), "starts afresh with smaller changes", afresh=True)


def _capacity(run: Situation) -> Iterator[Remedy]:
    yield Remedy(run.larger, "gives the model room for more")


def _exploration(run: Situation) -> Iterator[Remedy]:
    epsilon = min(0.5, max(0.1, 2 * run.number("epsilon")))
    opening = max(4, int(run.number("random_opening")))
    if run.has_moves:
        settings = {"epsilon": epsilon, "random_opening": opening}
        yield Remedy(settings, "leads into new positions by random moves")


def _settle(run: Situation) -> Iterator[Remedy]:
    if rates := run.rates:
        yield Remedy(run.rate(rates[0]), "lets the rate fall all the way within the run")


def _shared_view(run: Situation) -> Iterator[Remedy]:
    if run.richest_encoding:
        settings = {"encoding": run.richest_encoding}
        yield Remedy(settings, "gives the model the game's richest inputs", afresh=True)


def _either_seat(run: Situation) -> Iterator[Remedy]:
    yield from _exploration(run)
    yield from _shared_view(run)


def _finishing(run: Situation) -> Iterator[Remedy]:
    usual = {"knows_past": True} | ({"discount": DISCOUNT} if run.number("discount") == 1 else {})
    yield Remedy(usual, "prefers quick wins, and avoids going round in circles")
    yield from _capacity(run)


def _league(run: Situation) -> Iterator[Remedy]:
    if run.is_self_play and not run.settings.get("teacher"):
        yield Remedy({"league": LEAGUE_SEASON}, "also plays attackers and past champions")


def _plateau(run: Situation) -> Iterator[Remedy]:
    for source in (_lower_rate, _capacity, _shared_view, _higher_rate, _exploration):
        yield from source(run)
    if run.has_luck:
        yield Remedy(run.scaled("pairs", 2), "tells smaller differences in skill apart")
    yield Remedy(run.scaled("sigma", 0.5), "makes smaller changes")


PLATEAU, BEATEN = "plateau", "beaten"
"""Keys of remedies that need no finding: for any run, and for the holes that an attack found."""
_REMEDIES: dict[str, Callable[[Situation], Iterator[Remedy]]] = {
    "draws": _draws,
    "narrowing": _narrowing,
    "turn-taking": _turn_taking,
    "cycling": _cycling,
    "drift": _drift,
    "stall": _stall,
    "disengagement": _disengagement,
    "collapse": _collapse,
    "rate-too-high": _lower_rate,
    "rate-too-low": _higher_rate,
    "too-little-capacity": _capacity,
    "too-little-exploration": _exploration,
    "too-short": _settle,
    "one-seat": _either_seat,
    "unfinished-wins": _finishing,
    "loses-to-random": _exploration,
    "worse-than-halfway": _lower_rate,
    BEATEN: _league,
    PLATEAU: _plateau,
}
UNPROVEN = ("turn-taking", "cycling", "drift", "one-seat", "worse-than-halfway")
"""No study has shown a gain from their remedies, which are therefore only for `--try` to test."""
_IN_GENERAL = {
    "draws": "Vary the games, or keep earlier players as opponents.",
    "stall": "Let challengers pass more easily.",
    "disengagement": "Give the losing side opponents that it can sometimes beat.",
    "collapse": "Start afresh with a lower learning rate.",
    "rate-too-high": "Lower the learning rate, and let it fall during the run.",
    "rate-too-low": "Raise the learning rate.",
    "too-little-capacity": "Use a larger model.",
    "too-little-exploration": "Train with more random moves, or from random openings.",
    "too-short": "Train for longer.",
    "unfinished-wins": "Reward quick wins, and tell the player which positions have come before.",
    "loses-to-random": "Check the sign of the rewards, and train with more random moves.",
    "missed-tactics": "A search of two plies finds all of these.",
    "hidden-by-search": "Measure the model without search, and mend what keeps it from learning.",
}
"""The advice for when Sparring has no setting to name."""
_NOTES = {
    "draws": "Draws are no fault if the play is perfect.",
    "cycling": "If the game has no best strategy, use the champions of the Nash mixture in turn.",
    "drift": "Meanwhile, the champion from step {best_step:,} is the one to play with.",
    "worse-than-halfway": "Meanwhile, the champion from step {best_step:,} is the better player.",
}


def remedies(finding: str, situation: Situation) -> list[Remedy]:
    """The changes of settings that may cure `finding`, the most promising first."""
    offered, settings = [], situation.settings
    for remedy in _REMEDIES[finding](situation) if finding in _REMEDIES else ():
        if remedy.settings.keys() <= settings.keys():
            changes = {name: new for name, new in remedy.settings.items() if new != settings[name]}
            offered += [replace(remedy, settings=changes)] if changes else []
    return offered


def describe(finding: str, offered: list[Remedy], details: Settings, *, is_run: bool) -> str:
    if finding in UNPROVEN:
        advice = "No remedy for this has proved itself in general."
        advice += " If it is the main fault, diagnose --try tests some on this run." * is_run
    elif offered and finding != "too-short":
        tries = [f"{typed(remedy.settings)}, which {remedy.effect}" for remedy in offered]
        advice = f"Train a new run with {'; or with '.join(tries)}."
    else:
        advice = _IN_GENERAL.get(finding, "This method has no further option against it.")
    note = _NOTES.get(finding, "").format_map(details)
    if "best_step" in details and is_run:
        note += f" In the run's folder it is {champion_path(Path(), details['best_step'])}."
    return f"{advice} {note}".strip()
