"""`fit --label moves`: learns the moves of some recorded games, and tests on the others."""

import time
from collections.abc import Mapping
from typing import Any

from sparring.kernel.random import stream_key
from sparring.learn.fitting.fitting import FitMeasures, FitPlan, some_games, with_provenance
from sparring.learn.preference.training import RecordedTurns, learn_preferences, usual_epochs
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.records.agreement import Agreement, measure_agreement
from sparring.records.records import Records
from sparring.wording import counted


def _missed(share: float | None) -> float | None:
    return None if share is None else 1 - share


def run_preference(
    plan: FitPlan, records: Records, source: Mapping[str, Any]
) -> tuple[Model, FitMeasures]:
    """As `run_fit`. An error here is the share of choices in which the model picks another move."""
    job = plan.job
    job.progress(0, 1, "replaying the games")
    train, test = plan.split(records)
    turns, architecture = RecordedTurns.of(train), job.usual_architecture(plan.model)
    if plan.positions and plan.positions < len(turns):
        turns = turns.take(job.generator("positions").choice(len(turns), plan.positions, False))
    epochs = job.options["epochs"] or usual_epochs(architecture, len(turns))
    started = time.thread_time()
    model = learn_preferences(
        architecture,
        turns,
        seed=job.seed,
        epochs=epochs,
        symmetry=job.symmetry,
        progress=job.progress,
    )
    seconds = time.thread_time() - started
    job.progress(0, 1, "testing")

    def agreement(games: Records) -> Agreement:
        some = some_games(games, plan.assessed_games, job.generator("assessment"))
        return measure_agreement(model_player(model), some, key=stream_key(job.seed, "fit/ties"))

    seen, unseen = agreement(train), agreement(test)
    measures = FitMeasures(
        method=f"{plan.model} model of the chance of each move, {counted(epochs, 'epoch')}",
        positions=len(turns),
        train_games=len(train),
        test_games=len(test),
        test_positions=unseen.choices,
        train_error=_missed(seen.matched) or 0.0,
        test_error=_missed(unseen.matched),
        baseline_error=_missed(unseen.by_chance),
        phases=(),
        move_match=unseen.matched,
        move_match_by_chance=unseen.by_chance,
        cpu_seconds=seconds,
    )
    return with_provenance(model, plan, measures, source), measures
