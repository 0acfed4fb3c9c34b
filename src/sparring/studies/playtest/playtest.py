"""`playtest`: solves, trains and measures each variant, with the runners of a sweep."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sparring.api.check import check
from sparring.api.solve import MAX_MINUTES, Solution, solve
from sparring.api.train import train
from sparring.catalog.boards import side_names
from sparring.catalog.games import GameLike, board_game, load_game
from sparring.catalog.named_files import Files, digest_of
from sparring.catalog.players import find_player
from sparring.errors import InputError, check_count, check_positive
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.io.outputs import keeping
from sparring.kernel.random import MAX_SEED, stream_key
from sparring.learn.training import TrainResult
from sparring.measure.playtest.findings import PERFECT, Skill, pool_trials
from sparring.measure.playtest.trial import Trial, run_trial
from sparring.players.greedy import GreedyPlayer
from sparring.progress import Progress, silent
from sparring.report.document import check_report_folder, write_report
from sparring.runs.folder import DESCRIPTION, LATEST_MODEL
from sparring.runs.lock import holding
from sparring.studies.cluster import noting_failure, open_runner
from sparring.studies.jobs import run_jobs
from sparring.studies.kept import keep, read_kept
from sparring.studies.playtest.answers import answers, conclude
from sparring.studies.playtest.results import (
    PlaytestResult,
    PlaytestVariant,
    rank_variants,
    table_bytes,
    table_output,
)
from sparring.studies.runner import Runner

MINUTES_A_VARIANT, MAX_VARIANTS, MAX_SEEDS = 3.0, 100, 30
RUNS, TRIALS = "runs", "trials"
_SOLVING_SHARE = 0.1
_SOLVING_SHARE_WITH_DICE = 0.25
"""Larger, since with dice the solver soon finds out if a game is too large, and stops."""
_TRAINING_SHARE = 0.5
"""The share of each seed's time that goes to training. The rest is for measuring."""
_SOLVING_GIGABYTES, _CHECKED_GAMES = 1.0, 5
_PLAYER = "<player>"


@dataclass(frozen=True)
class _Solving:
    minutes: float
    files: Files = field(default_factory=dict)

    def run(self, game: Domain, progress: Progress) -> Solution:
        return solve(game, minutes=self.minutes, memory=_SOLVING_GIGABYTES, progress=progress)


@dataclass(frozen=True)
class _Training:
    minutes: float
    seed: int
    files: Files = field(default_factory=dict)

    def run(self, game: Domain, folder: Path, progress: Progress) -> TrainResult:
        # A run that has begun keeps its planned minutes, even if the number of workers has changed.
        minutes = None if (folder / DESCRIPTION).exists() else self.minutes
        result = train(
            game, out=folder, minutes=minutes, seed=self.seed, workers=1, progress=progress
        )
        return replace(result)  # drops the ladder, which cannot be sent between machines


@dataclass(frozen=True)
class _Measuring:
    minutes: float
    seed: int
    files: Files

    def run(self, game: Domain, progress: Progress) -> Trial:
        player = find_player(game, self.files[_PLAYER])
        assert isinstance(player, GreedyPlayer)
        return run_trial(player, 60 * self.minutes, self.seed, progress)


