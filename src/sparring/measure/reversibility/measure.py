"""Samples positions by move number and phase, plays them out, and sums up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import Variant, with_noise
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import FloatRows
from sparring.measure.reversibility import estimates
from sparring.measure.reversibility.playouts import Playouts
from sparring.measure.reversibility.sampling import Stratum, collect
from sparring.players.player import Player
from sparring.progress import Progress
from sparring.statistics.intervals import Interval, pooled_share
from sparring.tabular import Row, Tabular

MIN_POSITIONS = 10
"""A move number with fewer positions in a phase gets no figure of its own."""


@dataclass(frozen=True)
class AtMove:
    """One phase at one move number, which is the count of plies played."""

    move: int
    share_of_games: float
    deviation: float | None
    """The winning chance's deviation about ½, without sampling noise. None if positions are few."""
    deviation_interval: Interval | None
    chances: tuple[float, ...]
    """For each position, the share of playouts that the side to move won; a draw is half."""


@dataclass(frozen=True)
class Phase:
    """A position is open if each side wins at least 15% of the games from it."""

    name: str
    positions: int
    open_share: float
    """The share of open positions among those that games meet, without sampling noise."""
    interval: Interval
    """95%, for `open_share`."""
    uncorrected_share: float
    """`open_share` with the sampling noise left in."""
    even_share: float | None
    """`open_share` if all move numbers with enough positions count alike, as in the paper."""
    even_interval: Interval | None
    moves: tuple[AtMove, ...]


@dataclass(frozen=True)
class Reversibility(Tabular):
    game: str
    player: str
    epsilon: float
    """How often both sides moved at random."""
    games: int
    """The number of games played to find the positions."""
    playouts: int
    """The number of playouts from each position."""
    phases: tuple[Phase, ...]

    def _entries(self) -> list[Row]:
        return [{k: v for k, v in vars(phase).items() if k != "moves"} for phase in self.phases]


def _at_move(stratum: Stratum, points: FloatRows) -> AtMove:
    is_enough = len(points) >= MIN_POSITIONS
    deviation, interval = estimates.deviation(points) if is_enough else (None, None)
    chances = tuple(estimates.chances(points).tolist())
    return AtMove(stratum.move, stratum.share_of_games, deviation, interval, chances)


def _phase(name: str, played: Sequence[tuple[Stratum, FloatRows]]) -> Phase:
    points = np.concatenate([rows for _, rows in played])
    games = np.concatenate([stratum.games for stratum, _ in played])
    sizes = np.array([len(rows) for _, rows in played])
    as_met = np.repeat([stratum.share_of_games for stratum, _ in played] / sizes, sizes)
    evenly = np.repeat((sizes >= MIN_POSITIONS) / sizes, sizes)
    values = estimates.openness(points)
    share, interval = pooled_share(values, as_met, games)
    even = pooled_share(values, evenly, games) if evenly.any() else (None, None)
    return Phase(
        name=name,
        positions=len(points),
        open_share=share,
        interval=interval,
        uncorrected_share=float(np.average(estimates.looks_open(points), weights=as_met)),
        even_share=even[0],
        even_interval=even[1],
        moves=tuple(_at_move(*pair) for pair in played),
    )


def measure_reversibility(
    game: Game,
    variant: Variant,
    player: Player,
    *,
    moves: range,
    positions: int,
    playouts: int,
    games: int,
    seed: int,
    workers: int,
    progress: Progress,
) -> Reversibility:
    """`moves` starts at 0, and the search for rare positions ends after `games`."""
    variant = with_noise(game, variant)
    play = Playouts(game, variant, player, workers)
    strata, searched = collect(play, moves, positions, games, seed, progress)
    sizes = [len(stratum.games) for stratum in strata]
    points = play.play_out(
        np.concatenate([stratum.positions for stratum in strata]),
        np.repeat([stratum.move for stratum in strata], sizes),
        playouts,
        stream_key(seed, "reversibility/playouts"),
        progress,
    )
    played = list(zip(strata, np.split(points, np.cumsum(sizes)[:-1]), strict=True))
    phases = tuple(
        _phase(name, [pair for pair in played if pair[0].phase == name])
        for name in dict.fromkeys(stratum.phase for stratum in strata)
    )
    return Reversibility(game.name, player.name, variant.epsilon, searched, playouts, phases)
