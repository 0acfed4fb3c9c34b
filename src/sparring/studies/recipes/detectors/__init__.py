"""How often `diagnose` is right, on runs built to have each fault and on healthy ones."""

from sparring.studies.recipes.detectors import cases
from sparring.studies.recipes.detectors.experiment import run_trials
from sparring.studies.recipes.detectors.findings import summarise
from sparring.studies.reproduce import Findings, Request


def run(request: Request) -> Findings:
    plan = cases.QUICK if request.quick else cases.FULL
    return summarise(plan, run_trials(request, plan))
