"""The rules of thumb: which settings of TD are worth a trial, and how they grow with the time.

The numbers come from matches between players that trained for equal CPU times.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from sparring.arena.survey import RandomPlay
from sparring.games.game import Game
from sparring.models.architecture import make_architecture

_POSITIONS_A_WEIGHT = 10
"""So many positions of training pay for one more n-tuple weight."""
_NETWORKS = ((3e8, (256, 32)), (2e7, (128, 32)), (0, (64,)))
"""Hidden layers, by the positions that the last one would learn from in the same time."""
_MOST_PHASES, _ADAM_STEPS, _FALL = 6, 40_000, 40
_BY_SEAT = "-by-seat"


@dataclass(frozen=True)
class Recipe:
    """Settings of TD but for the number of games."""

    model: dict[str, Any]
    """Those that shape the model."""
    rate: float
    """At the start."""
    trace_decay: float
    epsilon: float
    random_opening: int
    margin: float = 0
    last_trace_decay: float | None = None
    """If λ falls during the run, where it ends."""

    def __str__(self) -> str:
        size = self.model.get("patterns") or "-".join(map(str, self.model["hidden"]))
        margin = f", margin {self.margin:g}" * bool(self.margin)
        play = f"epsilon {self.epsilon:g}, λ {self.trace_decay:g}{margin}"
        return f"{self.model['model']} {size}, {play}"

    def rate_at(self, done: float) -> float:
        """It falls in a line while the share `done` of the run grows."""
        return self.rate * (1 - done + done / _FALL)

    def settings(self, games: int) -> dict[str, Any]:
        """For a run of so many games."""
        batch = min(games, max(10, min(200, games // _ADAM_STEPS // 10 * 10)))
        falling = f"0:{self.trace_decay:g},{games}:{self.last_trace_decay}"
        return {
            **self.model,
            "learning_rate": f"0:{self.rate:g},{games}:{self.rate_at(1):.3g}",
            "trace_decay": self.trace_decay if self.last_trace_decay is None else falling,
            "epsilon": self.epsilon,
            "random_opening": self.random_opening,
            "batch": batch,
        } | ({"margin": self.margin} if self.margin else {})

    def variations(self, game: Game, random_play: RandomPlay) -> list[Self]:
        """What may suit this game better, the likeliest first."""
        changes: list[dict[str, Any]] = []
        if random_play.typical_margin and not game.results and not self.margin:
            changes.append({"margin": float(f"{random_play.typical_margin:.2g}")})
        if self.epsilon:
            changes += [{"epsilon": round(self.epsilon * factor, 3)} for factor in (1 / 3, 2)]
        return [dataclasses.replace(self, **change) for change in changes]

    def grown(self, game: Game, positions: float) -> Self:
        """For a run in which this model would learn from so many positions."""
        model = dict(self.model)
        if "hidden" in model:
            model["hidden"] = next(hidden for least, hidden in _NETWORKS if positions >= least)
            if game.rules.max_rolls > 1:
                # Long returns carry the luck of the dice, which hurts once the values are good.
                return dataclasses.replace(self, model=model, rate=0.002, last_trace_decay=0.2)
            return dataclasses.replace(self, model=model)
        affordable = positions / _POSITIONS_A_WEIGHT
        sets = _pattern_sets(game, by_seat=model["patterns"].endswith(_BY_SEAT))
        for name in sets[sets.index(model["patterns"]) + 1 :]:
            if game.patterns or _weights(game, name) <= affordable:
                model["patterns"] = name
        if game.patterns:
            phases = round(affordable / _weights(game, model["patterns"]))
            model["phases"] = max(1, min(_MOST_PHASES, phases))
        return dataclasses.replace(self, model=model)


def _pattern_sets(game: Game, *, by_seat: bool) -> list[str]:
    """From the smallest that is worth training."""
    names = list(game.pattern_sets(game.richest_encoding()).sets)
    names = [name for name in names if name.endswith(_BY_SEAT) == by_seat]
    return names[-1:] if game.patterns else [name for name in names if "pairs" not in name]


def _weights(game: Game, patterns: str) -> int:
    options = {"encoding": game.richest_encoding().name, "patterns": patterns}
    return make_architecture("ntuple", game, options).n_weights


def first_recipes(game: Game, random_play: RandomPlay) -> list[Recipe]:
    """A small model of each family that suits the game, the likeliest first."""
    has_dice, encoding = game.rules.max_rolls > 1, game.richest_encoding().name
    exploration: dict[str, Any] = {
        "epsilon": 0.0 if has_dice else min(0.15, round(4 / random_play.plies, 2)) or 0.01,
        "random_opening": 0 if has_dice else min(8, round(random_play.plies / 3)),
    }
    sets = [name for by_seat in (False, True) for name in _pattern_sets(game, by_seat=by_seat)[:1]]
    if "declared" in _pattern_sets(game, by_seat=False)[1:]:
        sets.append("declared")
    tuples = [{"model": "ntuple", "encoding": encoding, "patterns": name} for name in sets]
    network = {"model": "mlp", "encoding": encoding, "hidden": _NETWORKS[-1][1]}
    return [
        *(Recipe(model, rate=1.0, trace_decay=0.7, **exploration) for model in tuples),
        Recipe(network, rate=0.003, trace_decay=0.7, **exploration),
    ]
