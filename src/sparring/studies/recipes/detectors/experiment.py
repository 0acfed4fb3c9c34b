"""Trains each case, diagnoses it, and follows the advice."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from sparring.api.diagnose import findings_of
from sparring.api.match import match
from sparring.arena.game_loop import Variant, with_noise
from sparring.catalog.games import load_game
from sparring.diagnose.detectors import SELF_PLAY
from sparring.diagnose.diagnosis import Finding
from sparring.diagnose.procedure import DEFAULT_GAMES
from sparring.games.domain import Domain
from sparring.learn.training import TrainResult
from sparring.progress import Progress
from sparring.studies.recipes.detectors.cases import FaultCase, Plan
from sparring.studies.reproduce import Request

CHAMPIONS, LONGEST_GAP = 50, 100


@dataclass(frozen=True)
class Cure:
    """A run compared with its repeat, which has the same seed and the diagnosis's first remedy."""

    remedy: Mapping[str, Any]
    before: float
    after: float
    """`before` and `after` are the two runs' scores against the game's benchmark."""
    head_to_head: float
    """The advised run's score against the other."""
    cost: float
    """The advised run's training games, as a multiple of the other's."""


@dataclass(frozen=True)
class Trial:
    case: FaultCase
    findings: Mapping[str, Finding]
    cure: Cure | None


def _trial(
    request: Request, plan: Plan, case: FaultCase, game: Domain, index: int, progress: Progress
) -> Trial:
    def seed(purpose: str) -> int:
        return request.seed_for(f"{purpose}/{case.command}", index)

    def learn(changes: Mapping[str, Any]) -> TrainResult:
        digest = hashlib.sha256(f"{case.command} {changes}".encode()).hexdigest()[:8]
        return request.train(
            game,
            case.method,
            out=request.out / "runs" / f"{case.built}-{digest}-{request.seed}-{index}",
            generations=case.generations,
            seed=seed("train"),
            progress=progress,
            sample_every=min(LONGEST_GAP, max(1, case.generations // CHAMPIONS)),
            rate_every=case.generations,
            **{"epsilon": 0, **case.settings, **changes},
        )

    trained = learn({})
    found = findings_of(trained.run, game, SELF_PLAY, DEFAULT_GAMES, seed("diagnose"))
    findings = {finding.name: finding for finding in found}
    fault = findings.get(case.built)
    if index >= plan.advised_seeds or fault is None or not fault.remedies:
        return Trial(case, findings, None)

    advised = learn(fault.remedies[0])
    play = partial(match, game, games=plan.rating_games, seed=seed("rate"), workers=1)
    before, after = (
        play(one.run, game.benchmark, epsilon=game.benchmark_epsilon).score
        for one in (trained, advised)
    )
    direct = play(advised.run, trained.run, epsilon=with_noise(game, Variant()).epsilon).score
    cost = advised.games / trained.games
    return Trial(case, findings, Cure(fault.remedies[0], before, after, direct, cost))


def run_trials(request: Request, plan: Plan) -> list[Trial]:
    games = {name: load_game(name) for name in {case.game for case in plan.cases}}
    cases = [(case, games[case.game]) for case in plan.cases]
    return list(chain(*request.run_seeds(partial(_trial, request, plan), cases, plan.seeds)))
