"""Blair & Pollack's section 3: HC-Gammon under each schedule, over several seeds."""

from sparring.studies.recipes.hc_gammon.experiment import FULL, QUICK, run_experiment
from sparring.studies.recipes.hc_gammon.findings import describe
from sparring.studies.reproduce import Findings, Request


def run(request: Request) -> Findings:
    plan = QUICK if request.quick else FULL
    return describe(plan, run_experiment(request, plan))
