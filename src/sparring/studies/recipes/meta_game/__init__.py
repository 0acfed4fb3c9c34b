"""Blair & Pollack's section 2: the meta-game of learning, played out by the real learners."""

from sparring.studies.recipes.meta_game.experiment import FULL, QUICK, run_experiment
from sparring.studies.recipes.meta_game.findings import describe
from sparring.studies.reproduce import Findings, Request


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    return describe(plan, run_experiment(request, plan))
