"""Runs any learner in a run folder: sampling, rating, checkpoints and progress."""

import time
from collections.abc import Callable
from dataclasses import InitVar, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import benchmark_loop
from sparring.arena.ladder import LadderStrength, ladder_strength
from sparring.arena.match import pairs_for, play_pairs
from sparring.errors import InputError, SparringError
from sparring.games.game import Game
from sparring.learn.learner import Learner
from sparring.learn.loop import StoppingRule, train_until
from sparring.models.model import Model
from sparring.outside.engines.player import engines_running
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.runs.folder import Checkpoint
from sparring.runs.metrics import COMMON_COLUMNS, RATING_COLUMNS
from sparring.runs.writer import RunWriter, writing_run
from sparring.version import VERSION
from sparring.wording import share

CHECKPOINT_SECONDS = 2.0
_QUICK_SAVE_SECONDS = 0.1
LADDER_SHARE, _LEAST_LADDER_SECONDS, _MOST_LADDER_SECONDS = 0.06, 1.0, 60
"""The CPU time for measuring a result's `strength`: a share of the run's own, within bounds."""
_LADDER_CORES = 4
"""About so many can the ladder keep busy."""


@dataclass(frozen=True)
class TrainResult:
    run: Path
    steps: int
    resumed_from: int
    """The step that this call started from; 0 for a new run."""
    weights_sha256: str
    games: int
    """Played for learning over the whole run, without those that measured strength."""
    cpu_seconds: float
    """Spent on learning over the whole run."""
    ladder: InitVar[Callable[..., LadderStrength] | None] = None

    def __post_init__(self, ladder: Callable[..., LadderStrength] | None) -> None:
        object.__setattr__(self, "_ladder", ladder)

    @cached_property
    def strength(self) -> LadderStrength | None:
        """The champion's place on the ladder of MCTS, after a game file's run or an automatic one.

        It is measured when first read, so a caller who trains many runs pays only if it asks.
        """
        return self.measure_strength()

    def measure_strength(self, progress: Progress = silent) -> LadderStrength | None:
        """Measure `strength` afresh."""
        ladder = vars(self)["_ladder"]
        return ladder(progress=progress) if ladder else None


def _rounded(value: float) -> float:
    """To six places, or to three figures where that is finer, as for a tiny learning rate."""
    return round(value, 6) if abs(value) >= 1e-4 else float(f"{value:.3g}")


