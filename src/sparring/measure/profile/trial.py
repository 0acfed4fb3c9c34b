"""One independent measurement of all six features."""

from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import Variant, make_loop, with_noise
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.measure.profile.ergodicity import ergodicity
from sparring.measure.profile.probe import NUDGE, Probe, breadth, changes, luck_share
from sparring.measure.reversibility.estimates import openness
from sparring.measure.reversibility.playouts import Playouts
from sparring.players import random as random_player
from sparring.players.player import Player

PLAYOUTS = 40
_RANDOM_GAMES, _MOST_GAMES, _MOST_MOVES = 300, 200, 1000


@dataclass(frozen=True)
class ProfileSample:
    """Shares from 0 to 1, but for the avenues. A contest has None for what needs positions."""

    ergodicity: float | None
    continuity: float
    stochasticity: float
    breadth: float
    reversibility: float | None
    draw_rate: float
    unchanged: float
    jumps: float
    avenues: int
    open_avenues: int
    probe: Player


def _ergodicity(game: Game, variant: Variant, seed: int, workers: int) -> float:
    play = Playouts(game, variant, random_player.create(game), workers)
    sampled = play.record(range(_RANDOM_GAMES), _MOST_MOVES, stream_key(seed, "random games"))
    return ergodicity(sampled, game.encoding(), np.random.default_rng(stream_key(seed, "pairs")))


def self_play(
    game: Game, variant: Variant, player: Player, games: int, seed: int, workers: int
) -> tuple[float, float]:
    """The share of open positions among those that games meet, and the share of drawn games."""
    play = Playouts(game, with_noise(game, variant), player, workers)
    sampled = play.record(range(_MOST_GAMES), _MOST_MOVES, stream_key(seed, "games"))
    rng = np.random.default_rng(stream_key(seed, "picks"))
    numbers, moves = rng.choice(np.column_stack(sampled.places()), games // 5).T
    key = stream_key(seed, "playouts")
    points = play.play_out(sampled.positions[numbers, moves], moves, PLAYOUTS, key)
    starts, key = sampled.positions[:, 0].copy(), stream_key(seed, "draws")
    whole = play.play_out(starts, np.zeros(len(starts), np.int64), -(-games // len(starts)), key)
    return float(openness(points).mean()), float(np.mean(whole == 0))


def run_trial(
    game: Domain, variant: Variant, player: Player | None, generations: int, games: int, seed: int,
    workers: int,
) -> ProfileSample:  # fmt: skip
    """`player` takes the probe's place for reversibility and the draw rate."""
    probe = Probe(game, make_loop(game, variant), generations, seed, workers)
    points = probe.challenge(games)
    unchanged, gradual, jumps = changes(points, probe.challenge(games, nudge=NUDGE))
    avenues, draws = breadth(probe.slopes(10 * games)), float(np.mean(points == 0))
    ergodic = reversible = None
    if isinstance(game, Game):
        ergodic = _ergodicity(game, variant, seed, workers)
        reversible, own_draws = self_play(
            game, variant, player or probe.player, games, seed, workers
        )
        draws = own_draws if player else draws
    return ProfileSample(
        ergodicity=ergodic,
        continuity=gradual,
        stochasticity=luck_share(points, probe.challenge(games, dice=1)),
        breadth=avenues.effective / avenues.avenues,
        reversibility=reversible,
        draw_rate=draws,
        unchanged=unchanged,
        jumps=jumps,
        avenues=avenues.avenues,
        open_avenues=avenues.open,
        probe=probe.player,
    )
