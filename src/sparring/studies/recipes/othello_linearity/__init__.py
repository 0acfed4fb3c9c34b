"""Alanjawi's "Linear Versus Non-Linear Learning in the Context of Othello", over several seeds."""

from sparring.studies.recipes.othello_linearity.experiment import FULL, QUICK, run_experiment
from sparring.studies.recipes.othello_linearity.findings import describe
from sparring.studies.reproduce import Findings, Request

USES_RECORDS = True


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    return describe(plan, run_experiment(request, plan))
