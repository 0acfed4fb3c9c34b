"""Fitness sharing, shared sampling and the hall of fame, on and off, at equal numbers of games."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sparring.api.match import match
from sparring.catalog.games import load_game
from sparring.catalog.players import PlayerLike
from sparring.games.domain import Domain
from sparring.kernel.types import Doubles
from sparring.progress import Progress
from sparring.report.document import Report, Section, Table, percent
from sparring.statistics.intervals import mean_interval
from sparring.studies.reproduce import Findings, Request

TECHNIQUES = ("sharing", "shared_sampling", "hall_of_fame")
SWITCHES = list(itertools.product((False, True), repeat=len(TECHNIQUES)))
GAMES = ("tic-tac-toe", "cube")
# Champions from the hall replace sampled opponents, so that all runs play equally many games.
OPPONENTS, FROM_HALL = 8, 4


@dataclass(frozen=True)
class Plan:
    seeds: int
    generations: int
    rating_games: int
    panel: int
    """Every trained cube player beats random, so it meets this many players trained by `cma`."""
    panel_generations: int


FULL = Plan(seeds=10, generations=300, rating_games=4000, panel=8, panel_generations=100)
QUICK = Plan(seeds=3, generations=60, rating_games=1000, panel=4, panel_generations=30)


def _panelist(request: Request, plan: Plan, index: int, progress: Progress) -> PlayerLike:
    steps = plan.panel_generations
    return request.train(
        "cube",
        "cma",
        out=request.out / "runs" / f"panel-{steps}-{request.seed}-{index}",
        generations=steps,
        seed=request.seed_for("panel", index),
        progress=progress,
        sample_every=steps,
    ).run


def _learn(
    request: Request,
    plan: Plan,
    game: Domain,
    judges: list[PlayerLike],
    switches: tuple[bool, ...],
    index: int,
    progress: Progress,
) -> tuple[float, int]:
    """The last champion's score against the judges, and the games that it took to train."""
    settings: dict[str, Any] = dict(zip(TECHNIQUES, switches, strict=True))
    name = "+".join(name for name in TECHNIQUES if settings[name]) or "plain"
    trained = request.train(
        game,
        "coevolve",
        out=request.out / "runs" / f"{game.name}-{name}-{plan.generations}-{request.seed}-{index}",
        generations=plan.generations,
        seed=request.seed_for(f"train/{game.name}", index),
        progress=progress,
        label=f"{game.name}, {name}",
        populations=2,
        epsilon=0,
        sample_size=OPPONENTS - FROM_HALL * settings["hall_of_fame"],
        **({"hall_sample": FROM_HALL} if settings["hall_of_fame"] else {}),
        sample_every=plan.generations,
        **settings,
    )
    games = plan.rating_games // len(judges)
    seeds = (request.seed_for(f"rate/{game.name}", index, number) for number in itertools.count())
    scores = [
        match(game, trained.run, judge, games=games, seed=seed, workers=1).score
        for judge, seed in zip(judges, seeds, strict=False)
    ]
    return float(np.mean(scores)), trained.games


def _over_seeds(values: Doubles) -> dict[str, Any]:
    interval = mean_interval(values.tolist()) or ()
    return {"mean": float(values.mean()), "interval": list(interval), "by_seed": values.tolist()}


def main_effect(scores: Doubles, technique: int) -> Doubles:
    """For each seed, its mean with the technique minus that without. `scores[switches, seed]`."""
    is_on = np.array(SWITCHES)[:, technique]
    effect: Doubles = scores[is_on].mean(axis=0) - scores[~is_on].mean(axis=0)
    return effect


def _points(effect: dict[str, Any]) -> str:
    low, high = effect["interval"]
    return f"{100 * effect['mean']:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _conclusion(effects: list[dict[str, Any]]) -> str:
    clear = [
        f"{row['effect_of'].replace('_', ' ')} on {row['game']}, {_points(row)}"
        for row in effects
        if row["interval"][0] > 0 or row["interval"][1] < 0
    ]
    if not clear:
        return "No technique has an effect that these seeds can tell from none, on either game."
    return (
        f"{len(clear)} of the {len(effects)} effects can be told from none, in points of score: "
        f"{'; '.join(clear)}. The intervals are not corrected for making several comparisons."
    )


def _describe(plan: Plan, scores: Doubles, games: Doubles) -> Findings:
    """Both arrays have shape (game, switches, seed)."""
    cells: list[list[dict[str, Any]]] = [
        [
            {"game": game, **dict(zip(TECHNIQUES, switches, strict=True))}
            | {"training_games": int(games[column, row].max()), **_over_seeds(scores[column, row])}
            for column, game in enumerate(GAMES)
        ]
        for row, switches in enumerate(SWITCHES)
    ]
    effects = [
        [
            {"game": game, "effect_of": name, **_over_seeds(main_effect(scores[column], row))}
            for column, game in enumerate(GAMES)
        ]
        for row, name in enumerate(TECHNIQUES)
    ]
    labels = [name.replace("_", " ") for name in TECHNIQUES]
    summary = Table(
        (*labels, *GAMES),
        [
            ["on" if is_on else "off" for is_on in switches]
            + [percent(cell["mean"], cell["interval"]) for cell in row]
            for switches, row in zip(SWITCHES, cells, strict=True)
        ],
        f"The last host champion after {games.max():,.0f} games, in {plan.rating_games:,} fresh "
        f"games: against random at tic-tac-toe, and against {plan.panel} players trained by cma at "
        f"cube. Means and 95% intervals over {plan.seeds} seeds.",
    )
    changes = Table(
        ("technique", *GAMES),
        [[label, *map(_points, row)] for label, row in zip(labels, effects, strict=True)],
        "Points of score gained by turning a technique on, averaged over the settings of the other "
        "two, with the 95% interval over seeds.",
    )
    report = Report(
        "Rosin & Belew's three techniques",
        _conclusion(list(itertools.chain(*effects))),
        [Section("Every combination", [summary]), Section("Each technique's effect", [changes])],
    )
    return Findings(report, list(itertools.chain(*cells, *effects)), summary)


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    panelists = [partial(_panelist, request, plan, index) for index in range(plan.panel)]
    panel = request.run_all(panelists)
    judges: list[list[PlayerLike]] = [["random"], panel]
    rated = zip(map(load_game, GAMES), judges, strict=True)
    cases = [(game, its_judges, switches) for game, its_judges in rated for switches in SWITCHES]
    results = np.concatenate(request.run_seeds(partial(_learn, request, plan), cases, plan.seeds))
    scores, games = results.T.reshape(2, len(GAMES), len(SWITCHES), plan.seeds)
    return _describe(plan, scores, games)
