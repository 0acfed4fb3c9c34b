"""The rules of thumb: which settings of TD are worth a trial, and how they grow with the time.

The numbers come from matches between players that trained for equal CPU times.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from sparring.arena.survey import RandomPlay
from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.learn.methods.td import DISCOUNT
from sparring.learn.self_play.batches import game_bytes
from sparring.learn.self_play.learner import LAG, SHORT_LAG
from sparring.models.architecture import Evaluator, make_architecture
from sparring.models.kinds.mlp import Network
from sparring.models.kinds.ntuple import NTuple
from sparring.models.model import Model
from sparring.search.tactics import find_tactics

_POSITIONS_A_WEIGHT = 10
"""The number of training positions that justify one more n-tuple weight."""
_MOST_SPLIT_WEIGHTS = 16_000_000
_LEAST_PATTERN = 5
"""N-tuples are tried only if some pattern has at least this many cells.

Many kinds of piece force shorter patterns, which win a short trial but soon stop improving.
"""
_NETWORKS = ((1e7, (256,)), (2e6, (128,)), (0, (64,)))
_NETWORKS_WITH_DICE = ((3e8, (256, 32)), (2e7, (128, 32)), (0, (64,)))
"""Both tables list (fewest positions, hidden layers).

The positions are those that the smallest network would learn from in the run's time.
"""
_MOST_PHASES, _ADAM_STEPS, _FALL = 6, 40_000, 40
_TUPLE_RATE, _ADAM_RATE, _ADAM_RATE_WITH_DICE, _AVERAGED_RATE = 1.0, 0.003, 0.002, 0.001
_REPLAY = 100_000
_MOST_AVERAGED_ROLLS = 12
"""Valuing every roll of a turn pays only in a game with at most this many rolls."""
_AVERAGED_STEPS = 200_000
"""The steps of Adam that such a run aims at. Its returns are steady enough for one game a step."""
_AVERAGED_TRACE_DECAY = 0.8
_AVERAGED_WORTH = 4
"""With rolls averaged, one position teaches as much as this many ordinary ones."""
_ROUNDS, _LONGEST_LAG, _ROUND_BYTES = 5000, 20_000, 1 << 30
_SPLIT_FROM = 6
"""The fewest workers for split-sgd. With fewer, one thread of plain SGD keeps up with play."""
_SPLIT_BATCH = 40
_BY_SEAT = "-by-seat"


@dataclass(frozen=True)
class Recipe:
    """The settings of TD, apart from the number of games."""

    model: dict[str, Any]
    """The settings that shape the model."""
    rate: float
    """The learning rate at the start."""
    epsilon: float
    random_opening: int
    trace_decay: float = 0.7
    last_trace_decay: float | None = None
    """If λ falls during the run, where it ends."""
    margin: float = 0
    captures: bool = False
    averages_rolls: bool = False
    has_circles: bool = False
    epochs: int = 0
    """With a replay buffer, how often each position is learnt; without one, 0."""
    lag: int = 0
    workers: int = 1

    def __str__(self) -> str:
        size = self.model.get("patterns") or "-".join(map(str, self.model.get("hidden", ())))
        margin = f", margin {self.margin:g}" * bool(self.margin)
        play = f"epsilon {self.epsilon:g}, λ {self.trace_decay:g}{margin}"
        return f"{self.model['model']} {size}, {play}"

    def rate_at(self, done: float) -> float:
        """The learning rate once the share `done` of the run is over. It falls linearly."""
        return self.rate * (1 - done + done / _FALL)

    def falling(self) -> dict[str, list[float]]:
        """The first and the last value of each setting that falls."""
        ends = {"learning_rate": [self.rate, self.rate_at(1)]}
        if self.last_trace_decay is not None:
            ends["trace_decay"] = [self.trace_decay, self.last_trace_decay]
        return ends

    def at_first(self, games: int) -> dict[str, Any]:
        """The settings at the start of a run of about `games` games."""
        batch = max(min(200, games // _ADAM_STEPS), 2.5 * self.workers, 10) // 10 * 10
        is_tuples = self.model["model"] == "ntuple"
        is_split = is_tuples and self.workers >= _SPLIT_FROM and "predict" not in self.model
        batch = _SPLIT_BATCH if is_split else batch
        if self.averages_rolls:
            batch = max(1, min(200, games // _AVERAGED_STEPS), 2 * self.workers - 2)
        return (
            {
                **self.model,
                "learning_rate": self.rate,
                "trace_decay": self.trace_decay,
                "epsilon": self.epsilon,
                "random_opening": self.random_opening,
                "batch": min(games, int(batch)),
                "lag": self.lag,
            }
            | ({"optimizer": "split-sgd" if is_split else "sgd"} if is_tuples else {})
            | ({"margin": self.margin} if self.margin else {})
            | ({"discount": DISCOUNT, "knows_past": True} if self.has_circles else {})
            | ({"captures": True} if self.captures else {})
            | ({"average_rolls": True} if self.averages_rolls else {})
            | ({"replay": _REPLAY, "epochs": self.epochs} if self.epochs else {})
        )

    def settings(self, games: int) -> dict[str, Any]:
        """The settings, with their schedules, for a run of exactly `games` games."""
        lines = {name: f"0:{a:g},{games}:{b:.3g}" for name, (a, b) in self.falling().items()}
        return self.at_first(games) | lines

    def shared(self, game: Game, workers: int, games: int, least_lag: float = 0) -> Self:
        """This recipe with a lag to suit `workers` and `games`. One worker does best with none."""
        if workers == 1 and not least_lag:
            return self
        fits = _ROUND_BYTES // game_bytes(game.rules, explores=True, needs_findings=False)
        is_varied = self.random_opening or game.rules.max_rolls > 1
        usual = max(LAG, games / _ROUNDS) if is_varied else SHORT_LAG
        lag = float(f"{max(usual, 4 * workers, least_lag):.2g}")
        return dataclasses.replace(self, workers=workers, lag=min(int(lag), fits, _LONGEST_LAG))

    def as_attacker(self) -> Self:
        """This recipe for learning against a fixed opponent, which is met from the real start."""
        return dataclasses.replace(self, random_opening=0, captures=False, averages_rolls=False)

    def variations(self, game: Game, random_play: RandomPlay) -> list[Self]:
        """Recipes that may suit this game better, the likeliest first."""
        changes: list[dict[str, Any]] = []
        if random_play.typical_margin and not game.results and not self.margin:
            changes.append({"margin": float(f"{random_play.typical_margin:.2g}")})
        if self.epsilon:
            changes += [{"epsilon": round(self.epsilon * factor, 3)} for factor in (1 / 3, 2)]
        return [dataclasses.replace(self, **change) for change in changes]

    @property
    def is_by_seat(self) -> bool:
        """Whether each seat has its own n-tuple tables."""
        return str(self.model.get("patterns")).endswith(_BY_SEAT)

    def awaits_phases(self, game: Game, random_play: RandomPlay) -> bool:
        """Whether this model would be split into phases once it had been trained."""
        return "patterns" in self.model and not game.patterns and random_play.fills_or_empties

    def grown(
        self, game: Game, random_play: RandomPlay, positions: float, start: Model | None = None
    ) -> Self:
        """This recipe with its model sized for `positions` of training, after any `start`."""
        model, has_dice = dict(self.model), game.rules.max_rolls > 1
        if "hidden" in model:
            sizes = _NETWORKS_WITH_DICE if has_dice else _NETWORKS
            positions *= _AVERAGED_WORTH if self.averages_rolls else 1
            model["hidden"] = next(hidden for least, hidden in sizes if positions >= least)
            if has_dice and not self.averages_rolls:
                # Long returns carry the luck of the dice, which hurts once the values are good.
                changes: dict[str, Any] = {"rate": _ADAM_RATE_WITH_DICE, "last_trace_decay": 0.2}
                return dataclasses.replace(self, model=model, **changes)
        elif "patterns" in model:
            affordable = positions / _POSITIONS_A_WEIGHT
            sets = _pattern_sets(game, model, by_seat=self.is_by_seat)
            for name in sets[sets.index(model["patterns"]) + 1 :]:
                if game.patterns or _tuples(game, model, name).n_weights <= affordable:
                    model["patterns"] = name
            size = _tuples(game, model, model["patterns"]).n_weights
            if (phases := _phases(game, random_play, size, affordable, start)) > 1:
                model["phases"] = phases
        return dataclasses.replace(self, model=model)


def _phases(
    game: Game, random_play: RandomPlay, size: int, affordable: float, start: Model | None
) -> int:
    """How many parts of the game get tables of their own, each of `size` weights."""
    had = len(start.architecture.phases) if start and isinstance(start.architecture, NTuple) else 0
    if game.patterns:
        wanted = round(affordable / size)
    else:
        # New phases learn slowly from scratch, so they are made only as copies of trained tables.
        wanted = _MOST_SPLIT_WEIGHTS // size * (had > 0 and random_play.fills_or_empties)
    wanted = min(_MOST_PHASES, wanted)
    return wanted // had * had if had else wanted  # a phase can only be cut into equal parts


def _pattern_sets(game: Game, model: dict[str, Any], *, by_seat: bool) -> list[str]:
    """The names of the pattern sets that are worth training, smallest first."""
    names = list(game.pattern_sets(game.encoding(model["encoding"])).sets)
    names = [name for name in names if name.endswith(_BY_SEAT) == by_seat]
    return names[-1:] if game.patterns else [name for name in names if "pairs" not in name]


def _tuples(game: Game, model: dict[str, Any], patterns: str) -> NTuple:
    made = make_architecture("ntuple", game, {"encoding": model["encoding"], "patterns": patterns})
    assert isinstance(made, NTuple)
    return made


def _recipe(game: Game, random_play: RandomPlay, model: dict[str, Any]) -> Recipe:
    has_dice, is_tuples = game.rules.max_rolls > 1, model["model"] == "ntuple"
    averages = 1 < random_play.rolls <= _MOST_AVERAGED_ROLLS and not (is_tuples or game.results)
    return Recipe(
        model,
        averages_rolls=averages,
        trace_decay=_AVERAGED_TRACE_DECAY if averages else 0.7,
        rate=_TUPLE_RATE if is_tuples else _AVERAGED_RATE if averages else _ADAM_RATE,
        epsilon=0.0 if game.dice_explore else min(0.15, round(4 / random_play.plies, 2)) or 0.01,
        random_opening=0 if has_dice else min(8, round(random_play.plies / 3)),
        captures=find_tactics(game).is_tactical,
        has_circles=find_tactics(game).has_circles and not game.results,
        epochs=0 if is_tuples or has_dice else 2,
    )


def first_recipes(game: Game, random_play: RandomPlay) -> list[Recipe]:
    """A small model of each family that suits the game: any n-tuples, and last a network."""
    inputs = {"encoding": game.richest_encoding().name}
    plain, by_seat = (_pattern_sets(game, inputs, by_seat=each) for each in (False, True))
    own = game.pattern_sets(game.richest_encoding()).sets
    longest = max((len(pattern) for name in plain for pattern in own[name]), default=0)
    # If the encoding shows a fixed seat's view, only the by-seat sets know whose turn it is.
    is_blind = bool(by_seat) and game.richest_encoding().viewpoint is not Viewpoint.WAITING
    sets = [*plain[: not is_blind], *by_seat[:1]] if longest >= _LEAST_PATTERN else []
    sets += ["declared"] * ("declared" in plain and "declared" not in sets)
    models: list[dict[str, Any]] = [
        {"model": "ntuple", **inputs, "patterns": name} for name in sets
    ]
    models.append({"model": "mlp", **inputs, "hidden": _NETWORKS[-1][1]})
    return [_recipe(game, random_play, model) for model in models]


def recipe_for(start: Model, random_play: RandomPlay) -> Recipe:
    """A recipe to train on from `start`, with the epsilon and margin that it was trained with."""
    game, architecture = start.game, start.architecture
    assert isinstance(game, Game) and isinstance(architecture, Evaluator)
    model: dict[str, Any] = {"model": architecture.kind, "encoding": architecture.encoding.name}
    if isinstance(architecture, Network):
        model["hidden"] = architecture.hidden
    elif isinstance(architecture, NTuple):
        for name in (
            *_pattern_sets(game, model, by_seat=False),
            *_pattern_sets(game, model, by_seat=True),
        ):
            if _tuples(game, model, name).patterns == architecture.patterns:
                model["patterns"] = name
    recipe, stored = _recipe(game, random_play, model), start.provenance.get("settings")
    own = stored if isinstance(stored, dict) and start.provenance.get("method") == "td" else {}
    kept = {name: own[name] for name in ("epsilon", "margin") if own.get(name)}
    if own.get("predict") == "points":
        model["predict"] = "points"
    return dataclasses.replace(recipe, **kept)