class _Training:
    """One stretch of a run, from its last checkpoint."""

    def __init__(self, learner: Learner, benchmark: Player, writer: RunWriter) -> None:
        self.learner, self.benchmark, self.writer = learner, benchmark, writer
        self.task, self.settings = learner.task, learner.settings
        start = writer.checkpoint or Checkpoint(0, 0, 0.0, 0, learner.start())
        self.step, self.games, self.cpu_seconds = start.step, start.games, start.cpu_seconds
        self.state = start.state
        self.status = ""
        self._loop = benchmark_loop(self.task.game, self.settings.rate_plies or 0)
        self._rated_agent = self.task.new_agent()

    def champion(self) -> Model:
        provenance = {
            "method": self.learner.method,
            "seed": self.task.seed,
            "steps": self.step,
            "games": self.games,
            "settings": self.settings.model_dump(mode="json"),
            "sparring": VERSION,
        }
        weights = self.learner.champion(self.state)
        return Model(self.task.game, self.task.architecture, weights, provenance)

    def _rate(self, champion: Model) -> tuple[float, ...]:
        self._rated_agent.load(self._rated_agent, champion.weights)
        pairs, key = range(pairs_for(self.settings.rate_games)), self.task.key("rating", self.step)
        sides = self._rated_agent, self.benchmark.agent
        result = play_pairs(self._loop, *sides, pairs, key=key, workers=self.task.workers).result()
        low, high = result.interval
        score = share(result.score, result.interval)
        self.status = f"{score} in {result.games:,} games against {self.benchmark.name}"
        return result.score, low, high, result.games, result.points_per_game

    def _own_figures(self) -> dict[str, float | None]:
        """The learner's columns. None may hide a common one, or be missing from the table."""
        figures, whose = self.learner.measure(self.state), f"{self.learner.method}'s measure"
        for name in figures:
            if name in COMMON_COLUMNS:
                raise InputError(f"{whose} gives {name!r}, a column that every run has: rename it")
            if self.writer.columns and name not in self.writer.columns:
                raise InputError(
                    f"{whose} gives {name!r} at step {self.step:,}, but did not at step 0: "
                    "give it from the start, as None while it has no value"
                )
        return figures

    def sample(self, *, is_last: bool) -> None:
        champion, settings = self.champion(), self.settings
        # The first sample at or after each multiple of `rate_every` is rated.
        is_due = self.step % settings.rate_every < settings.sample_every
        rating = self._rate(champion) if is_due or is_last else [None] * len(RATING_COLUMNS)
        row = {"step": self.step, "games": self.games, "cpu_seconds": round(self.cpu_seconds, 3)}
        figures = dict(zip(RATING_COLUMNS, rating, strict=True))
        figures |= self._own_figures()
        rounded = {
            name: None if value is None else _rounded(value) for name, value in figures.items()
        }
        self.writer.add_sample({**row, **rounded}, champion)

    def save(self) -> float:
        """Write a checkpoint, and return the time at which the next is due."""
        started = time.monotonic()
        checkpoint = Checkpoint(
            self.step, self.games, self.cpu_seconds, self.writer.rows, self.state
        )
        self.writer.save(checkpoint, self.champion())
        # A large model is saved less often, so that saving takes a twentieth of the time at most.
        now = time.monotonic()
        return now + CHECKPOINT_SECONDS * max(1, (now - started) / _QUICK_SAVE_SECONDS)

    def run_until(self, steps: int, progress: Progress) -> None:
        if self.writer.checkpoint is None:
            self.sample(is_last=False)
            save_at = self.save()
        else:
            self.writer.take_up(self.champion())
            save_at = time.monotonic() + CHECKPOINT_SECONDS
        rule = StoppingRule(step=steps, pause_every=self.settings.sample_every)
        # A study trains one-worker runs side by side, and each must count its own thread alone.
        cpu_clock = time.thread_time if self.task.workers == 1 else time.process_time
        progress(self.step, steps, self.status)
        cpu_started = cpu_clock()
        for step, games, _ in train_until(self.learner, self.state, self.step, rule):
            self.step, self.games = step, self.games + games
            self.cpu_seconds += cpu_clock() - cpu_started
            if step % rule.pause_every == 0 or step == steps:
                self.sample(is_last=step == steps)
            if step == steps or time.monotonic() > save_at:
                save_at = self.save()
            progress(step, steps, self.status)
            cpu_started = cpu_clock()


def run_training(
    learner: Learner,
    benchmark: Player,
    out: Path,
    steps: int,
    progress: Progress,
    automatic: dict[str, Any] | None = None,
    *,
    with_strength: bool = False,
) -> TrainResult:
    """Bring the run in `out` to `steps`, starting it or going on from its last checkpoint."""
    settings = learner.settings
    description = {
        "method": learner.method,
        "unit": learner.unit,
        "seed": learner.task.seed,
        "settings": settings.model_dump(mode="json"),
        "digests": dict(learner.task.digests),
        "automatic": automatic,
    }
    with writing_run(out, learner.task.game, description, settings.as_stored({})) as writer:
        training = _Training(learner, benchmark, writer)
        resumed_from = training.step
        if resumed_from > steps:
            raise InputError(
                f"{out} already holds {resumed_from:,} {learner.unit}, more than the {steps:,} "
                "asked for. Earlier champions are in its folder 'champions'"
            )
        try:
            with engines_running(benchmark, learner.task.opponent):
                training.run_until(steps, progress)
        except OSError as error:
            raise SparringError(
                f"cannot write to {out}: {error.strerror}. "
                "The same command will go on from the last checkpoint"
            ) from error
    champion, task, ladder = training.champion(), learner.task, None
    if with_strength and isinstance(task.game, Game) and (automatic or task.game.source):
        planned = automatic and 60 * automatic["minutes"] * min(task.workers, _LADDER_CORES)
        seconds = LADDER_SHARE * (planned or training.cpu_seconds)
        ladder = partial(
            ladder_strength,
            model_player(champion, str(out)),
            key=task.key("ladder"),
            seconds=min(max(seconds, _LEAST_LADDER_SECONDS), _MOST_LADDER_SECONDS),
            workers=task.workers,
        )
    costs = training.games, training.cpu_seconds
    return TrainResult(out, steps, resumed_from, champion.weights_sha256, *costs, ladder)
