"""Every evolutionary method on every game, with its default settings, rated against random."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sparring.api.match import match
from sparring.arena.match import MatchResult
from sparring.catalog.games import GameLike, builtin_games, load_game
from sparring.games.domain import Domain
from sparring.progress import Progress
from sparring.report.document import Report, Section, Table, percent
from sparring.runs.folder import open_run
from sparring.statistics.intervals import shares_interval
from sparring.studies.examples import example_game
from sparring.studies.reproduce import Findings, Request

EXAMPLES = ("connect_four", "ur")


@dataclass(frozen=True)
class Plan:
    seeds: int
    generations: Mapping[str, int]
    """By method, chosen so that each plays about as many games."""
    rating_games: int


FULL = Plan(3, {"hill-climb": 12_000, "coevolve": 100, "cma": 50}, 2000)
QUICK = Plan(2, {"hill-climb": 3000, "coevolve": 20, "cma": 10}, 1000)


@dataclass(frozen=True)
class _Outcome:
    games: int
    before: MatchResult
    after: MatchResult


def _learn(
    request: Request, plan: Plan, game: Domain, method: str, index: int, progress: Progress
) -> _Outcome:
    steps = plan.generations[method]
    trained = request.train(
        game,
        method,
        out=request.out / "runs" / f"{game.name}-{method}-{steps}-{request.seed}-{index}",
        generations=steps,
        seed=request.seed_for(f"train/{game.name}/{method}", index),
        progress=progress,
        benchmark="random",
        sample_every=steps,
    )
    run, seed = open_run(trained.run), request.seed_for(f"rate/{game.name}/{method}", index)
    before, after = (
        match(
            game, run.champion(game, step), "random", games=plan.rating_games, seed=seed, workers=1
        )
        for step in (0, steps)
    )
    return _Outcome(trained.games, before, after)


def _row(game: str, method: str, outcomes: list[_Outcome]) -> dict[str, Any]:
    scores = [outcome.after.score for outcome in outcomes]
    worst = outcomes[int(np.argmin(scores))].after
    return {
        "game": game,
        "method": method,
        "training_games": round(np.mean([outcome.games for outcome in outcomes])),
        "untrained": float(np.mean([outcome.before.score for outcome in outcomes])),
        "scores": scores,
        "mean": float(np.mean(scores)),
        "interval": list(shares_interval(scores, worst.games)),
        "worst": worst.score,
        "worst_interval": list(worst.interval),
        "beats_random": all(outcome.after.interval[0] > 0.5 for outcome in outcomes),
        "beats_untrained": all(o.after.interval[0] > o.before.interval[1] for o in outcomes),
    }


def _verdict(table: list[dict[str, Any]], test: str, claim: str) -> str:
    misses = [f"{row['method']} on {row['game']}" for row in table if not row[test]]
    exceptions = f" The exceptions: {', '.join(misses)}." if misses else ""
    return f"In {len(table) - len(misses)} of {len(table)} cases every seed {claim}.{exceptions}"


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    names: list[GameLike] = [*builtin_games(), *map(example_game, EXAMPLES)]
    cases = list(itertools.product(map(load_game, names), plan.generations))
    found = request.run_seeds(partial(_learn, request, plan), cases, plan.seeds)
    table = [_row(game.name, method, own) for (game, method), own in zip(cases, found, strict=True)]
    summary = Table(
        ("game", "method", "training games", "untrained", "mean of seeds", "worst seed"),
        [
            (
                row["game"],
                row["method"],
                f"{row['training_games']:,}",
                percent(row["untrained"]),
                percent(row["mean"], row["interval"]),
                percent(row["worst"], row["worst_interval"]),
            )
            for row in table
        ],
        f"Scores against random, in {plan.rating_games:,} fresh games for each of {plan.seeds} "
        "seeds. The 95% interval of a mean is over the seeds, and that of the worst seed over its "
        "games. Untrained weights are all zero.",
    )
    conclusion = " ".join(
        [
            _verdict(table, "beats_random", "beats random significantly"),
            _verdict(
                table, "beats_untrained", "does so by significantly more than before training"
            ),
        ]
    )
    report = Report("Each method on each game", conclusion, [Section("Scores", [summary])])
    return Findings(report, table, summary)
