"""Splits recorded games, fits a model to one part, and tests it on the other."""

import dataclasses
import time
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from sparring import plugins
from sparring.errors import InputError, check_count, check_probability, unknown_name
from sparring.games.game import Game
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.learn.fitting.assessment import (
    PhaseError,
    errors_by_phase,
    errors_of,
    root_mean_square,
)
from sparring.learn.fitting.examples import LABELS, labelled_games, make_examples, split_games
from sparring.learn.fitting.job import MAX_EPOCHS, Job
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.progress import Progress, silent
from sparring.records.agreement import measure_agreement
from sparring.records.filters import Years, parse_years
from sparring.records.records import Records
from sparring.version import VERSION

METHODS = "sparring.learn.fitting.methods"
ASSESSED_GAMES = 1000


@dataclass(frozen=True, eq=False)
class FitPlan:
    """A fit whose settings have all been checked."""

    model: str
    method: ModuleType | None
    """None for a kind of model that can only learn moves."""
    job: Job
    label: str
    positions: int | None
    test_share: float
    assessed_games: int
    test_years: range | None = None

    def split(self, records: Records) -> tuple[Records, Records]:
        """Training games and test games."""
        if self.test_years is None:
            return split_games(records, self.test_share, self.job.generator("split"))
        is_test = np.isin(records.years, self.test_years)
        if is_test.all() or not is_test.any():
            raise InputError(f"{'every' if is_test.any() else 'no'} game is from the test years")
        return records.where(~is_test), records.where(is_test)

    def settings(self) -> dict[str, Any]:
        """As JSON values."""
        return {
            "model": self.model,
            "encoding": self.job.encoding.name,
            "symmetry": self.job.symmetry,
            "label": self.label,
            "positions": self.positions,
            "test_share": self.test_share,
            "test_years": self.test_years and [self.test_years[0], self.test_years[-1]],
            "assessed_games": self.assessed_games,
            "seed": self.job.seed,
            **self.job.options,
        }


@dataclass(frozen=True)
class FitMeasures:
    """Errors are root mean squares in points. Those of the test are None without test games."""

    method: str
    """How the model was fitted, in words."""
    positions: int
    """The number of positions that the model was fitted to."""
    train_games: int
    test_games: int
    test_positions: int
    """The number of positions that the test figures come from."""
    train_error: float
    test_error: float | None
    baseline_error: float | None
    """The error of always predicting a draw, on the test positions."""
    phases: tuple[PhaseError, ...]
    move_match: float | None
    """How often the model picks the recorded move in test games, where there was a choice."""
    move_match_by_chance: float | None
    cpu_seconds: float
    """The time for fitting alone, without replaying or testing."""


def plan_fit(
    game: Game,
    model: str,
    *,
    encoding: str | None = None,
    symmetry: bool = True,
    label: str = "result",
    positions: int | None = None,
    test_share: float = 0.1,
    test_years: Years | None = None,
    assessed_games: int = ASSESSED_GAMES,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> FitPlan:
    """Check the settings of `sparring.fit`. An option that is None keeps its default."""
    name = str(model).strip().lower()
    if label not in LABELS:
        raise unknown_name("label", str(label), LABELS)
    has_method = name in plugins.names_in(METHODS)
    if not has_method and label != "moves":
        raise unknown_name("model", str(model), plugins.names_in(METHODS))
    if label == "moves" and (name.startswith("svr") or options.get("solver")):
        raise InputError("--label moves takes a linear, mlp or ntuple model, and no --solver")
    if check_probability("test_share", test_share) == 1:
        raise InputError("test_share must be below 1, to leave games to fit")
    method = plugins.module_named(METHODS, name) if has_method else None
    defaults = method.DEFAULTS if method else {"epochs": None}
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - defaults.keys():
        raise InputError(f"{name} has no option {option}. Its options: {', '.join(defaults)}")
    job = Job(
        game=game,
        encoding=game.encoding(encoding or game.fitting_encoding),
        symmetry=bool(symmetry),
        options=defaults | given,
        seed=check_count("seed", seed, least=0, most=MAX_SEED),
        progress=progress,
    )
    if method:
        method.prepare(job)
    else:
        job.check_counts(epochs=MAX_EPOCHS)
        job.usual_architecture(name)
    return FitPlan(
        model=name,
        method=method,
        job=job,
        label=label,
        positions=None if positions is None else check_count("positions", positions),
        test_share=float(test_share),
        assessed_games=check_count("assessed_games", assessed_games),
        test_years=None if test_years is None else parse_years(test_years),
    )


def some_games(records: Records, count: int, generator: np.random.Generator) -> Records:
    """`count` of them at random, or all if there are no more."""
    return records.where(generator.permutation(len(records)) < count)


def _test(plan: FitPlan, model: Model, games: Records) -> dict[str, Any]:
    """The fields of `FitMeasures` that come from test games."""
    examples = make_examples(games, plan.job.encoding, plan.label)
    if not len(examples):
        unknown = ("test_error", "baseline_error", "move_match", "move_match_by_chance")
        return {"test_positions": 0, "phases": (), **dict.fromkeys(unknown)}
    errors, key = errors_of(model, examples), stream_key(plan.job.seed, "fit/ties")
    agreement = measure_agreement(model_player(model), games, key=key)
    return {
        "test_positions": len(examples),
        "test_error": root_mean_square(errors),
        "baseline_error": root_mean_square(examples.labels),
        "phases": errors_by_phase(examples, errors),
        "move_match": agreement.matched,
        "move_match_by_chance": agreement.by_chance,
    }


def run_fit(
    plan: FitPlan, records: Records, source: Mapping[str, Any]
) -> tuple[Model, FitMeasures]:
    """The fitted model, whose provenance holds the settings, the errors and `source`."""
    from threadpoolctl import threadpool_limits

    job = plan.job
    assert plan.method
    job.progress(0, 1, "replaying the games")
    usable = labelled_games(records, plan.label)
    train, test = plan.split(usable)
    examples = make_examples(train, job.encoding, plan.label)
    examples = examples.sample(plan.positions or len(examples), job.generator("positions"))
    if not len(examples):
        raise InputError("these games have no labelled moves to fit")
    import sklearn.linear_model  # noqa: F401 (its libraries must be loaded to be limited)

    # One thread, so that the weights do not depend on the number of cores.
    with threadpool_limits(1):
        started = time.thread_time()
        fitted = plan.method.fit(job, examples)
        seconds = time.thread_time() - started
    job.progress(0, 1, "testing")
    model = Model(job.game, fitted.architecture, fitted.architecture.weights(fitted.tensors))
    generator = job.generator("assessment")
    tested = _test(plan, model, some_games(test, plan.assessed_games, generator))
    per_game = max(1, round(train.lengths.mean()))
    seen = fitted.used.sample(plan.assessed_games * per_game, generator)
    measures = FitMeasures(
        method=fitted.method,
        positions=len(fitted.used),
        train_games=len(train),
        test_games=len(test),
        train_error=root_mean_square(errors_of(model, seen)),
        cpu_seconds=seconds,
        **tested,
    )
    return with_provenance(model, plan, measures, source), measures


def with_provenance(
    model: Model, plan: FitPlan, measures: FitMeasures, source: Mapping[str, Any]
) -> Model:
    provenance = {
        "method": "fit",
        "seed": plan.job.seed,
        "fitted_by": measures.method,
        "sparring": VERSION,
        "settings": plan.settings(),
        "records": dict(source),
        "positions": measures.positions,
        "train_error": measures.train_error,
        "test_error": measures.test_error,
    }
    return dataclasses.replace(model, provenance=provenance)
