"""Runs any learner in a run folder: sampling, rating, checkpoints and progress."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from sparring.arena.game_loop import benchmark_loop
from sparring.arena.ladder import LadderStrength, ladder_strength
from sparring.arena.match import MatchResult, pairs_for, play_pairs
from sparring.errors import InputError, SparringError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.learn.learner import Learner
from sparring.learn.loop import StoppingRule, clock_for, train_until
from sparring.models.model import Model
from sparring.outside.engines.player import engines_running
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.runs.folder import Checkpoint
from sparring.runs.metrics import COMMON_COLUMNS, RATING_COLUMNS
from sparring.runs.stages import Stage
from sparring.runs.writer import RunWriter, writing_run
from sparring.version import VERSION
from sparring.wording import counted, share

CHECKPOINT_SECONDS = 2.0
_QUICK_SAVE_SECONDS = 0.1
_LADDER_SHARE = 0.06
"""The CPU time for measuring a result's `strength`, as a share of the run's own."""
_LEAST_LADDER_SECONDS, _MOST_LADDER_SECONDS = 1.0, 60
_LADDER_CORES = 4
"""Roughly the number of cores that the ladder can keep busy."""
RATING_SHARE = 0.04
"""The share of a stage's time for matches against the benchmark. Beyond it, they are skipped."""


@dataclass(frozen=True)
class TrainResult:
    run: Path
    steps: int
    resumed_from: int
    """The step that this call started from; 0 for a new run."""
    weights_sha256: str
    games: int
    """The games played for learning over the whole run, without those that measured strength."""
    cpu_seconds: float
    """The time spent on learning over the whole run."""
    gain: MatchResult | None = None
    """If the run was given more minutes: its champion against the one before, without search."""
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


def has_ladder(game: Domain, is_automatic: bool) -> bool:
    return isinstance(game, Game) and bool(is_automatic or game.source)


def ladder_seconds(seconds: float) -> float:
    """The time for the ladder after `seconds` of training."""
    return min(max(_LADDER_SHARE * seconds, _LEAST_LADDER_SECONDS), _MOST_LADDER_SECONDS)


