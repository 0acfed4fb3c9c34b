"""How often `diagnose` names an ordinary fault, and how often `--try` cures it."""

from sparring.studies.recipes.diagnosis import experiment
from sparring.studies.recipes.diagnosis.findings import summarise
from sparring.studies.reproduce import Findings, Request


def run(request: Request) -> Findings:
    plan = experiment.QUICK if request.quick else experiment.FULL
    return summarise(plan, experiment.run_outcomes(request, plan))
