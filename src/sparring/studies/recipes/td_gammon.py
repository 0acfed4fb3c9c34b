"""Hill-climbing, TD(λ) and human moves on one network: the comparison of Blair & Pollack."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import StrMethodFormatter

from sparring.api.match import match
from sparring.catalog.games import load_board_game
from sparring.catalog.learners import find_learner
from sparring.catalog.records import load_records, require_games
from sparring.games.game import Game
from sparring.learn.fitting.fitting import some_games
from sparring.learn.preference.training import RecordedTurns, learn_preferences
from sparring.models.architecture import make_architecture
from sparring.models.model import Model
from sparring.progress import Progress
from sparring.records.records import Records
from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import draw_level, draw_seeds, new_figure
from sparring.runs.folder import open_run
from sparring.statistics.intervals import shares_interval
from sparring.statistics.significance import welch
from sparring.studies.reproduce import Findings, Request

USES_RECORDS = True
HUMAN = "human moves"
_MODELS: dict[str, dict[str, Any]] = {
    "mlp": {"encoding": "raw", "hidden": (20,), "activation": "logistic"},
    "linear": {"encoding": "raw"},
}
_NAMES = {"mlp": "197-20-1", "linear": "linear", "td": "TD(λ)", "hill-climb": "hill-climbing"}
_EPOCHS = 10


@dataclass(frozen=True)
class Plan:
    seeds: int
    steps: Mapping[str, Sequence[int]]
    """For each method, the steps at which a run is rated. Each is a multiple of the first."""
    recorded_shares: Sequence[float]
    curve_games: int
    final_games: int


FULL = Plan(
    seeds=5,
    steps={
        "hill-climb": (500, 1500, 5000, 15_000, 40_000, 100_000),
        "td": (1000, 3000, 10_000, 30_000, 100_000, 200_000),
    },
    recorded_shares=(1 / 16, 1 / 4, 1),
    curve_games=2000,
    final_games=10_000,
)
QUICK = Plan(
    seeds=3,
    steps={"hill-climb": (500, 1500, 5000, 15_000), "td": (1000, 3000, 10_000, 50_000)},
    recorded_shares=(1 / 16, 1 / 4),
    curve_games=1000,
    final_games=4000,
)


@dataclass(frozen=True)
class _Stage:
    """A model, and what it cost to learn."""

    model: Model
    games: float
    cpu_seconds: float


@dataclass(frozen=True)
class _Study:
    request: Request
    plan: Plan
    game: Game
    records: Records | None

    def _self_play(self, method: str, kind: str, seed: int, progress: Progress) -> list[_Stage]:
        steps = self.plan.steps[method]
        folder = self.request.out / "runs" / f"{method}-{kind}-{steps[-1]}-seed{seed}"
        settings = {**_MODELS[kind], find_learner(method).unit: steps[-1]}
        settings |= {"model": kind, "sample_every": steps[0], "rate_every": steps[-1]}
        if method == "td":
            settings |= {"predict": "wins", "lag": 0}
        self.request.train(self.game, method, out=folder, seed=seed, progress=progress, **settings)
        run = open_run(folder)
        games, seconds = (
            dict(zip(run.champion_steps, run.metrics[column], strict=True))
            for column in ("games", "cpu_seconds")
        )
        return [_Stage(run.champion(self.game, n), games[n], seconds[n]) for n in steps]

    def _imitate(self, kind: str, share: float, seed: int, progress: Progress) -> _Stage:
        assert self.records is not None
        count = max(1, round(share * len(self.records)))
        turns = RecordedTurns.of(some_games(self.records, count, np.random.default_rng(seed)))
        architecture = make_architecture(kind, self.game, _MODELS[kind])
        started = time.thread_time()
        model = learn_preferences(architecture, turns, seed=seed, epochs=_EPOCHS, progress=progress)
        return _Stage(model, count, time.thread_time() - started)

    def trial(self, method: str, kind: str, number: int, progress: Progress) -> list[list[float]]:
        """For each stage of one seed: its games, CPU seconds, score and points a game."""
        plan, seed = self.plan, self.request.seed_for(f"train/{method}/{kind}", number)
        if method == HUMAN:
            stages = [self._imitate(kind, share, seed, progress) for share in plan.recorded_shares]
        else:
            stages = self._self_play(method, kind, seed, progress)
        figures = []
        for index, stage in enumerate(stages):
            games = plan.final_games if stage is stages[-1] else plan.curve_games
            dice = self.request.seed_for(f"rate/{method}/{kind}", number, index)
            result = match(self.game, stage.model, "pubeval", games=games, seed=dice, workers=1)
            figures.append([stage.games, stage.cpu_seconds, result.score, result.points_per_game])
        return figures


def _row(method: str, kind: str, trials: Sequence[list[list[float]]]) -> dict[str, Any]:
    games, seconds, scores, points = np.transpose(trials, (2, 0, 1))  # each (seeds, stages)
    return {
        "method": method,
        "model": kind,
        "games": round(games[:, -1].mean()),
        "cpu_seconds": float(seconds[:, -1].mean()),
        "scores": scores[:, -1].tolist(),
        "mean": float(scores[:, -1].mean()),
        "interval": list(shares_interval(scores[:, -1].tolist())),
        "points_per_game": float(points[:, -1].mean()),
        "curve": {
            "games": games.mean(axis=0).tolist(),
            "cpu_seconds": seconds.mean(axis=0).tolist(),
            "scores": scores.tolist(),
        },
    }


def _label(row: Mapping[str, Any]) -> str:
    return f"{_NAMES.get(row['method'], row['method'])}, {_NAMES[row['model']]}"


def _curves(table: list[dict[str, Any]]) -> Plot:
    figure, panels = new_figure("", "Wins against PUBEVAL", panels=("", ""))
    costs = {"games": "Games played or read", "cpu_seconds": "CPU seconds of learning"}
    for axes, (cost, label) in zip(panels, costs.items(), strict=True):
        for row in table:
            name = _label(row) if cost == "games" else ""
            draw_seeds(axes, row["curve"][cost], row["curve"]["scores"], name)
        draw_level(axes, 0.5)
        axes.set(xlabel=label, xscale="log", ylim=(0, 0.7))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return Plot("td-gammon", figure, "The mean of the seeds, within its 95% interval.")


def compare(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """How two sets of independent seeds differ, by Welch's 95% interval."""
    (low, high), _ = welch(ours, theirs)
    verdict = "is ahead" if low > 0 else "is behind" if high < 0 else "shows no clear difference"
    gap = np.mean(ours) - np.mean(theirs)
    return f"{verdict} ({100 * gap:+.1f} points, from {100 * low:+.1f} to {100 * high:+.1f})"