class Training:
    """One learner's stretch of a run, from its last checkpoint. A timed run has a `stage`."""

    def __init__(
        self, learner: Learner, benchmark: Player, writer: RunWriter, progress: Progress,
        stage: Stage | None = None,
    ) -> None:  # fmt: skip
        self.learner, self.benchmark, self.writer = learner, benchmark, writer
        self.task, self.progress, self.stage = learner.task, progress, stage
        self._first_step = stage.first_step if stage else 0
        start = writer.checkpoint or Checkpoint(0, 0, 0.0, 0, {})
        self.step, self.games, self.cpu_seconds = start.step, start.games, start.cpu_seconds
        self.state = learner.start() if self.step == self._first_step else start.state
        self.seconds = 0.0 if stage and self.step == stage.begins else start.stage_seconds
        """The stage's time so far."""
        self.status, self._rating_seconds, self._save_at = "", 0.0, 0.0
        self._loop = benchmark_loop(self.task.game, learner.settings.rate_plies or 0)
        self._rated_agent = self.task.new_agent()
        self._clock = clock_for(self.task.workers, self.task.opponent or learner.remote)

    def champion(self) -> Model:
        provenance = {
            "method": self.learner.method,
            "seed": self.task.seed,
            "steps": self.step,
            "games": self.games,
            "settings": self.learner.settings.model_dump(mode="json"),
            "sparring": VERSION,
        }
        weights = self.learner.champion(self.state)
        return Model(self.task.game, self.task.architecture, weights, provenance)

    def _rate(self, champion: Model) -> tuple[float, ...]:
        self._rated_agent.load(self._rated_agent, champion.weights)
        pairs, key = (
            range(pairs_for(self.learner.settings.rate_games)),
            self.task.key("rating", self.step),
        )
        sides = self._rated_agent, self.benchmark.agent
        result = play_pairs(self._loop, *sides, pairs, key=key, workers=self.task.workers).result()
        low, high = result.interval
        score = share(result.score, result.interval)
        if self.step:  # the untrained player's score would stand for a tenth of the run
            self.status = f"{score} in {result.games:,} games against {self.benchmark.name}"
        return result.score, low, high, result.games, result.points_per_game

    def _own_figures(self) -> dict[str, float | None]:
        """The learner's columns, which must not reuse a common name or be new since step 0."""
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
        champion, settings, started = self.champion(), self.learner.settings, self._clock()
        # The first sample at or after each multiple of `rate_every` is rated.
        is_due = (self.step - self._first_step) % settings.rate_every < settings.sample_every
        if self.stage and self._rating_seconds > RATING_SHARE * self.seconds:
            is_due = False
        rating = self._rate(champion) if is_due or is_last else [None] * len(RATING_COLUMNS)
        self._rating_seconds += (self._clock() - started) * bool(self.step)
        row = {"step": self.step, "games": self.games, "cpu_seconds": round(self.cpu_seconds, 3)}
        figures = dict(zip(RATING_COLUMNS, rating, strict=True))
        figures |= self._own_figures()
        rounded = {
            name: None if value is None else _rounded(value) for name, value in figures.items()
        }
        self.writer.add_sample({**row, **rounded}, champion)

    def save(self) -> None:
        started, costs = time.monotonic(), (self.games, self.cpu_seconds)
        checkpoint = Checkpoint(self.step, *costs, self.writer.rows, self.state, self.seconds)
        self.writer.save(checkpoint, self.champion())
        # A large model is saved less often, so that saving takes a twentieth of the time at most.
        now = time.monotonic()
        self._save_at = now + CHECKPOINT_SECONDS * max(1, (now - started) / _QUICK_SAVE_SECONDS)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Takes up the checkpoint, or writes the first."""
        try:
            with engines_running(self.benchmark, self.task.opponent):
                if self.writer.checkpoint is None:
                    self.sample(is_last=False)
                    self.save()
                elif not self._first_step or self.step > self._first_step:
                    self.writer.take_up(self.champion())
                self._save_at = time.monotonic() + CHECKPOINT_SECONDS
                yield
        except OSError as error:
            raise SparringError(
                f"cannot write to {self.writer.folder}: {error.strerror}. "
                "The same command will go on from the last checkpoint"
            ) from error

    def _report(self, steps: int, *, is_over: bool = False) -> None:
        if self.stage is None:
            self.progress(self.step, steps, self.status)
            return
        # Progress is in tenths of a second, since games are not played at an even pace.
        total = max(1, round(10 * self.stage.seconds))
        done = f"{self.task.architecture.in_words()}, {counted(self.games, 'game')}"
        status = f"{done}: {self.status}" if self.status else done
        self.progress(total if is_over else min(int(10 * self.seconds), total), total, status)

    def _cpu_clock(self) -> float:
        if remote := self.learner.remote:
            return time.process_time() + remote.cpu_seconds
        # A study trains one-worker runs side by side, and each must count its own thread alone.
        return time.thread_time() if self.task.workers == 1 else time.process_time()

    def run_until(self, steps: int, *, is_last: bool = True) -> None:
        first, every = self._first_step, self.learner.settings.sample_every
        rule = StoppingRule(step=steps - first, pause_every=every)
        self._report(steps)
        cpu_started, began = self._cpu_clock(), self._clock() - self.seconds
        for step, games, _ in train_until(self.learner, self.state, self.step - first, rule):
            self.step, self.games = first + step, self.games + games
            self.cpu_seconds += self._cpu_clock() - cpu_started
            is_over = is_last and self.step == steps
            if step % every == 0 or is_over:
                self.sample(is_last=is_over)
            self.seconds = self._clock() - began
            if is_over or time.monotonic() > self._save_at:
                self.save()
            self._report(steps, is_over=is_over)
            cpu_started = self._cpu_clock()

    def result(
        self, resumed_from: int, seconds: float | None, gain: MatchResult | None = None
    ) -> TrainResult:
        """`seconds` of training set the time for measuring `strength`. None leaves it out."""
        champion, task, out, ladder = self.champion(), self.task, self.writer.folder, None
        if seconds is not None:
            cores = min(task.workers, _LADDER_CORES) if self.stage else 1
            ladder = partial(
                ladder_strength,
                model_player(champion, str(out)),
                key=task.key("ladder"),
                seconds=ladder_seconds(seconds * cores),
                workers=task.workers,
            )
        costs = self.games, self.cpu_seconds
        return TrainResult(
            out, self.step, resumed_from, champion.weights_sha256, *costs, gain, ladder
        )


def described(learner: Learner) -> dict[str, Any]:
    """What a run's description says of its learner."""
    return {
        "method": learner.method,
        "unit": learner.unit,
        "seed": learner.task.seed,
        "settings": learner.settings.model_dump(mode="json"),
        "digests": dict(learner.task.digests),
    }


def run_training(
    learner: Learner, benchmark: Player, out: Path, steps: int, progress: Progress = silent, *,
    with_strength: bool = False,
) -> TrainResult:  # fmt: skip
    """Bring the run in `out` to `steps`, starting it or going on from its last checkpoint."""
    game = learner.task.game
    with writing_run(out, game, described(learner), learner.settings.as_stored({})) as writer:
        training = Training(learner, benchmark, writer, progress)
        if (resumed_from := training.step) > steps:
            raise InputError(
                f"{out} already holds {resumed_from:,} {learner.unit}, more than the {steps:,} "
                "asked for. Earlier champions are in its folder 'champions'"
            )
        with training.running():
            training.run_until(steps)
    is_placed = with_strength and has_ladder(game, is_automatic=False)
    return training.result(resumed_from, training.cpu_seconds if is_placed else None)
