"""Brings a run to a number of minutes in all, by any method, in a stage for each such call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sparring.arena.game_loop import Variant, match_loop
from sparring.arena.match import MatchResult, play_pairs, seconds_a_pair
from sparring.arena.survey import plies_for_variety
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.learn.learner import Learner
from sparring.learn.pacing import with_next_leg
from sparring.learn.self_play.learner import SelfPlayLearner
from sparring.learn.self_play.schedule import FALL, Curve
from sparring.learn.training import Training, TrainResult, described, has_ladder, ladder_seconds
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.runs.folder import DESCRIPTION, champion_path, read_description
from sparring.runs.stages import Stage
from sparring.runs.writer import RunWriter, check_room, writing_run

MAX_MINUTES = 100_000
_GAIN_SHARE = 0.01
"""The share of a later stage's time for its match against the champion that it began with."""
_LEAST_GAIN_PAIRS, _MOST_GAIN_PAIRS = 10, 1000
NewLearner = Callable[[Mapping[str, Any], Model | None], tuple[Learner, Player]]
"""`(settings, model to take over)`: the learner and its benchmark."""


class Chosen(NamedTuple):
    """What a `Chooser` chose. The first three fields are as in `Stage`."""

    settings: dict[str, Any]
    falling: dict[str, list[float]]
    is_afresh: bool = False
    spent: float = 0.0
    """The seconds that choosing took."""
    trials: list[dict[str, Any]] | None = None
    """None unless Sparring chose the method."""
    share: float = 1.0
    """The part of the seconds that this stage takes. The next is chosen for the rest."""


class Chooser(Protocol):
    def __call__(self, seconds: float, earlier: Stage | None, model: Model | None) -> Chosen:
        """Choose for a stage of `seconds`. Any `earlier` stage ended with the champion `model`."""


@dataclass(frozen=True)
class OwnSettings:
    """The `Chooser` for a user's method. Unless it is `given`, a rate falls over each stage."""

    new_learner: NewLearner
    given: Mapping[str, Any]

    def __call__(self, seconds: float, earlier: Stage | None, model: Model | None) -> Chosen:
        if earlier:
            return Chosen(earlier.settings, earlier.falling)
        (learner, _), settings, falling = self.new_learner({}, None), dict[str, Any](), {}
        if not {"sample_every", "rate_every"} & self.given.keys():
            settings = learner.settings.model_dump(include={"sample_every", "rate_every"})
        if isinstance(learner, SelfPlayLearner) and "learning_rate" not in self.given:
            rate = float(Curve(str(learner.settings.learning_rate)).at(0))
            settings["learning_rate"], falling["learning_rate"] = str(rate), [rate, rate / FALL]
        return Chosen(settings, falling)