def _conclusion(table: list[dict[str, Any]]) -> str:
    scores = {(row["method"], row["model"]): row["scores"] for row in table}
    td, climbed = scores["td", "mlp"], scores["hill-climb", "mlp"]
    human = (
        f"Beside TD(λ), learning from human moves {compare(scores[HUMAN, 'mlp'], td)}."
        if (HUMAN, "mlp") in scores
        else "Human moves were left out: give --records, a folder of .mat files, to add them."
    )
    return (
        f"On the 197-20-1 network, beside hill-climbing, TD(λ) {compare(td, climbed)}. {human} "
        f"Beside a linear model, the network {compare(td, scores['td', 'linear'])} under TD(λ), "
        f"and {compare(climbed, scores['hill-climb', 'linear'])} under hill-climbing."
    )


def run(request: Request) -> Findings:
    plan, game, records = QUICK if request.quick else FULL, load_board_game("backgammon"), None
    arms = [(method, kind) for method in ("td", "hill-climb") for kind in _MODELS]
    if request.records:
        records = require_games(load_records(game, request.records, progress=request.progress))
        arms.append((HUMAN, "mlp"))
    trials = request.run_seeds(_Study(request, plan, game, records).trial, arms, plan.seeds)
    table = [_row(*arm, own) for arm, own in zip(arms, trials, strict=True)]
    summary = Table(
        ("learner, model", "games", "CPU seconds", "wins against PUBEVAL", "points a game"),
        [
            (
                _label(row),
                f"{row['games']:,}",
                f"{row['cpu_seconds']:.1f}",
                percent(row["mean"], row["interval"]),
                f"{row['points_per_game']:+.2f}",
            )
            for row in table
        ],
        f"Means of {plan.seeds} seeds, each rated in {plan.final_games:,} fresh games. "
        "The 95% interval is over the seeds.",
    )
    method = (
        "Each self-play learner has its default settings, and every model has the paper's 197 "
        "inputs. TD(λ) adds a bias to the output, which changes no move, and learns the chance of "
        f"a win. Human moves are learnt by preference, in {_EPOCHS} passes over the recorded games."
    )
    sections = [Section("Final strength", [method, summary]), Section("Cost", [_curves(table)])]
    report = Report("Three ways to train one backgammon network", _conclusion(table), sections)
    return Findings(report, table, summary)
