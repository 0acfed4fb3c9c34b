"""Profiles each environment, and trains, rates and diagnoses its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sparring.api.diagnose import findings_of
from sparring.api.match import match
from sparring.api.profile import profile
from sparring.arena.game_loop import Variant, with_noise
from sparring.catalog.games import load_game
from sparring.diagnose.detectors import SELF_PLAY
from sparring.games.domain import Domain
from sparring.measure.profile.profile import Profile
from sparring.models.model import Model
from sparring.progress import Progress
from sparring.studies.recipes.environments.plan import Environment, Plan, train_seed
from sparring.studies.reproduce import Request

EARLY = 0.2
"""The share of a run after which its early champion is taken."""


@dataclass(frozen=True)
class Trial:
    """One seed. Scores are in the plain game, whatever variant it trained in."""

    champion: Model
    training_games: int
    untrained: float
    trained: float
    """`untrained` and `trained` are scores against the game's benchmark."""
    against_early: float
    findings: dict[str, bool | None]
    """The verdict of each finding that applies; None is "cannot tell"."""


@dataclass(frozen=True)
class Outcome:
    environment: Environment
    benchmark: str
    profile: Profile
    trials: list[Trial]
    against_base: list[float]
    """Each seed's score against the same seed of the environment that this one varies."""


def _duel(game: Domain, a: Model, b: Model, games: int, seed: int) -> float:
    """A's score in the plain `game`, with noise where games would repeat."""
    epsilon = with_noise(game, Variant()).epsilon
    a, b = (Model(game, model.architecture, model.weights) for model in (a, b))
    return match(game, a, b, games=games, epsilon=epsilon, seed=seed, workers=1).score


def _trial(
    request: Request,
    plan: Plan,
    environment: Environment,
    game: Domain,
    number: int,
    progress: Progress,
) -> Trial:
    run = train_seed(request, plan, environment, game, number, progress)
    early_step = min(run.champion_steps, key=lambda step: abs(step - EARLY * plan.generations))
    first, early, last = (run.champion(game, step) for step in (0, early_step, plan.generations))
    seed = request.seed_for("measure", number)
    rate = partial(match, games=plan.rating_games, epsilon=game.benchmark_epsilon, workers=1)
    untrained, trained = (rate(game, m, game.benchmark, seed=seed).score for m in (first, last))
    findings = findings_of(run.path, game, SELF_PLAY, plan.diagnosis_games, seed)
    return Trial(
        champion=last,
        training_games=int(run.metrics["games"][-1]),
        untrained=untrained,
        trained=trained,
        against_early=_duel(game, last, early, plan.rating_games, seed),
        findings={each.name: each.detected for each in findings if each.applies},
    )


def _profile(
    request: Request, plan: Plan, environment: Environment, game: Domain, progress: Progress
) -> Profile:
    seed, options = request.seed_for("profile"), environment.options
    return profile(
        game, games=plan.profile_games, seed=seed, workers=1, progress=progress, **options
    )


def _against_base(request: Request, plan: Plan, own: list[Trial], base: list[Trial]) -> list[float]:
    """Where the two learnt under different rules, half of the games are played under each."""
    scores = []
    for number, (a, b) in enumerate(zip(own, base, strict=True)):
        seed, pair = request.seed_for("duel", number), (a.champion, b.champion)
        games = {repr(model.game): model.game for model in pair}.values()
        each = [_duel(game, *pair, plan.rating_games // len(games), seed) for game in games]
        scores.append(float(np.mean(each)))
    return scores


def run_experiment(
    request: Request, plan: Plan, environments: Sequence[Environment]
) -> list[Outcome]:
    places = [(environment, load_game(environment.game)) for environment in environments]
    finished = request.run_seeds(partial(_trial, request, plan), places, plan.seeds)
    trials = {each.name: own for each, own in zip(environments, finished, strict=True)}
    profiles = request.run_all([partial(_profile, request, plan, *place) for place in places])
    return [
        Outcome(
            each,
            game.benchmark,
            found,
            trials[each.name],
            _against_base(request, plan, trials[each.name], trials[each.varies])
            if each.varies
            else [],
        )
        for (each, game), found in zip(places, profiles, strict=True)
    ]