class _TimedRun:
    def __init__(
        self, out: Path, minutes: float, new_learner: NewLearner, game: Domain, progress: Progress,
        with_strength: bool,
    ) -> None:  # fmt: skip
        self.minutes, self._with_strength = minutes, with_strength
        self.out, self.new_learner, self.game, self.progress = out, new_learner, game, progress
        self.stages: list[Stage] = []
        self.trials: list[dict[str, Any]] | None = None

    @property
    def is_placed(self) -> bool:
        """Whether the run's champion is placed on the ladder, which takes a part of the time."""
        return self._with_strength and has_ladder(self.game, self.trials is not None)

    def champion_at(self, step: int) -> Model:
        return read_model(champion_path(self.out, step), self.game)

    def add_stage(self, choose: Chooser) -> None:
        minutes, earlier = self.minutes, self.stages[-1] if self.stages else None
        seconds = 60 * (minutes - (earlier.minutes if earlier else 0))
        begins = earlier.ends if earlier else 0
        chosen = choose(seconds, earlier, self.champion_at(begins) if earlier else None)
        if chosen.trials is not None:
            self.trials = [*(self.trials or []), *chosen.trials]
        if is_interim := chosen.share < 1:
            minutes, seconds = minutes - (1 - chosen.share) * seconds / 60, chosen.share * seconds
        left = seconds * (1 - _GAIN_SHARE * bool(earlier)) - chosen.spent
        left -= ladder_seconds(seconds) * (self.is_placed and not is_interim)
        self.stages.append(
            Stage(
                minutes=round(minutes, 9) if is_interim else minutes,
                seconds=max(left, seconds / 4),
                begins=begins,
                ends=begins,
                is_afresh=chosen.is_afresh and begins > 0,
                is_interim=is_interim,
                settings=chosen.settings,
                falling=chosen.falling,
            )
        )

    def learner(self) -> tuple[Learner, Player]:
        stage = self.stages[-1]
        start = self.champion_at(stage.begins) if stage.is_afresh else None
        return self.new_learner(stage.settings, start)

    def description(self, learner: Learner) -> dict[str, Any]:
        stage, more = self.stages[-1], {"stages": [each.model_dump() for each in self.stages]}
        plan = {"minutes": stage.minutes, "games": max(1, stage.ends), "settings": stage.settings}
        automatic = None if self.trials is None else plan | {"trials": self.trials}
        return described(learner) | more | {"automatic": automatic}

    @property
    def follows_interim(self) -> bool:
        return len(self.stages) > 1 and self.stages[-2].is_interim

    def _stage_progress(self, done: int, total: int, status: str) -> None:
        """An interim stage and the next show as one. The counts are tenths of a second."""
        before = round(10 * self.stages[-2].seconds) if self.follows_interim else 0
        after = round(600 * (self.minutes - self.stages[-1].minutes))
        self.progress(before + done, before + total + after, status)

    def finish_stage(self, learner: Learner, benchmark: Player, writer: RunWriter) -> Training:
        training = Training(learner, benchmark, writer, self._stage_progress, self.stages[-1])
        if training.step > self.stages[-1].ends:  # a stored run may have gone past its plan
            self.stages[-1] = self.stages[-1].model_copy(update={"ends": training.step})
        with training.running():
            step, spent = self.stages[-1].begins, 0.0
            while True:
                stage = self.stages[-1]
                training.run_until(stage.ends, is_last=stage.is_planned)
                if stage.is_planned:
                    return training
                pace = (training.step - step) / (training.seconds - spent + 1e-9)
                step, spent = training.step, training.seconds
                self.stages[-1] = stage = with_next_leg(stage, learner, spent, pace)
                learner.revise(**{name: stage.settings[name] for name in _laid(stage)})
                writer.revise(self.description(learner))

    def gain(self, training: Training) -> MatchResult:
        """The champion against the one that the stage began with, both without search."""
        stage, task = self.stages[-1], training.task
        new, old = (model_player(self.champion_at(n)).agent for n in (stage.ends, stage.begins))
        plies = plies_for_variety(self.game, Variant(), new)
        loop = match_loop(self.game, Variant(random_plies=plies))
        pairs = int(_GAIN_SHARE * stage.seconds * task.workers / seconds_a_pair(loop, new))
        pairs = max(_LEAST_GAIN_PAIRS, min(pairs, _MOST_GAIN_PAIRS))
        key = task.key("gain", stage.ends)
        return play_pairs(loop, new, old, range(pairs), key=key, workers=task.workers).result()


def _laid(stage: Stage) -> set[str]:
    return {*stage.falling, *({"sample_every", "rate_every"} & stage.settings.keys())}


def train_for_minutes(
    game: Domain, out: Path, minutes: float, choose: Chooser, new_learner: NewLearner,
    progress: Progress, *, with_strength: bool = False,
) -> TrainResult:  # fmt: skip
    """Start the run in `out`, or go on with it. A stage that has begun is finished first."""
    check_room(out)
    run = _TimedRun(out, minutes, new_learner, game, progress, with_strength)
    if (out / DESCRIPTION).exists():
        stored = read_description(out)
        run.stages = stored["stages"]
        run.trials = stored["automatic"] and stored["automatic"]["trials"]
        if not run.stages:
            raise InputError(
                f"{out} holds a run of {stored['method']} for a count of {stored['unit']}: go on "
                f"with a larger count, or give `--start {out}` and a new --out"
            )
        if minutes < (had := run.stages[-1].minutes):
            raise InputError(
                f"{out} has been given {had:g} minutes already, and minutes are a total: "
                f"give more than {had:g} to train on, or choose another folder"
            )
    else:
        run.add_stage(choose)
    learner, benchmark = run.learner()
    with writing_run(out, game, run.description(learner), learner.settings.as_stored({})) as writer:
        resumed_from = writer.checkpoint.step if writer.checkpoint else 0
        training = run.finish_stage(learner, benchmark, writer)
        if minutes > run.stages[-1].minutes:
            run.add_stage(choose)
            learner, benchmark = run.learner()
            writer.revise(run.description(learner))
            training = run.finish_stage(learner, benchmark, writer)
    added = minutes - (run.stages[-2].minutes if len(run.stages) > 1 else 0)
    is_extended = len(run.stages) > 1 and not run.follows_interim
    gain = run.gain(training) if is_extended and not learner.task.opponent else None
    return training.result(resumed_from, 60 * added if run.is_placed else None, gain)
