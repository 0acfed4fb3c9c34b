"""Tests advice: the run goes on in branches, one for each remedy and one with no change."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.match import MatchResult, Pairs
from sparring.arena.round_robin import Meeting, round_robin
from sparring.diagnose.advice import RATE, Remedy, Settings, typed
from sparring.diagnose.allowance import MAX_SECONDS
from sparring.diagnose.attack import Attack, brief_attack
from sparring.diagnose.commands import Commands, changed
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, check_positive
from sparring.learn.learner import Learner, State
from sparring.learn.loop import train_for
from sparring.learn.self_play.schedule import Curve, falling
from sparring.learn.settings import MODEL_SETTINGS
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.runs.folder import Run, read_checkpoint
from sparring.wording import counted, share

MOST_REMEDIES = 3
_LEAST_SECONDS, _MOST_SECONDS = 2.0, 20.0
"""The bounds on a branch's time, which by default is the run's own."""
_PAIRS, _LEAST_PAIRS = 500, 50
NewLearner = Callable[[Settings], Learner]


@dataclass(frozen=True)
class Branch:
    settings: Settings
    """What it changes, as keywords of `train`."""
    effect: str
    afresh: bool
    """Whether it began from new weights, and not from the run's latest champion."""
    steps: int
    result: MatchResult
    """This branch's match against the unchanged one. A score over 0.5 is a gain."""
    against_all: float
    """Its mean score against all the other branches, by which they are ranked."""
    command: str
    """Trains this branch as a run."""
    all_settings: Settings
    """The settings of that command, as keywords of `train`."""
    attacks: tuple[Attack, Attack] | None = None
    """For a league: a brief attack on this branch, and one on the branch with no change."""


@dataclass(frozen=True)
class TriedRemedies:
    seconds: float
    """The training time of each branch."""
    unchanged_steps: int
    """How far the run went on in that time with no change."""
    branches: tuple[Branch, ...]
    """The strongest first."""
    winner: Branch | None
    """None if nothing helped."""
    confirmation: MatchResult | None
    """The strongest branch against the unchanged one again, in games that did not pick it."""
    conclusion: str


@dataclass(frozen=True)
class Grown:
    remedy: Remedy
    settings: Settings
    afresh: bool
    steps: int
    model: Model

    @property
    def player(self) -> Player:
        return model_player(self.model)


def branch_seconds(run: Run, asked: float | None) -> float:
    if asked is not None:
        return check_positive("try_seconds", asked, MAX_SECONDS)
    return float(f"{np.clip(run.metrics['cpu_seconds'][-1], _LEAST_SECONDS, _MOST_SECONDS):.2g}")


def _champion(learner: Learner, state: State) -> Model:
    return Model(learner.task.game, learner.task.architecture, learner.champion(state))


def _unchanged(commands: Commands, new_learner: NewLearner, seconds: float) -> tuple[Model, int]:
    run = commands.run
    if (checkpoint := read_checkpoint(run.path)) is None:
        raise InputError(f"{run.path} has no checkpoint, so it cannot be branched")
    learner = new_learner(_from_champion(commands, run.settings, {}))
    steps, _ = train_for(learner, checkpoint.state, seconds, first_step=checkpoint.step)
    return _champion(learner, checkpoint.state), steps


def _from_champion(commands: Commands, settings: Settings, changes: Settings) -> Settings:
    """`settings` that start from the champion. Only model settings in `changes` are kept."""
    kept = {n: v for n, v in settings.items() if n not in MODEL_SETTINGS or n in changes}
    return kept | {"start": str(commands.run.path)}