@dataclass(frozen=True, eq=False)
class _Case:
    """One variant. Its saved work is named by its rules, the minutes asked for and the seed."""

    game: Game
    parameters: dict[str, Any]
    out: Path
    asked: float | None
    causes: list[str] = field(default_factory=list)

    def _name(self, part: str) -> str:
        stem = (
            f"{self.game.name[:40]}-{digest_of([self.game.identity, self.asked], {})[:12]}-{part}"
        )
        return re.sub(r"[^\w-]+", "-", stem, flags=re.ASCII)

    def solved(self, runner: Runner, minutes: float, progress: Progress) -> Solution | None:
        path = self.out / TRIALS / f"{self._name('solution')}.json"
        with noting_failure(self.causes):
            if (solution := read_kept(path, Solution)) is None:
                solution = runner.rate(self.game, _Solving(minutes), _part(progress, 0, 1))
                keep(path, "solution", solution)
            return solution
        return None

    def tried(self, runner: Runner, minutes: float, seed: int, progress: Progress) -> Trial | None:
        name = self._name(f"seed{seed}")
        path, folder = self.out / TRIALS / f"{name}.json", self.out / RUNS / name
        with noting_failure(self.causes):
            if (trial := read_kept(path, Trial)) is None:
                training = _Training(_TRAINING_SHARE * minutes, seed)
                runner.train(self.game, training, folder, _part(progress, 0, _TRAINING_SHARE))
                games_seed = stream_key(seed, "playtest") % MAX_SEED
                files = {_PLAYER: folder / LATEST_MODEL}
                measuring = _Measuring(minutes - training.minutes, games_seed, files)
                trial = runner.rate(self.game, measuring, _part(progress, _TRAINING_SHARE, 1))
                keep(path, "trial", trial)
            return trial
        return None

    def _perfect(self, value: float | None) -> list[Skill]:
        """Perfect play's score, if `value` decides it: without dice, or if wins are one point."""
        game = self.game
        if value is None:
            return []
        if game.rules.max_rolls == 1:
            value = float((value > 0) - (value < 0))
        elif abs(game.points_ranges(game.start()[None])).max() != 1:
            return []
        return [Skill(PERFECT, (value + 1) / 2, ((value + 1) / 2, (value + 1) / 2))]

    def summary(self, solution: Solution | None, trials: list[Trial]) -> PlaytestVariant:
        error = "\n".join(dict.fromkeys(self.causes)) or None
        value = solution.value if solution else None
        if not trials:
            return PlaytestVariant(self.parameters, error=error)
        values = {(move.dice, move.move): move.value for move in solution.moves} if solution else {}
        found = pool_trials(trials, values)
        by_skill = (*found.by_skill, *self._perfect(value))
        names = zip(("first", "second"), side_names(self.game), strict=True)
        first, second = (f"the {n} seat" + f" ({name})" * (len(name) > 1) for n, name in names)
        words = answers(by_skill, found, value, (first, second), self.game.rules.max_rolls > 1)
        top = by_skill[-1].first_seat_score, by_skill[-1].interval
        return PlaytestVariant(self.parameters, *top, by_skill, value, found, words, error)


def _part(progress: Progress, start: float, end: float) -> Progress:
    """A `Progress` for work that fills the shares from `start` to `end` of `progress`."""
    return lambda done, total, status: progress(
        round(1000 * (start + (end - start) * done / max(total, 1))), 1000, ""
    )


def read_variation(text: str) -> tuple[str, list[Any]]:
    """`NAME=A,B,C`. Each value is JSON if it parses, and otherwise text."""
    name, _, listed = (part.strip() for part in text.partition("="))
    if not (name and listed):
        raise InputError(f"write what to vary as NAME=A,B,C, not {text!r}")

    def parsed(values: str) -> list[Any]:
        try:
            return list(json.loads(f"[{values}]"))
        except (ValueError, RecursionError):
            parts = [part.strip() for part in values.split(",")]
            return parts if len(parts) == 1 else [each for part in parts for each in parsed(part)]

    return name, parsed(listed)


def _variants(
    game: GameLike, vary: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[Game, dict[str, Any]]]:
    """Each variant, loaded and checked, so that faults in its rules show before any training."""
    axes = {name.strip().lower().replace("-", "_"): values for name, values in vary.items()}
    for name, values in axes.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"{name} must be varied over a list of values, not {values!r}")
    if len(axes) < len(vary):
        raise InputError("a parameter is varied twice")
    check_count("the number of variants", math.prod(map(len, axes.values())), most=MAX_VARIANTS)
    seen = []
    for values in itertools.product(*axes.values()):
        given = PlaytestVariant(dict(zip(axes, values, strict=True)))
        try:
            loaded = board_game(load_game(game, **given.parameters))
            if loaded.identity in seen:
                raise InputError("this variant is listed twice")
            check(loaded, games=_CHECKED_GAMES, workers=1)
        except InputError as error:
            raise InputError(f"{given.label}: {error}" if axes else str(error)) from None
        seen.append(loaded.identity)
        yield loaded, {name: loaded.parameters.get(name, given.parameters[name]) for name in axes}


