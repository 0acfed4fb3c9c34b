"""Trains each run beside its healthy twin, diagnoses it, and checks the remedy that is picked."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sparring.api.diagnose import diagnose_run
from sparring.api.match import match
from sparring.arena.match import MatchResult
from sparring.catalog.games import builtin_games, load_board_game
from sparring.diagnose.advice import typed
from sparring.diagnose.branches import TriedRemedies
from sparring.games.game import Game
from sparring.learn.self_play.schedule import Curve, falling
from sparring.learn.training import TrainResult
from sparring.progress import Progress
from sparring.runs.folder import open_run
from sparring.studies.examples import example_game
from sparring.studies.recipes.diagnosis.cases import (
    HEALTHY,
    LENGTHS,
    Case,
    Family,
    draw_family,
    remedies_for,
)
from sparring.studies.reproduce import Request

CLEARLY_WEAKER = 0.45
"""A run is clearly weaker if its whole interval against its healthy twin is under this score."""
GAMES = 1000


@dataclass(frozen=True)
class Plan:
    games: tuple[str, ...]
    families: int
    try_seconds: float | None = None
    """For each branch of `--try`, if not the default."""
    seconds: float | None = None
    """For a diagnosis, if not the default."""


FULL = Plan(tuple(LENGTHS), families=36)
QUICK = Plan(("connect_four", "kalah"), families=2, try_seconds=0.5)


@dataclass(frozen=True)
class Outcome:
    family: Family
    case: Case
    against_twin: MatchResult | None
    """None for the healthy run itself."""
    cause: str | None
    found: tuple[str, ...]
    is_tried: bool
    remedy: str | None
    """The one that `--try` picked, if anything helped."""
    cure: MatchResult | None
    """That remedy's run against the unchanged one, both trained again."""
    improvements: tuple[str, ...] = ()
    """For a run with no fault built in: the findings whose remedies clearly improve it."""

    @property
    def is_healthy(self) -> bool:
        return self.case.fault == HEALTHY and not self.improvements

    @property
    def is_weaker(self) -> bool:
        return self.against_twin is not None and self.against_twin.interval[1] < CLEARLY_WEAKER


def _duel(game: Game, a: Path, b: Path, seed: int) -> MatchResult:
    plies = 4 if game.rules.max_rolls == 1 else 0
    return match(game, a, b, games=GAMES, random_plies=plies, seed=seed, workers=1)


class _Twins:
    def __init__(self, request: Request, plan: Plan, game: Game, name: str, index: int) -> None:
        self._request, self._plan, self._game, self._index = request, plan, game, index
        self._family = draw_family(game, name, self._seed("draw"))

    def _seed(self, purpose: str) -> int:
        return self._request.seed_for(purpose, self._index)

    def _train(self, case: Case, out: Path, more: int = 0) -> Path:
        return self._request.train(
            self._game,
            case.method,
            out=out,
            seed=self._seed("train"),
            games=case.games + more,
            **case.settings,
        ).run

    def _cure(self, case: Case, run: Path, tried: TriedRemedies) -> MatchResult:
        """The winner is trained anew with another seed, as by the command that a user is given."""
        assert tried.winner
        settings = dict(tried.winner.all_settings)
        settings.update(games=tried.winner.steps, sample_every=10**9)
        with tempfile.TemporaryDirectory() as scratch:
            changed, unchanged = Path(scratch, "changed"), Path(scratch, "unchanged")
            self._request.train(
                self._game, case.method, out=changed, seed=self._seed("cure"), **settings
            )
            self._train(case, shutil.copytree(run, unchanged), tried.unchanged_steps)
            return _duel(self._game, changed, unchanged, self._seed("cure's games"))

    def _remedied(self, case: Case, changes: dict[str, Any], games: int, out: Path) -> TrainResult:
        settings = case.settings | changes
        first = float(Curve(settings["learning_rate"]).at(0))
        settings.update(learning_rate=falling(first, games), sample_every=10**9, games=games)
        seed = self._seed("remedies")
        return self._request.train(self._game, case.method, out=out, seed=seed, **settings)

    def _improvements(self, case: Case, run: Path) -> tuple[str, ...]:
        """The findings whose remedy clearly beats `run`, given another seed and equal CPU time."""
        opened, found, few = open_run(run), [], case.games // 10
        seconds = np.interp(few, opened.metrics["games"], opened.metrics["cpu_seconds"])
        for name, changes in remedies_for(self._game, case, opened).items():
            with tempfile.TemporaryDirectory() as scratch:
                slower = self._remedied(case, changes, few, Path(scratch, "pace")).cpu_seconds
                games = round(case.games * seconds / slower)
                remedied = self._remedied(case, changes, games, Path(scratch, "run")).run
                duel = _duel(self._game, remedied, run, self._seed("remedies' games"))
            found += [name] * (duel.interval[0] > 1 - CLEARLY_WEAKER)
        return tuple(found)

    def outcomes(self, progress: Progress) -> list[Outcome]:
        family, outcomes, runs = self._family, [], list[Path]()
        cases = (family.healthy, *family.faulty)
        for done, case in enumerate(cases):
            progress(done, len(cases), f"{family.game}, {family.learner}, {case.fault}")
            name = f"{self._request.seed}-{self._index}-{family.game}-{case.fault}"
            runs.append(run := self._train(case, self._request.out / "runs" / name))
            result = _duel(self._game, run, runs[0], self._seed("twins")) if done else None
            is_weaker = result is not None and result.interval[1] < CLEARLY_WEAKER
            is_tried = is_weaker and done == 1  # --try takes longer than all the rest
            diagnosis = diagnose_run(
                run,
                game=self._game,
                seconds=self._plan.seconds,
                try_remedies=is_tried,
                try_seconds=self._plan.try_seconds if is_tried else None,
                seed=self._seed("diagnose"),
                workers=1,
            )
            found = tuple(finding.name for finding in diagnosis.findings if finding.detected)
            remedy, cure = None, None
            if (tried := diagnosis.tried) and tried.winner:
                remedy, cure = typed(tried.winner.settings), self._cure(case, run, tried)
            better = () if done else self._improvements(case, run)
            outcomes.append(
                Outcome(
                    family, case, result, diagnosis.cause, found, is_tried, remedy, cure, better
                )
            )
        return outcomes


def run_outcomes(request: Request, plan: Plan) -> list[Outcome]:
    """The games take turns, so that each has as many runs."""
    games = {
        name: load_board_game(name if name in builtin_games() else example_game(name))
        for name in plan.games
    }
    names = [plan.games[index % len(games)] for index in range(plan.families)]
    jobs = [_Twins(request, plan, games[name], name, n).outcomes for n, name in enumerate(names)]
    return [outcome for outcomes in request.run_all(jobs) for outcome in outcomes]
