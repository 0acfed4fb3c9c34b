"""The thing to diagnose: players in the order of their training, with a log if there is one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from sparring.arena.game_loop import Variant
from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.types import Doubles, Positions
from sparring.models.model import Model
from sparring.players.chances import one_ply
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.runs.folder import Run
from sparring.search.budget import Budget
from sparring.search.player import searching

Metrics = Mapping[str, Doubles]
_CHAMPIONS_IN_MEMORY = 40


def late_rows(steps: Sequence[int] | Doubles) -> range:
    """The rows of `steps` that belong to the second half of the run."""
    return range(int(np.searchsorted(steps, steps[-1] / 2, side="right")), len(steps))


@dataclass(frozen=True, eq=False)
class History:
    """Detectors call its players champions, whether a run kept them or a user lists them."""

    game: Domain
    steps: list[int]
    """Rising. Step 0 is an untrained player."""
    unit: str
    player: Callable[[int], Player]
    model: Callable[[int], Model] | None = None
    """Gives the model at a step, if the weights are known. All have one architecture."""
    plays_by_model: bool = False
    """Whether each player is just its model, so that one agent can play them all."""
    log: Metrics = field(default_factory=dict)
    """Empty, or columns with a `step`. A run's has a row for each champion."""
    variant: Variant | None = None
    """How the training games were played, if that is known."""
    is_self_play: bool = True
    with_search: Callable[[int], Player] | None = None
    """The player with the search that it trains or plays with, if it has one."""
    engines: Sequence[Player] = ()
    """The players that may be processes of their own."""

    @property
    def is_run(self) -> bool:
        return self.variant is not None

    @property
    def trained(self) -> list[int]:
        return [step for step in self.steps if step]

    def stretch(self, share: float) -> list[int]:
        """The champions at that share of the run: three if it has many, to even out their luck."""
        first, last = self.steps[0], self.steps[-1]
        row = int(np.searchsorted(self.steps, first + share * (last - first), side="right")) - 1
        count = 3 if len(self.steps) > 10 and row else 1
        start = max(min(row - count // 2, len(self.steps) - count), min(row, 1))
        return self.steps[start : start + count]

    def worded(self, text: str) -> str:
        """`text` in the user's terms: only a run has champions and steps."""
        if self.is_run:
            return text
        text = text.replace("the champion from step", "checkpoint").replace("at step", "numbered")
        return text.replace("champion", "checkpoint").replace("Champion", "Checkpoint")


def _in_last_shape(run: Run, game: Domain, step: int) -> Model:
    """A champion, grown as each later stage grew its model. That leaves its values as they are."""
    model, steps = run.champion(game, step), run.champion_steps
    firsts = {next((n for n in steps if n > stage.begins), 0) for stage in run.stages[1:]}
    for first in sorted(first for first in firsts if first > step):
        own, larger = model.architecture, run.champion(game, first).architecture
        if larger.options() != own.options():
            if (weights := own.grow(model.weights, larger, np.random.default_rng(0))) is None:
                raise InputError(f"the champions of {run.path} are not of one model")
            model = Model(game, larger, weights)
    return model


def run_history(run: Run, game: Domain, openings: Positions | None) -> History:
    settings = run.settings
    plies, longest, simulations, depth = (
        check_count(name, settings.get(name, 0), least=0)
        for name in ("random_plies", "random_opening", "simulations", "depth")
    )
    model = lru_cache(_CHAMPIONS_IN_MEMORY)(partial(_in_last_shape, run, game))

    def with_search(step: int) -> Player:
        limit = Budget(nodes=simulations, tree=True) if simulations else depth
        return searching(model_player(model(step)), limit)

    return History(
        game,
        run.champion_steps,
        run.unit,
        player=lambda step: model_player(model(step)),
        model=model,
        plays_by_model=True,
        log=run.metrics,
        variant=Variant(
            epsilon=settings.get("epsilon", 0.0),
            openings=openings,
            # TD's random opening has any length up to its setting, so the middle one stands for it.
            random_plies=max(plies, (longest + 1) // 2),
            frozen_dice=settings.get("frozen_dice"),
        ),
        is_self_play=settings.get("opponent") is None,
        with_search=with_search if isinstance(game, Game) and (simulations or depth > 1) else None,
    )


def checkpoint_history(
    game: Domain, players: Sequence[Player], models: Sequence[Model], log: Metrics
) -> History:
    """`models` are those of the `players`, or none. The steps are their numbers, from 1."""
    shapes = {(type(each.architecture), repr(each.architecture.options())) for each in models}
    searches = all(one_ply(player) not in (None, player) for player in players)

    def player(step: int) -> Player:
        return players[step - 1]

    return History(
        game,
        list(range(1, len(players) + 1)),
        "checkpoints",
        player,
        model=(lambda step: models[step - 1]) if len(shapes) == 1 else None,
        log=log,
        with_search=player if searches else None,
        engines=players,
    )