def _run(
    cases: Sequence[_Case], runner: Runner, minutes: float, seeds: range, solver: bool,
    progress: Progress,
) -> list[PlaytestVariant]:  # fmt: skip
    def each(share: float, jobs: int) -> float:
        """The minutes for each of `jobs` jobs, which run in rounds of one job for each core."""
        return share * minutes / math.ceil(jobs / runner.cores)

    has_dice = cases[0].game.rules.max_rolls > 1
    share = shown = solver * (_SOLVING_SHARE_WITH_DICE if has_dice else _SOLVING_SHARE)
    solutions: list[Solution | None] = [None] * len(cases)
    if solver:
        limit = each(share, len(cases))
        solving = [partial(case.solved, runner, limit) for case in cases]
        solutions = run_jobs(solving, runner.slots, _part(progress, 0, share))
        # Time that the solver did not need goes to the players.
        spent = sum(solution.cpu_seconds for solution in solutions if solution) / 60
        share = min(spent / min(runner.cores, len(cases)) / minutes, _SOLVING_SHARE_WITH_DICE)
    limit = each(1 - share, len(cases) * len(seeds))
    jobs = [partial(case.tried, runner, limit, seed) for case in cases for seed in seeds]
    trials = iter(run_jobs(jobs, runner.slots, _part(progress, shown, 1)))
    return [
        case.summary(solution, [*filter(None, itertools.islice(trials, len(seeds)))])
        for case, solution in zip(cases, solutions, strict=True)
    ]


def playtest(
    game: GameLike,
    *,
    out: str | Path,
    vary: Mapping[str, Sequence[Any]] | None = None,
    minutes: float | None = None,
    seeds: int = 3,
    solver: bool = True,
    scheduler: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    say: Callable[[str], object] = len,
    progress: Progress = silent,
) -> PlaytestResult:
    """Find whether `game` is fair and deep, and write `report.html` and `results.csv` in `out`.

    `vary` gives values for the game's parameters, and every combination is a variant. Each is
    solved if possible, unless `solver` is false, and gets `seeds` trained players, with seeds from
    `seed` up. The whole takes about `minutes`, by default three for each variant, with `workers`
    jobs at a time or on the Dask cluster at `scheduler`. Repeating the call skips finished work. A
    variant that fails has an `error`, and the others go on.
    """
    out, seed = Path(out), check_count("seed", seed, least=0, most=MAX_SEED - MAX_SEEDS)
    numbers = range(seed, seed + check_count("seeds", seeds, most=MAX_SEEDS))
    minutes = minutes if minutes is None else check_positive("minutes", minutes, MAX_MINUTES)
    cases = [_Case(*variant, out, minutes) for variant in _variants(game, vary or {})]
    table_output(out).check()
    check_report_folder(out, "playtest")
    with open_runner(scheduler, workers, say) as runner:
        for name in (RUNS, TRIALS):
            (out / name).mkdir(parents=True, exist_ok=True)
        with holding(out):
            total = minutes or MINUTES_A_VARIANT * len(cases)
            variants = _run(cases, runner, total, numbers, solver, progress)
            fairest, as_fair = rank_variants(variants)
            result = PlaytestResult(
                cases[0].game.name,
                out,
                conclude(variants, fairest, as_fair),
                tuple(variants),
                fairest.parameters if fairest else None,
                tuple(variant.parameters for variant in as_fair),
            )
            from sparring.studies.playtest.report import playtest_report

            with keeping(result):
                table = table_output(out), table_bytes(result)
                write_report(playtest_report(result), out, "playtest", [table])
    return result
