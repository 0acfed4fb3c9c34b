"""What makes a good co-evolutionary environment: one hill-climber, set in nine of them."""

from sparring.studies.recipes.environments.experiment import run_experiment
from sparring.studies.recipes.environments.findings import describe
from sparring.studies.recipes.environments.plan import ENVIRONMENTS, FULL, QUICK
from sparring.studies.reproduce import Findings, Request


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    return describe(plan, run_experiment(request, plan, ENVIRONMENTS))
