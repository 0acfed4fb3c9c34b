"""How often the intervals of a match hold the truth, where games are alike or repeat."""

from dataclasses import replace

import numpy as np

import sparring
from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant
from sparring.arena.match import play_pairs
from sparring.models.architecture import make_architecture


def symmetric_player(game, seed):
    """An n-tuple model with random weights, which treats a position and its mirror image alike."""
    architecture = make_architecture("ntuple", game, {})
    weights = np.random.default_rng(seed).normal(size=architecture.n_weights)
    return sparring.load_player(game, sparring.Model(game, architecture, weights))


def _held(results, score, first_seat):
    """The shares of `results` whose two intervals hold these."""
    ends = np.array([(result.interval, result.first_seat_interval) for result in results])
    return ((ends[..., 0] < (score, first_seat)) & (ends[..., 1] > (score, first_seat))).mean(
        axis=0
    )


def self_play_coverage(game, games, random_plies, trials, true_games=400_000):
    """Real matches of a player against itself. A very long one gives the first seat's score."""
    player = symmetric_player(game, 0)

    def play(games, seed):
        options = {"games": games, "random_plies": random_plies, "seed": seed, "workers": 1}
        return sparring.match(game, player, player, **options)

    truth = play(true_games, trials).first_seat_score
    return _held([play(games, seed) for seed in range(trials)], 0.5, truth)


def mirror_coverage(game, plies, trials, generator, *, self_play=False):
    """A real match from every opening, whose results are then drawn anew in each trial.

    Games get one result if they had one, from openings that agree but for a mirror or the order of
    their moves. That is worked out from the positions, and not from the fingerprints.
    """
    a, b = (symmetric_player(game, seed).agent for seed in (0, 0 if self_play else 1))
    loop, pairs = plan_match(game, None, plies, 0, Variant(), self_player=a if self_play else None)
    numbers, kinds = {}, np.empty((pairs, 2), int)

    def note(pair, seat, played):
        least = min(image.tobytes() for image in game.symmetric_positions(played.positions[:1]))
        kind = least, seat * (not self_play), -played.points if seat else played.points
        kinds[pair, seat] = numbers.setdefault(kind, len(numbers))

    played = play_pairs(loop, a, b, range(pairs), key=0, workers=1, onlooker=note)
    # The first seat wins 60% of the games on average, and A has an edge of 10 points on B.
    edge, signs = 0 if self_play else 0.1, np.float32([1, -1])
    first_seat_won = (
        generator.random(len(numbers))[kinds] < 0.6 + edge * signs for _ in range(trials)
    )
    results = [
        replace(played, points=np.where(won, signs, -signs)).result() for won in first_seat_won
    ]
    return _held(results, 0.5 + edge, 0.6)
