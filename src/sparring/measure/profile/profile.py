"""Repeats the measurements over several probes, and puts them into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import Variant, with_noise
from sparring.arena.survey import survey
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.measure.profile.second_opinion import second_opinion
from sparring.measure.profile.trial import ProfileSample, run_trial, self_play
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.statistics.intervals import Interval, mean_interval
from sparring.tabular import Row, Tabular

TRIALS, GENERATIONS, GAMES, MIN_GAMES = 5, 2000, 1000, 50
_LARGE_GAME = 2500
"""If a random game lists more moves than this, the generations and games shrink in proportion."""
MEASURES = ("ergodicity", "continuity", "stochasticity", "breadth", "reversibility", "draw_rate")
_WARNINGS = {
    "stochasticity": (0.2, 1, "Chance decides little, so self-play may repeat a few games."),
    "draw_rate": (0, 0.5, "Most games are drawn, so selection has little to go on."),
    "reversibility": (0.2, 1, "Most positions are already decided, so few moves teach anything."),
    "ergodicity": (0.25, 1, "Moves leave permanent marks, so players can shut out whole regions."),
    "breadth": (0.125, 1, "The probes found few ways to improve; more --games may find more."),
}
"""Rules of thumb: the range in which a measure passes without comment, and the comment."""
_BY_SKILL = ("reversibility", "draw_rate")
"""Bad play alone can make these look bad. They are in the order in which `self_play` gives them."""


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
    probes_failed: bool = False
    """Whether a measure looked bad that the probes played too badly to judge."""

    def _entries(self) -> list[Row]:
        return [{"measure": name, **vars(getattr(self, name))} for name in MEASURES]


def _measure(values: Sequence[float | None], evidence: str) -> Measure:
    known = [value for value in values if value is not None]
    if not known:
        return Measure(None, None, "A direct contest has no positions.")
    value, low, high = np.clip([np.mean(known), *(mean_interval(known) or (0, 1))], 0, 1).tolist()
    return Measure(value, (low, high), evidence)


def _self_play_evidence(name: str, added: float) -> dict[str, str]:
    noise = f", with {added:.0%} random moves added as noise" if added else ""
    when = f"when {name} plays itself{noise}"
    return {
        "reversibility": f"Positions from which each side wins at least 15% {when}.",
        "draw_rate": f"Games drawn {when}.",
    }


def _evidence(
    trials: Sequence[ProfileSample], player: Player | None, added: float
) -> dict[str, str]:
    def mean(field: str) -> float:
        return float(np.mean([getattr(trial, field) for trial in trials]))

    evidence = {
        "ergodicity": "Pairs of positions from random play in which no permanent change bars the "
        "second from following the first.",
        "continuity": "Games whose points change slightly after a tiny mutation. "
        f"{mean('unchanged'):.0%} do not change, and {mean('jumps'):.0%} jump.",
        "stochasticity": "The share of luck in the results between the probe and its challengers.",
        "breadth": f"Of {trials[0].avenues} groups of weights, {mean('open_avenues'):.1f} can "
        f"improve the probe, and the gain is spread as if evenly over "
        f"{mean('breadth') * trials[0].avenues:.1f}.",
    } | _self_play_evidence(player.name if player else "the probe", added)
    if player is None:
        evidence["draw_rate"] = "Games drawn by the probe and its challengers."
    return evidence


def _is_usual(name: str, value: float | None) -> bool:
    least, most, _ = _WARNINGS[name]
    return value is None or least <= value <= most


def _listed(names: Sequence[str]) -> str:
    return " and ".join(names).replace("_", " ")


def _warnings(measures: Mapping[str, Measure], has_moves: bool) -> list[str]:
    """A warning needs the whole interval behind it."""
    sentences, doubtful = [], []
    for name, (_, _, warning) in _WARNINGS.items():
        if name not in measures or _is_usual(name, measures[name].value):
            continue
        if any(_is_usual(name, end) for end in measures[name].interval or ()):
            doubtful.append(name)
            continue
        sentences.append(warning)
        if name == "stochasticity" and has_moves:
            sentences.append("Train with --random-plies or --epsilon.")
    if doubtful:
        sentences.append(f"The trials differ too much to judge {_listed(doubtful)}.")
    return sentences


def _mended(
    measures: Mapping[str, Measure], name: str, samples: Sequence[tuple[float, float]], added: float
) -> dict[str, Measure]:
    """The measures of `_BY_SKILL`, from the `self_play` of a better player than the probes."""
    evidence = _self_play_evidence(name, added)
    return {
        each: _measure(values, f"{evidence[each]} The probes gave {measures[each].value:.0%}.")
        for each, values in zip(_BY_SKILL, zip(*samples, strict=True), strict=True)
    }


def _effort(game: Domain) -> float:
    """The share of the usual generations and games that a game of this size gets."""
    if not isinstance(game, Game):
        return 1
    random_play = survey(game)
    return min(1, max(MIN_GAMES / GAMES, _LARGE_GAME / (random_play.plies * random_play.moves + 1)))


def measure_profile(
    game: Domain,
    variant: Variant,
    player: Player | None,
    *,
    games: int | None,
    seed: int,
    workers: int,
    progress: Progress,
) -> Profile:
    trials, keys = [], [stream_key(seed, "profile", number) for number in range(TRIALS)]
    effort = _effort(game)
    generations, games = 50 * round(effort * GENERATIONS / 50), games or round(effort * GAMES)
    for number, key in enumerate(keys):
        progress(number, TRIALS, f"a probe of {generations:,} generations")
        trials.append(run_trial(game, variant, player, generations, games, key, workers))
    added = with_noise(game, variant).epsilon - variant.epsilon
    measures = {
        name: _measure([getattr(trial, name) for trial in trials], evidence)
        for name, evidence in _evidence(trials, player, added).items()
    }
    suspects = [name for name in _BY_SKILL if not _is_usual(name, measures[name].value)]
    unjudged, blame = list[str](), list[str]()
    if suspects and player is None and isinstance(game, Game):
        progress(TRIALS, TRIALS, "checking the probes")
        opinion = second_opinion(game, variant, [trial.probe for trial in trials], seed, workers)
        if opinion.nobody_learned:
            unjudged = suspects
            blame = [
                f"The probes failed to learn this game: {opinion.evidence}. So the "
                f"{_listed(suspects)} below may be their fault: give a trained --player."
            ]
        elif better := opinion.better:
            samples = [self_play(game, variant, better, games, key, workers) for key in keys]
            mended = _mended(measures, better.name, samples, added)
            if cleared := [name for name in suspects if _is_usual(name, mended[name].value)]:
                measures |= mended
                blame = [
                    f"The probes failed to learn this game, which made its {_listed(cleared)} look "
                    f"bad: {opinion.evidence}. That player's games were measured instead."
                ]
    judged = {name: measure for name, measure in measures.items() if name not in unjudged}
    sentences = blame + _warnings(judged, isinstance(game, Game))
    conclusion = " ".join(sentences) or "No measure warns against self-play."
    return Profile(
        game.name, conclusion, added_epsilon=added, probes_failed=bool(blame), **measures
    )
