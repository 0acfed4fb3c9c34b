"""Runs the learners on the game of regions, from random starts."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.catalog.learners import find_learner
from sparring.kernel.types import Floats
from sparring.learn.learner import Task
from sparring.models.kinds.genome import Genome
from sparring.players.contestant import ContestPlayer
from sparring.progress import Progress
from sparring.statistics.intervals import Interval, score_interval
from sparring.studies.recipes.meta_game.equilibria import COLLUSIVE, kind_of
from sparring.studies.recipes.meta_game.game import Case, Regions, Strategies, X, Y, trait
from sparring.studies.reproduce import Request

SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "hill-climb": {"sigma": 0.1},
    "coevolve": {"sigma": 0.03, "population_size": 16, "pairs": 32},
}


@dataclass(frozen=True)
class Plan:
    runs: int
    crossings: tuple[float, ...]
    generations: Mapping[str, int]


FULL = Plan(50, (0.0, 0.1, 0.2, 0.3, 0.4, 0.5), {"hill-climb": 100_000, "coevolve": 100})
QUICK = Plan(20, (0.0, 0.2, 0.4), FULL.generations)


@dataclass(frozen=True)
class SettingRuns:
    """The runs of one learner in one setting."""

    case: Case
    method: str
    crossing: float
    ends: Counter[str]
    """How many ended in each kind of state."""

    @property
    def share(self) -> float:
        """The share of runs that ended in collusion."""
        return self.ends[COLLUSIVE] / self.ends.total()

    @property
    def interval(self) -> Interval:
        return score_interval([kind == COLLUSIVE for kind in self.ends.elements()])


class _FromAnywhere(Task):
    """A start at zero would decide the result, so each trait starts anywhere between X and Y."""

    def initial_weights(self) -> Floats:
        return self.generator("start").uniform(X, Y, self.architecture.n_weights).astype(np.float32)


def evolve(game: Regions, method: str, generations: int, seed: int) -> Strategies:
    """The pure strategies nearest to the last champion of one run."""
    evaluator = ContestPlayer("evaluator", game, np.zeros(game.n_weights, np.float32))
    opponent = evaluator if game.case == Case.FIXED else None
    task = _FromAnywhere(game, make_loop(game), Genome(game.n_weights), seed, 1, opponent)
    kind = find_learner(method)
    learner = kind(task, kind.settings_class.checked(SETTINGS[method]))
    state = learner.start()
    learner.advance(state, range(generations))
    a, b, c, d = (round(trait(gene)) for gene in learner.champion(state).tolist())
    return a, b, c, d


def _cell(
    request: Request, plan: Plan, case: Case, method: str, crossing: float, progress: Progress
) -> SettingRuns:
    game, ends = Regions(case, crossing), Counter[str]()
    for number in range(plan.runs):
        progress(number, plan.runs, "")
        seed = request.seed_for("train", number)
        ends[kind_of(case, evolve(game, method, plan.generations[method], seed))] += 1
    return SettingRuns(case, method, crossing, ends)


def run_experiment(request: Request, plan: Plan) -> list[SettingRuns]:
    """Every combination of case, learner and crossing uses the same random starts."""
    cells = itertools.product(Case, plan.generations, plan.crossings)
    jobs = [partial(_cell, request, plan, *cell) for cell in cells]
    return request.run_all(jobs)
