"""Trains and measures the runs of the HC-Gammon study."""

from dataclasses import dataclass
from functools import partial

from sparring.api.match import match
from sparring.catalog.games import load_board_game
from sparring.games.game import Game
from sparring.learn.ancestors import Ancestry, play_ancestors
from sparring.progress import Progress
from sparring.runs.folder import Run, open_run
from sparring.studies.recipes.hc_gammon.challengers import Challengers, challenge
from sparring.studies.reproduce import Request

_ANNEALING = {"adaptive": "adaptive", "fixed": "the paper's", "none": "no"}


@dataclass(frozen=True)
class Plan:
    seeds: int
    generations: int
    unannealed_steps: tuple[int, ...]
    """The generations at which the run without annealing is rated. It ends at the last."""
    challenged_steps: tuple[int, ...]
    """The generations at which that run's champions meet challengers, nearby and at large."""
    rating_games: int
    landmark_games: int
    challengers: int


FULL = Plan(
    seeds=5,
    generations=100_000,
    unannealed_steps=(20_000, 35_000, 100_000),
    challenged_steps=(100, 300, 1000, 3000, 10_000, 20_000, 35_000, 100_000),
    rating_games=10_000,
    landmark_games=200,
    challengers=1000,
)
QUICK = Plan(
    seeds=3,
    generations=100_000,
    unannealed_steps=(20_000, 35_000),
    challenged_steps=(100, 1000, 10_000, 35_000),
    rating_games=4000,
    landmark_games=100,
    challengers=300,
)


@dataclass(frozen=True)
class Trial:
    """One seed of one schedule."""

    run: Run
    against_pubeval: dict[int, float]
    """The champion's score, by generation."""
    ancestry: Ancestry | None
    challengers: dict[int, dict[str, Challengers]]


def _trial(
    request: Request, plan: Plan, game: Game, schedule: str, number: int, progress: Progress
) -> Trial:
    rated = plan.unannealed_steps if schedule == "none" else (plan.generations,)
    seed = request.seed_for("train", number)
    folder = request.out / "runs" / f"{schedule}-{rated[-1]}-seed{seed}"
    request.train(
        game,
        "hill-climb",
        out=folder,
        generations=rated[-1],
        schedule=schedule,
        seed=seed,
        progress=progress,
        label=f"player {number + 1} of {plan.seeds} with {_ANNEALING[schedule]} annealing",
    )
    run = open_run(folder)
    rate = partial(match, game, b="pubeval", games=plan.rating_games, workers=1)
    key = request.seed_for(f"measure/{schedule}", number)
    scores = {step: rate(run.champion(game, step), seed=key + step).score for step in rated}
    if schedule != "none":
        pairs = plan.landmark_games // 2
        ancestry = play_ancestors(run, game, pairs, key)
        return Trial(run, scores, ancestry, {})
    meet = partial(challenge, game, sigma=run.settings["sigma"], count=plan.challengers)
    met = {step: meet(run.champion(game, step), key=key + step) for step in plan.challenged_steps}
    return Trial(run, scores, None, met)


def run_experiment(request: Request, plan: Plan) -> dict[str, list[Trial]]:
    """Each schedule's trials. Schedules share their training seeds."""
    game, schedules = load_board_game("backgammon"), ("adaptive", "fixed", "none")
    cases = [(game, schedule) for schedule in schedules]
    trials = request.run_seeds(partial(_trial, request, plan), cases, plan.seeds)
    return dict(zip(schedules, trials, strict=True))
