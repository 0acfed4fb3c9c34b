"""Draws the runs of the study: healthy ones, and copies of each with one ordinary fault."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.arena.survey import survey
from sparring.catalog.learners import find_learner
from sparring.catalog.tasks import plan_task
from sparring.games.game import Game
from sparring.learn.automatic.recipe import first_recipes
from sparring.learn.self_play.schedule import Curve, falling
from sparring.models.architecture import Evaluator
from sparring.runs.folder import Run
from sparring.search.tactics import find_tactics

HEALTHY = "healthy"
LENGTHS = {
    "connect_four": 50_000,
    "kalah": 30_000,
    "ur": 20_000,
    "othello": 12_000,
    "hex": 10_000,
    "backgammon": 8_000,
    "breakthrough": 20_000,
    "checkers": 6_000,
    "pig": 40_000,
    "rook_ending": 30_000,
    "smugglers": 20_000,
    "minichess": 8_000,
}
"""The games of a healthy `td` run, which take it two to four seconds."""
UNSEEN = ("smugglers", "minichess")
"""These played no part in setting the detectors' limits."""
LEARNERS = ("td", "automatic", "alphazero")
_ALPHAZERO_GAMES, _ALPHAZERO_SLOWER = ("connect_four", "kalah", "hex", "breakthrough"), 8
_CHAMPIONS, _FAULTY_COPIES = 25, 4


@dataclass(frozen=True)
class Case:
    fault: str
    """The finding that it is built to have, or `HEALTHY`."""
    size: str
    """The size of the fault, in words."""
    method: str
    games: int
    settings: dict[str, Any]


@dataclass(frozen=True)
class Family:
    """A healthy run, and its faulty twins. All have the same seed."""

    game: str
    learner: str
    healthy: Case
    faulty: tuple[Case, ...]


def _healthy(game: Game, name: str, learner: str) -> Case:
    """A method's defaults with a rate that falls to the end, or what `train` would try first."""
    method, games = "td" if learner == "automatic" else learner, LENGTHS[name]
    games //= _ALPHAZERO_SLOWER if learner == "alphazero" else 1
    settings = first_recipes(game, survey(game))[0].settings(games) if method != learner else {}
    if learner == "td":  # some are to explore only by epsilon, as most people's own learners do
        settings["random_opening"] = 0
    _, planned, _ = plan_task(game, find_learner(method), settings, 0, 1)
    rate = Curve(planned.model_dump()["learning_rate"]).at(0)
    settings = {"model": planned.model, "learning_rate": falling(rate, games)} | settings
    # The log's ratings are kept short, since the study measures strength for itself.
    logs = {"sample_every": games // _CHAMPIONS, "rate_every": games, "rate_games": 2}
    return Case(HEALTHY, "", method, games, settings | logs)


def _faults(
    game: Game, healthy: Case, rng: np.random.Generator
) -> Iterator[Callable[[], tuple[str, str, dict[str, Any]]]]:
    """Each draws a fault of one kind: its name, its size, and the settings that bring it about."""
    rate, games = float(Curve(healthy.settings["learning_rate"]).at(0)), healthy.games

    def factor(least: float, most: float) -> float:
        return float(f"{math.exp(rng.uniform(math.log(least), math.log(most))):.2g}")

    def too_high() -> tuple[str, str, dict[str, Any]]:
        high = min(1, float(f"{rate * factor(10, 300):.2g}"))
        falls = high > 5 * rate and rng.random() < 0.5
        size = f"{high / rate:.2g} times the rate{'' if falls else ', constant'}"
        return "rate-too-high", size, {"learning_rate": falling(high, games) if falls else high}

    def too_low() -> tuple[str, str, dict[str, Any]]:
        lower = factor(10, 10_000)
        settings = {"learning_rate": falling(rate / lower, games)}
        return "rate-too-low", f"1/{lower:,.0f} of the rate", settings

    def too_small() -> tuple[str, str, dict[str, Any]]:
        if healthy.settings["model"] == "ntuple":
            smallest = next(iter(game.pattern_sets(game.richest_encoding()).sets))
            return "too-little-capacity", f"{smallest} patterns", {"patterns": smallest}
        units = round(factor(1, 8))
        return "too-little-capacity", f"a width of {units}", {"hidden": units}

    def too_narrow() -> tuple[str, str, dict[str, Any]]:
        epsilon = float(rng.choice([0, 0, 0.003, 0.01]))
        settings = {"epsilon": epsilon, "random_opening": 0}
        return "too-little-exploration", f"epsilon {epsilon:g}", settings

    def too_short() -> tuple[str, str, dict[str, Any]]:
        shorter = factor(4, 40)
        return "too-short", f"1/{shorter:g} of the games", {"games": round(games / shorter)}

    def in_no_hurry() -> tuple[str, str, dict[str, Any]]:
        return "unfinished-wins", "no discount and no past", {"discount": 1, "knows_past": False}

    yield from (too_high, too_low, too_small, too_short)
    if not game.dice_explore and healthy.method == "td":
        yield too_narrow
    if find_tactics(game).has_circles and healthy.method == "td":
        yield in_no_hurry


def remedies_for(game: Game, case: Case, run: Run) -> dict[str, dict[str, Any]]:
    """The change of settings that would answer each ordinary finding."""
    rate, model = (
        float(Curve(case.settings["learning_rate"]).at(0)),
        run.champion(game).architecture,
    )
    assert isinstance(model, Evaluator)
    remedies = {
        "rate-too-high": {"learning_rate": str(rate / 3)},
        "rate-too-low": {"learning_rate": str(min(1, 3 * rate))},
        "too-little-capacity": model.larger(game),
        "too-little-exploration": {"epsilon": max(0.1, 2 * run.settings["epsilon"])},
    }
    return {name: changes for name, changes in remedies.items() if changes}


def draw_family(game: Game, name: str, seed: int) -> Family:
    """The learner, the faults and their sizes are drawn from `seed`."""
    rng = np.random.default_rng(seed)
    learner = str(rng.choice(LEARNERS[: 3 if name in _ALPHAZERO_GAMES else 2]))
    healthy = _healthy(game, name, learner)
    kinds, faulty = list(_faults(game, healthy, rng)), []
    for kind in rng.permutation(len(kinds))[:_FAULTY_COPIES]:
        fault, size, changes = kinds[kind]()
        length = changes.pop("games", healthy.games)
        changed = {"fault": fault, "size": size, "settings": healthy.settings | changes}
        faulty.append(dataclasses.replace(healthy, games=length, **changed))
    return Family(name, learner, healthy, tuple(faulty))