def grow(commands: Commands, remedy: Remedy, new_learner: NewLearner, seconds: float) -> Grown:
    """A branch is a new run, whose learning rate falls from its first value to the end."""
    afresh, settings = remedy.afresh, changed(commands.run.settings, remedy) | {"start": None}
    if "trace_decay" in settings:
        settings["trace_decay"] = str(
            Curve(str(settings["trace_decay"])).at(commands.situation.steps)
        )
    learner = None
    if not afresh:
        try:
            learner = new_learner(continued := _from_champion(commands, settings, remedy.settings))
            settings = {**continued}
        except InputError:
            afresh = True  # the champion cannot grow into that model
    learner = learner or new_learner(settings)
    schedule, state = learner.settings.model_dump().get(RATE), learner.start()
    rate = float(Curve(str(schedule)).at(0)) if commands.situation.rates else 0.0
    steps, _ = train_for(learner, state, seconds, rate_at=lambda done: rate * (1 - 0.95 * done))
    if rate:
        settings[RATE] = falling(rate, steps)
    return Grown(remedy, settings, afresh, steps, _champion(learner, state))


def _attacks(replay: Replay, mended: Model, unchanged: Model) -> tuple[Attack, Attack] | None:
    first, second = brief_attack(replay, mended), brief_attack(replay, unchanged)
    return (first, second) if first and second else None


def _conclusion(best: Branch, again: MatchResult, tried: int, seconds: float) -> str:
    setting = f"{counted(tried, 'remedy', 'remedies')} for {seconds:.3g} seconds each"
    score = share(again.score, again.interval)
    score += f" against the unchanged run in {again.games:,} fresh games"
    if again.interval[0] > 0.5:
        return f"Of {setting}, the best is {typed(best.settings)}, which scores {score}."
    return f"Nothing helped: of {setting}, the best scores {score}."


def try_on_branches(
    replay: Replay,
    commands: Commands,
    remedies: Sequence[Remedy],
    new_learner: NewLearner,
    seconds: float,
    progress: Progress,
) -> TriedRemedies:
    """Nothing is written. Each branch is one seed, so the intervals are of the games alone."""
    remedies, grown = remedies[:MOST_REMEDIES], []
    progress(0, len(remedies) + 2, "training with no change")
    unchanged, steps = _unchanged(commands, new_learner, seconds)
    for done, remedy in enumerate(remedies, 1):
        progress(done, len(remedies) + 2, f"training with {typed(remedy.settings)}")
        try:
            grown.append(grow(commands, remedy, new_learner, seconds))
        except InputError:
            continue  # its weights overflowed, or the model is over the limit
    if not grown:
        return TriedRemedies(seconds, steps, (), None, None, "This method has no remedy to try.")
    progress(len(remedies) + 1, len(remedies) + 2, "comparing the branches")
    players = [model_player(unchanged), *(each.player for each in grown)]
    variant = replay.as_played
    pairs = int(np.clip(seconds / 6 / replay.seconds_a_pair, _LEAST_PAIRS, _PAIRS))

    def play(meetings: list[Meeting]) -> Iterator[Pairs]:
        for a, b in meetings:
            yield replay.match(players[a], players[b], pairs, replay.key("branches", a, b), variant)

    results, _, _, scores = round_robin(len(players), play, from_later=True)
    # All may crush a run that is dead, so their games against each other count too.
    order = sorted(range(1, len(players)), key=lambda n: (results[n, 0].score <= 0.5, -scores[n]))
    branches = []
    for number in order:
        one = grown[number - 1]
        shown = {name: one.settings[name] for name in one.remedy.settings}
        branch = Branch(
            settings=shown,
            effect=one.remedy.effect,
            afresh=one.afresh,
            steps=one.steps,
            result=results[number, 0],
            against_all=float(scores[number]),
            command=commands.new_run(one.settings, one.steps, advised=shown),
            all_settings=one.settings,
            attacks=_attacks(replay, one.model, unchanged) if "league" in shown else None,
        )
        branches.append(branch)
    again = replay.match(
        players[order[0]], players[0], 2 * pairs, replay.key("winner"), variant
    ).result()
    conclusion = _conclusion(branches[0], again, len(branches), seconds)
    for mended, usual in (branch.attacks for branch in branches if branch.attacks):
        conclusion += (
            f" A new brief attack scores {mended.result.score:.0%} against the branch that "
            "trained against attackers too (--league), "
            f"and {usual.result.score:.0%} against the unchanged one."
        )
    winner = branches[0] if again.interval[0] > 0.5 else None
    return TriedRemedies(seconds, steps, tuple(branches), winner, again, conclusion)
