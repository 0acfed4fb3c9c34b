"""Repeats the measurements over several probes, and puts them into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import Variant, with_noise
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.measure.profile.probe import GENERATIONS
from sparring.measure.profile.trial import ProfileSample, run_trial
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.statistics.intervals import Interval, mean_interval
from sparring.tabular import Row, Tabular

TRIALS = 5
MEASURES = ("ergodicity", "continuity", "stochasticity", "breadth", "reversibility", "draw_rate")
_WARNINGS = {
    "stochasticity": (0.2, 1, "Chance decides little, so self-play may repeat a few games."),
    "draw_rate": (0, 0.5, "Most games are drawn, so selection has little to go on."),
    "reversibility": (0.2, 1, "Most positions are already decided, so few moves teach anything."),
    "ergodicity": (0.25, 1, "Moves leave permanent marks, so players can shut out whole regions."),
    "breadth": (0.125, 1, "Few ways to improve were found, though more --games may find more."),
}
"""Rules of thumb: the range in which a measure passes without comment, and the comment."""


@dataclass(frozen=True)
class Measure:
    """A share from 0 to 1, or None where the measure does not apply."""

    value: float | None
    interval: Interval | None
    """95%, over independent trials."""
    evidence: str


@dataclass(frozen=True)
class Profile(Tabular):
    game: str
    conclusion: str
    ergodicity: Measure
    continuity: Measure
    stochasticity: Measure
    breadth: Measure
    reversibility: Measure
    draw_rate: Measure
    added_epsilon: float
    """The random moves that playouts needed to differ; 0 if the game has its own chance."""

    def _entries(self) -> list[Row]:
        return [{"measure": name, **vars(getattr(self, name))} for name in MEASURES]


def _measure(values: Sequence[float | None], evidence: str) -> Measure:
    known = [value for value in values if value is not None]
    if not known:
        return Measure(None, None, "A direct contest has no positions.")
    value, low, high = np.clip([np.mean(known), *(mean_interval(known) or (0, 1))], 0, 1).tolist()
    return Measure(value, (low, high), evidence)


def _evidence(
    trials: Sequence[ProfileSample], player: Player | None, added: float
) -> dict[str, str]:
    def mean(field: str) -> float:
        return float(np.mean([getattr(trial, field) for trial in trials]))

    noise = f", with {added:.0%} random moves added as noise" if added else ""
    self_play = f"when {player.name if player else 'the probe'} plays itself{noise}"
    return {
        "ergodicity": "Pairs of positions from random play in which no permanent change bars the "
        "second from following the first.",
        "continuity": "Games whose points change slightly after a tiny mutation. "
        f"{mean('unchanged'):.0%} do not change, and {mean('jumps'):.0%} jump.",
        "stochasticity": "The share of luck in the results between the probe and its challengers.",
        "breadth": f"Of {trials[0].avenues} groups of weights, {mean('open_avenues'):.1f} can "
        f"improve the probe, and the gain is spread as if evenly over "
        f"{mean('breadth') * trials[0].avenues:.1f}.",
        "reversibility": f"Positions from which each side wins at least 15% {self_play}.",
        "draw_rate": f"Games drawn {self_play if player else 'by the probe and its challengers'}.",
    }


def _conclude(measures: Mapping[str, Measure], has_moves: bool) -> str:
    sentences = []
    for name, (least, most, warning) in _WARNINGS.items():
        value = measures[name].value
        if value is not None and not least <= value <= most:
            sentences.append(warning)
            if name == "stochasticity" and has_moves:
                sentences.append("Train with --random-plies or --epsilon.")
    return " ".join(sentences) or "No measure warns against self-play."


def measure_profile(
    game: Domain,
    variant: Variant,
    player: Player | None,
    *,
    games: int,
    seed: int,
    workers: int,
    progress: Progress,
) -> Profile:
    trials = []
    for number in range(TRIALS):
        progress(number, TRIALS, f"a probe of {GENERATIONS:,} generations")
        key = stream_key(seed, "profile", number)
        trials.append(run_trial(game, variant, player, games, key, workers))
    added = with_noise(game, variant).epsilon - variant.epsilon
    measures = {
        name: _measure([getattr(trial, name) for trial in trials], evidence)
        for name, evidence in _evidence(trials, player, added).items()
    }
    conclusion = _conclude(measures, isinstance(game, Game))
    return Profile(game.name, conclusion, added_epsilon=added, **measures)
