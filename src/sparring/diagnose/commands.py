"""The `sparring` commands that a diagnosis suggests, ready to paste."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sparring.diagnose.advice import RATE, Remedy, Settings, Situation, typed
from sparring.io.command_lines import shell_command
from sparring.learn.self_play.schedule import Curve, falling
from sparring.learn.settings import MODEL_SETTINGS
from sparring.runs.folder import Run

_LOG_SETTINGS = ("sample_every", "rate_every")
_VARIETY = ("epsilon", "random_opening", "random_plies", "openings", "opponent")
"""Settings whose defaults depend on each other, so that a command gives all or none."""
_LONGER = 4


def changed(settings: Settings, remedy: Remedy) -> dict[str, object]:
    """`settings` with the remedy. Another kind of model drops what suited the old one."""
    is_other_kind = "model" in remedy.settings
    dropped = (
        {*MODEL_SETTINGS, "optimizer", "predict", RATE} - {"encoding"} if is_other_kind else ()
    )
    return {name: value for name, value in settings.items() if name not in dropped} | {
        **remedy.settings
    }


@dataclass(frozen=True)
class Commands:
    run: Run
    game: str
    """The game, as it is typed on the command line."""
    needs_game: bool
    """Whether commands that read the run must be told its game."""
    situation: Situation

    def _free_folder(self) -> str:
        names = (f"{self.run.path}-next{number or ''}" for number in itertools.count())
        return next(name for name in names if not Path(name).exists())

    def _given(self, settings: Settings, advised: Collection[str]) -> dict[str, object]:
        """Settings that the method would choose by itself are left out, unless `advised`."""
        given = {name: value for name, value in settings.items() if value is not None}
        shown = {name for name in given if given[name] != self.situation.defaults.get(name)}
        if shown.intersection(_VARIETY):
            shown |= {name for name in _VARIETY if given.get(name)}
        return {name: value for name, value in given.items() if name in {*shown, "model", *advised}}

    def train(
        self, settings: Settings, steps: int, out: str, seed: int = 0, advised: Collection[str] = ()
    ) -> str:
        given = self._given(settings, advised)
        options = {self.run.unit: steps, **given, **({"seed": seed} if seed else {}), "out": out}
        return (
            f"{shell_command(['sparring', 'train', self.game, self.run.method])} {typed(options)}"
        )

    def new_run(self, settings: Settings, steps: int, advised: Collection[str] = ()) -> str:
        """The command for a new run beside this one. It keeps as many champions at any length."""
        scale = steps / self.situation.steps
        logs = {
            name: max(1, round(self.run.settings[name] * scale))
            for name in _LOG_SETTINGS
            if self.run.settings.get(name) not in (None, self.situation.defaults.get(name))
        }
        return self.train({**settings, **logs}, steps, self._free_folder(), advised=advised)

    def with_remedy(self, remedy: Remedy) -> str:
        settings = changed(self.run.settings, remedy)
        if remedy.afresh or settings.keys() & remedy.settings.keys() & MODEL_SETTINGS:
            settings.pop("start", None)
        return self.new_run(settings, self.situation.steps, remedy.settings)

    def longer(self) -> str:
        """The command that takes this run to the end of its schedule, or else trains for longer."""
        run, steps, rates = self.run, self.situation.steps, self.situation.rates
        if run.stages:
            return self._for_minutes()
        if rates and (end := Curve(run.settings[RATE]).end) > steps:
            return self.train(run.settings, end, str(run.path), run.seed)
        if rates and Curve(run.settings[RATE]).end:
            settings = {**run.settings, RATE: falling(rates[0], _LONGER * steps)}
            return self.new_run(settings, _LONGER * steps)
        return self.train(run.settings, _LONGER * steps, str(run.path), run.seed)

    def _for_minutes(self) -> str:
        """The command that finishes this run's minutes, or gives it more."""
        run, stage = self.run, self.run.stages[-1]
        is_over = stage.is_planned and stage.ends <= self.situation.steps
        total = f"{stage.minutes * (_LONGER if is_over else 1):g}"
        own = self._given(run.settings, ())
        own = {name: own[name] for name in own if name == "opponent" or not run.automatic}
        own = {name: value for name, value in own.items() if name not in stage.settings}
        options = {**own, "minutes": total, **({"seed": run.seed} if run.seed else {})}
        words = ["sparring", "train", self.game, *([] if run.automatic else [run.method])]
        return f"{shell_command(words)} {typed(options | {'out': str(run.path)})}"

    def automatic(self, minutes: float) -> str:
        options = typed({"minutes": f"{minutes:g}", "out": self._free_folder()})
        return f"{shell_command(['sparring', 'train', self.game])} {options}"

    def exploit(self) -> str:
        words = ["sparring", "exploit", self.game, str(self.run.path)]
        return shell_command([*words, "--out", f"{self.run.path}-attack"])

    def trying(self) -> str:
        game = ["--game", self.game] * self.needs_game
        return shell_command(["sparring", "diagnose", str(self.run.path), *game, "--try"])
